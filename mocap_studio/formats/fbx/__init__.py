"""Autodesk FBX.

`nodes`, `binary` and `ascii` know the tree of nodes and nothing of its meaning; the other modules know scenes.
They are imported when a file is read or written, so that the command line starts without them.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path

from mocap_studio.formats.base import Clip, Format, Output, Reading, ReadOptions
from mocap_studio.formats.text.decoding import decoded
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress


def _sniff(start: bytes) -> bool:
    if start.startswith(b"Kaydara FBX Binary"):
        return True
    lines = (line.strip() for line in decoded(start).splitlines())
    return next((line for line in lines if line and not line.startswith(";")), "").startswith("FBXHeaderExtension")


def _read(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    from mocap_studio.formats.fbx.reader import read

    return read(path, progress)


def _write(takes: Sequence[Take], output: Output, progress: Progress) -> None:
    from mocap_studio.formats.fbx.writer import write

    write(takes, output, progress)


def _write_into(takes: Sequence[Take], client: Path, output: Output, progress: Progress, beside: bool = False) -> None:
    from mocap_studio.formats.fbx.merge_animation import write_into

    write_into(takes, client, output, progress, beside)


def _write_over(clips: Sequence[Clip], output: Output, progress: Progress) -> None:
    from mocap_studio.formats.fbx.merge_animation import write_over

    write_over(clips, output, progress)


def _other_contents(path: Path) -> list[str]:
    from mocap_studio.formats.fbx.other_contents import other_contents

    return other_contents(path)


def _check_client(client: Path) -> None:
    from mocap_studio.formats.fbx.merge_animation import check_client

    check_client(client)


def _stated_rate(path: Path) -> Fraction | None:
    from mocap_studio.formats.fbx.reader import stated_rate

    return stated_rate(path)


def _has_one_take(path: Path) -> bool:
    from mocap_studio.formats.fbx.counting import has_one_take

    return has_one_take(path)


FORMAT = Format(
    "FBX",
    (".fbx",),
    _sniff,
    holds=frozenset(
        {"skeleton", "hierarchy", "rotations", "markers", "scalars", "keys", "timecode", "takes", "events"}
    ),
    read=_read,
    write=_write,
    joint_axes=True,
    stated_rate=_stated_rate,
    write_into=_write_into,
    add_into=partial(_write_into, beside=True),
    check_client=_check_client,
    has_one_take=_has_one_take,
    other_contents=_other_contents,
    write_over=_write_over,
)
