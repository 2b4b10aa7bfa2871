"""One stroke of the smoothing brush."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from math import ceil

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.signals import curve_edits
from mocap_studio.maths.spans import Span
from mocap_studio.maths.vectors import unit
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.curves.common import Rewrites, between_gaps, edited_channels, reported, rewritten
from mocap_studio.operations.curves.holding import hold_parameter, holding, holds_quickly
from mocap_studio.progress import Progress

_WIDEST_BLUR_SECONDS = 0.04
LARGEST_RADIUS = 600.0


def blur_frames(radius: float, fps: float) -> float:
    """The sigma of one full pass of a brush whose radius is in seconds."""
    return max(1.5, min(radius * fps / 3, _WIDEST_BLUR_SECONDS * fps))


@dataclass(frozen=True)
class Brush(Operation):
    """Smooth the curves under a stroke of the brush. Where it passes again, it smooths more."""

    name = "brush"
    label = "Smoothing brush"
    group = "Curves"
    scope = Scope.JOINTS | Scope.MARKERS | Scope.CHANNELS
    moves_pose_off_markers = True
    by_hand = True

    dabs: tuple[float, ...] = parameter(
        (),
        "The frames that the brush touched. Dabs a quarter of the radius apart make one pass.",
        low=-1e8,
        high=1e8,
        frames=True,
    )
    radius: float = parameter(0.1, "How far each dab reaches.", unit="s", low=1e-4, high=LARGEST_RADIUS)
    strength: float = parameter(0.5, "How much one pass smooths.", low=0, high=1)
    hold: bool = hold_parameter()

    def is_quick(self, take: Take, selection: Selection) -> bool:
        first, last = (min(max(round(end(self.dabs, default=0)), 0), take.frames - 1) for end in (min, max))
        return holds_quickly(self, take, Selection(start=first, end=last), self.radius)

    @holding
    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        channels, radius = edited_channels(take, selection), self.radius * take.fps
        doses = self.strength**2 * curve_edits.stroke_passes(take.frames, np.array(self.dabs), radius)
        touched = np.flatnonzero(doses)
        if not len(touched):
            return Result(take, "The stroke touched no frame.")
        span = int(touched[0]), int(touched[-1])
        sigma = blur_frames(self.radius, take.fps)

        def values(signal: Array, inside: Span, first: int) -> Array:
            smooth = curve_edits.brushed(signal, doses[first : first + signal.shape[1]], sigma)
            return smooth[:, inside[0] : inside[1] + 1]

        def angles(known: Array, inside: Span, first: int) -> Array:
            steady = np.unwrap(known, period=360)
            return values(steady, inside, first) + (known - steady)[:, inside[0] : inside[1] + 1]

        rewrites = Rewrites(values, angles, lambda q, inside, first: unit(values(q, inside, first)))
        pieces = partial(between_gaps, span, ceil(curve_edits.BRUSH_CONTEXT * sigma))
        edited = take.with_curves(rewritten(take, channels, pieces, rewrites, progress))
        return reported(take, edited, "Smoothed", span)
