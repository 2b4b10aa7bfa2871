"""Transitions, blends, time warps and loops."""
