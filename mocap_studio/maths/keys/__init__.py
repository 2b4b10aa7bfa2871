"""Keyed curves: evaluating, fitting and editing them."""
