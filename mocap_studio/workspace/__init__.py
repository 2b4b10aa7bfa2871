"""Open takes, their undo, and the files that keep them."""
