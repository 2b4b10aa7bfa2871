"""Pops and steps: `faults.find` and `faults.mend`. The method is described in docs/despike.md."""
