"""A file's units, axes and clock."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from mocap_studio.formats.base import RATE_LIMITS
from mocap_studio.formats.fbx.nodes import Node
from mocap_studio.formats.fbx.scene import Item, properties_of
from mocap_studio.maths import Array
from mocap_studio.model.space import Space, UpAxis
from mocap_studio.model.timebase import Timebase, exact_rate

TICKS_PER_SECOND = 46_186_158_000
_NEW_TICKS_PER_SECOND = 141_120_000
_OLD_CLOCK = 127
AXIS_NAMES = ("CoordAxis", "UpAxis", "FrontAxis")
"""Which of the file's axes points along the stage's X, Y and Z."""
_UP_AXES: tuple[UpAxis, ...] = ("x", "y", "z")
_CUSTOM, _DROP_FRAME = 14, 8
_RATES = {1: 120, 2: 100, 3: 60, 4: 50, 5: 48, 6: 30, 7: 30, 9: 29.97, _DROP_FRAME: 29.97, 10: 25, 11: 24, 12: 1000}
_RATES |= {13: 23.976, 15: 96, 16: 72, 17: 59.94, 18: 119.88}


@dataclass(frozen=True)
class Settings:
    space: Space
    turn: Array
    """The signed permutation from the file's axes to those of `space`; for the usual axes, the identity."""
    rate: Fraction | None
    drop_frame: bool
    ticks_per_second: int


def settings_of(root: Node) -> Settings:
    node = (root.all("GlobalSettings") or [root.child("Objects").child("GlobalSettings")])[0]
    stated = Item(node, properties=properties_of(node))
    axes = [int(stated.number(name, default)) for default, name in enumerate(AXIS_NAMES)]
    if sorted(axes) != [0, 1, 2]:
        raise node.damaged("does not name three different axes")
    signs = [[-1 if stated.number(name + "Sign", 1) < 0 else 1] for name in AXIS_NAMES]
    unit = float(f"{stated.number('UnitScaleFactor', 1):.7g}")
    if not 1e-6 <= unit <= 1e6:
        raise node.damaged(f"gives a unit of {unit:g} cm")
    space = Space(_UP_AXES[axes[1]], unit, guessed="UnitScaleFactor" not in stated.properties)
    mode = int(stated.number("TimeMode"))
    fps = stated.number("CustomFrameRate") if mode == _CUSTOM else _RATES.get(mode) or _old_rate(root)
    rate = exact_rate(fps) if RATE_LIMITS[0] <= fps <= RATE_LIMITS[1] else None
    return Settings(space, space.stage_axes.T @ (np.eye(3)[axes] * signs), rate, mode == _DROP_FRAME, _clock(root))


def _old_rate(root: Node) -> float:
    try:
        return float(root.child("Version5").child("Settings").child("FrameRate").text())
    except ValueError:
        return 0


def _clock(root: Node) -> int:
    header = root.child("FBXHeaderExtension")
    definition = header.child("OtherFlags").child("TCDefinition").number(default=_OLD_CLOCK)
    is_new = header.child("FBXHeaderVersion").number() >= 1004 and definition != _OLD_CLOCK
    return _NEW_TICKS_PER_SECOND if is_new else TICKS_PER_SECOND


def time_mode(timebase: Timebase) -> int:
    modes = [mode for mode, fps in _RATES.items() if exact_rate(fps) == timebase.rate] or [_CUSTOM]
    return _DROP_FRAME if timebase.drop_frame and _DROP_FRAME in modes else modes[0]
