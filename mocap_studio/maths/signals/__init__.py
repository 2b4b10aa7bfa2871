"""Filters, noise, and smooth changes of sampled curves."""
