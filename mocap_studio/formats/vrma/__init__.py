"""VRM Animation: a GLB whose extension names the humanoid's bones, its expressions and its gaze."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from mocap_studio.formats.base import Format, Output, Reading, ReadOptions
from mocap_studio.formats.gltf.container import buffers_read, sniff
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress


def _read(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    from mocap_studio.formats.vrma.reader import read  # late: few commands need it

    return read(path, options, progress)


def _write(takes: Sequence[Take], output: Output, progress: Progress) -> None:
    from mocap_studio.formats.vrma.writer import write

    write(takes[0], output, progress)


FORMAT = Format(
    "VRMA",
    (".vrma",),
    sniff,
    holds=frozenset({"skeleton", "hierarchy", "rotations", "scalars"}),
    read=_read,
    write=_write,
    reads_beside=buffers_read,
)
