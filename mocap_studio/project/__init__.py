"""The open project: its takes, their undo histories, and its file."""
