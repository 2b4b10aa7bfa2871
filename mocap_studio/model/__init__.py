"""Frozen values: a take and its parts."""
