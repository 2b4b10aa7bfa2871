"""Key reduction within a bound on the body."""
