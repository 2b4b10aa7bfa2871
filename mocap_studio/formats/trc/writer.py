"""A take as a TRC file that keeps to OpenSim's rules."""

from __future__ import annotations

from collections.abc import Sequence

from mocap_studio.algorithms.space.space_change import in_space
from mocap_studio.formats.base import Output
from mocap_studio.formats.marker_export import exported_names, in_named_unit
from mocap_studio.formats.text.marker_rows import row_texts
from mocap_studio.model.markers import points_for_export
from mocap_studio.model.space import CM_PER_UNIT, Space
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import rate_text
from mocap_studio.progress import Progress

_KEYS = [
    "DataRate",
    "CameraRate",
    "NumFrames",
    "NumMarkers",
    "Units",
    "OrigDataRate",
    "OrigDataStartFrame",
    "OrigNumFrames",
]


def write(takes: Sequence[Take], output: Output, progress: Progress) -> None:
    take = in_named_unit(takes[0])
    if take.space.unit_name == "in":
        take = in_space(take, Space(take.space.up, CM_PER_UNIT["mm"]))
        output.warn("OpenSim cannot read inches, so the file is in millimetres.")
    if take.timebase.has_timecode and take.timebase.own_timecode_rate:
        rate = rate_text(take.timebase.timecode_rate)
        output.warn(f"TRC keeps the start time, but not the timecode's rate ({rate} fps).")
    names, positions = points_for_export(take)
    decimals = 9 if take.space.unit_name == "m" else 6
    positions[0, (abs(positions) < 10.0**-decimals).all(axis=0)] = 10.0**-decimals  # 0 0 0 would be read as a gap
    stream, frame = output.open(), 0
    stream.write(_header(take, exported_names(names, r'[\x00-\x1f]|^"|"$', output), output).encode(errors="replace"))
    first, start, fps = _first_number(take), float(take.timebase.start), take.fps
    for rows in row_texts(positions, decimals, b"  ", progress):
        lines = (b"%d %.6f %b\n" % (first + n, start + n / fps, row) for n, row in enumerate(rows, frame))
        # Readers that trim a row would find it short, if it ended in blank cells.
        stream.write(b"".join(lines).replace(b"  \n", b"NaN NaN NaN\n").replace(b" ", b"\t"))
        frame += len(rows)


def _first_number(take: Take) -> int:
    return max(take.timebase.first_frame, 0) + 1


def _header(take: Take, names: Sequence[str], output: Output) -> str:
    rate = f"{take.fps:.10g}"
    lines: list[Sequence[object]] = [
        ["PathFileType", 4, "(X/Y/Z)", " ".join(output.path.name.split())],
        _KEYS,
        [rate, rate, take.frames, len(names), take.space.unit_name, rate, _first_number(take), take.frames],
        ["Frame#", "Time", *(f"{name}\t\t" for name in names)],
        ["", "", *(f"{axis}{number}" for number in range(1, len(names) + 1) for axis in "XYZ")],
        [],
    ]
    return "".join("\t".join(map(str, line)) + "\n" for line in lines)
