"""The chart of markers against time."""
