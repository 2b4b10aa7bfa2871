"""Giving a take the timing of another."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from mocap_studio.algorithms.blend.conforming import conform, retargeting_warnings
from mocap_studio.algorithms.blend.registration import SMOOTHING, register
from mocap_studio.algorithms.blend.time_warp import warp_time
from mocap_studio.algorithms.measure.pose_distance import FAR_APART
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.other_take import OtherTake, needed
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress, part


@dataclass(frozen=True)
class Align(Operation):
    """Speed this take up and slow it down, so that it does each thing when another take does.

    The moments are paired by dynamic time warping. Poses, path and rate stay this take's own.
    """

    name = "align"
    label = "Align in time"
    group = "Blend"
    scope = Scope.NONE
    remembered = False
    reframes = True

    to: OtherTake | None = parameter(None, "The take whose timing this one gets.", unset="none")
    ends: Literal["together", "open"] = parameter(
        "together", "The takes start and end together; or either may have more, and only what they share is kept."
    )
    smoothing: float = parameter(
        SMOOTHING, "How gradually the speed changes.", unit="s", low=0, high=5, slider=(0, 0.5)
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        other = needed(self.to, "to")
        model = conform(other, take)
        span, open_ends = (0, model.frames - 1), self.ends == "open"
        found = register(model, take, span, open_ends, self.smoothing, part(progress, 0, 0.6))
        if len(found.times) == take.frames and np.abs(found.times - np.arange(take.frames)).max() < 1e-6:
            return Result(take, f"The take already has the timing of {other.name}.")
        speeds = np.diff(found.times) if len(found.times) > 1 else np.ones(1)
        first, last = (round(frame * other.fps / take.fps) for frame in (found.start, found.end))
        summary = (
            f"It plays at {speeds.min():.2f} to {speeds.max():.2f} times its speed, in time with frames {first}–{last}"
            f" of {other.name}. The poses are {found.distance:.1f} cm apart."
        )
        unlike = (f"The take is not much like {other.name}, so the timing may mean little.",)
        result = warp_time(take, found.times, part(progress, 0.6, 1))
        warnings = retargeting_warnings(other, take) + (unlike if found.distance > FAR_APART else ())
        return Result(result, summary, warnings, source_frames=found.times)
