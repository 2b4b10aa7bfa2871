"""Overlapping one clip with the end of another."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.measure import point_clouds
from mocap_studio.algorithms.measure.pose_distance import joint_weights, pose_clouds
from mocap_studio.algorithms.sequence.render import clip_motion
from mocap_studio.model.sequence import Clip, Sequence

OVERLAP = 0.4
"""Seconds."""
_SEARCH = 1.2
"""The most seconds that a clip gives up: a whole stride of a slow walk."""
_CM_PER_SECOND_LOST = 1.5
_MOST_MOMENTS = 150


def plain_join(sequence: Sequence, first: Clip, second: Clip) -> tuple[Clip, Clip]:
    """With neither clip trimmed."""
    return first, replace(second, start=first.stop - _overlap(sequence, first, second))


def best_join(sequence: Sequence, first: Clip, second: Clip) -> tuple[Clip, Clip]:
    """Trimmed so that they overlap where they are most alike, near the end of one and the start of the other."""
    overlap = _overlap(sequence, first, second)
    tail, head = (
        min(round(_SEARCH * sequence.fps), max(clip.lap // 2 - overlap, 0)) if clip.repeats == 1 else 0
        for clip in (first, second)
    )
    if overlap:
        ending = clip_motion(sequence, first, np.arange(first.lap - overlap - tail, first.lap))
        opening = clip_motion(sequence, second, np.arange(head + overlap))
        tails, heads = (np.arange(0, most + 1, 1 + most // _MOST_MOMENTS) for most in (tail, head))
        weights, window = joint_weights(ending), (overlap - 1) / sequence.fps
        costs = point_clouds.distances(
            pose_clouds(ending, tail - tails + overlap // 2, weights, window),
            pose_clouds(opening, heads + overlap // 2, weights, window),
        )
        costs = costs + _CM_PER_SECOND_LOST * (tails[:, None] + heads) / sequence.fps
        row, column = np.unravel_index(costs.argmin(), costs.shape)
        first, cut = replace(first, lap=first.lap - int(tails[row])), int(heads[column])
        second = replace(second, lap=second.lap - cut, offset=second.offset + cut * second.speed / sequence.fps)
    return first, replace(second, start=first.stop - overlap)


def _overlap(sequence: Sequence, first: Clip, second: Clip) -> int:
    return min(round(OVERLAP * sequence.fps), first.lap // 3, second.lap // 3)
