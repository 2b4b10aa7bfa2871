"""Where a take stands and travels on the stage."""
