"""The up axis and the unit of keypoints, from the body that they make. Those of an image are in no unit at all."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.keypoints.figure import LIMB_BONES, Figure, usual
from mocap_studio.algorithms.keypoints.recognition import keypoint_sets
from mocap_studio.maths import Array, vectors
from mocap_studio.model.markers import marker_positions, with_markers
from mocap_studio.model.space import CM_PER_UNIT, Space, UpAxis
from mocap_studio.model.take import Take

_AXES: tuple[UpAxis, ...] = ("x", "y", "z")
_SIZES = (0.55, 1.35)
_UPRIGHT, _FLOOR_CM = 0.7, 10.0
_TRUNK_CM = {("left-shoulder", "right-shoulder"): 35.0, ("left-hip", "right-hip"): 21.0}
_TRUNK_CM |= {(f"{side}-shoulder", f"{side}-hip"): 51.0 for side in ("left", "right")}
_ASPECTS = {"9:16": 9 / 16, "3:4": 3 / 4, "1:1": 1.0, "4:3": 4 / 3, "16:9": 16 / 9}
_DEPTHS = np.geomspace(0.2, 1, 9)
"""MediaPipe's depth is nominally on the scale of the image's width, but mostly overdone."""
_NORMALISED = 3.0


def with_keypoint_space(take: Take, cm_per_unit: float | None) -> tuple[Take, list[str]]:
    """For a take whose space was guessed as a cloud's, with what the user must know. cm_per_unit: if it is stated."""
    if (figure := _figure(replace(take, space=Space()))) is None:
        return take, []
    if _is_in_an_image(figure):
        return _from_image(take, figure)
    fitting = (unit for unit in CM_PER_UNIT.values() if _SIZES[0] < figure.size * unit < _SIZES[1])
    unit = cm_per_unit or next((unit for unit in fitting if unit != CM_PER_UNIT["in"]), None)
    told = [] if unit else ["its numbers are in no usual unit, so the body was given a usual size. This is a guess."]
    unit = unit or float(f"{1 / figure.size:.3g}")
    axis = _body_axis(figure)
    upright = np.abs(axis).max() > _UPRIGHT and not _is_on_the_floor(figure.points[take.space.up_index] * unit)
    up = _AXES[int(np.abs(axis).argmax())] if upright else take.space.up
    return replace(take, space=Space(up, unit, guessed=True)), told


def hangs_head_down(take: Take) -> bool:
    """Whether its keypoints do. One who stands on their hands has the floor beneath them."""
    figure = _figure(take)
    return figure is not None and _body_axis(figure)[1] < -_UPRIGHT and not _is_on_the_floor(figure.points[1])


def _figure(take: Take) -> Figure | None:
    figures = (Figure.of(take, keypoints) for keypoints in keypoint_sets(take) if not keypoints.layout.hand)
    return next((figure for figure in figures if figure.size > 0), None)


def _body_axis(figure: Figure) -> Array:
    """Its usual direction from the feet, or else the hips, to the shoulders. It is shorter the more that varies."""
    feet = figure.between("ankle")
    ways = vectors.unit(figure.between("shoulder") - np.where(np.isfinite(feet), feet, figure.between("hip")))
    return np.nan_to_num([usual(axis) for axis in ways])


def _is_on_the_floor(heights: Array) -> bool:
    """A body that is centred on its hips also reaches just below zero, but as far above it."""
    lowest, highest = usual(np.fmin.reduce(heights)), usual(np.fmax.reduce(heights))
    return abs(lowest) < _FLOOR_CM and highest > 5 * abs(lowest)


def _is_in_an_image(figure: Figure) -> bool:
    """Its corner is the origin, Y runs down, and depth is from the hips, if there is any."""
    hips, trunk = figure.between("hip"), figure.between("shoulder") - figure.between("hip")
    flat = usual(np.abs(hips[2])) < 0.02 * usual(vectors.length(trunk))
    return flat and usual(trunk[1]) < 0 and min(usual(hips[0]), usual(hips[1])) > -usual(trunk[1]) / 2


def _from_image(take: Take, figure: Figure) -> tuple[Take, list[str]]:
    """With the width and depth that give it the most human proportions, and its feet about the origin."""
    usual_cm = {pair: cm for pair, cm in (LIMB_BONES | _TRUNK_CM).items() if len(figure.rows(pair)) == 2}
    bones = np.stack([figure.at(a) - figure.at(b) for a, b in usual_cm], axis=1)[..., :: 1 + take.frames // 300]
    bones /= np.array([*usual_cm.values()])[:, None]
    normalised = usual(figure.between("hip")[1]) < _NORMALISED

    def misfit(scales: tuple[float, float, float]) -> float:
        sizes = np.log(np.maximum(vectors.length(bones * np.array(scales)[:, None, None]), 1e-12))
        return float(np.nanmean(np.abs(sizes - usual(sizes))))

    shapes = _ASPECTS if normalised else {"": 1.0}
    options = {(width, 1.0, width * depth): shape for shape, width in shapes.items() for depth in _DEPTHS}
    scales = min(options, key=misfit)
    size = usual(vectors.length(bones * np.array(scales)[:, None, None]))
    # The picture's corner is no place on the stage: it would leave the body metres under the floor.
    feet = np.array([usual(figure.between("hip")[0]), usual(np.fmax.reduce(figure.points[1])), 0])
    points = (marker_positions(take) - feet[:, None, None]) * np.array(scales)[:, None, None]
    take = with_markers(take, take.markers, points)
    shape = f"The picture was taken to be {options[scales]}, and the" if normalised else "The"
    told = f"these are image coordinates, not lengths. {shape} body was scaled to a usual size. This is a guess."
    return replace(take, space=Space("y", float(f"{1 / size:.3g}"), guessed=True)), [told]
