"""Tells from its markers that a file was misread: numbers taken from the wrong places leap about."""

from __future__ import annotations

import numpy as np

from mocap_studio.maths import vectors
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.pose import spread_frames
from mocap_studio.model.take import Take

_SAMPLED_FRAMES, _SAMPLED_MARKERS, _FEWEST_STEPS = 101, 64, 12
_LEAP_CM, _FASTEST_CM_PER_SECOND = 100, 3000
"""A leap is both long and fast, so that a take of few frames a second has none."""
_THROUGHOUT = 0.4
"""Of the steps. Unlabelled markers that change places leap too, but seldom."""


def leap_warning(take: Take) -> str:
    """Empty for a take that looks sound."""
    frames = spread_frames(take, _SAMPLED_FRAMES)[:-1]
    names = take.markers[:: 1 + len(take.markers) // _SAMPLED_MARKERS]
    with np.errstate(all="ignore"):
        moves = marker_positions(take, frames + 1, names) - marker_positions(take, frames, names)
        steps = vectors.length(moves) * take.space.cm_per_unit
    steps = steps[steps > 0]  # markers that are unseen or parked say nothing
    leaps = steps[steps > max(_LEAP_CM, _FASTEST_CM_PER_SECOND / take.fps)]
    if len(leaps) < max(_FEWEST_STEPS, _THROUGHOUT * len(steps)):
        return ""
    return (
        f"markers leap about {np.median(leaps) / 100:.3g} m from frame to frame throughout, so the file was probably "
        f"misread. Check its unit (read as {take.space.unit_name}), or export it again."
    )
