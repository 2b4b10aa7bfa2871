"""Changes of frame rate."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from math import floor

import numpy as np

from mocap_studio.algorithms.blend import laps
from mocap_studio.algorithms.blend.time_warp import anti_aliased
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import check_length, retime
from mocap_studio.model.timebase import exact_rate, rate_text
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress, part


@dataclass(frozen=True)
class Resample(Operation):
    """Change the frame rate and keep the duration.

    Rotations are interpolated as rotations. Going down, motion too quick for the new rate is filtered out first,
    or it would come back as a slow wobble. A loop stays one: its lap is stretched to the nearest whole frame.
    """

    name = "resample"
    label = "Resample"
    group = "Time"
    scope = Scope.NONE
    reframes = True

    fps: float = parameter(
        30.0, "The new rate; 29.97 means 30000/1001.", unit="fps", low=0.1, high=10_000, label="Rate"
    )
    anti_alias: bool = parameter(
        True, "Filter before lowering the rate. Off, kept frames stay exact.", label="Anti-alias"
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        rate = exact_rate(self.fps)
        if rate == take.timebase.rate:
            return Result(take, f"The take is already at {rate_text(rate)} fps.")
        step = take.timebase.rate / rate
        if take.loop and take.frames > 2:
            return self._of_loop(take, rate, progress)
        frames = floor((take.frames - 1) / step) + 1
        check_length(take, frames)
        sources = np.minimum(np.arange(frames) * float(step), take.frames - 1)
        filtered = anti_aliased(take, float(step), part(progress, 0, 0.5)) if self.anti_alias else take
        resampled = retime(filtered, sources, take.timebase.at_rate(rate), part(progress, 0.5, 1))
        summary = f"{take.frames} frames at {rate_text(take.timebase.rate)} fps become {frames} at {rate_text(rate)}."
        return Result(resampled, summary, source_frames=sources)

    def _of_loop(self, take: Take, rate: Fraction, progress: Progress) -> Result:
        period = laps.period_of(take)
        lap = max(round(period * rate / take.timebase.rate), 2)
        check_length(take, lap + 1)
        resampled, sources = laps.with_period(take, lap, take.timebase.at_rate(rate), self.anti_alias, progress)
        change = lap * take.fps / (period * float(rate)) - 1
        stretch = f", {abs(change):.1%} {'longer' if change > 0 else 'shorter'}" if abs(change) >= 5e-4 else ""
        summary = f"A lap of {period} frames at {rate_text(take.timebase.rate)} fps becomes {lap} at {rate_text(rate)}"
        return Result(resampled, f"{summary}{stretch}.", source_frames=sources)


@dataclass(frozen=True)
class SetRate(Operation):
    """Play the same frames at another rate, for a file that states the wrong one."""

    name = "set-rate"
    label = "Set rate"
    group = "Time"
    scope = Scope.NONE
    reframes = True

    fps: float = parameter(30.0, "The rate that the frames are at.", unit="fps", low=0.1, high=10_000, label="Rate")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        rate = exact_rate(self.fps)
        if rate == take.timebase.rate:
            return Result(take, f"The take is already at {rate_text(rate)} fps.")
        changed = replace(take, timebase=replace(take.timebase, rate=rate), rate_overruled=True)
        return Result(changed, f"The {take.frames} frames last {changed.duration:.2f} s, not {take.duration:.2f} s.")
