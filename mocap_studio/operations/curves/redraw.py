"""One stroke of the pencil."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import ceil, floor

import numpy as np

from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, euler
from mocap_studio.maths.keys.hermite import Keys, Tangent
from mocap_studio.maths.keys.key_fitting import fit_keys
from mocap_studio.maths.signals.reshaping import joining_change
from mocap_studio.maths.spans import Span, around
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import ROTATIONS, Channel
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.curves.common import edited_channels, unit_size
from mocap_studio.operations.curves.holding import hold_parameter, holding, holds_quickly
from mocap_studio.operations.curves.stretch_edit import seam_parameter
from mocap_studio.operations.curves.values import LARGEST
from mocap_studio.operations.keys.addressing import all_keys, chosen_curves, written
from mocap_studio.progress import Progress
from mocap_studio.wording import frames_text

_KEY_TOLERANCE = 0.02
"""Of the stroke's height: a hand draws no more exactly."""
_QUICK_KEYED_FRAMES, _OTHER_SOLUTION_DEGREES = 200, 30


@dataclass(frozen=True)
class Redraw(Operation):
    """Replace a stretch of one curve with a smooth line through some points. A keyed curve gets a few keys."""

    name = "redraw"
    label = "Redraw"
    group = "Curves"
    scope = Scope.JOINTS | Scope.MARKERS | Scope.CHANNELS | Scope.LAYER
    moves_pose_off_markers = True
    by_hand = True

    at: tuple[float, ...] = parameter((), "The frame of each point.", low=-1e8, high=1e8, frames=True)
    values: tuple[float, ...] = parameter((), "The value of each.", unit="° or cm", low=-LARGEST, high=LARGEST)
    falloff: float = seam_parameter()
    hold: bool = hold_parameter()
    was: tuple[float, ...] = parameter(
        (), "A rotation curve's values there when it was drawn.", low=-LARGEST, high=LARGEST, hidden=True
    )

    def is_quick(self, take: Take, selection: Selection) -> bool:
        start, end = self._span(take)
        keyed = selection.layer or any(Channel.parse(text) in take.keys for text in selection.channels)
        short = not keyed or end - start <= _QUICK_KEYED_FRAMES
        return short and holds_quickly(self, take, Selection(start=start, end=end), self.falloff)

    def _span(self, take: Take) -> Span:
        if not self.at or len(self.at) != len(self.values):
            raise MocapError("redraw needs frames in at, and as many values.")
        start, end = max(ceil(min(self.at)), 0), min(floor(max(self.at)), take.frames - 1)
        if start > end:
            raise MocapError(f"The stroke crosses no frame of {take.name}.")
        return start, end

    @holding
    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        span, layer = self._span(take), selection.layer
        channels = list(chosen_curves(take, selection)) if layer else edited_channels(take, selection)
        if len(channels) != 1:
            raise MocapError(f"The pencil redraws one curve, such as Hips.ty, and {len(channels)} are selected.")
        channel, keys = channels[0], all_keys(take, layer).get(channels[0])
        values, resolved = np.array(self.values), self
        if channel.kind in ROTATIONS and not layer:
            now = take.curves[channel][np.clip(np.round(self.at), 0, take.frames - 1).astype(int)]
            values = _in_these_angles(values, np.array(self.was), now) if len(self.was) == len(now) else values
            resolved = replace(self, values=tuple(values.tolist()), was=tuple(now.round(3).tolist()))
        line = Keys.of(self.at, values / unit_size(take, channel), Tangent.AUTO)
        drawn = line.at(np.arange(span[0], span[1] + 1.0))
        if keys is not None:
            piece = fit_keys(drawn[None], max(_KEY_TOLERANCE * float(np.ptp(drawn)), 1e-6))[0]
            outside = (keys.times < span[0] - 0.5) | (keys.times > span[1] + 0.5)
            piece = Keys.of(piece.times + span[0], piece.values, piece.modes, piece.arriving, piece.leaving)
            after = written(take, layer, {channel: keys.only(outside).with_keys(piece) if outside.any() else piece})
        else:
            curve, window = take.curves[channel].copy(), around(span, int(self.falloff * take.fps) + 2)
            signal, inside = curve[window].copy(), (span[0] - window.start, span[1] - window.start)
            if channel.kind in ROTATIONS:  # a whole turn between the stroke and the curve is no step to fade
                for edge, beyond in ((0, slice(inside[0] + 1)), (-1, slice(inside[1], None))):
                    steady = euler.unwrap(signal[beyond])
                    signal[beyond] = steady + 360 * np.round((drawn[edge] - steady[-1 - edge]) / 360)
            change = joining_change(signal[None], inside, drawn[None], self.falloff * take.fps)[0]
            np.add(curve[window], change, out=curve[window], where=np.nan_to_num(change) != 0)
            curve[around(span)] = np.where(np.isnan(curve[around(span)]), np.nan, drawn)
            after = take.with_curves({channel: curve})
        summary = "No curve changed." if after is take else f"Redrew {channel} on {frames_text(*span)}."
        return Result(after, summary, resolved=resolved)


def _in_these_angles(drawn: Array, was: Array, now: Array) -> Array:
    """A replay may meet the same motion in another Euler solution. The stroke then changes it by as much as it did."""
    if np.median(np.abs(now - was)) < _OTHER_SOLUTION_DEGREES:
        return drawn
    mirrored = np.ptp(now + was) < np.ptp(now - was)
    return now + (drawn - was) * (-1 if mirrored else 1)
