"""How much room a take needs, and how nearly two takes meet in pose."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.body.t_pose import opens_on_a_pose
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.pose import spread_frames, world_pose
from mocap_studio.model.take import Take
from mocap_studio.project.shot_list.quantities import Volume

_VOLUME_FRAMES = 2000
_HANDLE_FRAMES = 120
_FEWEST_POINTS = 3


@dataclass(frozen=True)
class Gap:
    """Between two poses, once they are laid on each other on the floor."""

    centimetres: float
    joint: str
    """The one that is furthest off."""
    leaves: int
    enters: int
    """The frames of the first take and of the second."""


def captured_volume(take: Take) -> Volume | None:
    """The box, along the take's own axes, that its joints pass through; with no skeleton, its markers."""
    skeleton, helpers = take.skeleton, _helpers(take)
    frames = spread_frames(take, _VOLUME_FRAMES)[int(opens_on_a_pose(take)) :]  # a T-pose may stand anywhere
    own = [point for point, joint in enumerate(skeleton.point_joints) if joint not in helpers]
    points = (world_pose(take, frames).points[:, own] if own else marker_positions(take, frames)).reshape(3, -1)
    points = points[:, np.isfinite(points).all(axis=0)]
    if not points.size:
        return None
    width, height, depth = map(float, np.ptp(take.space.to_stage(points), axis=1))
    return Volume(width, depth, height)


def gap_between(first: Take, second: Take, tail: float, head: float) -> Gap:
    """From the end of the first to the start of the second. tail, head: their handles, in seconds."""
    leaving, entering = _edge(first, tail, at_end=True), _edge(second, head, at_end=False)
    names, a, b = _counterparts(first, leaving, second, entering)
    seen = np.isfinite(a).all(axis=(0, 2)) & np.isfinite(b).all(axis=(0, 2))
    if seen.sum() < _FEWEST_POINTS:
        raise MocapError("they have no body, joints or markers in common")
    a, b = a[:, seen], b[:, seen]
    floor_a, floor_b = (p[0] - p[0].mean(axis=0) + 1j * (p[2] - p[2].mean(axis=0)) for p in (a, b))
    turns = np.exp(1j * np.angle(floor_a.T @ floor_b.conj()))  # the best fit of each pair of frames
    across = np.abs(floor_a[:, :, None] - floor_b[:, None] * turns)
    gaps = np.hypot(across, a[1][:, :, None] - b[1][:, None])
    row, column = np.unravel_index(gaps.max(axis=0).argmin(), turns.shape)
    worst = gaps[:, row, column].argmax()
    name = names[np.flatnonzero(seen)[worst]]
    return Gap(float(gaps[worst, row, column]), name, int(leaving[row]), int(entering[column]))


def _helpers(take: Take) -> set[int]:
    """A root above the hips may stay at the origin."""
    return {joint for root in take.skeleton.roots for joint in take.skeleton.trunk(root)[:-1]}


def _edge(take: Take, handle: float, at_end: bool) -> Array:
    """The frames on which a take may meet another: where its one named range ends, or else within its handle."""
    if len(take.ranges) == 1:
        return np.array([min(take.ranges[0].end if at_end else take.ranges[0].start, take.frames - 1)])
    reach = min(round(handle * take.fps), (take.frames - 1) // 2)
    steps = np.unique(np.linspace(0, reach, _HANDLE_FRAMES).round().astype(int))
    return take.frames - 1 - steps if at_end else np.minimum(steps + opens_on_a_pose(take), take.frames - 1)


def _counterparts(first: Take, leaving: Array, second: Take, entering: Array) -> tuple[list[str], Array, Array]:
    """Names, and each take's points (3, names, frames) on the stage. Bodies go by role, anything else by name."""
    pairs = [
        (joint, theirs.roles[role])
        for ours, theirs in zip(bodies(first), bodies(second))
        for role, joint in ours.roles.items()
        if role in theirs.roles
    ]
    if not pairs:
        helpers, known = _helpers(first), second.skeleton.indices
        pairs = [(j, known[name]) for j, name in enumerate(first.skeleton.names) if name in known and j not in helpers]
    if len(pairs) >= _FEWEST_POINTS:
        names = [first.skeleton.names[joint] for joint, _ in pairs]
        a = world_pose(first, leaving).positions[:, [joint for joint, _ in pairs]]
        b = world_pose(second, entering).positions[:, [joint for _, joint in pairs]]
    else:
        names = [name for name in first.markers if name in second.markers]
        a, b = marker_positions(first, leaving, names), marker_positions(second, entering, names)
    return names, first.space.to_stage(a), second.space.to_stage(b)
