"""What unnamed points are, from their shape: the layout, the sides, the unit and the way up.

Points are (3, points, frames), with NaN in gaps.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from mocap_studio.algorithms.keypoints.layouts import SIDES, Layout, layouts
from mocap_studio.algorithms.space.marker_guess import guess_marker_space
from mocap_studio.formats.guessed_space import likeliest_up
from mocap_studio.maths import Array, vectors
from mocap_studio.model.space import CM_PER_UNIT, SignedAxis

_WORST_FIT, _WORST_FIT_OF_A_PART = 0.45, 0.25
_EXTENDED = ("smpl_22", "coco_17")
"""Larger sets start with these: SMPL-H, SMPL-X and COCO-WholeBody."""
_LEG_CM, _PALM_CM, _MOST_UNUSUAL_SIZE = 85.0, 9.0, 1.9
_LEG_PARTS = ("hip", "knee", "ankle", "heel", "ball", "toe", "foot")
_CLEAR_FACING = 0.02


def guess_layout(points: Array) -> Layout | None:
    """The one whose bones stay most constant, and are most alike on both sides."""
    count = points.shape[1]
    known = [layout for layout in layouts().values() if len(layout.names) == count and layout.bones]
    worst = _WORST_FIT if known else _WORST_FIT_OF_A_PART
    known = known or [layouts()[id] for id in _EXTENDED if len(layouts()[id].names) < count]
    misfits = {layout: _misfit(points, layout) for layout in known}
    return min((layout for layout in known if misfits[layout] < worst), key=misfits.__getitem__, default=None)


def names_of(points: Array, layout: Layout) -> Sequence[str]:
    """Those of a hand have its side, which shows in the way that the fingers bend."""
    if not layout.hand:
        return layout.names
    wrist, index, pinky = (points[:, layout.roles.index(role)] for role in ("palm", "index-1", "pinky-1"))
    back_if_right = vectors.cross((index + pinky) / 2 - wrist, index - pinky)
    tips = points[:, [point for point, role in enumerate(layout.roles) if role.endswith("-4")]].mean(axis=1)
    side = "left" if _median(vectors.dot(tips - wrist, back_if_right)) > 0 else "right"
    return [f"{side}_hand_{name}" for name in layout.names]


def twins(layout: Layout) -> list[int]:
    """Each point's opposite, or itself."""
    labels = [role or name for role, name in zip(layout.roles, layout.names)]
    opposite = (re.sub("left|right", lambda side: SIDES[side[0] == "left"], label) for label in labels)
    return [labels.index(label) if label in labels else own for own, label in enumerate(opposite)]


def crossed_limbs(points: Array, layout: Layout) -> dict[str, list[int]]:
    """The points of the legs, or of the arms, if those that are called left are on the body's right."""
    if not _is_body(layout):
        return {}
    hips, shoulders, knees, ankles = (_pair(points, layout, part) for part in ("hip", "shoulder", "knee", "ankle"))
    # Knees bend forwards, whichever way the sides are named.
    forward = (knees - (hips + ankles) / 2).mean(axis=1) / _leg_length(points, layout)
    thighs = vectors.unit((hips - ankles).mean(axis=1))
    across = {"legs": vectors.unit(hips[:, 0] - hips[:, 1]), "arms": vectors.unit(shoulders[:, 0] - shoulders[:, 1])}
    agreement = {limbs: _median(vectors.dot(line, vectors.cross(thighs, forward))) for limbs, line in across.items()}
    if _median(vectors.dot(*across.values())) < 0:
        wrong = ["arms" if agreement["arms"] < agreement["legs"] else "legs"]
    else:
        wrong = list(across) if max(agreement.values()) < -_CLEAR_FACING else []
    in_leg = [any(part in name for part in _LEG_PARTS) for name in map(str.lower, layout.names)]
    return {limbs: [point for point, leg in enumerate(in_leg) if leg == (limbs == "legs")] for limbs in wrong}


def guess_unit(points: Array, layout: Layout | None) -> float:
    """In centimetres. Numbers that are in no metric unit, such as pixels, get the size of an adult."""
    size, adult_cm = 0.0, _LEG_CM
    if layout and layout.hand:
        wrist, knuckle = (points[:, layout.roles.index(role)] for role in ("palm", "middle-1"))
        size, adult_cm = _median(vectors.length(knuckle - wrist)), _PALM_CM
    elif layout and _is_body(layout):
        size = _leg_length(points, layout)
    if not size > 1e-4:
        return guess_marker_space(points).cm_per_unit
    units = (CM_PER_UNIT[name] for name in ("m", "cm", "mm"))
    usual = (unit for unit in units if 1 / _MOST_UNUSUAL_SIZE < size * unit / adult_cm < _MOST_UNUSUAL_SIZE)
    return next(usual, max(float(f"{adult_cm / size:.3g}"), 1e-6))


def guess_up(points: Array, layout: Layout | None, cm_per_unit: float) -> SignedAxis:
    """From the ankles to the shoulders, unless the body lies on a floor."""
    by_floor = guess_marker_space(points, cm_per_unit).up
    if not (layout and _is_body(layout)):
        return by_floor
    upright = vectors.unit((_pair(points, layout, "shoulder") - _pair(points, layout, "ankle")).mean(axis=1))
    lowest = np.fmin.reduce(points, axis=1) * cm_per_unit
    highest = np.fmax.reduce(points, axis=1) * cm_per_unit
    floors: Sequence[SignedAxis] = ("y", "z")
    habits = {
        axis: 1.1 if axis == "y" and layout.id.startswith("smpl") else 0.4
        for row, axis in enumerate(floors, 1)
        if abs(_median(lowest[row])) < 8 < _median(highest[row])
    }
    return likeliest_up(upright, habits)


def _misfit(points: Array, layout: Layout) -> float:
    start, end = np.array(layout.bones).T
    lengths = vectors.length(points[:, start] - points[:, end])
    usual = np.array([_median(row) for row in lengths])
    if not (size := usual.mean()) > 0:
        return np.inf
    wobble = np.mean([_median(np.abs(row - length)) for row, length in zip(lengths, usual)])
    twin = np.array(twins(layout))
    mirrored = np.array([_median(row) for row in vectors.length(points[:, twin[start]] - points[:, twin[end]])])
    misfit = (2 * wobble + np.abs(usual - mirrored).mean()) / size
    if _is_body(layout):  # a still pose has no wobble, but a thigh is always about as long as its shin
        hips, knees, ankles = (_pair(points, layout, part) for part in ("hip", "knee", "ankle"))
        thigh, shin = _median(vectors.length(hips - knees)), _median(vectors.length(knees - ankles))
        misfit += abs(thigh - shin) / (thigh + shin or 1)
    return float(misfit)


def _is_body(layout: Layout) -> bool:
    return {f"{side}-{part}" for side in SIDES for part in ("hip", "knee", "ankle", "shoulder")} <= set(layout.roles)


def _pair(points: Array, layout: Layout, part: str) -> Array:
    return points[:, [layout.roles.index(f"{side}-{part}") for side in SIDES]]


def _leg_length(points: Array, layout: Layout) -> float:
    hips, knees, ankles = (_pair(points, layout, part) for part in ("hip", "knee", "ankle"))
    return _median(vectors.length(hips - knees) + vectors.length(knees - ankles))


def _median(values: Array) -> float:
    seen = values[np.isfinite(values)]
    return float(np.median(seen)) if seen.size else 0.0
