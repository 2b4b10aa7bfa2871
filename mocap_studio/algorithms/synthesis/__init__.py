"""Filling out a sketch with fragments of captures (Pullen and Bregler, 2002)."""
