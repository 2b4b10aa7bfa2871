"""Offsets, scales and sets samples."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.spans import falloff
from mocap_studio.model.segments import measured
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.curves.common import edited_channels, reported, unit_size
from mocap_studio.operations.curves.holding import hold_parameter, holding, holds_quickly
from mocap_studio.progress import Progress, counted

LARGEST = 1e9
_LONGEST_FALLOFF = 600.0


def _quantity(help: str) -> Any:
    text = f"{help}: degrees on rotations, centimetres on translations and markers."
    return parameter(0.0, text, unit="° or cm", low=-LARGEST, high=LARGEST, slider=(-90, 90))


def falloff_parameter(default: float, help: str) -> Any:
    return parameter(default, help, unit="s", low=0, high=_LONGEST_FALLOFF, slider=(0, 2))


def _plus(samples: Array, shift: Array) -> Array:
    """Frames that are not shifted keep their bits, the sign of a zero too."""
    return np.where(shift == 0, samples, samples + shift)


@dataclass(frozen=True)
class Offset(Operation):
    """Add an amount to the selected samples. Dragging them in the curve editor does the same."""

    name = "offset"
    label = "Offset"
    group = "Curves"
    scope = Scope.JOINTS | Scope.MARKERS | Scope.CHANNELS | Scope.RANGE
    moves_pose_off_markers = True

    amount: float = _quantity("What to add")
    falloff: float = falloff_parameter(0.0, "Time outside the range over which the offset fades away.")
    hold: bool = hold_parameter()

    def is_quick(self, take: Take, selection: Selection) -> bool:
        return holds_quickly(self, take, selection, self.falloff)

    @holding
    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        span = selection.span(take)
        shift = self.amount * falloff(take.frames, span, self.falloff * take.fps)
        channels = counted(edited_channels(take, selection), progress)
        curves = {channel: _plus(take.curves[channel], shift / unit_size(take, channel)) for channel in channels}
        return reported(take, take.with_curves(curves), "Moved", span)


@dataclass(frozen=True)
class Scale(Operation):
    """Make the selected motion larger or smaller."""

    name = "scale"
    label = "Scale values"
    group = "Curves"
    scope = Scope.ALL | Scope.MARKERS
    moves_pose_off_markers = True

    factor: float = parameter(1.0, "1 changes nothing, 0 flattens and -1 mirrors.", low=-1e4, high=1e4, slider=(0, 2))
    about: Literal["mean", "first", "zero"] = parameter(
        "mean", "The value that stays: each curve's mean over the range, its first sample there, or zero."
    )
    hold: bool = hold_parameter()

    @holding
    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        frames, gains, curves = selection.frames(take), (self.factor - 1) * selection.weights(take), {}
        for channel in counted(edited_channels(take, selection), progress):
            samples = take.curves[channel]
            if len(known := samples[frames][measured(take, channel)[frames]]):
                pivot = {"mean": known.mean(), "first": known[0], "zero": 0.0}[self.about]
                curves[channel] = _plus(samples, gains * (samples - pivot))
        return reported(take, take.with_curves(curves), "Scaled", selection.span(take))


@dataclass(frozen=True)
class SetValue(Operation):
    """Give the selected samples one value."""

    name = "set-value"
    label = "Set value"
    group = "Curves"
    scope = Scope.JOINTS | Scope.MARKERS | Scope.CHANNELS | Scope.RANGE
    moves_pose_off_markers = True

    value: float = _quantity("The new value")
    falloff: float = falloff_parameter(0.0, "Time outside the range over which the curve is shifted to meet the value.")
    hold: bool = hold_parameter()

    @holding
    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        start, end = span = selection.span(take)
        weights, curves = falloff(take.frames, span, self.falloff * take.fps), {}
        for channel in counted(edited_channels(take, selection), progress):
            value, samples = self.value / unit_size(take, channel), take.curves[channel]
            gaps = np.repeat([value - samples[start], value - samples[end]], [start, take.frames - start])
            curves[channel] = _plus(samples, weights * np.nan_to_num(gaps))
            curves[channel][start : end + 1] = np.where(np.isnan(samples[start : end + 1]), np.nan, value)
        return reported(take, take.with_curves(curves), "Set", span)
