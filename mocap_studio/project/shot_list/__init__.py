"""The shot list, as the values that a project stores."""
