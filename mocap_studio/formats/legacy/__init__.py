"""Formats that only old archives hold."""
