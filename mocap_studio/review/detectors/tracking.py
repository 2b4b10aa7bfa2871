"""Markers and rigid bodies that were lost, or taken for one another."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from mocap_studio.algorithms.markers.body_swaps import body_swaps
from mocap_studio.algorithms.markers.swaps import Swap, sources_of
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.maths import Array, vectors
from mocap_studio.maths.spans import Span, around, closed, runs
from mocap_studio.model.markers import joint_seen, marker_positions
from mocap_studio.model.selection import Selection
from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.curves.bridge import Bridge
from mocap_studio.operations.markers.fill_gaps import FillGaps
from mocap_studio.operations.markers.fix_body_swaps import FixBodySwaps
from mocap_studio.operations.markers.fix_swaps import FixSwaps, culprits, described, labelled, marker_swaps
from mocap_studio.operations.markers.hand_edits import DeleteMarkers
from mocap_studio.operations.timing.cuts import Trim
from mocap_studio.review.detectors.base import detector
from mocap_studio.review.detectors.context import DetectionContext, graded
from mocap_studio.review.findings import Finding

_GAP_WARNING_CM, _GAP_ERROR_CM, _SWAP_ERROR_CM = 1.0, 30.0, 5.0
_FLICKER, _BRIDGEABLE = 0.1, 0.25
"""Seconds."""
_SELDOM_SEEN = 0.25


@detector("gap")
def gaps(context: DetectionContext) -> Iterator[Finding]:
    take, (markers, places) = context.take, _markers(context)
    seen = {joint: mask for joint, name in enumerate(context.names) if not (mask := joint_seen(take, name)).all()}
    names = np.array([*markers, *(context.names[joint] for joint in seen)])
    places = np.hstack([places, *(np.where(mask, context.points[:, [joint]], np.nan) for joint, mask in seen.items())])
    lost = np.isnan(places[0])
    blackout = lost.all(axis=0) & (len(names) > 1) & ~lost.all()
    seldom = (~lost).sum(axis=1) < _SELDOM_SEEN * (~blackout).sum()
    if seldom.any():
        message = f"{_listed(names[seldom])} seldom or never seen."
        spare = names[seldom][0] in markers and not seldom.all()
        deletion = (
            (DeleteMarkers(), Selection(tuple(n for n in names[seldom].tolist() if n in markers))) if spare else None
        )
        yield Finding("gap", str(names[seldom][0]), 0, take.frames - 1, 0.0, "cm", "note", message, deletion)
    if not seldom.all():
        yield from _at_the_ends(context, names[~seldom], lost[~seldom])
        yield from _within(context, names[~seldom], places[:, ~seldom])
    for joint, mask in seen.items():
        context.claimed[context.names[joint]] |= ~mask


@detector("swap")
def swaps(context: DetectionContext) -> Iterator[Finding]:
    names, places, context.swaps = marker_swaps(context.take, context.progress)
    for swap in context.swaps:
        repair = FixSwaps(), context.selection((names[label] for label in swap.labels), swap.span)
        yield _swap(context, swap, names, places, repair)
    names, places, swapped = body_swaps(context.take, context.progress)
    for swap in swapped:
        roots = [names[label] for label in swap.labels]
        yield _swap(context, swap, names, places, (FixBodySwaps(), context.selection(roots, swap.span)))
        context.claim((name for root in roots for name in context.branch(context.names.index(root))), swap.span)


def _swap(
    context: DetectionContext, swap: Swap, names: Sequence[str], places: Array, repair: tuple[Operation, Selection]
) -> Finding:
    """Its size is the furthest that two of them are apart: meanwhile or, if one is lost, at their nearest otherwise."""
    own = places[:, swap.labels]
    apart = np.fmax.reduce(vectors.length(own[:, :, None] - own[:, None])[np.triu_indices(len(swap.labels), 1)])
    size = float(np.nan_to_num(np.fmax.reduce(apart[around(swap.span)])) or np.nan_to_num(np.fmin.reduce(apart)))
    distance = f", up to {centimetres(size)} apart" if np.isfinite(apart[around(swap.span)]).any() else ""
    context.claim([names[label] for label in swap.labels], swap.span)
    target, message = names[culprits(swap, places)[0]], f"{described(swap, names, places)}{distance}."
    return Finding("swap", target, *swap.span, size, "cm", graded(size, 0, _SWAP_ERROR_CM), message, repair)


def _markers(context: DetectionContext) -> tuple[tuple[str, ...], Array]:
    """With any swaps undone: a marker that only wears another's label is not lost."""
    names = labelled(context.take)
    places = context.take.space.to_stage(marker_positions(context.take, names=names))
    if context.swaps:
        places = np.take_along_axis(places, sources_of(context.swaps, places.shape[1:])[None], axis=1)
    return names, places


def _listed(names: Array) -> str:
    return f"{names[0]} is" if len(names) == 1 else f"{names[0]} and {len(names) - 1} more are"


def _end_repair(context: DetectionContext, names: Array, span: Span) -> tuple[Operation, Selection]:
    """With one side to go by, a guess has no bound: what cannot be filled well is trimmed off."""
    if set(names.tolist()) <= set(context.take.markers):
        return FillGaps(ends="trim"), context.selection(names.tolist(), span)
    if span[1] - span[0] + 1 <= _BRIDGEABLE * context.take.fps:
        return Bridge(), context.selection(names.tolist(), span)
    return Trim(), Selection(start=span[1] + 1) if span[0] == 0 else Selection(end=span[0] - 1)


def _at_the_ends(context: DetectionContext, names: Array, lost: Array) -> Iterator[Finding]:
    """A performer who walks into the volume, or out of it, is one cause."""
    end = context.take.frames - 1
    for word, counts in (("start", lost.argmin(axis=1)), ("end", lost[:, ::-1].argmin(axis=1))):
        if most := int(counts.max()):
            missing, seconds = names[np.argsort(-counts)[: np.count_nonzero(counts)]], most / context.take.fps
            span = (0, most - 1) if word == "start" else (end - most + 1, end)
            message = (
                f"{_listed(missing)} missing at the {word}, for {'up to ' if len(missing) > 1 else ''}{seconds:.2f} s."
            )
            severity = graded(seconds, _BRIDGEABLE, np.inf)
            yield Finding(
                "gap", str(missing[0]), *span, 0.0, "cm", severity, message, _end_repair(context, missing, span)
            )


def _within(context: DetectionContext, names: Array, places: Array) -> Iterator[Finding]:
    """Points that are lost on just the same frames make one finding. Its size is how far they travel unseen."""
    take, together = context.take, defaultdict(list)
    for row, lost in enumerate(np.isnan(places[0])):
        for first, last in runs(closed(lost, _FLICKER * take.fps)):
            if first > 0 and last < take.frames - 1:
                together[first, last].append(row)
    for (first, last), rows in together.items():
        travel = vectors.length(places[:, rows, last + 1] - places[:, rows, first - 1])
        size, seconds, missing = float(travel.max()), (last - first + 1) / take.fps, names[rows][np.argsort(-travel)]
        severity = graded(size, 0 if seconds > _BRIDGEABLE else _GAP_WARNING_CM, _GAP_ERROR_CM)
        # The preview tells the expected error, so the user decides whether a doubtful fill will do.
        filling = FillGaps(max_error=None) if set(missing.tolist()) <= set(take.markers) else Bridge()
        repair = filling, context.selection(missing.tolist(), (first, last))
        message = f"{_listed(missing)} lost for {seconds:.2f} s, over {centimetres(size)} of travel."
        yield Finding("gap", str(missing[0]), first, last, size, "cm", severity, message, repair)
