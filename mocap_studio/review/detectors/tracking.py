"""Markers and rigid bodies that were lost, or taken for one another."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from mocap_studio.maths import Array, vectors
from mocap_studio.maths.spans import closed, runs
from mocap_studio.maths.swaps import find_swaps
from mocap_studio.model.markers import joint_seen, marker_positions
from mocap_studio.model.movement import centimetres
from mocap_studio.operations.curves.bridge import Bridge
from mocap_studio.review.detectors.survey import Survey, graded, inside
from mocap_studio.review.findings import Finding

_GAP_WARNING_CM, _GAP_ERROR_CM, _SWAP_ERROR_CM = 1.0, 30.0, 5.0
_FLICKER, _BRIDGEABLE = 0.1, 0.25
"""Seconds."""
_SELDOM_SEEN = 0.25


def gaps(survey: Survey) -> Iterator[Finding]:
    take, (markers, places) = survey.take, _markers(survey)
    seen = {joint: mask for joint, name in enumerate(survey.names) if not (mask := joint_seen(take, name)).all()}
    names = np.array([*markers, *(survey.names[joint] for joint in seen)])
    places = np.hstack([places, *(np.where(mask, survey.points[:, [joint]], np.nan) for joint, mask in seen.items())])
    lost = np.isnan(places[0])
    blackout = lost.all(axis=0) & (len(names) > 1) & ~lost.all()
    seldom = (~lost).sum(axis=1) < _SELDOM_SEEN * (~blackout).sum()
    if seldom.any():
        message = f"{_listed(names[seldom])} seldom or never seen."
        yield Finding("gap", str(names[seldom][0]), 0, take.frames - 1, 0.0, "cm", "note", message)
    if not seldom.all():
        yield from _at_the_ends(survey, names[~seldom], lost[~seldom])
        yield from _within(survey, names[~seldom], places[:, ~seldom])
    for joint, mask in seen.items():
        survey.claimed[survey.names[joint]] |= ~mask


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


def _listed(names: Array) -> str:
    return f"{names[0]} is" if len(names) == 1 else f"{names[0]} and {len(names) - 1} more are"


def _at_the_ends(survey: Survey, names: Array, lost: Array) -> Iterator[Finding]:
    """A performer who walks into the volume, or out of it, is one cause."""
    end = survey.take.frames - 1
    for word, counts in (("first", lost.argmin(axis=1)), ("last", lost[:, ::-1].argmin(axis=1))):
        if most := int(counts.max()):
            missing, seconds = names[np.argsort(-counts)[: np.count_nonzero(counts)]], most / survey.take.fps
            span = (0, most - 1) if word == "first" else (end - most + 1, end)
            message = f"{_listed(missing)} missing from {'up to ' * (len(missing) > 1)}the {word} {seconds:.2f} s."
            yield Finding("gap", str(missing[0]), *span, 0.0, "cm", graded(seconds, _BRIDGEABLE, np.inf), message)


def _within(survey: Survey, names: Array, places: Array) -> Iterator[Finding]:
    """Points that are lost on just the same frames make one finding. Its size is how far they travel unseen."""
    take, together = survey.take, defaultdict(list)
    for row, lost in enumerate(np.isnan(places[0])):
        for first, last in runs(closed(lost, _FLICKER * take.fps)):
            if first > 0 and last < take.frames - 1:
                together[first, last].append(row)
    for (first, last), rows in together.items():
        travel = vectors.length(places[:, rows, last + 1] - places[:, rows, first - 1])
        size, seconds, missing = float(travel.max()), (last - first + 1) / take.fps, names[rows][np.argsort(-travel)]
        severity = graded(size, 0 if seconds > _BRIDGEABLE else _GAP_WARNING_CM, _GAP_ERROR_CM)
        repair = (Bridge(), survey.selection(missing.tolist(), (first, last))) if seconds <= _BRIDGEABLE else None
        message = f"{_listed(missing)} lost for {seconds:.2f} s, over {centimetres(size)} of travel."
        yield Finding("gap", str(missing[0]), first, last, size, "cm", severity, message, repair)
