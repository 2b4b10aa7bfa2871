"""Finding faults, and proving a delivery."""
