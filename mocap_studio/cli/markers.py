"""`markers`: how well each marker was recorded, and how well it fits the skeleton."""

from __future__ import annotations

import csv
import io
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from mocap_studio.algorithms.markers.health import MarkerHealth, marker_health
from mocap_studio.cli import console
from mocap_studio.cli.outputs import protection
from mocap_studio.cli.reading import read_input
from mocap_studio.errors import FileError
from mocap_studio.formats.atomic import atomic_write
from mocap_studio.formats.tables.captions import guarded
from mocap_studio.model.take import Take
from mocap_studio.pipeline.export.contents import takes_in

_ROWS_AT_ONCE = 2000


def run(arguments: Namespace) -> int:
    source, reading = arguments.input, read_input(arguments)
    takes = [take for take in reading.takes if take.markers]
    if not takes:
        raise FileError(source, "has no markers.")
    if arguments.residuals and len(takes) > 1:
        names = ", ".join(take.name for take in takes)
        raise FileError(source, f"holds {len(takes)} takes with markers. Choose one with --take: {names}.")
    with console.progress_line("Measuring") as progress:
        found = [(take, marker_health(take, progress)) for take in takes]
    if arguments.residuals:
        protection(arguments).check_document(arguments.residuals, _is_residuals)
        _write_residuals(arguments.residuals, source, found[0][1])
    if arguments.json:
        facts = [{"name": t.name, "frames": t.frames, "fps": t.fps, "markers": [*map(_facts, h)]} for t, h in found]
        console.print_json({"file": str(source), "takes": facts, "warnings": reading.warnings})
    else:
        print("\n\n".join(_table(take, health) for take, health in found))
    return 0


def _facts(marker: MarkerHealth) -> dict[str, Any]:
    residuals = marker.residuals
    return {
        "name": marker.name,
        "seen": marker.seen,
        "gaps": marker.gaps.tolist(),
        "longest_gap": marker.longest_gap,
        "filled": marker.fills.tolist(),
        "joint": marker.joint,
        "residual_rms_cm": marker.rms,
        "residual_max_cm": None if residuals is None else float(np.nanmax(residuals)),
        "residual_max_frame": None if residuals is None else int(np.nanargmax(residuals)),
    }


def _table(take: Take, health: Sequence[MarkerHealth]) -> str:
    rows = [["Marker", "Seen", "Gaps", "Longest", "Filled"]]
    if any(marker.joint for marker in health):
        rows[0] += ["RMS cm", "Most cm", "At frame", "Joint"]
    for marker in health:
        row = [marker.name, marker.seen_text, *map(str, (len(marker.gaps), marker.longest_gap, marker.filled))]
        if marker.joint and (cm := marker.residuals) is not None:
            row += [f"{marker.rms:.2f}", f"{np.nanmax(cm):.2f}", str(np.nanargmax(cm)), marker.joint]
        rows.append(row + ["-"] * (len(rows[0]) - len(row)))
    widths = [max(map(len, column)) for column in zip(*rows)]
    sides = ["<" if title in ("Marker", "Joint") else ">" for title in rows[0]]
    lines = ["  " + "  ".join(f"{c:{s}{w}}" for c, s, w in zip(row, sides, widths)).rstrip() for row in rows]
    return "\n".join([f"{take.name}: {len(health)} markers, {take.frames} frames", *lines])


def _is_residuals(path: Path) -> bool:
    """A table of captured points may begin with the same word."""
    with suppress(OSError), path.open("rb") as stream:
        return stream.read(6) == b"frame," and not any(take.markers or take.skeleton.joints for take in takes_in(path))
    return False


def _write_residuals(path: Path, source: Path, health: Sequence[MarkerHealth]) -> None:
    if not any(marker.joint for marker in health):
        raise FileError(source, "has no skeleton that its markers ride on. Solve it first, into a .mocap project.")
    frames, heading = health[0].frames, io.StringIO()
    columns = [np.full(frames, np.nan) if marker.residuals is None else marker.residuals for marker in health]
    csv.writer(heading, lineterminator="\n").writerow(["frame", *(guarded(marker.name) for marker in health)])
    pattern = "%d" + ",%.3f" * len(columns) + "\n"
    with atomic_write(path) as stream:
        stream.write(heading.getvalue().encode())
        for start in range(0, frames, _ROWS_AT_ONCE):
            rows = np.column_stack([column[start : start + _ROWS_AT_ONCE] for column in columns]).tolist()
            text = "".join(pattern % (frame, *row) for frame, row in enumerate(rows, start))
            stream.write(text.replace("nan", "").encode())
