"""Choosing where one take is left and the next one entered."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.blend.feet import WRONG_FOOT_CM, stances
from mocap_studio.algorithms.measure import point_clouds
from mocap_studio.algorithms.measure.pose_distance import SEARCH_RATE, joint_weights, pose_clouds, search_frames
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span
from mocap_studio.model.take import Take

_CM_A_SECOND, _CM_FOR_ALL = 3.0, 70.0
"""What discarded motion costs: by the second, and by the square of its share of both takes."""
_SEARCHED_SECONDS = 15.0
"""Further from the ends, the cost of what is discarded outweighs any likeness."""
_APART_SECONDS = 0.4
_TEMPOS = np.geomspace(1 / 1.6, 1.6, 21)
_TEMPO_SECONDS, _CM_FOR_TEMPO = 0.25, 1.0


class Moment(NamedTuple):
    leave: int
    enter: int
    distance: float
    """Centimetres between the two motions."""


def best_moments(first: Take, second: Take, leaving: Span, entering: Span, count: int) -> list[Moment]:
    """Best first: alike, on the same feet, and discarding little."""
    from scipy.ndimage import minimum_filter

    reach = round(_SEARCHED_SECONDS * first.fps)
    rows = search_frames(first, max(leaving[0], leaving[1] - reach), leaving[1])
    columns = search_frames(second, entering[0], min(entering[1], entering[0] + reach))
    costs = _tables(first, second, rows, columns)[0]
    dips = np.argwhere(costs == minimum_filter(costs, round(_APART_SECONDS * SEARCH_RATE) | 1, mode="nearest"))
    step, found = max(1, round(first.fps / SEARCH_RATE)), []
    for row, column in dips[np.argsort(costs[*dips.T], kind="stable")[:count]]:
        near = [
            np.arange(max(low, frame - step), min(high, frame + step) + 1)
            for frame, (low, high) in ((rows[row], leaving), (columns[column], entering))
        ]
        fine, distances = _tables(first, second, *near)
        i, j = np.unravel_index(fine.argmin(), fine.shape)
        found.append((fine[i, j], Moment(int(near[0][i]), int(near[1][j]), float(distances[i, j]))))
    return list(dict.fromkeys(moment for _, moment in sorted(found)))


def _tables(first: Take, second: Take, rows: Array, columns: Array) -> tuple[Array, Array]:
    """Costs, and the distances in them."""
    weights = joint_weights(first)
    distances = point_clouds.distances(pose_clouds(first, rows, weights), pose_clouds(second, columns, weights))
    wrong_feet = (stances(first, first)[:, rows, None] != stances(second, first)[:, None, columns]).sum(axis=0)
    discarded = first.frames - 1 - rows[:, None] + columns
    price = _CM_A_SECOND * discarded / first.fps + _CM_FOR_ALL * (discarded / (first.frames + second.frames)) ** 2
    return distances + WRONG_FOOT_CM * wrong_feet + price, distances


def tempo(first: Take, second: Take, leave: int, enter: int) -> float:
    """How many frames of the second take keep step with one frame of the first, around this moment."""
    offsets, weights = np.linspace(-1, 1, 9) * _TEMPO_SECONDS * first.fps, joint_weights(first)
    ours = np.round(leave + offsets / np.sqrt(_TEMPOS)[:, None]).astype(int)
    theirs = np.round(enter + offsets * np.sqrt(_TEMPOS)[:, None]).astype(int)
    pairs = (pose_clouds(take, at.ravel(), weights, window=0) for take, at in ((first, ours), (second, theirs)))
    gaps = point_clouds.alignment(*pairs)[0].reshape(ours.shape).mean(axis=1)
    return float(_TEMPOS[(gaps + _CM_FOR_TEMPO * np.abs(np.log(_TEMPOS))).argmin()])
