"""Which known marker set a cloud without labels is, and its labels, from the body's shape alone."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.markers.labelling.matching import match_template
from mocap_studio.algorithms.markers.labelling.template import learnt, spread_out
from mocap_studio.algorithms.solver.examples import Example, examples
from mocap_studio.maths import Array, vectors
from mocap_studio.progress import Progress, counted

_LOOKED_AT, _TRIED = 200, 4
_BODY_REACH_CM, _UPRIGHT_SHARE = 130.0, 0.96
_MOST_POINTS, _SHARE_WEIGHT = 90, 20.0
_LEAST_SHARE = 0.87
"""Of a set's markers, and of the points on the body, that must be matched."""


class _Fit(NamedTuple):
    share: float
    score: float
    example: Example


def recognise(points: Array, progress: Progress) -> Example | None:
    """points: (3, tracks, frames) on the stage. It needs frames on which one performer stands or walks."""
    clouds, fits = _upright_clouds(points), []
    for example in counted(examples(), progress):
        labels, template = len(example.names), learnt(example.points).loosened()
        for cloud in (one for one in clouds if _LEAST_SHARE < one.shape[1] / labels < 1 / _LEAST_SHARE):
            choice, evidence = match_template(template, cloud, np.full(labels, -1))[0]
            share = (choice >= 0).sum() / max(labels, cloud.shape[1])
            fits.append(_Fit(share, evidence / labels + _SHARE_WEIGHT * share, example))
    best = max(fits, key=lambda fit: fit.score, default=None)
    return best.example if best and best.share >= _LEAST_SHARE else None


def _upright_clouds(points: Array) -> list[Array]:
    """Each (3, points), without what is far from the body."""
    clouds = []
    for frame in spread_out(np.flatnonzero(np.isfinite(points[0]).any(axis=0)), _LOOKED_AT):
        seen = points[:, np.isfinite(points[0, :, frame]), frame]
        clouds.append(seen[:, vectors.length(seen - np.median(seen, axis=1, keepdims=True)) < _BODY_REACH_CM])
    if not (clouds := [cloud for cloud in clouds if 3 < cloud.shape[1] <= _MOST_POINTS]):
        return []
    counts, heights = np.array([(cloud.shape[1], cloud[1].std()) for cloud in clouds]).T
    full = counts >= np.percentile(counts, 50)
    upright = np.flatnonzero(full & (heights >= _UPRIGHT_SHARE * np.percentile(heights[full], 80)))
    return [clouds[number] for number in spread_out(upright, _TRIED)]
