"""Cuts a range out of curves and bridges the gap."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from mocap_studio.errors import MocapError
from mocap_studio.maths import Array
from mocap_studio.maths.signals import curve_edits
from mocap_studio.maths.spans import Span
from mocap_studio.model.channels import POSITIONS, SEEN
from mocap_studio.model.segments import measured
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import ROTATIONS, Channel
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.curves.common import Rewrite, Rewrites, edited_channels, reported, rewritten
from mocap_studio.operations.curves.fills import with_fills_marked
from mocap_studio.operations.curves.holding import hold_parameter, holding
from mocap_studio.progress import Progress, silent
from mocap_studio.wording import listed

SETTLING_SECONDS = 0.2
_FLIP_DEGREES = 120


def context_parameter() -> Any:
    help = "The most time on each side over which a noisy edge is averaged."
    return parameter(0.15, help, unit="s", low=0, high=2, slider=(0, 0.5))


def check_bridgeable(take: Take, span: Span) -> None:
    if span == (0, take.frames - 1):
        raise MocapError("Select the range to bridge, with start and end. It cannot be the whole take.")


@dataclass(frozen=True)
class Bridge(Operation):
    """Cut the range out and bridge it smoothly, meeting the motion on both sides in value and speed.

    A joint whose three rotation curves are all selected is bridged as a rotation, so flips do no harm. At either end
    of the take, the motion carries on from the one side that there is, and slows to rest. A gap in a marker,
    rigid body or scalar channel is filled if the range holds all of it.
    """

    name = "bridge"
    label = "Bridge"
    group = "Curves"
    scope = Scope.JOINTS | Scope.MARKERS | Scope.CHANNELS | Scope.RANGE
    moves_pose_off_markers = True
    shortcut = "B"
    icon = "bridge"

    context: float = context_parameter()
    hold: bool = hold_parameter()

    @holding
    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        span, channels = selection.span(take), edited_channels(take, selection)
        check_bridgeable(take, span)
        bridges = (curve_edits.bridge, curve_edits.bridge_angle, curve_edits.bridge_rotations)
        rewrites = Rewrites(*(_settling(bridge, SETTLING_SECONDS * take.fps) for bridge in bridges))
        pieces = partial(_across_gaps, span, max(3, round(self.context * take.fps)))
        curves = rewritten(take, channels, pieces, rewrites, progress)
        for axis, bridged in rewritten(take, _other_axes(channels), pieces, rewrites, silent).items():
            curves[axis] = np.where(measured(take, axis), take.curves[axis], bridged)
        for seen in _whole_bodies(take, channels):
            for _, (first, last) in pieces(take.curves[seen] > 0.5):
                curves[seen] = np.r_[
                    take.curves[seen][:first], np.ones(last - first + 1), take.curves[seen][last + 1 :]
                ]
        edited = with_fills_marked(take, take.with_curves(curves))
        flipped = dict.fromkeys(
            channel.target
            for channel in channels
            if channel.kind in ROTATIONS
            and (np.abs(np.diff(edited.curves[channel][span[1] : span[1] + 2])) > _FLIP_DEGREES).any()
        )
        warning = f"The curves of {', '.join(flipped)} still flip after frame {span[1]}. Euler repair mends that."
        return reported(
            take, edited, "Bridged", span, ((warning,) if flipped else ()) + _gaps_left(edited, channels, span)
        )


def _settling(bridge: Callable[[Array, Span, float], Array], frames: float) -> Rewrite:
    return lambda signal, inside, _: bridge(signal, inside, frames)


def _across_gaps(span: Span, context: int, known: Array) -> list[tuple[slice, Span]]:
    """`Pieces` that fill the gaps within a span. One that reaches out of it stays, and counts as the take's end."""
    (first, last), lost = span, np.flatnonzero(~known)
    start = max(first - context, lost[lost < first].max(initial=-1) + 1)
    stop = min(last + context + 1, lost[lost > last].min(initial=len(known)))
    inside = first + np.flatnonzero(known[first : last + 1])
    open_before, open_after = start == first > 0, stop == last + 1 < len(known)
    if (start, stop) == (first, last + 1) or ((open_before or open_after) and not len(inside)):
        return []
    if open_before:
        start = first = inside[0]
    if open_after:
        stop, last = inside[-1] + 1, inside[-1]
    return [(slice(int(start), int(stop)), (int(first), int(last)))]


def _other_axes(channels: list[Channel]) -> list[Channel]:
    """A marker's gap is filled in all three of its curves, whichever are selected."""
    axes = {Channel(channel.target, kind) for channel in channels if channel.kind in POSITIONS for kind in POSITIONS}
    return sorted(axes.difference(channels))


def _whole_bodies(take: Take, channels: list[Channel]) -> list[Channel]:
    """The `seen` curves of the rigid bodies whose curves are all among these."""
    chosen = set(channels)
    whole = (j.name for j in take.skeleton.joints if all(Channel(j.name, kind) in chosen for kind in j.channels))
    return [Channel(name, SEEN) for name in whole if Channel(name, SEEN) in take.curves]


def _gaps_left(take: Take, channels: list[Channel], span: Span) -> tuple[str, ...]:
    names = list(dict.fromkeys(c.target for c in channels if not measured(take, c)[span[0] : span[1] + 1].all()))
    if not names:
        return ()
    return (f"A gap stays in {listed(names)}. To fill it, select all of the gap, and for a rigid body all its curves.",)
