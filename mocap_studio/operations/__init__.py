"""Edits, each declared once: see `base.Operation`."""
