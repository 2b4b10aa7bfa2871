"""CSV of a take's channels, or of its world positions."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Sequence

import numpy as np

from mocap_studio.formats.base import Output
from mocap_studio.formats.tables.captions import Settings, guarded, skeleton_rows
from mocap_studio.formats.text.digits import decimals_needed, table_text
from mocap_studio.maths import Array
from mocap_studio.model.building import unique_names
from mocap_studio.model.channels import VALUE
from mocap_studio.model.markers import joint_seen, marker_positions
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress

_FRAME_DECIMALS = re.compile(rb"(\n-?\d+)\.0+")
_MOST_DECIMALS = 9
_SPREADSHEET_COLUMNS, _SPREADSHEET_ROWS = 16_384, 1_048_576


def write_channels(takes: Sequence[Take], output: Output, progress: Progress) -> None:
    (take,) = takes
    columns = {_caption(c): take.curves[c] for c in (*take.skeleton.channels, *take.non_joint_curves)}
    _write(take, skeleton_rows(take.skeleton), columns, output, progress)


def write_positions(takes: Sequence[Take], output: Output, progress: Progress) -> None:
    (take,) = takes
    points = list(marker_positions(take).swapaxes(0, 1))
    if len(take.skeleton):
        joints = zip(take.skeleton.names, world_pose(take).positions.swapaxes(0, 1))
        points[:0] = [np.where(joint_seen(take, name), track, np.nan) for name, track in joints]
    names = [*take.skeleton.names, *take.markers]
    if len(set(names)) < len(names):
        names = unique_names(names)
        output.warn("Markers that have the name of a joint got #2 after it.")
    columns = {f"{name}.{axis}": row for name, track in zip(names, points) for axis, row in zip("xyz", track)}
    columns |= {_caption(c): samples for c, samples in take.curves.items() if c.kind == VALUE}
    _write(take, [], columns, output, progress)


def _caption(channel: Channel) -> str:
    """A scalar channel goes by its bare name, unless that could be read as another kind."""
    return channel.target if channel.kind == VALUE and "." not in channel.target else str(channel)


def _write(
    take: Take, above: Iterable[list[str]], columns: dict[str, Array], output: Output, progress: Progress
) -> None:
    separator = "\t" if output.path.suffix.lower() == ".tsv" else ","
    header = io.StringIO()
    captions = [str(Settings.of(take)), "Time (s)", *map(guarded, columns)]
    csv.writer(header, delimiter=separator, lineterminator="\n").writerows([*above, captions])
    if len(captions) > _SPREADSHEET_COLUMNS or take.frames + len(take.skeleton) + 2 > _SPREADSHEET_ROWS:
        output.warn("The table is larger than a spreadsheet can open whole.")
    stream = output.open()
    # Excel reads UTF-8 only behind a byte order mark.
    stream.write(header.getvalue().encode("ascii" if header.getvalue().isascii() else "utf-8-sig", "replace"))
    frames = np.arange(take.frames, dtype=float)
    table = [frames + take.timebase.first_frame, float(take.timebase.start) + frames / take.fps, *columns.values()]
    decimals = min(_MOST_DECIMALS, decimals_needed(np.nan_to_num(column) for column in table[2:]))
    # Gaps are formed as a number that no value reaches, which is then struck out.
    gap = -2.0 * np.ceil(max(np.abs(np.nan_to_num(column)).max() for column in table) + 1)
    table = [np.where(lost, gap, column) if (lost := np.isnan(column)).any() else column for column in table]
    for text in table_text(table, decimals, progress):
        rows = _FRAME_DECIMALS.sub(rb"\1", b"\n" + text.replace(f"{gap:.{decimals}f}".encode(), b""))
        stream.write(rows[1:].replace(b" ", separator.encode()))
