"""Fitting a tree of rigid bones to points: its poses, and its shape. In centimetres and radians."""
