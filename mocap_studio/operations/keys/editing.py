"""Moves keys and shapes their tangents."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from mocap_studio.maths.keys.hermite import Keys, Tangent
from mocap_studio.maths.keys.key_edits import nearest_frames, placed, with_mode, with_slopes
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.curves.holding import hold_parameter
from mocap_studio.operations.curves.values import LARGEST
from mocap_studio.operations.keys.addressing import Chosen, KeyEdit

TangentName = Literal["automatic", "smooth", "broken", "linear", "flat", "stepped"]
_FURTHEST = 1e7


def _amount(default: float | None, help: str, unit: str = "° or cm", unset: str = "auto") -> Any:
    return parameter(default, help, unit=unit, low=-LARGEST, high=LARGEST, slider=(-90, 90), unset=unset)


@dataclass(frozen=True)
class MoveKeys(KeyEdit):
    """Move the selected keys in time and value. A key replaces one that it lands on."""

    name = "move-keys"
    label = "Move keys"
    verb = "Moved"

    frames: float = parameter(0.0, "Later, or if negative earlier.", low=-_FURTHEST, high=_FURTHEST, slider=(-60, 60))
    amount: float = _amount(0.0, "What to add to their values.")
    snap: bool = parameter(True, "Keys that move in time land on whole frames.")
    hold: bool = hold_parameter()

    def edited(self, chosen: Chosen) -> Keys:
        times = chosen.times + self.frames
        times = nearest_frames(times) if self.snap and self.frames else times
        return placed(chosen.keys, chosen.mask, times, chosen.values + self.amount / chosen.unit)


@dataclass(frozen=True)
class ScaleKeys(KeyEdit):
    """Spread or gather the selected keys in time and value."""

    name = "scale-keys"
    label = "Scale keys"
    verb = "Scaled"

    time: float = parameter(1.0, "2 takes twice as long.", low=0.001, high=1e3, slider=(0.25, 4))
    value: float = parameter(1.0, "0 flattens and -1 mirrors.", low=-1e4, high=1e4, slider=(0, 2))
    about_frame: float | None = parameter(
        None, "The frame that stays.", low=-_FURTHEST, high=_FURTHEST, unset="first", frames=True
    )
    about_value: float | None = _amount(
        None, "The value that stays; or each curve's selected keys' mean.", unset="mean"
    )
    snap: bool = parameter(True, "Keys that move in time land on whole frames.")
    hold: bool = hold_parameter()

    def edited(self, chosen: Chosen) -> Keys:
        frame = chosen.first if self.about_frame is None else self.about_frame
        level = chosen.values.mean() if self.about_value is None else self.about_value / chosen.unit
        times = chosen.times + (chosen.times - frame) * (self.time - 1)
        times = nearest_frames(times) if self.snap and self.time != 1 else times
        values = chosen.values + (chosen.values - level) * (self.value - 1)
        return placed(chosen.keys, chosen.mask, times, values, self.value / self.time)


@dataclass(frozen=True)
class SnapKeys(KeyEdit):
    """Move the selected keys to the nearest whole frames."""

    name = "snap-keys"
    label = "Snap keys to frames"
    verb = "Snapped"

    every: int = parameter(1, "2 snaps to every second frame.", unit="frames", low=1, high=10_000, slider=(1, 12))

    def edited(self, chosen: Chosen) -> Keys:
        return placed(chosen.keys, chosen.mask, nearest_frames(chosen.times / self.every) * self.every, chosen.values)


@dataclass(frozen=True)
class SetKeyValue(KeyEdit):
    """Give the selected keys one value."""

    name = "set-key-value"
    label = "Set value of keys"
    verb = "Set"

    value: float = _amount(0.0, "The new value.")
    hold: bool = hold_parameter()

    def edited(self, chosen: Chosen) -> Keys:
        return placed(chosen.keys, chosen.mask, chosen.times, np.full(len(chosen.times), self.value / chosen.unit))


@dataclass(frozen=True)
class SetTangents(KeyEdit):
    """Choose how the curve passes through the selected keys.

    Automatic is smooth and never overshoots. Smooth keeps one slope of its own, and broken one on each side. Linear
    points at the neighbours, flat is level, and stepped holds until the next key.
    """

    name = "set-tangents"
    label = "Set tangents"
    verb = "Shaped"

    mode: TangentName = parameter("automatic", "The kind of tangent.")

    def edited(self, chosen: Chosen) -> Keys:
        return with_mode(chosen.keys, chosen.mask, Tangent[self.mode.replace("automatic", "auto").upper()])


@dataclass(frozen=True)
class SetSlopes(KeyEdit):
    """Give the selected keys' tangents a slope. Two different slopes break them."""

    name = "set-slopes"
    label = "Set slopes"
    verb = "Shaped"

    arriving: float | None = _amount(None, "Before the key.", "°/s or cm/s", "keep")
    leaving: float | None = _amount(None, "After the key.", "°/s or cm/s", "keep")
    hold: bool = hold_parameter()

    def edited(self, chosen: Chosen) -> Keys:
        if self.arriving is None and self.leaving is None:
            return chosen.keys
        slopes = (None if s is None else s / chosen.unit / chosen.fps for s in (self.arriving, self.leaving))
        return with_slopes(chosen.keys, chosen.mask, *slopes)
