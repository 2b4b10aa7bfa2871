"""Findings, notes and status in the window."""
