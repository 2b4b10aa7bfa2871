"""Writing motion into a copy of a client's character file."""
