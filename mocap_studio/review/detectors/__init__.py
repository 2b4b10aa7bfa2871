"""One module for each kind of fault, or family of them."""
