"""Feet that get from a new opening stance back to the performance without skating."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.body import Body, Limb, limb_ik
from mocap_studio.algorithms.contacts.points import Foot, foot_of, mask
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.algorithms.root_motion import trajectory
from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.signals import filters
from mocap_studio.maths.spans import ease, runs
from mocap_studio.model import tracks
from mocap_studio.model.take import Take

_LEAST_SWING = 0.15
"""Seconds in the air, in which a foot can catch up."""
_WORTH_A_STEP_CM, _HIGHEST_STEP_CM = 3.0, 5.0
_STEP_HEIGHT = 0.3
"""As a share of its length."""
_ROUNDS = 3


def with_footing(take: Take, faded: Take, body: Body) -> tuple[Take, list[tuple[str, str]]]:
    """`faded` differs from the take on its first frame, and not on its last; both those frames stay.

    Also, for each foot that is never lifted: its joint, and what it does instead.
    """
    space, shares = take.space, np.linspace(0, 1, take.frames)
    feet = {leg: (foot_of(take, leg), foot_of(faded, leg)) for leg in body.legs}
    gaps = {leg: trajectory.on_ground(space, new.toe[:, :1] - old.toe[:, :1]) for leg, (old, new) in feet.items()}
    sizes = {leg: float(np.linalg.norm(gap)) * space.cm_per_unit for leg, gap in gaps.items()}
    done = {leg: _swing(take, leg) for leg in body.legs}
    stepping = [leg for leg in body.legs if done[leg] is None and sizes[leg] > _WORTH_A_STEP_CM]
    goals, notes = [], []
    for leg, (old, new) in feet.items():
        lift, way = np.zeros(take.frames), done[leg]
        if leg in stepping:
            turn = np.clip(shares * len(stepping) - stepping.index(leg), 0, 1)
            lift = min(_STEP_HEIGHT * sizes[leg], _HIGHEST_STEP_CM) / space.cm_per_unit * np.sin(np.pi * turn) ** 2
            notes.append((take.skeleton.names[leg.end], f"takes an added step of {centimetres(sizes[leg])}"))
            way = ease(turn)
        left = 1 - (ease(shares) if way is None else way)
        offset = gaps[leg] * left + np.outer(space.up_vector, lift)
        goals.append(_goal(take, leg, old, new, offset, left * ease(1 - shares)))
    return tracks.with_tracks(faded, *_reached(faded, body, goals)), notes


def _swing(take: Take, leg: Limb) -> Array | None:
    """From 0 to 1, rising only while the foot is in the air; None if it hardly is."""
    own = mask(take, (one for one in take.contacts or () if one.joint == take.skeleton.names[leg.end]))
    free = ~np.any([np.zeros(take.frames, bool), *own.values()], axis=0)
    if free[1:].sum() < min(_LEAST_SWING * take.fps, take.frames - 1):
        return None
    pace = np.zeros(take.frames)
    for first, last in runs(free[1:]):
        pace[first + 1 : last + 2] = (last + 1 - first) * np.sin(np.linspace(0, np.pi, last + 3 - first)[1:-1])
    return pace.cumsum() / pace.sum()


def _goal(take: Take, leg: Limb, old: Foot, new: Foot, offset: Array, weights: Array) -> limb_ik.Goal:
    """The ball follows the performance at this offset, while the foot's tilt and height fade with the weights."""
    up = take.space.up_index
    gap = quaternions.log(quaternions.between(old.rotations[:, :1], new.rotations[:, :1]))
    rotations = quaternions.multiply(old.rotations, quaternions.exp(gap * weights))
    turn = quaternions.multiply(rotations, quaternions.inverse(old.rotations))
    ankle, heel = (quaternions.rotate(turn, point - old.toe) for point in (old.ankle, old.heel))
    ball = old.toe + offset
    # The lowest point of the sole keeps its height, or a foot that is tilted anew would dig into the floor.
    sunk = np.minimum(old.heel[up] - old.toe[up], 0) - np.minimum(heel[up], 0)
    sunk = filters.gaussian(sunk, 0.03 * take.fps)
    ball[up] += sunk + (new.toe[up, 0] - old.toe[up, 0] - sunk[0]) * weights
    return limb_ik.Goal(leg, ball + ankle, rotations)


def _reached(take: Take, body: Body, goals: list[limb_ik.Goal]) -> tuple[dict[int, Array], dict[int, Array]]:
    """The hips sink where a leg would fall short."""
    from scipy.ndimage import maximum_filter1d

    shares, sink = np.linspace(0, 1, take.frames), np.zeros(take.frames)
    reached = limb_ik.reach(take, goals)
    for _ in range(_ROUNDS):
        short = maximum_filter1d(reached.shortfall.max(axis=0), 2 * round(0.05 * take.fps) + 1)
        sink += filters.gaussian(short, 0.04 * take.fps) * ease(4 * np.minimum(shares, 1 - shares))
        reached = limb_ik.reach(take, goals, hips_shift=-np.outer(take.space.up_vector, sink), hips=body.hips)
    return reached.turned, reached.moved
