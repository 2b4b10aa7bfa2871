"""Gives labels to pieces of trajectories. All in centimetres with Y up."""
