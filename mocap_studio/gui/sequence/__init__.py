"""The sequence editor."""
