"""What every operation builds on: see `base.Operation`."""
