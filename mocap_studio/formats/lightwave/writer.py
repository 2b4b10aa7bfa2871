"""A take as LightWave motion files: one for each joint, in world space."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from mocap_studio.algorithms.space.space_change import in_space
from mocap_studio.formats import segments
from mocap_studio.formats.base import Output
from mocap_studio.formats.lightwave.envelopes import HOLD, LINEAR
from mocap_studio.formats.lightwave.handedness import ORDER, SPACE, other_handed
from mocap_studio.formats.naming import safe_name
from mocap_studio.formats.text.digits import table_text
from mocap_studio.formats.text.sections import USUAL_RATE
from mocap_studio.maths import Array
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import rate_text
from mocap_studio.progress import Progress, silent
from mocap_studio.wording import listed

Layout = Callable[[Array, float], Iterator[bytes]]
"""A file's text, from LightWave's nine channels and the frame rate."""
_DECIMALS = 9


def write(layout: Layout, takes: Sequence[Take], output: Output, progress: Progress) -> None:
    """The first joint goes to the file that was asked for, and the others beside it."""
    take, path = in_space(takes[0], SPACE), output.path
    first, others = take.skeleton.names[0], [file.name for file in writes_beside(take, path)]
    if others:
        beside = listed(others)
        output.warn(f"a LightWave file holds one item. This one has {first}; beside it are {beside}.")
    if layout is not envelopes and take.timebase.rate != USUAL_RATE:
        output.warn(f"this layout cannot state the frame rate, which is {rate_text(take.timebase.rate)} fps.")
    for name, table in zip([path.name, *others], segments.world_tables(take, ORDER, progress)):
        output.open(name).writelines(layout(other_handed(table), take.fps))


def writes_beside(take: Take, path: Path) -> list[Path]:
    stems = segments.distinct([safe_name(f"{path.stem}_{name}") for name in take.skeleton.names[1:]], [path.stem])
    return [path.with_name(stem + path.suffix) for stem in stems]


def _rows(columns: Sequence[Array]) -> Iterator[bytes]:
    return table_text(columns, _DECIMALS, silent)


def dump(channels: Array, fps: float) -> Iterator[bytes]:
    return _rows(list(channels))


def keys(channels: Array, fps: float) -> Iterator[bytes]:
    """LWMO 1."""
    yield b"LWMO\n1\n9\n%d\n" % channels.shape[1]
    for frame, row in enumerate(row for piece in _rows(list(channels)) for row in piece.splitlines()):
        yield b"%b\n%d 1 0 0 0\n" % (row, frame)


def envelopes(channels: Array, fps: float) -> Iterator[bytes]:
    """LWMO 3."""
    times, ending = np.arange(channels.shape[1]) / fps, b" %d 0 0 0 0 0 0\n" % LINEAR
    yield b"LWMO\n3\n\nNumChannels 9\n"
    for channel, values in enumerate([*channels[:3], *np.radians(channels[3:6]), *channels[6:]]):
        yield b"Channel %d\n{ Envelope\n  %d\n" % (channel, len(times))
        for piece in _rows([values, times]):
            yield b"  Key " + piece[:-1].replace(b"\n", ending + b"  Key ") + ending
        yield b"  Behaviors %d %d\n}\n" % (HOLD, HOLD)
