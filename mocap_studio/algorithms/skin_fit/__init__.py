"""Fitting a retargeted take to its character's skin."""
