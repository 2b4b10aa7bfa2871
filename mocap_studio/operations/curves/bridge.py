"""Cuts a range out of curves and bridges the gap."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from mocap_studio.errors import MocapError
from mocap_studio.maths import retouching
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import ROTATIONS
from mocap_studio.model.take import Take
from mocap_studio.operations.base import Operation, Result, Scope
from mocap_studio.operations.curves.common import Rewrites, chosen_channels, reported, rewritten
from mocap_studio.operations.parameters import parameter
from mocap_studio.progress import Progress

SETTLING_SECONDS = 0.2
_FLIP_DEGREES = 120


@dataclass(frozen=True)
class Bridge(Operation):
    """Cut the range out and bridge it smoothly, meeting the motion on both sides in value and speed.

    A joint whose three rotation curves are all selected is bridged as a rotation, so flips do no harm. At either end
    of the take, the motion carries on from the one side that there is, and slows to rest.
    """

    name = "bridge"
    label = "Bridge"
    group = "Curves"
    scope = Scope.JOINTS | Scope.CHANNELS | Scope.RANGE
    shortcut = "B"
    icon = "bridge"

    context: float = parameter(
        0.15,
        "The most time on each side over which a noisy edge is averaged.",
        unit="s",
        low=0,
        high=2,
        slider=(0, 0.5),
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        span, channels = selection.span(take), chosen_channels(take, selection)
        if span == (0, take.frames - 1):
            raise MocapError("Select the range to bridge, with start and end. It cannot be the whole take.")
        bridges = (retouching.bridge, retouching.bridge_angle, retouching.bridge_rotations)
        rewrites = Rewrites(*(partial(bridge, settling=SETTLING_SECONDS * take.fps) for bridge in bridges))
        edited = rewritten(take, channels, span, max(3, round(self.context * take.fps)), rewrites, progress)
        flipped = dict.fromkeys(
            channel.target
            for channel in channels
            if channel.kind in ROTATIONS
            and (np.abs(np.diff(edited.curves[channel][span[1] : span[1] + 2])) > _FLIP_DEGREES).any()
        )
        warning = f"The curves of {', '.join(flipped)} still flip after frame {span[1]}. Euler repair mends that."
        return reported(take, edited, "Bridged", span, (warning,) if flipped else ())
