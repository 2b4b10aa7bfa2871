"""Rendering the clips of a sequence."""
