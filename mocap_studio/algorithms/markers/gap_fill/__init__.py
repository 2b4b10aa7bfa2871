"""Filling gaps in marker trajectories. Positions are (3, markers, frames) in centimetres, NaN where unseen."""
