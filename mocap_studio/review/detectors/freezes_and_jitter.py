"""Freezes and jitter, as their repairs find them."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mocap_studio.maths import Array, noise, quaternions, vectors
from mocap_studio.maths.spans import Span
from mocap_studio.model import tracks
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.movement import centimetres
from mocap_studio.operations.cleanup.freezes import MendFreezes, find_freezes
from mocap_studio.operations.cleanup.jitter import Jitter, MendJitter, find_marker_jitter as find_jitter
from mocap_studio.review.detectors.causes import by_cause
from mocap_studio.review.detectors.survey import Survey, graded, inside
from mocap_studio.review.findings import Finding
from mocap_studio.wording import plural

_FREEZE_WARNING_CM, _FREEZE_ERROR_CM = 0.1, 5.0
_JITTER_WARNING_CM, _JITTER_ERROR_CM, _MARKER_WARNING_CM = 0.2, 2.0, 0.3
_DEGREES_PER_CM = 4.0
_STILL_CM = 1e-4
_POSES = 4
_RINGING_SECONDS = 0.05


def freezes(survey: Survey) -> Iterator[Finding]:
    take = survey.take
    for first, last in find_freezes(take):
        name, members, points = _frozen(survey, (first, last))
        if survey.claimed[name][first : last + 1].all():
            continue
        size, count = float(np.nanmax(vectors.length(points[..., 2] - points[..., 1]))), last - first + 1
        message = f"The motion holds for {plural(count, 'frame')}, then catches up by {centimetres(size)}."
        mendable = count <= MendFreezes.longest * take.fps
        repair = (MendFreezes(), survey.selection((), (first, last))) if mendable else None
        severity = graded(size, _FREEZE_WARNING_CM, _FREEZE_ERROR_CM)
        yield Finding("freeze", name, first, last, size, "cm", severity, message, repair)
        survey.claim(members, (first - 1, last + 1))


def _frozen(survey: Survey, span: Span) -> tuple[str, list[str], Array]:
    """Who stands for what froze, all its names, and its points before the hold, at its end and after it."""
    take, frames = survey.take, np.array([span[0] - 1, span[1], span[1] + 1])
    markers = take.space.to_stage(marker_positions(take, frames))
    candidates = [
        (survey.names[survey.hips(root)], survey.branch(root), survey.points[..., frames][:, survey.carried(root)])
        for root in take.skeleton.roots
    ] + ([(take.markers[0], list(take.markers), markers)] if take.markers else [])
    held, leap = np.array([np.nan_to_num(vectors.length(np.diff(points))).max(axis=0) for *_, points in candidates]).T
    frozen = held <= held.min() + _STILL_CM
    name, _, points = candidates[int(np.where(frozen, leap, -1).argmax())]
    return name, [member for (_, members, _), still in zip(candidates, frozen) if still for member in members], points


def jitter(survey: Survey) -> Iterator[Finding]:
    found = [one for one in find_jitter(survey.take, progress=survey.progress) if one.joint in survey.claimed]
    found = [one for one in found if survey.claimed[one.joint][one.span[0] : one.span[1] + 1].mean() < 0.5]
    for group in by_cause(survey, found, lambda one: (one.joint, one.span), apart=0):
        yield _jitter(survey, group)
    ringing = round(_RINGING_SECONDS * survey.take.fps)
    for name, (first, last), _ in found:
        survey.claim([name], (first - ringing, last + ringing))


def _shake(survey: Survey, one: Jitter) -> float:
    """Centimetres, RMS, of the point that shakes most. A twist about a limb moves little but its skin."""
    take, frames = survey.take, inside(one.span)
    joint = take.skeleton.indices.get(one.joint)
    if joint is None:
        return one.degrees / _DEGREES_PER_CM
    turns = take.skeleton[joint].oriented(tracks.rotations(take, joint, frames))
    moves = tracks.translations(take, joint, frames) * take.space.cm_per_unit
    # What the joint carries is frozen in a few of its poses, so that the faults of joints below do not count.
    arms = np.stack([survey.arms(joint, int(frame)) for frame in np.linspace(*one.span, _POSES)], axis=1)
    paths = moves[:, None, None] + quaternions.rotate(turns[:, None, None], arms[..., None])
    shakes = [[noise.level(noise.roughness(path)) for path in pose] for pose in np.moveaxis(paths, 0, 2)]
    return float(np.sqrt(np.square(shakes).mean(axis=0)).max())


def _jitter(survey: Survey, group: list[Jitter]) -> Finding:
    shown, (name, _, degrees) = max((_shake(survey, one), one) for one in group)
    span = min(one.span[0] for one in group), max(one.span[1] for one in group)
    repair = MendJitter(), survey.selection(dict.fromkeys(one.joint for one in group), span, 2 * _RINGING_SECONDS)
    if (joint := survey.take.skeleton.indices.get(name)) is None:
        severity, message = graded(shown, _MARKER_WARNING_CM, _JITTER_ERROR_CM), f"trembles by {centimetres(shown)}"
        return Finding("jitter", name, *span, shown, "cm", severity, f"{name} {message}.", repair)
    severity = survey.severity(joint, shown, _JITTER_WARNING_CM, _JITTER_ERROR_CM)
    message = f"{name} trembles by {degrees:.1f}°, which shakes the body {centimetres(shown)}."
    return Finding("jitter", name, *span, degrees, "°", severity, message, repair)
