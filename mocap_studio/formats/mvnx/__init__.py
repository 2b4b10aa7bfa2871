"""Xsens MVN's XML export."""

from __future__ import annotations

import re
from pathlib import Path

from mocap_studio.formats.base import Format, Reading, ReadOptions
from mocap_studio.formats.text.decoding import decoded
from mocap_studio.progress import Progress


def _sniff(start: bytes) -> bool:
    text = decoded(start).lstrip()
    return text.startswith("<") and re.search(r"<mvnx[\s>]", text) is not None


def _read(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    from mocap_studio.formats.mvnx.reader import read  # late: few commands need it

    return read(path, options, progress)


FORMAT = Format("MVNX", (".mvnx",), _sniff, holds=frozenset({"skeleton", "hierarchy", "rotations"}), read=_read)
