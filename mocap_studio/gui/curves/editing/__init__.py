"""Picking and changing samples and keys."""
