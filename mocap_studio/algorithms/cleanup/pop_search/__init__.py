"""Pops and steps: `faults.find` and `faults.mend`. The method is in docs/methods/cleanup.md."""
