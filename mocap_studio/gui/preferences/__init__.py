"""What the user can set: preferences and shortcuts, and the window that edits them."""
