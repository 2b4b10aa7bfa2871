"""Converting takes and writing them to files."""
