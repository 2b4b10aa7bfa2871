"""A BVH file as a take."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np

from mocap_studio.algorithms.space.space_guess import guess_space, rest_curves
from mocap_studio.errors import FileError
from mocap_studio.formats.base import LARGEST_VALUE, FilePreview, Reading, ReadOptions, Summary
from mocap_studio.formats.bvh.header import Header, read_header
from mocap_studio.formats.text.decoding import open_text
from mocap_studio.formats.text.numbers import bulk_rows
from mocap_studio.formats.text.table import read_table
from mocap_studio.maths import Array
from mocap_studio.model.skeleton import ROTATIONS, TRANSLATIONS, Channel, Skeleton
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase
from mocap_studio.progress import Progress

_GLANCED_ROWS = 9


def read(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    with open_text(path) as source:
        header = read_header(source, options.fps)
        channels = header.skeleton.channels
        if not channels:
            warning = f"{path}: no joint has a channel, so the take is one frame of the rest pose."
            return Reading((_take(path, header, 1, {}),), (*header.warnings, warning))
        table = read_table(source, len(channels), progress)
    warnings = [*header.warnings, *table.warnings]
    if not table.rows:
        if header.frames != 0:
            raise FileError(path, "has no frames after its header. It may have been cut off.")
        warnings.append(f"{path}: holds no motion, so the take is one frame of the rest pose.")
        return Reading((_take(path, header, 1, rest_curves(header.skeleton)),), tuple(warnings))
    if header.frames not in (None, table.rows):
        warnings.append(f"{path}: the header says {header.frames} frames, but {table.rows} follow; all were read.")
    curves = dict(zip(channels, table.columns))
    warnings += _fill_gaps(path, header.skeleton, curves)
    if options.add_offsets:
        _add_offsets(header.skeleton, curves)
    else:
        warnings += _offset_hint(path, header.skeleton, curves)
    return Reading((_take(path, header, table.rows, curves),), tuple(warnings))


def _take(path: Path, header: Header, frames: int, curves: dict[Channel, Array]) -> Take:
    take = Take(path.stem, frames, Timebase(header.rate), header.skeleton, curves)
    return replace(take, space=guess_space(take))


def _fill_gaps(path: Path, skeleton: Skeleton, curves: dict[Channel, Array]) -> list[str]:
    """Bridges values that are not numbers, in place; and the warning that says so."""
    count, places = 0, []
    for channel, samples in curves.items():
        if samples.min() > -LARGEST_VALUE and samples.max() < LARGEST_VALUE:
            continue
        valid = np.abs(samples) < LARGEST_VALUE
        known, gaps = np.flatnonzero(valid), np.flatnonzero(~valid)
        if not len(known):
            samples[:] = skeleton[skeleton.index(channel.target)].rest_value(channel.kind)
        elif channel.kind in ROTATIONS:  # the short way round, from the frame before the gap
            unwrapped = np.unwrap(samples[known], period=360)
            turns = (samples[known] - unwrapped)[np.maximum(np.searchsorted(known, gaps) - 1, 0)]
            samples[gaps] = np.interp(gaps, known, unwrapped) + turns
        else:
            samples[gaps] = np.interp(gaps, known, samples[known])
        count += len(gaps)
        places.append((int(gaps[0]), str(channel)))
    if not count:
        return []
    frame, name = min(places)
    what = "1 value is" if count == 1 else f"{count} values are"
    return [f"{path}: {what} missing or infinite, first at {name} on frame {frame}; filled from the frames around."]


def _add_offsets(skeleton: Skeleton, curves: dict[Channel, Array]) -> None:
    for joint in skeleton.joints:
        for kind in set(joint.channels) & set(TRANSLATIONS):
            curves[Channel(joint.name, kind)] += joint.rest_value(kind)


def _offset_hint(path: Path, skeleton: Skeleton, curves: dict[Channel, Array]) -> list[str]:
    """A warning where most bones would collapse, because the writer meant positions to add to offsets."""
    collapsed = []
    for joint in skeleton.joints:
        if joint.parent >= 0 and any(joint.offset) and set(TRANSLATIONS) <= set(joint.channels):
            reach = max(np.abs(curves[Channel(joint.name, kind)][::16]).max() for kind in TRANSLATIONS)
            collapsed.append(reach < 0.1 * max(map(abs, joint.offset)))
    if 2 * sum(collapsed) <= len(collapsed):
        return []
    return [
        f"{path}: position channels stay near zero, which collapses the bones. "
        "They may be meant to add to the offsets (--add-offsets)."
    ]


def glance(path: Path) -> FilePreview | None:
    """From the header and a few rows spread over the file; None where those are not plain, or disagree."""
    with open_text(path) as source:
        header = read_header(source, None)
    channels, size = header.skeleton.channels, path.stat().st_size
    lines = []
    with path.open("rb") as raw:
        start = sum(len(raw.readline(1 << 16)) for _ in range(source.line))
        for place in np.linspace(start - 1, size, _GLANCED_ROWS, endpoint=False):
            raw.seek(int(place))
            raw.readline(1 << 20)
            lines.append(raw.readline(1 << 20))
    text = b"".join(lines).decode("latin-1").replace("\r", "")
    rows = bulk_rows(text, len(channels)) if channels else None
    if rows is None or len(rows) < _GLANCED_ROWS or not header.frames or not (np.abs(rows) < LARGEST_VALUE).all():
        return None
    if not 0.9 < header.frames * np.mean([len(line) for line in lines]) / (size - start) < 1.1:
        return None
    spread = _take(path, header, len(rows), dict(zip(channels, rows.T)))
    middle = {channel: samples[[len(rows) // 2]] for channel, samples in spread.curves.items()}
    return FilePreview(
        Summary(header.frames, header.rate, len(header.skeleton)), replace(spread, frames=1, curves=middle)
    )
