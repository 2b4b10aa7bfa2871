"""The clips of a locomotion set: loops in step, the root's path, and steering through them."""
