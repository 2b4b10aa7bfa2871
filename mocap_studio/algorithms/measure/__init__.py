"""Measures of a body in the world. They judge repairs, so they import none."""
