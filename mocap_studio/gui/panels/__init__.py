"""The operation panel, the history, and messages."""
