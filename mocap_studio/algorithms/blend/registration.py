"""Finding the time in another take that belongs with each frame of this one."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.blend.dtw import warping_path
from mocap_studio.algorithms.blend.feet import WRONG_FOOT_CM, stances
from mocap_studio.algorithms.measure import point_clouds
from mocap_studio.algorithms.measure.pose_distance import joint_weights, pose_clouds, search_frames
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array
from mocap_studio.maths.signals import filters
from mocap_studio.maths.spans import Span
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress

SMOOTHING = 0.1
"""Seconds."""
_LEAST_SAMPLES = 4
_SAMPLED_CLOUDS, _REWARD_CM = 200, 1.0


class Registration(NamedTuple):
    start: int
    """The first frame of this take that has a partner."""
    times: Array
    """From there on, for each frame, the time in the other take. They rise."""
    distance: float
    """The mean, in centimetres, that is left between partners."""

    @property
    def end(self) -> int:
        return self.start + len(self.times) - 1


def register(
    take: Take, other: Take, span: Span, open_ends: bool, smoothing: float, progress: Progress
) -> Registration:
    """Both have one skeleton and rate. Without `open_ends`, the span is matched with the whole of the other take."""
    rows, columns = search_frames(take, *span), search_frames(other)
    if min(len(rows), len(columns)) < _LEAST_SAMPLES:
        raise MocapError(
            f"{take.name if len(rows) < len(columns) else other.name} has too few frames to align in time."
        )
    if not open_ends:
        count = max(len(rows), len(columns))
        rows, columns = (np.linspace(*ends, count).round().astype(int) for ends in (span, (0, other.frames - 1)))
    weights = joint_weights(take)
    ours, theirs = pose_clouds(take, rows, weights), pose_clouds(other, columns, weights)
    our_feet, their_feet = stances(take, take)[:, rows], stances(other, take)[:, columns]

    def costs(down: Array, across: Array) -> Iterator[Array]:
        feet = their_feet[:, None, across]
        for block, distances in point_clouds.distance_blocks(ours[down], theirs[across]):
            yield from distances + WRONG_FOOT_CM * (our_feet[:, down[block], None] != feet).sum(axis=0, dtype=np.uint8)

    # Moments that are more alike than two taken at random are worth having in the overlap.
    usual = point_clouds.distances(*(own[:: 1 + len(own) // _SAMPLED_CLOUDS] for own in (ours, theirs))).mean()
    path = warping_path(costs, (len(rows), len(columns)), float(usual) + _REWARD_CM, open_ends, progress)
    distance = float(point_clouds.alignment(ours[path[0]], theirs[path[1]])[0].mean())
    frames, partners = rows[path[0]], columns[path[1]]
    if not open_ends:
        frames, partners = (np.interp(cells, [0, count - 1], at[[0, -1]]) for cells, at in zip(path, (rows, columns)))
    covered = np.arange(round(frames[0]), round(frames[-1]) + 1)
    times = np.interp(covered, frames, partners)
    if len(times) > 2:
        times = np.clip(filters.gaussian(times, smoothing * take.fps), partners[0], partners[-1])
    found = Registration(int(covered[0]), times.round(6), distance)
    return _to_the_ends(found, span, other.frames)


def _to_the_ends(found: Registration, span: Span, other_frames: int) -> Registration:
    """The search sees only every few frames, and so can stop short of the last."""
    spare = min(span[1] - found.end, int(other_frames - 1 - found.times[-1]))
    return found._replace(times=np.concatenate([found.times, found.times[-1] + np.arange(1, spare + 1)]))
