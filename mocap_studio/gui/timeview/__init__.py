"""Frames along a horizontal axis, for every view that has one."""
