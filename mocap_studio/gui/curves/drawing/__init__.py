"""Painting curves, keys and marks."""
