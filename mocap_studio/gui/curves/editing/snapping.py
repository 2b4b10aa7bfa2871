"""Where a drag comes to rest: on frames, on round values and on whole turns."""

from __future__ import annotations

from mocap_studio.gui.curves.gestures import Stage
from mocap_studio.gui.curves.traces.traces import ChannelTrace, Trace
from mocap_studio.gui.curves.view import Lane
from mocap_studio.maths.signals import stretches
from mocap_studio.maths.spans import Span
from mocap_studio.model.skeleton import ROTATIONS
from mocap_studio.operations.curves.values import LARGEST

_VALUE_PIXELS, _TURN_PIXELS = 8, 8
_LEAST_OVERLAP = 0.6
"""Of a selection and a wrapped stretch, for the one to mean the other."""


def tidy(number: float, limit: float = LARGEST) -> float:
    return min(max(float(f"{number:.4g}"), -limit), limit)


def is_angle(trace: Trace) -> bool:
    """A layer's rotation vectors have no whole turns."""
    return type(trace) is ChannelTrace and trace.channel.kind in ROTATIONS


def snapped_frames(stage: Stage, frames: float) -> float:
    return round(frames) if stage.tools.snap_frames else round(frames, 2)


def snapped_amount(stage: Stage, lane: Lane, amount: float, value: float = 0.0, angles: bool = False) -> float:
    """What to add to a grabbed value, for a pointer that has gone by `amount`."""
    turns = 360.0 * round(amount / 360)
    if angles and stage.tools.snap_turns and turns and abs(amount - turns) <= _TURN_PIXELS * lane.per_pixel:
        return tidy(turns)
    if stage.tools.snap_values and amount:
        step = lane.round_step(_VALUE_PIXELS)
        return min(max(round(round((value + amount) / step) * step - value, 9), -LARGEST), LARGEST)
    return tidy(amount)


def wrapped_stretch(stage: Stage, trace: Trace, frame: int) -> tuple[list[Trace], Span] | None:
    """The curves and frames between two wraps, or a wrap and an end, that a drag from this sample means.

    That is the selection, if it roughly is such a stretch; outside it, a stretch that is off its curve's usual turn.
    """
    content = stage.view.content
    if not (stage.tools.snap_turns and is_angle(trace)) or not len(cuts := content.series[trace.key].wraps):
        return None
    degrees = content.series[trace.key].samples
    first, last = stretch = stretches.stretch_at(cuts, frame, len(degrees))
    picked, span = trace in content.picked, content.span
    if span is None or not span[0] <= frame <= span[1]:
        whole_curve = picked and span is None
        return ([trace], stretch) if not whole_curve and stretches.is_out_of_turn(degrees, cuts, frame) else None
    shared, either = min(last, span[1]) - max(first, span[0]) + 1, max(last, span[1]) - min(first, span[0]) + 1
    if shared < _LEAST_OVERLAP * either or span == (0, len(degrees) - 1):
        return None

    def wraps_alike(other: Trace) -> bool:
        return is_angle(other) and stretches.stretch_at(content.series[other.key].wraps, frame, len(degrees)) == stretch

    return list(filter(wraps_alike, content.picked if picked else [trace])), stretch
