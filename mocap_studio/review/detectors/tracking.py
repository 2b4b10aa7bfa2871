"""Markers and rigid bodies that were lost, or taken for one another."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mocap_studio.maths import Array, vectors
from mocap_studio.maths.spans import Span, closed, runs
from mocap_studio.maths.swaps import find_swaps
from mocap_studio.model.markers import joint_seen, marker_positions
from mocap_studio.model.movement import centimetres
from mocap_studio.operations.curves.bridge import Bridge
from mocap_studio.review.detectors.survey import Survey, graded, inside
from mocap_studio.review.findings import Finding

_GAP_WARNING_CM, _GAP_ERROR_CM, _SWAP_ERROR_CM = 1.0, 30.0, 5.0
_FLICKER, _BRIDGEABLE = 0.1, 0.25
"""Seconds."""
_SELDOM_SEEN = 0.5


def gaps(survey: Survey) -> Iterator[Finding]:
    names, places = _markers(survey)
    seen = np.isfinite(places[0])
    blackout = ~seen.any(axis=0) & (len(names) > 2)
    for span in runs(blackout):
        yield _gap(survey, names, places, span)
    for row, name in enumerate(names):
        yield from _gaps(survey, name, places[:, [row]], blackout)
    for joint, name in enumerate(survey.names):
        if not (seen := joint_seen(survey.take, name)).all():
            yield from _gaps(survey, name, np.where(seen, survey.points[:, [joint]], np.nan), np.zeros_like(seen))
            survey.claimed[name] |= ~seen


def swaps(survey: Survey) -> Iterator[Finding]:
    for (names, places), rigid in ((_markers(survey), True), (_roots(survey), False)):
        for one, other, span in find_swaps(places, survey.take.fps, rigid, survey.progress):
            size = float(np.nanmax(vectors.length(places[:, one] - places[:, other])[inside(span)]))
            message = f"{names[one]} and {names[other]} have each other's names, up to {centimetres(size)} apart."
            yield Finding("swap", names[one], *span, size, "cm", graded(size, 0, _SWAP_ERROR_CM), message)
            survey.claim([names[one], names[other]], span)


def _markers(survey: Survey) -> tuple[tuple[str, ...], Array]:
    return survey.take.markers, survey.take.space.to_stage(marker_positions(survey.take))


def _roots(survey: Survey) -> tuple[tuple[str, ...], Array]:
    roots = list(survey.take.skeleton.roots)
    names = tuple(survey.names[root] for root in roots)
    seen = np.array([joint_seen(survey.take, name) for name in names]).reshape(-1, survey.take.frames)
    return names, np.where(seen, survey.points[:, roots], np.nan)


def _gaps(survey: Survey, name: str, places: Array, blackout: Array) -> Iterator[Finding]:
    lost = np.isnan(places[0, 0])
    if (own := lost & ~blackout).sum() > _SELDOM_SEEN * (~blackout).sum():
        message = f"{name} is never seen." if lost.all() else f"{name} is seen on only {1 - lost.mean():.0%} of frames."
        first, last = np.flatnonzero(own)[[0, -1]].tolist()
        yield Finding("gap", name, first, last, 0.0, "cm", "note", message)
        return
    for span in runs(closed(lost, _FLICKER * survey.take.fps)):
        if own[inside(span)].any():
            yield _gap(survey, (name,), places, span)


def _gap(survey: Survey, names: tuple[str, ...], places: Array, span: Span) -> Finding:
    """Its size is how far the points travel unseen. At an end of the take, they have only not arrived, or left."""
    (first, last), take = span, survey.take
    seconds, subject = (last - first + 1) / take.fps, names[0] if len(names) == 1 else "Every marker"
    if first == 0 or last == take.frames - 1:
        message = f"{subject} is missing from the {'last' if first else 'first'} {seconds:.2f} s."
        return Finding("gap", names[0], first, last, 0.0, "cm", "warning" if seconds > _BRIDGEABLE else "note", message)
    size = float(np.fmax.reduce(vectors.length(places[..., last + 1] - places[..., first - 1]), initial=0))
    severity = graded(size, 0 if seconds > _BRIDGEABLE else _GAP_WARNING_CM, _GAP_ERROR_CM)
    repair = (Bridge(), survey.selection(names, span)) if seconds <= _BRIDGEABLE else None
    message = f"{subject} is lost for {seconds:.2f} s, and comes back {centimetres(size)} away."
    return Finding("gap", names[0], first, last, size, "cm", severity, message, repair)
