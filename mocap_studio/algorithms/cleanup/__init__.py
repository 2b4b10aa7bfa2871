"""Finding and mending the faults of a body, as a viewer sees them."""
