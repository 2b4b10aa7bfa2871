"""What the transform box does to the selected samples or keys."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from typing import Any, Literal

import numpy as np

from mocap_studio.maths import Array, euler, interpolation
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.maths.keys.key_edits import nearest_frames, placed
from mocap_studio.maths.signals import reshaping
from mocap_studio.maths.spans import Span, around, extended
from mocap_studio.maths.vectors import unit
from mocap_studio.model.segments import measured
from mocap_studio.model.skeleton import ROTATIONS, Channel
from mocap_studio.model.take import Take
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.curves.common import Rewrites, between_gaps, rewritten, unit_size
from mocap_studio.operations.curves.holding import hold_parameter
from mocap_studio.operations.curves.stretch_edit import StretchEdit, seam_parameter
from mocap_studio.operations.curves.values import LARGEST
from mocap_studio.operations.keys.addressing import Chosen
from mocap_studio.progress import Progress

Side = Literal["mean", "lowest", "highest"]
_FURTHEST = 1e7
_SPLINE_CONTEXT = 4


def _quantity(default: float | None, help: str, unit: str = "° or cm") -> Any:
    return parameter(default, help, unit=unit, low=-LARGEST, high=LARGEST, slider=(-90, 90))


@dataclass(frozen=True)
class TransformCurves(StretchEdit):
    """Move, scale and tilt the selected samples or keys, in value and in time.

    Samples that move in time squeeze those ahead of them and stretch those behind, so none is lost and the take keeps
    its length. Other curves, contacts and notes keep their time. A key replaces one that it lands on.
    """

    name = "transform-curves"
    label = "Transform curves"
    verb = "Transformed"

    frames: float = parameter(0.0, "Later, or if negative earlier.", low=-_FURTHEST, high=_FURTHEST, slider=(-60, 60))
    amount: float = _quantity(0.0, "What to add to the values.")
    time: float = parameter(1.0, "2 takes twice as long.", low=0.001, high=1e3, slider=(0.25, 4))
    value: float = parameter(1.0, "0 flattens and -1 mirrors.", low=-1e4, high=1e4, slider=(0, 2))
    tilt: float = _quantity(0.0, "A slope to add.", "°/s or cm/s")
    about_frame: float | None = parameter(
        None, "The frame that scaling and tilting leave.", low=-_FURTHEST, high=_FURTHEST, unset="first", frames=True
    )
    about_value: float | None = _quantity(None, "The value that scaling leaves, if it is the same for all curves.")
    about: Side = parameter("mean", "Otherwise, which of each curve's selected values that is.")
    snap: bool = parameter(True, "Keys that move in time land on whole frames.")
    falloff: float = seam_parameter()
    hold: bool = hold_parameter()

    def _pivot(self, first: float) -> float:
        return first if self.about_frame is None else self.about_frame

    def landing(self, times: Array, first: float) -> Array:
        """first: the start of the range."""
        return times + (times - self._pivot(first)) * (self.time - 1) + self.frames

    def _rise(self, times: Array, values: Array, first: float, size: float, fps: float) -> Array:
        level = {"mean": values.mean(), "lowest": values.min(), "highest": values.max()}[self.about]
        level = level if self.about_value is None else self.about_value / size
        added = self.amount + self.tilt * (times - self._pivot(first)) / fps
        return (values - level) * (self.value - 1) + added / size

    def edited_keys(self, chosen: Chosen) -> Keys:
        keys, times = chosen.keys, self.landing(chosen.times, chosen.first)
        times = nearest_frames(times) if self.snap and (self.frames or self.time != 1) else times
        values = chosen.values + self._rise(chosen.times, chosen.values, chosen.first, chosen.unit, chosen.fps)
        tilt = self.tilt / chosen.unit / chosen.fps
        arriving, leaving = (np.where(chosen.mask, s * self.value + tilt, s) for s in (keys.arriving, keys.leaving))
        return placed(replace(keys, arriving=arriving, leaving=leaving), chosen.mask, times, values, 1 / self.time)

    def edited_samples(self, take: Take, channels: list[Channel], span: Span, progress: Progress) -> Take:
        if self.amount or self.tilt or self.value != 1:
            take = take.with_curves({channel: self._raised(take, channel, span) for channel in channels})
        return self._retimed(take, channels, span, progress) if self.frames or self.time != 1 else take

    def _raised(self, take: Take, channel: Channel, span: Span) -> Array:
        reach, curve = self.falloff * take.fps, take.curves[channel].copy()
        window = around(span, int(reach) + 2)
        inside, known = (span[0] - window.start, span[1] - window.start), measured(take, channel)[window]
        if not (own := known[around(inside)]).any():
            return curve
        signal = np.where(known, curve[window], np.nan)
        if channel.kind in ROTATIONS and known.all():
            steady = euler.unwrap(signal)
            signal = steady + (signal - steady)[inside[0]]
        piece, times = signal[around(inside)].copy(), np.arange(span[0], span[1] + 1)
        piece[own] += self._rise(times[own], piece[own], span[0], unit_size(take, channel), take.fps)
        change = np.nan_to_num(reshaping.joining_change(signal[None], inside, piece[None], reach)[0])
        np.add(curve[window], change, out=curve[window], where=change != 0)
        return curve

    def _retimed(self, take: Take, channels: list[Channel], span: Span, progress: Progress) -> Take:
        first, last = self.landing(np.array(span, float), span[0])
        room = ceil(max(self.falloff * take.fps, abs(first - span[0]), abs(last - span[1]))) + 1
        sources = reshaping.source_frames(span, (first, last), room)

        def times(signal: Array, written: Span, start: int) -> Array:
            return (sources.at(start + np.arange(written[0], written[1] + 1.0)) - start).clip(0, signal.shape[1] - 1)

        def values(signal: Array, written: Span, start: int) -> Array:
            return interpolation.cubic(signal, times(signal, written, start))

        def angles(degrees: Array, written: Span, start: int) -> Array:
            steady = euler.unwrap(degrees)
            return (
                values(steady, written, start)
                + (degrees - steady)[:, times(degrees, written, start).round().astype(int)]
            )

        rewrites = Rewrites(values, angles, lambda q, written, start: unit(values(q, written, start)))
        reached = extended((int(sources.times[0]) + 1, int(sources.times[-1]) - 1), 0, take.frames)
        pieces = partial(between_gaps, reached, _SPLINE_CONTEXT)
        return take.with_curves(rewritten(take, channels, pieces, rewrites, progress))
