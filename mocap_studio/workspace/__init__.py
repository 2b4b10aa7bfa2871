"""The open project: its takes, their undo histories, and the files that keep them."""
