"""Reference video and sound in the window."""
