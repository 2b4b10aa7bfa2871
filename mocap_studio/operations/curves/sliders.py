"""What the curve editor's sliders do to the selected samples or keys."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.maths.signals import reshaping
from mocap_studio.maths.spans import Span, around, extended
from mocap_studio.maths.vectors import unit
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.curves.common import Rewrites, between_gaps, rewritten
from mocap_studio.operations.curves.holding import hold_parameter
from mocap_studio.operations.curves.stretch_edit import StretchEdit, seam_parameter
from mocap_studio.operations.keys.addressing import Chosen
from mocap_studio.progress import Progress

_WIDEST_SECONDS = 0.06
"""Of full smoothing, which halves motion of about 2.6 Hz."""


def _amount(help: str) -> Any:
    return parameter(0.5, help, low=-1, high=1, slider=(-1, 1))


@dataclass(frozen=True)
class Slider(StretchEdit):
    amount: float = _amount("How far the slider goes.")
    falloff: float = seam_parameter()
    hold: bool = hold_parameter()

    @abstractmethod
    def shaped(self, times: Array, values: Array, inside: Span, fps: float) -> Array:
        """As the functions of `reshaping`."""

    def edited_keys(self, chosen: Chosen) -> Keys:
        keys, places = chosen.keys, np.flatnonzero(chosen.mask)
        values = self.shaped(keys.times, keys.values[None], (places[0], places[-1]), chosen.fps)[0]
        change = np.zeros(len(keys))
        change[chosen.mask] = values - chosen.values
        # Tangents of their own, as reduction leaves them, would keep the old shape between the new values.
        tilt = chosen.mask * np.gradient(change, keys.times) if len(keys) > 1 else 0
        return Keys.of(keys.times, keys.values + change, keys.modes, keys.arriving + tilt, keys.leaving + tilt)

    def edited_samples(self, take: Take, channels: list[Channel], span: Span, progress: Progress) -> Take:
        if not self.amount:
            return take
        reach = self.falloff * take.fps

        def change(signal: Array, first: int) -> Array:
            inside = max(span[0] - first, 0), min(span[1] - first, signal.shape[1] - 1)
            if inside[0] > inside[1]:
                return np.zeros(signal.shape)
            piece = self.shaped(np.arange(signal.shape[1], dtype=float), signal, inside, take.fps)
            return reshaping.joining_change(signal, inside, piece, reach)

        def values(signal: Array, written: Span, first: int) -> Array:
            return (signal + change(signal, first))[:, around(written)]

        def angles(degrees: Array, written: Span, first: int) -> Array:
            return (degrees + change(np.unwrap(degrees, period=360), first))[:, around(written)]

        rewrites = Rewrites(values, angles, lambda q, written, first: unit(values(q, written, first)))
        pieces = partial(between_gaps, extended(span, int(reach) + 1, take.frames), 2)
        return take.with_curves(rewritten(take, channels, pieces, rewrites, progress))


@dataclass(frozen=True)
class BlendToNeighbour(Slider):
    """Draw the selected samples or keys towards the one before them, or the one after."""

    name = "blend-to-neighbour"
    label = "Blend to neighbour"
    verb = "Blended"

    amount: float = _amount("-1 is the value before, and 1 the value after.")

    def shaped(self, times: Array, values: Array, inside: Span, fps: float) -> Array:
        return reshaping.to_neighbour(times, values, inside, self.amount)


@dataclass(frozen=True)
class Ease(Slider):
    """Draw the selected samples or keys towards a curve that eases from one neighbour to the other."""

    name = "ease"
    label = "Ease"
    verb = "Eased"

    amount: float = _amount("-1 starts slowly, and 1 ends slowly.")

    def shaped(self, times: Array, values: Array, inside: Span, fps: float) -> Array:
        return reshaping.eased(times, values, inside, self.amount)


@dataclass(frozen=True)
class PushPull(Slider):
    """Push the selected samples or keys away from the line between their neighbours, or pull them onto it."""

    name = "push-pull"
    label = "Push and pull"
    verb = "Reshaped"

    amount: float = _amount("-1 is on the line, and 1 twice as far from it.")

    def shaped(self, times: Array, values: Array, inside: Span, fps: float) -> Array:
        return reshaping.pushed(times, values, inside, self.amount)


@dataclass(frozen=True)
class Relax(Slider):
    """Smooth the selected samples or keys into the curve on either side, or sharpen their detail."""

    name = "relax"
    label = "Smooth or sharpen"
    verb = "Reshaped"

    amount: float = _amount("1 halves motion of about 2.6 Hz, and 0.5 that of 5 Hz. Below 0, it adds as much.")

    def shaped(self, times: Array, values: Array, inside: Span, fps: float) -> Array:
        spacing = float(np.ptp(times[around(inside, 1)])) / max(len(times[around(inside, 1)]) - 1, 1)
        smooth = reshaping.relaxed(times, values, inside, abs(self.amount) * max(_WIDEST_SECONDS * fps, spacing))
        return smooth if self.amount >= 0 else 2 * values[:, around(inside)] - smooth
