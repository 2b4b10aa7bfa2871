"""Editing a locomotion set, building it, and steering through it."""
