"""Optical markers: sets, labels, swaps, gaps, strays and residuals."""
