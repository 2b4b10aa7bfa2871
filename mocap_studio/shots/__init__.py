"""A production's list of shots: read, matched with takes, checked, and scheduled."""
