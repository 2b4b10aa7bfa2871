"""A take as a C3D file of Intel floats, with the parameters of the file that it came from."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from mocap_studio.formats.base import Output
from mocap_studio.formats.c3d import residuals
from mocap_studio.formats.c3d.analog import put_analog
from mocap_studio.formats.c3d.events import put_events
from mocap_studio.formats.c3d.layout import FULL, KEY, PIECE_BYTES
from mocap_studio.formats.c3d.parameters import FLOAT, INTEGER, Parameters
from mocap_studio.formats.c3d.points import Points, put_points
from mocap_studio.formats.c3d.processors import BLOCK, padded
from mocap_studio.formats.c3d.reader import EXTRAS, UP_AXIS
from mocap_studio.formats.c3d.records import section_of
from mocap_studio.formats.c3d.segments import has_segments, put_segments, segment_pieces
from mocap_studio.formats.c3d.timecode import put_timecode
from mocap_studio.formats.marker_export import in_named_unit
from mocap_studio.maths import Array
from mocap_studio.model.markers import marker_positions, points_for_export
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, counted

_SECTION_BLOCK = 2
_USUAL_RESIDUAL_CM = 0.01
_GROUPS = ("POINT", "ANALOG", "FORCE_PLATFORM", "TRIAL", "EVENT", "ROTATION", "MOCAP_STUDIO")


def write(takes: Sequence[Take], output: Output, progress: Progress) -> None:
    take = in_named_unit(takes[0])
    kept = take.extras.get(EXTRAS, {})
    parameters = Parameters.from_json(kept["parameters"]) if kept else Parameters()
    parameters.remove_group("MOCAP_STUDIO")
    first_frame = max(take.timebase.first_frame, 0)
    with np.errstate(over="ignore"):
        points = put_points(take, _markers(take, parameters), kept, parameters, output)
        words = residuals.carried(take, points.names, kept)
        residuals.put_filled(take, words, parameters)
        analog = put_analog(take, parameters, output)
        put_segments(take, set(points.names), parameters, output)
        put_events(take, first_frame, parameters)
        put_timecode(take.timebase, first_frame, parameters)
        _put_space(take, kept, parameters)
        _put_counts(take, first_frame, len(points.names), parameters)
        data_bytes = 4 * take.frames * (4 * len(points.names) + analog.shape[1])
        section = _placed_section(parameters, data_bytes, has_segments(take))
        stream = output.open()
        stream.write(_header(take, first_frame, analog.shape[1], parameters) + section)
        stream.writelines(_data_pieces(points.values, words, analog, progress))
        if has_segments(take):
            stream.write(bytes(-stream.tell() % BLOCK))
            stream.writelines(segment_pieces(take))
        stream.write(bytes(-stream.tell() % BLOCK))


def _markers(take: Take, parameters: Parameters) -> Points:
    """Segments that came as rotations go back as just that."""
    came_so = has_segments(take) and parameters.count("ROTATION:USED")
    names, positions = (take.markers, marker_positions(take)) if came_so else points_for_export(take)
    return Points(list(names), positions)


def _put_space(take: Take, kept: Mapping[str, Any], parameters: Parameters) -> None:
    space = take.space
    parameters.put_text("POINT:UNITS", space.unit_name)
    residual = np.clip(kept.get("residual_cm") or _USUAL_RESIDUAL_CM, 1e-9, 1e9)
    parameters.put_numbers("POINT:SCALE", FLOAT, -residual / space.cm_per_unit)
    parameters.put_text(UP_AXIS, space.up.upper())
    if kept.get("up") != space.up or "POINT:Y_SCREEN" not in parameters:
        parameters.put_text("POINT:X_SCREEN", "+Y" if space.up == "x" else "+X")
        parameters.put_text("POINT:Y_SCREEN", f"+{space.up.upper()}")


def _put_counts(take: Take, first_frame: int, points: int, parameters: Parameters) -> None:
    parameters.put_numbers("POINT:USED", INTEGER, points)
    parameters.put_numbers("POINT:RATE", FLOAT, take.fps)
    parameters.put_numbers("POINT:FRAMES", INTEGER, min(take.frames, FULL))
    if take.frames >= FULL or "POINT:LONG_FRAMES" in parameters:
        parameters.put_numbers("POINT:LONG_FRAMES", FLOAT, take.frames)
    if "TRIAL:CAMERA_RATE" in parameters:
        parameters.put_numbers("TRIAL:CAMERA_RATE", FLOAT, take.fps)
    for edge, number in (("START", first_frame + 1), ("END", first_frame + take.frames)):
        parameters.put_numbers(f"TRIAL:ACTUAL_{edge}_FIELD", INTEGER, divmod(number, FULL + 1)[::-1])


def _placed_section(parameters: Parameters, data_bytes: int, with_rotations: bool) -> bytes:
    """The parameters, which must say where the data starts, and so how long they are themselves."""
    parameters.put_numbers("POINT:DATA_START", INTEGER, 0)
    if with_rotations:
        parameters.put_numbers("ROTATION:DATA_START", FLOAT, 0)
    parameters.groups = {name: "" for name in _GROUPS if name in parameters.groups} | parameters.groups
    section = section_of(parameters)
    start = _SECTION_BLOCK + len(section) // BLOCK
    parameters.put_numbers("POINT:DATA_START", INTEGER, start)
    if with_rotations:
        after = start - (-data_bytes // BLOCK)
        parameters.put_numbers("ROTATION:DATA_START", INTEGER if after <= FULL else FLOAT, after)
    return section_of(parameters).ljust(len(section), b"\0")


def _header(take: Take, first_frame: int, analog_values: int, parameters: Parameters) -> bytes:
    # Where the numbers do not fit, readers that know only the header must still get the count.
    first = first_frame + 1 if first_frame + take.frames <= FULL else 1
    counts = parameters.count("POINT:USED"), analog_values, first, min(first + take.frames - 1, FULL), 0
    each = take.analog.values.shape[2] if take.analog else 1
    scale, start = parameters.number("POINT:SCALE"), parameters.count("POINT:DATA_START")
    return padded(struct.pack("<2B5Hf2Hf", _SECTION_BLOCK, KEY, *counts, scale, start, each, take.fps))


def _data_pieces(values: Array, words: Array, analog: Array, progress: Progress) -> Iterator[bytes]:
    step = max(1, PIECE_BYTES // max(1, 16 * len(words) + 4 * analog.shape[1]))
    for first in counted(range(0, len(analog), step), progress):
        frames = slice(first, first + step)
        seen = np.isfinite(values[..., frames]).all(axis=0)
        points = np.concatenate([np.where(seen, values[..., frames], 0), np.where(seen, words[:, frames], -1.0)[None]])
        rows = points.T.reshape(seen.shape[1], 4 * len(words))
        yield np.hstack([rows, analog[frames]]).astype("<f4").tobytes()
