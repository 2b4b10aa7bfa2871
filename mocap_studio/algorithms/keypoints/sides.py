"""Legs, arms and faces whose left and right a tracker has exchanged.

Each frame is in one of a few states, and the likeliest sequence of them is found by Viterbi's method. It runs over
pairs of consecutive states, so that it can cost acceleration: position alone cannot tell legs that cross.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.keypoints.figure import LIMB_BONES, Figure, usual
from mocap_studio.algorithms.keypoints.layouts import SIDES
from mocap_studio.maths import Array, vectors
from mocap_studio.maths.spans import Span, runs

_PARTS = {
    "legs": ("hip", "hip|knee|ankle|heel|ball|(big-|small-)?toe"),
    "arms": ("shoulder", r"collar|shoulder|elbow|wrist|(inner-|outer-)?hand|palm|(thumb|index|middle|ring|pinky)-\d"),
    "eyes and ears": ("ear", "eye|ear"),
}
"""The role whose pair shows the side, and all roles of the part."""
_TRUNK_ROLES = ("hip", "collar", "shoulder")
"""Trackers often get these right while they exchange the limbs below."""
_SWITCH_FEE = 5.0
_EXCHANGED_FEE, _WRONG_SIDE_FEE, _STRETCH_FEE = 3.0, 30.0, 15.0
"""Each for a second."""
_LEAST_JOLT_CM, _LEAST_STRETCH_CM = 1.5, 3.0


class Exchange(NamedTuple):
    part: str
    pairs: tuple[tuple[int, int], ...]
    """The rows of the left and the right points."""
    span: Span


def find_exchanges(figure: Figure) -> list[Exchange]:
    if figure.points.shape[2] < 3 or not figure.size > 0:
        return []
    left, found = _leftwards(figure), []
    for part, (telling, pattern) in _PARTS.items():
        kinds = [role[5:] for role in figure.roles if re.fullmatch(f"left-({pattern})", role)]
        pairs = {kind: (*rows,) for kind in kinds if len(rows := figure.rows(f"{s}-{kind}" for s in SIDES)) == 2}
        below = [pair for kind, pair in pairs.items() if kind not in _TRUNK_ROLES]
        states = [(), *dict.fromkeys(filter(None, (tuple(pairs.values()), tuple(below))))]
        if len(states) == 1:
            continue
        orders = [_order(len(figure.roles), state) for state in states]
        rows = [row for pair in pairs.values() for row in pair]
        costs = np.array([_pose_costs(figure, order, pairs.get(telling), rows, left) for order in orders])
        costs[1:] += _EXCHANGED_FEE
        tracks = [figure.measured[:, order[rows]] / figure.size for order in orders]
        path = _viterbi(costs / figure.fps, _jolt_costs(tracks, figure.confidences[rows]))
        for index, state in enumerate(states[1:], 1):
            found += [Exchange(part, tuple((a, b) for a, b in state), span) for span in runs(path == index)]
    return sorted(found, key=lambda exchange: exchange.span)


def _order(count: int, pairs: tuple[tuple[int, ...], ...]) -> Array:
    order = np.arange(count)
    for a, b in pairs:
        order[[a, b]] = b, a
    return order


def _leftwards(figure: Figure) -> Array:
    """(3, frames): the body's left, from what an exchange leaves alone. It is shorter where the signs disagree."""
    signs = np.nan_to_num(list(_signs(figure)))
    return signs.sum(axis=0) / np.maximum(np.any(signs, axis=1).sum(axis=0), 1)


def _signs(figure: Figure) -> Iterator[Array]:
    """Toes and the nose point forwards, and knees bend backwards."""
    chest = figure.between("shoulder")
    yield vectors.cross(vectors.unit(chest - figure.between("hip")), vectors.unit(figure.at("nose", "chin") - chest))
    for side in SIDES:
        hip, knee, ankle = (figure.at(f"{side}-{role}") for role in ("hip", "knee", "ankle"))
        toe, shin = figure.at(*(f"{side}-{role}" for role in ("big-toe", "toe", "ball"))), vectors.unit(knee - ankle)
        yield np.where(np.isfinite(toe), *(vectors.cross(shin, vectors.unit(v)) for v in (toe - ankle, knee - hip)))


def _pose_costs(figure: Figure, order: Array, telling: tuple[int, ...] | None, rows: list[int], left: Array) -> Array:
    """(frames): for being on the wrong side of the body, and for bones of another length than usual."""
    given, costs = figure.measured / figure.size, np.zeros(left.shape[1])
    if telling:
        across = vectors.unit(given[:, order[telling[0]]] - given[:, order[telling[1]]])
        costs += _WRONG_SIDE_FEE * np.fmax(-vectors.dot(across, left), 0)
    for a, b in (ends for pair in LIMB_BONES if len(ends := figure.rows(pair)) == 2 and ends[1] in rows):
        lengths = vectors.length(given[:, a] - given[:, b])
        off = vectors.length(given[:, order[a]] - given[:, order[b]]) - usual(lengths)
        scale = np.fmax(3 * usual(np.abs(lengths - usual(lengths))), _LEAST_STRETCH_CM)
        costs += _STRETCH_FEE * np.nan_to_num(np.log1p((off / scale) ** 2))
    return costs


def _jolt_costs(tracks: list[Array], confidences: Array) -> Array:
    """(frames - 2, state, next state, the one after): for the accelerations, robustly, and for changing state."""
    scale = np.fmax(1.5 * usual(vectors.length(np.diff(tracks[0], 2))), _LEAST_JOLT_CM)
    weights = np.minimum.reduce([confidences[:, :-2], confidences[:, 1:-1], confidences[:, 2:]])
    costs = np.empty((weights.shape[1], *[len(tracks)] * 3))
    for a, b, c in product(range(len(tracks)), repeat=3):
        jolts = vectors.length(tracks[a][..., :-2] - 2 * tracks[b][..., 1:-1] + tracks[c][..., 2:])
        costs[:, a, b, c] = np.nansum(weights * np.log1p((jolts / scale) ** 2), axis=0) + _SWITCH_FEE * (b != c)
    return costs


def _viterbi(own: Array, steps: Array) -> Array:
    """The cheapest state of each frame. own: (states, frames)."""
    best = own[:, 0, None] + own[:, 1] + _SWITCH_FEE * (1 - np.eye(len(own)))
    earlier = np.empty((len(steps), *best.shape), int)
    for index, step in enumerate(steps + own.T[2:, None, None]):
        options = best[..., None] + step
        earlier[index], best = options.argmin(axis=0), options.min(axis=0)
    path = np.empty(own.shape[1], int)
    path[-2:] = np.unravel_index(best.argmin(), best.shape)
    for index in range(len(steps) - 1, -1, -1):
        path[index] = earlier[index, path[index + 1], path[index + 2]]
    return path
