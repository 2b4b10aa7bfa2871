"""A table of a clock and named columns: our own CSV, or one from anywhere."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from mocap_studio.algorithms.keypoints.layouts import layouts
from mocap_studio.algorithms.space.keypoint_guess import with_keypoint_space
from mocap_studio.algorithms.space.marker_guess import guess_marker_space
from mocap_studio.formats.base import Reading, ReadOptions
from mocap_studio.formats.tables.captions import JOINT_ROW, Settings, joint_of, respelt, unguarded
from mocap_studio.formats.tables.dialect import HEAD_ROWS, first_rows
from mocap_studio.formats.tables.keypoints import are_keypoints, with_keypoints
from mocap_studio.formats.tables.plain_clock import Clock, has_clock
from mocap_studio.formats.tables.sheet import Sheet, open_sheet, padded
from mocap_studio.maths import Array, gaps
from mocap_studio.model.building import unique_names
from mocap_studio.model.channels import CONFIDENCE, FILLED, SEEN, VALUE
from mocap_studio.model.markers import marker_curves
from mocap_studio.model.skeleton import KINDS, Channel, Joint, Skeleton
from mocap_studio.model.space import CM_PER_UNIT, Space
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress

_OUR_AXIS = re.compile(r"(.+)\.p?([xyz])()", re.DOTALL | re.IGNORECASE)
_ANY_AXIS = re.compile(r"(.*?)(?:^|[ ._:-]+p?|(?-i:(?<=[a-z\d])(?=[XYZ])))([xyz])(?:\s*[(\[](mm|cm|m|in)[)\]])?", re.I)
_NUMBERED_AXIS = re.compile(r"([xyz])_?(\d+)", re.IGNORECASE)
_FEWEST_COORDINATES = 9


def _header(start: bytes) -> list[str]:
    """Other formats have a row that starts with Frame too, but never as their first."""
    row = next(iter(first_rows(start)), [""])
    timed = has_clock(row[:2]) and len(row) > 1 and "blendshapecount" not in row
    return row if row[0] == "#skeleton" or timed or _is_of_points(row) else []


def _is_of_points(row: list[str]) -> bool:
    """Whether it mostly names coordinates. A tracker's table needs no clock: each row is a frame of its video."""
    axes = [cell for cell in row if _ANY_AXIS.fullmatch(cell) or _NUMBERED_AXIS.fullmatch(cell)]
    named = sum(len(cell) > 1 for cell in axes)
    return row[0].lower() != "#skeleton" and named >= max(_FEWEST_COORDINATES, len(row) / 2)


def sniff_positions(start: bytes) -> bool:
    return any(caption.endswith(".x") for caption in _header(start))


def sniff_channels(start: bytes) -> bool:
    return bool(_header(start)) and not sniff_positions(start)


def _head(sheet: Sheet) -> tuple[list[Joint], list[str]]:
    """The joints that are listed, and the captions of the columns."""
    joints, indices, others = list[Joint](), dict[str, int](), 0
    while (row := sheet.row()) and others < HEAD_ROWS:
        if row[0].lower() == JOINT_ROW:
            joints.append(joint_of(sheet, row, indices))
            indices[joints[-1].name] = len(indices)
        elif (len(row) > 1 and has_clock(row)) or _is_of_points(row):
            return joints, row
        else:
            others += 1
    raise sheet.error(
        "has no row of column names with Time, Frame or Timecode among them. If it is from Motive, Nexus or "
        "Qualisys Track Manager, export it with its header.",
        0,
    )


def _with_units(sheet: Sheet, header: list[str]) -> list[str]:
    """A row of units below the names goes into the captions of times and coordinates."""
    units = [cell.strip("()[]") for row in sheet.ahead(1) for cell in row]
    if not {"s", "ms", *CM_PER_UNIT}.intersection(units) or any(re.search(r"^\W*\d", unit) for unit in units):
        return header
    sheet.row()

    def captioned(name: str, unit: str) -> str:
        both = f"{name} ({unit})"
        return both if has_clock([both]) or _ANY_AXIS.fullmatch(both) else name

    return [captioned(name, unit) if unit else name for name, unit in zip(header, padded(units, len(header)))]


def _posed(sheet: Sheet, joints: list[Joint], columns: dict[str, Array]) -> tuple[Skeleton, dict[Channel, Array]]:
    """Takes the joints' own columns out of `columns`."""
    kinds: dict[str, list[str]] = {joint.name: [] for joint in joints}
    curves, blank = {}, []
    for caption in list(columns):
        channel = Channel.parse(caption)
        if channel.target in kinds and channel.kind in (*KINDS, SEEN):
            samples = columns.pop(caption)
            if np.isnan(samples).any():
                blank.append(caption)
            curves[channel] = np.nan_to_num(samples) if channel.kind == SEEN else gaps.bridged(samples).copy()
            if channel.kind != SEEN:
                kinds[channel.target].append(channel.kind)
    if blank:
        sheet.warn(f"blank cells of joints were bridged, in {len(blank)} columns such as {blank[0]}.")
    return Skeleton(tuple(replace(joint, channels=tuple(kinds[joint.name])) for joint in joints)), curves


