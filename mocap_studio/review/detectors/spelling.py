"""Faults of the Euler curves. They change no pose, and show between the frames: in blends and motion blur."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from mocap_studio.maths import Array, euler, quaternions
from mocap_studio.maths.euler_jumps import without_jumps
from mocap_studio.maths.spans import Span, closed, runs
from mocap_studio.model import tracks
from mocap_studio.model.selection import Selection
from mocap_studio.operations.cleanup.euler_repair import EulerRepair, euler_faults
from mocap_studio.operations.cleanup.rotation_order import NEAR_DEGREES, RotationOrder, degrees_from_lock
from mocap_studio.progress import counted
from mocap_studio.review.detectors.survey import Survey, graded, inside
from mocap_studio.review.findings import Finding

_FLIP_WARNING_CM, _FLIP_ERROR_CM = 0.25, 50.0
_LOCK_WARNING_CM, _LOCK_ERROR_CM = 1.0, 10.0
_FLICKER_SECONDS, _SAME_PASS_SECONDS, _RETURN_SECONDS = 0.2, 0.5, 2.0
_RESTING_DEGREES = 1.0


def spelling(survey: Survey) -> Iterator[Finding]:
    take = survey.take
    for joint, name in enumerate(counted(survey.names, survey.progress)):
        jumps, nouns = np.zeros(take.frames, bool), {}
        for place in euler_faults(take, joint, (0, take.frames - 1)):
            if not survey.claimed[name][place.start - 1 : place.start + 1].any():
                jumps[place.start], nouns[place.start] = True, place.text
        for first, last in _there_and_back(survey, joint, runs(closed(jumps, _FLICKER_SECONDS * take.fps))):
            angles = tracks.angles(take, joint, inside((first - 1, last)))
            size = float(np.abs(np.diff(angles)).max())
            shown = _between_frames(survey, joint, first, angles) / survey.stature(joint)
            message = f"{name} has a {nouns[first]}: a curve jumps by {size:.0f}°, though the pose does not."
            message += " It jumps back on the last of these frames." * (
                last > first and _returns(survey, joint, (first, last))
            )
            severity, repair = graded(shown, _FLIP_WARNING_CM, _FLIP_ERROR_CM), (EulerRepair(), Selection((name,)))
            yield Finding("flip", name, first, last, size, "°", severity, message, repair)
        if not take.skeleton[joint].is_hinge:
            yield from _near_lock(survey, joint, jumps)


def _there_and_back(survey: Survey, joint: int, spans: Iterable[Span]) -> list[Span]:
    """A jump and the one that soon undoes it are one fault."""
    joined: list[Span] = []
    for first, last in spans:
        soon = joined and first - joined[-1][1] <= _RETURN_SECONDS * survey.take.fps
        if soon and not _returns(survey, joint, joined[-1]) and _returns(survey, joint, (joined[-1][0], last)):
            first = joined.pop()[0]
        joined.append((first, last))
    return joined


def _returns(survey: Survey, joint: int, span: Span) -> bool:
    """Whether the curves are spelt after these jumps as they were before."""
    bone, angles = survey.take.skeleton[joint], tracks.angles(survey.take, joint, inside((span[0] - 1, span[1])))
    return np.allclose(without_jumps(angles, bone.order, bone.is_hinge, anchor=0)[:, -1], angles[:, -1])


def _near_lock(survey: Survey, joint: int, jumps: Array) -> Iterator[Finding]:
    take, name = survey.take, survey.names[joint]
    gaps = degrees_from_lock(take, joint)
    near = (gaps < NEAR_DEGREES) & ~survey.claimed[name]
    for first, last in runs(closed(near, _SAME_PASS_SECONDS * take.fps)):
        around = inside((first - 1, last + 1))
        angles = tracks.angles(take, joint, around)
        if jumps[around].any() or np.ptp(angles, axis=1).max() < _RESTING_DEGREES:
            continue
        size = float(gaps[first : last + 1].min())
        shown = _between_frames(survey, joint, first, euler.continuous(angles, take.skeleton[joint].order))
        severity = survey.severity(joint, shown, _LOCK_WARNING_CM, _LOCK_ERROR_CM)
        message = f"{name} comes within {size:.1f}° of gimbal lock, where its curves swing and are hard to edit."
        repair = RotationOrder(), Selection((name,))
        yield Finding("gimbal", name, first, last, NEAR_DEGREES - size, "°", severity, message, repair)


def _between_frames(survey: Survey, joint: int, frame: int, angles: Array) -> float:
    """Centimetres by which the body leaves its path, halfway between frames, where these curves are interpolated."""
    order = survey.take.skeleton[joint].order
    turns, halfway = (euler.to_quaternions(a, order) for a in (angles, (angles[:, :-1] + angles[:, 1:]) / 2))
    off = quaternions.angle(quaternions.slerp(turns[:, :-1], turns[:, 1:], 0.5), halfway).max(initial=0)
    return float(2 * np.sin(off / 2) * survey.reach(joint, frame))
