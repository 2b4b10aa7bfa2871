"""A C3D file as a take."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from mocap_studio.algorithms.space.marker_guess import guess_marker_space
from mocap_studio.formats.base import LARGEST_VALUE, FilePreview, Reading, ReadOptions, Summary
from mocap_studio.formats.c3d import residuals, segments
from mocap_studio.formats.c3d.analog import analog_of, plate_corners
from mocap_studio.formats.c3d.events import events_of
from mocap_studio.formats.c3d.layout import FULL, MATRIX, Layout, read_layout
from mocap_studio.formats.c3d.parameters import Parameters
from mocap_studio.formats.c3d.points import labels, sorted_points
from mocap_studio.formats.c3d.timecode import timebase_of
from mocap_studio.maths import Array
from mocap_studio.model.building import free_segments
from mocap_studio.model.fixed_points import with_fixed_points
from mocap_studio.model.space import CM_PER_UNIT, Space, UpAxis
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, part, silent

EXTRAS = "c3d"
UP_AXIS = "MOCAP_STUDIO:UP_AXIS"
_AXES: dict[str, UpAxis] = {"X": "x", "Y": "y", "Z": "z"}
_GLANCED_FRAMES = 9


def read(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    with path.open("rb") as stream:
        layout = read_layout(path, stream, options.fps)
        take = _take(path, stream, layout, [range(layout.frames)], progress)
    warnings = list(layout.warnings)
    if layout.data.width > 4 * layout.points and not take.analog:
        warnings.append(f"{path}: ANALOG:USED does not fit the analog data, which was left out.")
    if layout.rotations.width > MATRIX * layout.segments:
        warnings.append(f"{path}: segment rotations come several times a frame; the first of each frame was read.")
    if not (options.cm_per_unit or _stated_unit(layout.parameters)) and (take.markers or len(take.skeleton)):
        warnings.append(f"{path}: POINT:UNITS names no known unit; {take.space.unit_name} is a guess.")
    return Reading((take,), tuple(warnings))


def glance(path: Path) -> FilePreview:
    with path.open("rb") as stream:
        layout = read_layout(path, stream, None)
        spread = np.linspace(0, layout.frames - 1, _GLANCED_FRAMES).astype(int).tolist()
        take = _take(path, stream, layout, [range(frame, frame + 1) for frame in spread], silent)
    middle = {channel: samples[[_GLANCED_FRAMES // 2]] for channel, samples in take.curves.items()}
    sample = Take(take.name, 1, take.timebase, take.skeleton, middle, take.space)
    return FilePreview(replace(Summary.of(take), frames=layout.frames), sample)


def _take(path: Path, stream: BinaryIO, layout: Layout, spans: Sequence[range], progress: Progress) -> Take:
    parameters, timebase = layout.parameters, timebase_of(layout)
    with np.errstate(all="ignore"):
        values, words, raw_analog = _frames(stream, layout, spans, part(progress, 0, 0.7))
        poses = _poses(stream, layout, spans, part(progress, 0.7, 1))
        analog = analog_of(parameters, raw_analog)
    markers, curves, kept = sorted_points(parameters, values)
    listed = residuals.listed_as_filled(parameters, layout.points) if UP_AXIS in parameters else None
    rows = {row: name for row, name in enumerate(kept["names"]) if name not in kept["outputs"]}
    curves |= residuals.filled_masks(rows, ~np.isnan(values[0]), words, listed)
    names = labels(parameters, "ROTATION", layout.segments, "Segment")
    skeleton, segment_curves = free_segments(names, poses[:3], poses[3:])
    space = _space(parameters, markers.values if markers.names else poses[:3])
    kept |= {"parameters": parameters.as_json(), "residuals": residuals.packed(words)}
    kept |= {"up": space.up, "residual_cm": abs(layout.scale) * space.cm_per_unit}
    take = Take(path.stem, values.shape[2], timebase, skeleton, segment_curves | curves, space)
    take = replace(take, events=events_of(layout, timebase), analog=analog, extras={EXTRAS: kept})
    return with_fixed_points(take, plate_corners(parameters))


def _frames(stream: BinaryIO, layout: Layout, spans: Sequence[range], progress: Progress) -> tuple[Array, Array, Array]:
    """The points (3, points, frames), their residual words (points, frames), and the analog numbers as stored."""
    frames, width, is_float = sum(map(len, spans)), 4 * layout.points, layout.data.is_float
    values, words = np.empty((3, layout.points, frames)), np.empty((layout.points, frames), np.uint16)
    analog = np.empty((frames, layout.data.width - width), np.float32 if is_float else np.int16)
    for place, rows in layout.pieces(stream, layout.data, spans):
        progress(place.start / frames)
        points = np.ascontiguousarray(rows[:, :width].reshape(len(rows), layout.points, 4).T)
        seen = points[3] >= 0
        if is_float:
            seen &= (np.abs(points[:3]) < LARGEST_VALUE).all(axis=0)
        values[..., place] = points[:3] * np.where(seen, 1.0 if is_float else layout.scale, np.nan)
        words[:, place] = np.where(seen, np.minimum(points[3], FULL // 2), 0)
        analog[place] = rows[:, width:]
    return values, words, analog


def _poses(stream: BinaryIO, layout: Layout, spans: Sequence[range], progress: Progress) -> Array:
    poses = np.empty((7, layout.segments, sum(map(len, spans))))
    for place, rows in layout.pieces(stream, layout.rotations, spans):
        progress(place.start / poses.shape[2])
        poses[..., place] = segments.poses(rows, layout.segments)
    return poses


def _stated_unit(parameters: Parameters) -> float | None:
    return CM_PER_UNIT.get(parameters.text("POINT:UNITS").lower())


def _space(parameters: Parameters, positions: Array) -> Space:
    """Y_SCREEN is often wrong, so it only tips the guess."""
    unit, up = _stated_unit(parameters), _AXES.get(parameters.text(UP_AXIS))
    if unit and up:
        return Space(up, unit)
    return guess_marker_space(positions, unit, _AXES.get(parameters.text("POINT:Y_SCREEN")[-1:].upper(), "z"))