def _points(columns: dict[str, Array], ours: bool, layout: str | None) -> tuple[dict[str, Array], list[str]]:
    """Takes each X, Y and Z of one name out of `columns`. Returns them by name, and the unit of each, or ""."""
    triples: dict[tuple[str, str], dict[str, str]] = {}
    for caption in columns:
        if found := (_OUR_AXIS if ours else _ANY_AXIS).fullmatch(caption):
            triples.setdefault((found[1], (found[3] or "").lower()), {})[found[2].lower()] = caption
        elif not ours and (found := _NUMBERED_AXIS.fullmatch(caption)):
            triples.setdefault((f"Marker{found[2]}", ""), {})[found[1].lower()] = caption
    whole = {key: axes for key, axes in triples.items() if len(axes) == 3}
    if not whole and (layout in layouts() or are_keypoints([name for name, _ in triples])):  # without depth
        whole = {key: axes for key, axes in triples.items() if axes.keys() == {"x", "y"}}
    names = [name for name, _ in whole] if ours else unique_names((name for name, _ in whole), "Marker")
    given = ([columns.pop(axes[axis]) for axis in "xyz" if axis in axes] for axes in whole.values())
    tracks = (np.pad(rows, ((0, 3 - len(rows)), (0, 0))) for rows in given)
    return dict(zip(names, tracks)), [unit for _, unit in whole]


def read(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    with open_sheet(path, progress) as sheet:
        joints, header = _head(sheet)
        settings = next(filter(None, (Settings.parse(sheet, cell) for cell in header)), None)
        header = _with_units(sheet, header)
        texts = sheet.text_columns(len(header))
        clock = Clock.of(sheet, header, texts)
        rows = sheet.numbers(len(header), texts)
    timebase, values = clock.timed(sheet, rows, settings, options.fps)
    if worded := [header[column] for column in texts if column not in clock.columns]:
        sheet.warn(f"columns of text were left out: {', '.join(worded[:10])}.")
    used = [c for c, cell in enumerate(header) if c not in (*texts, *clock.columns) and cell]
    if unnamed := [c + 1 for c, cell in enumerate(header) if not cell and np.isfinite(values[c]).any()]:
        sheet.warn(f"columns without a name were left out: {', '.join(map(str, unnamed[:10]))}.")
    captions = list(map(unguarded, unique_names(header[column] for column in used)))
    if settings or joints:
        captions = respelt(captions, {joint.name for joint in joints})
    columns = dict(zip(captions, (values[column] for column in used)))
    skeleton, curves = _posed(sheet, joints, columns)
    if settings and (
        strays := [caption for caption in columns if "." in caption and caption.rpartition(".")[2].lower() in KINDS]
    ):
        sheet.warn(f"columns such as {strays[0]} have no #Joint row, and became scalar channels.")
    points, units = _points(columns, settings is not None, options.layout)
    points, confidences = (points, {}) if settings else with_keypoints(sheet, points, columns, options.layout)
    sizes = [CM_PER_UNIT.get(unit, CM_PER_UNIT.get(max(units), 1.0)) for unit in units]
    tracks = np.array([track * (size / sizes[0]) for track, size in zip(points.values(), sizes)])
    positions = tracks.reshape(-1, 3, values.shape[1]).swapaxes(0, 1)
    curves |= marker_curves(points, positions)
    for mask in (Channel(name, FILLED) for name in points if f"{name}.{FILLED}" in columns):
        curves[mask] = (columns.pop(str(mask)) > 0.5).astype(float)
    confidences |= {
        name: columns.pop(caption) for name in points if (caption := f"{name}.{CONFIDENCE}") in columns and settings
    }
    curves |= {Channel(name, CONFIDENCE): np.nan_to_num(row).clip(0, 1) for name, row in confidences.items()}
    curves |= {Channel(c.removesuffix(f".{VALUE}") or c, VALUE): samples.copy() for c, samples in columns.items()}
    take = Take(path.stem, values.shape[1], timebase, skeleton, curves, settings.space if settings else Space())
    if points and not settings:
        unit = sizes[0] if any(units) else None
        take = replace(take, space=guess_marker_space(positions, unit))
        take, guesses = with_keypoint_space(take, options.cm_per_unit or unit)
        for guess in guesses:
            sheet.warn(guess)
    return sheet.reading(take)
