"""Which bone carries each marker: its role's, unless it sits by a joint and is seen to move with the bone beyond."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mocap_studio.algorithms.markers.marker_sets import SEGMENT_JOINTS, landmarks
from mocap_studio.algorithms.solver.template_skeleton import NAMES
from mocap_studio.maths import Array, vectors

_WRIST = ("wrist", "thumb-wrist", "little-wrist")
_HAND = ("hand", "knuckle", "index-knuckle", "little-knuckle")
_FOREARM = ("forearm", "outer-elbow", "inner-elbow")
_CLEARLY_STEADIER = 0.7
_FOOT_GIVE_CM = 1.5
"""A foot and its shoe shorten by less than this while the toes stay straight."""
_CHEST = ("neck-base", "notch", "sternum", "mid-back")
_CHEST_GIVE_CM = 1.0
_SAMPLED_FRAMES = 500


def usual_carriers(roles: Sequence[str]) -> Array:
    return np.array([NAMES.index(SEGMENT_JOINTS[landmarks()[role].segment]) for role in roles], int)


def carriers_of(roles: Sequence[str], points: Array) -> Array:
    """The joint of each marker. points: (3, markers, frames) in centimetres, NaN in gaps."""
    carriers, points = usual_carriers(roles), points[..., :: points.shape[2] // _SAMPLED_FRAMES + 1]
    chest, back = np.isin(roles, _CHEST), np.isin(roles, ["mid-back"])
    # The chest must keep three markers, or nothing would tell how it turns.
    spare = len(set(roles) & set(_CHEST[:3])) == 3
    if spare and _give(points, back, np.isin(roles, _CHEST[:2])) > _CHEST_GIVE_CM:
        carriers[back] = NAMES.index(SEGMENT_JOINTS["spine"])
    for side in ("left", "right"):
        wrist, hand, forearm, cluster, forefoot, heel, scapula, acromion = (
            np.isin(roles, [f"{side}-{name}" for name in names])
            for names in (_WRIST, _HAND, _FOREARM, ["forearm"], ["forefoot"], ["heel"], ["scapula"], ["acromion"])
        )
        # Without a marker of its own, the forearm needs the wrist's to tell its twist.
        if cluster.any() and _give(points, wrist, hand) < _CLEARLY_STEADIER * _give(points, wrist, forearm):
            carriers[wrist] = NAMES.index(SEGMENT_JOINTS[f"{side}-hand"])
        if _give(points, forefoot, heel) > _FOOT_GIVE_CM:
            carriers[forefoot] = NAMES.index(SEGMENT_JOINTS[f"{side}-toes"])
        on_chest = _give(points, scapula, chest)
        if spare and on_chest > _CHEST_GIVE_CM and _give(points, scapula, acromion) < on_chest:
            carriers[scapula] = NAMES.index(SEGMENT_JOINTS[f"{side}-clavicle"])
    return carriers


def _give(points: Array, some: Array, others: Array) -> float:
    """By how much the distances between two sets of markers vary, without their extremes. NaN if none is seen."""
    pairs = vectors.length(points[:, some, None] - points[:, None, others]).reshape(-1, points.shape[2])
    ranges = [np.ptp(np.nanpercentile(pair, (5, 95))) for pair in pairs if np.isfinite(pair).any()]
    return float(np.mean(ranges)) if ranges else np.nan
