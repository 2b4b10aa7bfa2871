"""How hard the legs accelerate in a join, measured in the world on what was solved."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.blend.transition.sides import Handover
from mocap_studio.algorithms.body import Body
from mocap_studio.algorithms.contacts.points import sole_of
from mocap_studio.maths import Array
from mocap_studio.maths.signals import filters
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take

ALLOWANCE = 1200.0
"""cm/s² that a step may add to a leg."""
_SMOOTHING = 0.015
"""Seconds. The noise of a capture would hide a jolt."""
_POP = 1.5
"""Times the hardest acceleration that was there."""


def hardest(paths: Array, fps: float, smoothing: float = _SMOOTHING) -> Array:
    """The greatest acceleration of each path (..., axes, frames)."""
    smooth = filters.gaussian(paths, smoothing * fps)
    return np.linalg.norm(np.diff(smooth, 2), axis=-2).max(axis=-1, initial=0) * fps**2


def adds_a_pop(stepped: Take, mixed: Take, handover: Handover, body: Body, frames: Array) -> bool:
    """Whether a knee or ankle jolts or shakes as in neither take, nor their mix. The two have only these frames."""
    joints = [joint for leg in body.legs for joint in (leg.lower, leg.end)]
    size = sole_of(handover.first, body.legs[0]).usual_cm

    def paths(take: Take, at: Array) -> Array:
        return world_pose(take, at, joints).positions.swapaxes(0, 1) / size

    after, fps = paths(stepped, frames - frames[0]), mixed.fps
    there = np.array([paths(mixed, frames - frames[0]), *handover.paths(frames, paths)])
    return any(
        hardest(after, fps, seconds).max() > _POP * hardest(there, fps, seconds).max() + ALLOWANCE
        for seconds in (_SMOOTHING, 0)
    )
