"""How a body moves, in numbers that do not depend on its skeleton, size, place, heading or frame rate."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from mocap_studio.algorithms.body import SIDES, bodies
from mocap_studio.algorithms.markers.marker_sets import subjects
from mocap_studio.maths import Array, vectors
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take

RATE = 10.0
WIDTH = 41
STEPS = 24
"""Features are stored as bytes, in this many steps to a unit."""
_JOINTS = ("thigh", "shin", "foot", "upper-arm", "forearm", "hand")
_MARKERS = (
    (("trochanter",), ("front-waist",), ("side-waist",), ("back-waist",)),
    (("outer-knee", "inner-knee"), ("outer-knee",), ("thigh",)),
    (("outer-ankle", "inner-ankle"), ("outer-ankle",), ("heel",), ("foot",)),
    (("acromion",), ("clavicle",)),
    (("outer-elbow", "inner-elbow"), ("outer-elbow",), ("upper-arm",)),
    (("thumb-wrist", "little-wrist"), ("wrist",), ("little-wrist",), ("thumb-wrist",), ("knuckle",), ("hand",)),
)
"""For each of `_JOINTS`, the markers whose middle stands in for it, the best first."""
_UP = np.array([0.0, 1, 0])[:, None]
_LIMBS, _GRAVITY, _TRAVEL, _TURNING, _LIVELINESS, _STANCE = 0.7, 2.0, 1.2, 0.4, 1.5, 2.5
_OF_ARMS = np.array([False, False, True, True] * 6 + [False] * 11 + [True] * 2 + [False] + [True] * 3)
"""Which features say nothing where a figure has no arms."""


def motions_of(take: Take, start: int = 0, end: int | None = None) -> list[Array]:
    """For each human figure, (samples, WIDTH) bytes at RATE."""
    last = take.frames - 1 if end is None else end
    times = np.arange(start, last + 1e-6, take.fps / RATE)
    if len(times) < 2:
        return []
    figures = list(_skeletons(take, times)) or _marker_bodies(take, times)
    described = (_features(points) for points in figures if np.isfinite(points[:, :, :3]).all())
    return [np.ascontiguousarray((one.T * STEPS).round().clip(-127, 127), np.int8) for one in described]


def measured(motion: Array) -> Array:
    """A mask of the features that count. A gait laboratory's figure has no arms, and got ones that hang still."""
    armless = (motion[:, _OF_ARMS] == motion[0, _OF_ARMS]).all() and not motion[0, -3]
    return ~(_OF_ARMS & armless)


def _skeletons(take: Take, times: Array) -> Iterator[Array]:
    """Points (3, side, joint, samples) on the stage; NaN for a missing arm."""
    before = times.astype(int)
    after, share = np.minimum(before + 1, take.frames - 1), times - before
    for body in bodies(take):
        roles, wanted = body.roles, [f"{side}-{joint}" for side in SIDES for joint in _JOINTS]
        joints = [roles.get(role, body.hips) for role in wanted]
        first, second = (world_pose(take, frames, joints).positions for frames in (before, after))
        points = take.space.to_stage(first + (second - first) * share)
        points[:, [role not in roles for role in wanted]] = np.nan
        yield points.reshape(3, 2, len(_JOINTS), -1)


def _marker_bodies(take: Take, times: Array) -> Iterator[Array]:
    for subject in subjects(take) if take.markers else ():
        wearing = {role: name for name, role in subject.roles.items()}
        points = np.full((3, 2, len(_JOINTS), len(times)), np.nan)
        for side, joint in np.ndindex(2, len(_JOINTS)):
            for roles in _MARKERS[joint]:
                with suppress(KeyError):
                    middle = marker_positions(take, names=[wearing[f"{SIDES[side]}-{r}"] for r in roles]).mean(axis=1)
                    if len(seen := np.flatnonzero(np.isfinite(middle[0]))) > take.frames / 4:
                        points[:, side, joint] = [np.interp(times, seen, axis[seen]) for axis in middle]
                        break
        yield take.space.to_stage(points)


def _features(points: Array) -> Array:
    """All in the trunk's own frame which, unlike a heading, is still defined in a cartwheel."""
    hips = points[:, :, 0].mean(axis=1)
    up = _unit(points[:, :, 3].mean(axis=1) - hips, _UP)
    across = points[:, 0, 0] - points[:, 1, 0] + np.nan_to_num(points[:, 0, 3] - points[:, 1, 3]) / 2
    forward = _unit(np.cross(across, up, axis=0), np.roll(_UP, 1))
    axes = np.array([np.cross(up, forward, axis=0), up, forward])

    def local(world: Array) -> Array:
        return np.einsum("abf,b...f->a...f", axes, world)

    def speed(values: Array) -> Array:
        return np.gradient(values, axis=-1) * RATE

    bones = points[:, :, [1, 2, 4, 5]] - points[:, :, [0, 1, 3, 4]]
    leg = max(1e-6, float(np.median(vectors.length(bones[:, :, :2]).sum(axis=1))))
    limbs = _unit(local(bones), -_UP[:, None, None])
    # By its root, so that a sprint does not drown all else and a stroll still differs from standing.
    travel = local(speed(hips)) / leg
    travel /= np.sqrt(np.maximum(vectors.length(travel), 0.5))
    turning = local(np.cross(axes, speed(axes), axis=1).sum(axis=0) / 2)
    # These two are of both sides and of a while, so they tell a kind of motion whatever its order of moves.
    liveliness = _averaged(np.sqrt(vectors.length(speed(limbs)).mean(axis=0)), 5)
    bends = vectors.length(limbs[:, :, ::2] - limbs[:, :, 1::2]).mean(axis=0)
    stance = _averaged(np.concatenate([bends, limbs[1:, :, 2:].sum(axis=2).mean(axis=1)]), 9)
    parts = [_LIMBS * limbs.reshape(24, -1), _GRAVITY * axes[:, 1], _TRAVEL * travel, _TURNING * turning]
    return np.concatenate([*parts, _LIVELINESS * liveliness, _STANCE * stance])


def _averaged(rows: Array, samples: int) -> Array:
    padded = np.pad(rows, [(0, 0), (samples // 2, samples // 2)], "edge")
    return np.lib.stride_tricks.sliding_window_view(padded, samples, axis=1).mean(axis=-1)


def _unit(directions: Array, otherwise: Array) -> Array:
    lengths = vectors.length(directions)
    return np.where(lengths > 1e-9, directions / np.maximum(lengths, 1e-9), otherwise)
