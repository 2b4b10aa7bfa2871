"""Units and up axes: guessing and converting them."""
