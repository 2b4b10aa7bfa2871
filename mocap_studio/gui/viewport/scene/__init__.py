"""What there is to draw on a frame."""
