"""Adaptive Optics AOA: numbered markers, one on each line, frame after frame."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import numpy as np

from mocap_studio.algorithms.space.marker_guess import guess_marker_space
from mocap_studio.errors import FileError
from mocap_studio.formats import segments
from mocap_studio.formats.base import Format, Output, Reading, ReadOptions
from mocap_studio.formats.text.decoding import decoded
from mocap_studio.formats.text.digits import table_text
from mocap_studio.formats.text.numbers import plainly_spelt, separated
from mocap_studio.formats.text.sections import Sections, chosen_rate, open_sections, rate_word
from mocap_studio.maths import Array, gaps
from mocap_studio.model import limits
from mocap_studio.model.markers import marker_curves, points_for_export
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.model.space import CM_PER_UNIT, Space, UpAxis
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase
from mocap_studio.progress import Progress
from mocap_studio.wording import listed

_KEYS = ("frames", "nummarkers", "hz")
_FIELD = re.compile(rf"\b({'|'.join(_KEYS)})\s*=\s*(\d+(?:[.,]\d+)?)", re.IGNORECASE)
_OWN_COMMENT = re.compile(r"Markers in (mm|cm|m|in), ([XYZ]) up")
"""The comment line is free text, so ours says what the format cannot."""


def _fields(line: str) -> dict[str, float]:
    """Of the header line; empty for any other."""
    found = {key.lower(): float(value.replace(",", ".")) for key, value in _FIELD.findall(line)}
    return found if len(found) == len(_KEYS) else {}


def sniff(start: bytes) -> bool:
    return any(map(_fields, decoded(start).splitlines()[:20]))


def read(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    with open_sections(path, progress) as source:
        fields, space = _header(source)
        positions = _positions(source, fields["nummarkers"])
    _, count, frames = positions.shape
    _, miscounts = segments.frame_count(path, [("", frames)], fields["frames"])
    rate, assumed = chosen_rate(path, fields["hz"], options.fps)
    if space is None:
        space = guess_marker_space(positions, options.cm_per_unit, options.axis or "y")
        wanted = [flag for flag, told in (("--in-units", options.cm_per_unit), ("--in-up", options.up)) if not told]
        if wanted:
            read_as = Space(options.axis or space.up, space.cm_per_unit)
            source.warn(f"AOA states no unit or up axis; read as {read_as} (set by {' and '.join(wanted)}).")
    curves = marker_curves((f"Marker{number}" for number in range(1, count + 1)), positions)
    take = Take(path.stem, frames, Timebase(rate), Skeleton(), curves, space)
    return Reading((take,), (*source.warnings, *miscounts, *assumed))


def _header(source: Sections) -> tuple[dict[str, float], Space | None]:
    space = None
    while line := source.next_line():
        if fields := _fields(line):
            return fields, space
        if stated := _OWN_COMMENT.fullmatch(line):
            space = Space(cast(UpAxis, stated[2].lower()), CM_PER_UNIT[stated[1]])
    raise FileError(source.path, "is not an AOA file: no line gives `frames = `, `nummarkers = ` and `hz = `.")


def _positions(source: Sections, markers: float) -> Array:
    """(3, markers, frames), from the last three numbers of each line."""
    if not (1 <= markers <= limits.MAX_JOINTS and markers.is_integer()):
        raise source.error(f"nummarkers must be a whole number from 1 to {limits.MAX_JOINTS:,}, not {markers:g}.")
    width = len(separated(plainly_spelt(source.peek())).split())
    rows = source.table(min(max(width, 3), 9))[-3:]
    frames, surplus = divmod(rows.shape[1], int(markers))
    if surplus:
        source.warn(f"the last frame has {surplus} of {markers:g} markers, and was left out.")
    return rows[:, : rows.shape[1] - surplus].reshape(3, frames, int(markers)).swapaxes(1, 2)


def write(takes: Sequence[Take], output: Output, progress: Progress) -> None:
    take = segments.in_named_unit(takes[0])
    names, positions = points_for_export(take)
    seen = np.array([gaps.seen(track) for track in positions.swapaxes(0, 1)])
    kept = np.flatnonzero(seen.any(axis=1))
    if not len(kept):
        raise FileError(output.path, f"AOA cannot hold gaps, and no marker of {take.name} was ever seen.")
    if unseen := [name for name, frames in zip(names, seen) if not frames.any()]:
        output.warn(f"markers that were never seen were left out: {listed(unseen)}.")
    if gapped := [names[row] for row in kept if not seen[row].all()]:
        output.warn(f"AOA cannot hold gaps; those of {listed(gapped)} were bridged with straight lines.")
    if any(names[row] != f"Marker{number}" for number, row in enumerate(kept, 1)):
        output.warn("AOA cannot hold names; the markers are numbered in their order.")
    table = np.stack([gaps.bridged(positions[:, row]) for row in kept], axis=-1).reshape(3, -1)
    stream = output.open()
    stream.write(f"Markers in {take.space.unit_name}, {take.space.up.upper()} up\n".encode())
    stream.write(f"frames = {take.frames} nummarkers = {len(kept)} hz = {rate_word(take.timebase.rate)}\n".encode())
    stream.writelines(table_text(list(table), segments.decimals_for(table, take.space), progress))


FORMAT = Format("AOA", (".aoa",), sniff, frozenset({"markers"}), read, write, raw_axes=True)
