"""What the face operations share: which markers, which frames are neutral, and how the head moves."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from mocap_studio.algorithms.face import head_stabilization
from mocap_studio.errors import MocapError, did_you_mean
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.wording import frames_text, listed

NEUTRAL = "neutral"
NEUTRAL_HELP = "A frame, frames such as 0-59, or a named range."


def chosen_markers(take: Take, selection: Selection) -> list[str]:
    """All of them, if the selection names none."""
    if not take.markers:
        raise MocapError(f"This works on the markers of a face, and {take.name} has no markers.")
    chosen = {channel.target for channel in selection.non_joint_channels(take)}
    return [name for name in take.markers if name in chosen] or list(take.markers)


def centimetres_of(take: Take, names: Sequence[str]) -> Array:
    """(3, markers, frames), on the take's own axes."""
    return marker_positions(take, names=names) * take.space.cm_per_unit


def span_of(take: Take, text: str) -> Span:
    """Of a named range, `12` or `12-40`."""
    ranges = {named.name.casefold(): (named.start, named.end) for named in take.ranges}
    if (text := text.strip()).casefold() in ranges:
        return ranges[text.casefold()]
    if not (numbers := re.fullmatch(r"(\d{1,9})(?:\s*[-–]\s*(\d{1,9}))?", text)):
        hint = did_you_mean(text, [named.name for named in take.ranges]) or " Frames are written like 12 or 12-40."
        raise MocapError(f"{take.name} has no range named {text}.{hint}")
    start, end = int(numbers[1]), int(numbers[2] or numbers[1])
    if not start <= end < take.frames:
        raise MocapError(f"{text} is no stretch of {take.name}, whose frames are 0 to {take.frames - 1}.")
    return start, end


def has_neutral(take: Take) -> bool:
    return any(named.name.casefold() == NEUTRAL for named in take.ranges)


def neutral_span(take: Take, text: str, points: Array) -> Span:
    """By default the range named neutral, or else the first frame that shows the most markers."""
    if text.strip() or has_neutral(take):
        return span_of(take, text.strip() or NEUTRAL)
    frame = int(np.isfinite(points[0]).sum(axis=0).argmax())
    return frame, frame


def skull_rows(take: Take, names: Sequence[str], points: Array, given: Sequence[str] = ()) -> list[int]:
    if given:
        if len(given) < 3:
            raise MocapError(
                f"The skull needs three markers or more, not {listed(given, 8)}. Choose none to have it found."
            )
        return [names.index(name) for name in given]
    if not (rows := head_stabilization.steady_markers(points)):
        raise MocapError(f"{take.name} needs three face markers that are seen together and do not lie on one line.")
    return rows


def followed_head(take: Take, points: Array, rows: list[int], neutral: Span) -> head_stabilization.HeadMotion:
    motion = head_stabilization.head_motion_from(points, rows, slice(neutral[0], neutral[1] + 1))
    if np.isnan(motion.shifts).all():
        raise MocapError(
            f"On {frames_text(*neutral)} of {take.name}, the skull's markers are hidden or lie on one line."
            " Choose another neutral, or other markers."
        )
    return motion
