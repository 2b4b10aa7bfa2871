"""One sensor of a suit whose heading drifts against its neighbours'."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.maths import Array, quaternions, vectors

_PIECE_SECONDS, _MOST_PIECES, _LEAST_PIECES = 1.0, 120, 6
_HEAD_SECONDS = 20.0
"""A head may turn slowly on purpose, but not for so long."""
_LEAST_DEGREES, _OWN_DEGREES, _SCATTER = 30.0, 5.0, 0.1
_LEVEL = 0.7
"""A bone whose sideways axis is steeper than this shows no heading."""


class SensorDrift(NamedTuple):
    joint: int
    """The topmost whose heading drifts, in the actor's count."""
    degrees: float
    """Against its parent, by the end."""


def _chains(motion: Motion) -> list[list[int]]:
    """From beneath the hips outwards. An arm turns every way by itself, so its heading says nothing."""
    actor = motion.actor
    assert actor.body
    trunk = [actor.rows[j] for j in (*actor.body.spine, *actor.body.neck, actor.body.head) if j is not None]
    legs = [[limb.upper, limb.lower, limb.end] for limb in actor.limbs if limb.kind == "leg"][:2]
    return [chain for chain in (trunk, *legs) if chain]


def drift_rates(motion: Motion) -> dict[int, float]:
    """For the hips and the joints of trunk and legs: the radians by which each has drifted by the end, in the world."""
    actor, seconds = motion.actor, motion.frames / motion.fps
    if (count := min(int(seconds / _PIECE_SECONDS), _MOST_PIECES, motion.frames)) < _LEAST_PIECES:
        return {}
    assert actor.body
    left, right = [limb.upper for limb in actor.limbs if limb.kind == "leg"][:2]
    across = vectors.unit(motion.positions[:, left] - motion.positions[:, right])
    chains, above_the_chest = _chains(motion), {actor.rows[j] for j in (*actor.body.neck, actor.body.head or 0) if j}
    drifts = {actor.hips: 0.0}
    for chain in chains:
        above = 0.0
        for joint in chain:
            against_hips = _trend(_headings(motion, joint, across, count))
            if against_hips is None or (joint in above_the_chest and seconds < _HEAD_SECONDS):
                against_hips = above
            drifts[joint] = above = above if abs(against_hips - above) < np.radians(_OWN_DEGREES) else against_hips
    if np.degrees(np.abs(list(drifts.values())).max()) < _LEAST_DEGREES:
        return {}
    # Where trunk and thighs all drift alike, it is the hips that do.
    shared = float(np.median([drifts[chain[0]] for chain in chains]))
    return {joint: drift - shared for joint, drift in drifts.items()}


def sensor_drifts(motion: Motion, drifts: dict[int, float]) -> Iterator[SensorDrift]:
    """One for each chain that has any."""
    if abs(degrees := float(np.degrees(drifts.get(motion.actor.hips, 0)))) >= _LEAST_DEGREES / 2:
        yield SensorDrift(motion.actor.hips, abs(degrees))
        return
    for chain in _chains(motion) if drifts else ():
        sizes = np.degrees(np.abs([drifts[joint] for joint in chain]))
        if sizes.max() >= _LEAST_DEGREES:
            yield SensorDrift(chain[int(np.argmax(sizes > _OWN_DEGREES))], float(sizes.max()))


def without_drift(motion: Motion, drifts: dict[int, float]) -> Motion:
    """Each of these bones is turned back about the vertical. Arms ride on the chest."""
    actor, shares = motion.actor, np.linspace(0, 1, motion.frames)
    rotations, back = motion.rotations.copy(), {-1: 0.0}
    for joint, parent in enumerate(actor.parents):
        back[joint] = -drifts.get(joint, -back[parent])
        if back[joint] != back[parent] and not actor.bones[joint].is_hinge:
            axis = quaternions.rotate(quaternions.inverse(motion.above(joint)), actor.up[:, None])
            turn = quaternions.exp(axis * shares * (back[joint] - back[parent]))
            rotations[:, joint] = quaternions.multiply(turn, rotations[:, joint])
    return motion.posed(rotations)


def _headings(motion: Motion, joint: int, across: Array, count: int) -> Array:
    """Against the hips, the median in each of some stretches; NaN where it shows none."""
    turns, up = motion.orientations[:, joint], motion.actor.up
    opening = slice(motion.frames // count)
    own = vectors.unit(
        np.median(quaternions.rotate(quaternions.inverse(turns[:, opening]), across[:, opening]), axis=1)
    )
    side = quaternions.rotate(turns, own[:, None])
    level = (np.abs(up @ side) < _LEVEL) & (np.abs(up @ across) < _LEVEL)
    angles = np.arctan2(up @ vectors.cross(across, side), vectors.dot(across, side) - (up @ across) * (up @ side))
    pieces = zip(np.array_split(np.unwrap(angles), count), np.array_split(level, count))
    return np.array([np.median(piece[shown]) if shown.mean() > 0.5 else np.nan for piece, shown in pieces])


def _trend(headings: Array) -> float | None:
    """Radians over the whole take, by Theil and Sen's line: None where it is not steady."""
    known = np.flatnonzero(np.isfinite(headings))
    if len(known) < max(_LEAST_PIECES, len(headings) / 2):
        return None
    earlier, later = (known[one] for one in np.triu_indices(len(known), 1))
    rate = float(np.median((headings[later] - headings[earlier]) / (later - earlier)))
    left = headings[known] - rate * known
    whole, scatter = rate * len(headings), np.percentile(np.abs(left - np.median(left)), 75)
    return whole if scatter < max(_SCATTER * abs(whole), np.radians(_OWN_DEGREES)) else None
