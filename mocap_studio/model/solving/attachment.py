"""Which bone carries each marker: its role's, unless it sits by a joint and is seen to move with the bone beyond."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mocap_studio.maths import Array, vectors
from mocap_studio.model.marker_sets import SEGMENT_JOINTS, landmarks
from mocap_studio.model.solving.anatomy import NAMES

_WRIST = ("wrist", "thumb-wrist", "little-wrist")
_HAND = ("hand", "knuckle", "index-knuckle", "little-knuckle")
_FOREARM = ("forearm", "outer-elbow", "inner-elbow")
_CLEARLY_STEADIER = 0.7
_FOOT_GIVE_CM = 1.5
"""A foot and its shoe shorten by less than this while the toes stay straight."""
_SAMPLED_FRAMES = 500


def usual_carriers(roles: Sequence[str]) -> Array:
    return np.array([NAMES.index(SEGMENT_JOINTS[landmarks()[role].segment]) for role in roles], int)


def carriers_of(roles: Sequence[str], points: Array) -> Array:
    """The joint of each marker. points: (3, markers, frames) in centimetres, NaN in gaps."""
    carriers, points = usual_carriers(roles), points[..., :: points.shape[2] // _SAMPLED_FRAMES + 1]
    for side in ("left", "right"):
        wrist, hand, forearm, cluster, forefoot, heel = (
            np.isin(roles, [f"{side}-{name}" for name in names])
            for names in (_WRIST, _HAND, _FOREARM, ["forearm"], ["forefoot"], ["heel"])
        )
        # Without a marker of its own, the forearm needs the wrist's to tell its twist.
        if cluster.any() and _give(points, wrist, hand) < _CLEARLY_STEADIER * _give(points, wrist, forearm):
            carriers[wrist] = NAMES.index(SEGMENT_JOINTS[f"{side}-hand"])
        if _give(points, forefoot, heel) > _FOOT_GIVE_CM:
            carriers[forefoot] = NAMES.index(SEGMENT_JOINTS[f"{side}-toes"])
    return carriers


def _give(points: Array, some: Array, others: Array) -> float:
    """By how much the distances between two sets of markers vary, without their extremes. NaN if none is seen."""
    pairs = vectors.length(points[:, some, None] - points[:, None, others]).reshape(-1, points.shape[2])
    ranges = [np.ptp(np.nanpercentile(pair, (5, 95))) for pair in pairs if np.isfinite(pair).any()]
    return float(np.mean(ranges)) if ranges else np.nan
