"""The export and delivery dialogs."""
