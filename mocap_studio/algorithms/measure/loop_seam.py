"""How far a loop's end is from its start, on the body."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.contacts.steps import climb_in
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.model.caching import per_take
from mocap_studio.model.game_clip import Looping
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take

SEEN_CM: dict[Looping, float] = {"closed": 0.1, "open": 0.5}
"""The seam of an open loop lies between two frames, so it is known less exactly."""
_LEAST_FRAMES, _MOST_FRAMES = 6, 300
_AHEAD = np.array([1, -3, 3])
"""The next of three samples, on their parabola."""


@per_take
def seam_gap(take: Take) -> float:
    """Centimetres, wherever a lap has taken the body over the floor, or up steps. Any other take counts as closed.

    For an open loop: by how much more the first pose breaks with the last ones than any other pose with those before.
    """
    if take.loop != "open":
        first, last = np.moveaxis(_body(take, np.array([0, take.frames - 1])), 2, 0)
        return _apart(take, first, last)
    if take.frames < _LEAST_FRAMES:
        return 0.0
    points = _body(take, np.arange(max(take.frames - _MOST_FRAMES, 0), take.frames))
    usual = vectors.length(np.diff(points, 3)).max()
    return max(_apart(take, _body(take, np.array([0]))[..., 0], points[..., -3:] @ _AHEAD) - float(usual), 0.0)


def seam_gap_about(take: Take, root: int) -> float:
    """Centimetres, of a closed loop as an engine plays it: each lap begins where the root was left."""
    ends = np.array([0, take.frames - 1])
    own, body = world_pose(take, ends, [root]), world_pose(take, ends, _joints(take))
    points = quaternions.rotate(quaternions.inverse(own.rotations), body.points - own.positions)
    return float(vectors.length(np.diff(points)).max()) * take.space.cm_per_unit


def _joints(take: Take) -> list[int]:
    found = bodies(take)
    return list(take.skeleton.branch(found[0].hips if found else take.skeleton.trunk(0)[-1]))


def _body(take: Take, frames: Array) -> Array:
    """(3, points, frames) on the stage."""
    return take.space.to_stage(world_pose(take, frames, _joints(take)).points)


def _apart(take: Take, one: Array, other: Array) -> float:
    """Of two poses (3, points), after the turn and shift over the floor that bring them nearest."""
    a, b = (pose[0] + 1j * pose[2] for pose in (one, other))
    a, b = a - a.mean(), b - b.mean()
    rises = other[1] - one[1]
    rises -= climb_in(take, float(rises.mean()))
    return float(np.hypot(np.abs(a - b * np.exp(1j * np.angle(np.vdot(b, a)))), rises).max())
