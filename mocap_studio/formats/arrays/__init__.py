"""Motion in NumPy files and pickles, as generators and video trackers save it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from mocap_studio.formats.base import Format, Output, Reading, ReadOptions
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress

_START = re.compile(rb"\x93NUMPY|\x80[\x02-\x05]|PK\x03\x04.{26}[^\0]{1,200}?(\.npy|/data\.pkl)", re.DOTALL)
_SMPL_KEY = re.compile(rb"\b(poses|betas)\.npy|smpl_poses")


def _read(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    from mocap_studio.formats.arrays.reader import read  # late: few commands need it

    return read(path, options, progress)


def _write_smpl(takes: Sequence[Take], output: Output, progress: Progress) -> None:
    from mocap_studio.formats.smpl.writer import write

    write(takes[0], output, progress)


FORMATS = [
    Format(
        "SMPL",
        (".npz",),
        lambda start: bool(_START.match(start) and _SMPL_KEY.search(start)),
        holds=frozenset({"skeleton", "hierarchy", "rotations"}),
        read=_read,
        write=_write_smpl,
        joint_axes=True,
    ),
    Format(
        "NumPy",
        (".npy", ".npz", ".pkl"),
        lambda start: bool(_START.match(start)),
        holds=frozenset({"skeleton", "hierarchy", "rotations", "markers", "takes"}),
        read=_read,
    ),
]
