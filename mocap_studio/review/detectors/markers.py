"""What is left to doubt among markers: unlabelled fragments, long fills, and markers that leave their bone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from mocap_studio.algorithms.keypoints.recognition import keypoint_names
from mocap_studio.algorithms.markers.residuals import ATTACHED_CM, has_residuals, marker_offsets
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.algorithms.solver.stray_markers import stray_markers
from mocap_studio.maths import Array, vectors
from mocap_studio.maths.spans import around, closed, runs
from mocap_studio.model.markers import marker_filled, marker_positions
from mocap_studio.model.selection import Selection
from mocap_studio.operations.markers.fix_swaps import labelled, mislabelled
from mocap_studio.operations.markers.hand_edits import CutMarkers, DeleteMarkers
from mocap_studio.operations.markers.label import Label, is_wholly_unlabelled
from mocap_studio.operations.markers.mend_strays import MendStrays
from mocap_studio.review.detectors.base import detector
from mocap_studio.review.detectors.context import DetectionContext, graded
from mocap_studio.review.findings import Finding, Severity

_LONG_FILL, _BRIEFEST, _FLICKER = 0.5, 0.05, 0.25
"""Seconds."""
_LASTING = 0.5
_RESIDUAL_WARNING_CM, _RESIDUAL_ERROR_CM, _TIMES_USUAL = 5.0, 15.0, 4.0


@detector("ghost")
def ghosts(context: DetectionContext) -> Iterator[Finding]:
    """A take may hold hundreds, so they make one finding of each sort."""
    take, known = context.take, labelled(context.take)
    names = np.array([name for name in take.markers if name not in known])
    if is_wholly_unlabelled(take):
        message = f"None of the {len(take.markers)} markers has a label."
        yield Finding(
            "ghost", take.markers[0], 0, take.frames - 1, 0.0, "cm", "warning", message, (Label(), Selection())
        )
    if not len(names):
        return
    seen = np.isfinite(marker_positions(take, names=names.tolist())[0])
    lost = np.isnan(marker_positions(take, names=known)[0])
    wanted = lost[~lost.all(axis=1)].any(axis=0)
    useful, empty = (seen & wanted).sum(axis=1) >= _BRIEFEST * take.fps, ~seen.any(axis=1)
    lasting = ~useful & (seen.mean(axis=1) > _LASTING)
    groups: tuple[tuple[Array, Severity, str], ...] = (
        (useful, "warning", "seen while a labelled marker is lost"),
        (lasting, "note", "seen on most frames, as on a prop"),
        (~(useful | lasting | empty), "warning", "seen only while no labelled marker is lost"),
        (empty, "note", "never seen"),
    )
    for rows, severity, fact in groups:
        if rows.any():
            longest = int(np.where(rows, seen.sum(axis=1), -1).argmax())
            first, last = np.flatnonzero(seen[longest] | empty[longest])[[0, -1]].tolist()
            more = f" and {rows.sum() - 1} more are" if rows.sum() > 1 else " is"
            message = f"{names[longest]}{more} unlabelled, and {fact}."
            deletion = DeleteMarkers(), Selection(tuple(names[rows].tolist()))
            repair = (Label(), Selection()) if rows is useful and (~lost).sum(axis=0).max() >= 3 else deletion
            yield Finding("ghost", str(names[longest]), first, last, 0.0, "cm", severity, message, repair)
    context.claim(names.tolist(), (0, take.frames - 1))


@detector("residual")
def strays(context: DetectionContext) -> Iterator[Finding]:
    take = context.take
    for stray in stray_markers(take, context.progress, mislabelled(labelled(take), context.swaps)):
        name, span, size = stray.name, stray.span, stray.distance
        context.claim([name], span)
        seconds = (span[1] - span[0] + 1) / take.fps
        message = f"{name} is up to {centimetres(size)} from its place among its neighbours, for {seconds:.2f} s."
        repair = MendStrays(), context.selection([name], span)
        yield Finding("residual", name, *span, size, "cm", graded(size, 0, _RESIDUAL_ERROR_CM), message, repair)


@detector("fill")
def fills(context: DetectionContext) -> Iterator[Finding]:
    """Markers that are filled on just the same frames make one finding. Its size is the length of the invented path.

    It asks for a look, and has no repair: filling again gives the same path. One that is visibly wrong is a stray.
    """
    take, together = context.take, defaultdict(list)
    for name, filled in zip(take.markers, marker_filled(take)):
        for first, last in runs(filled):
            if last - first + 1 > _LONG_FILL * take.fps:
                together[first, last].append(name)
    for span, names in together.items():
        paths = (
            vectors.length(np.diff(marker_positions(take, around(span), names))).sum(axis=1) * take.space.cm_per_unit
        )
        name, size, seconds = names[paths.argmax()], float(paths.max()), (span[1] - span[0] + 1) / take.fps
        more = f" and {len(names) - 1} more are" if len(names) > 1 else " is"
        message = f"{name}{more} filled, not measured, for {seconds:.2f} s, over {centimetres(size)} of travel."
        yield Finding("fill", name, *span, size, "cm", "warning", message)


@detector("residual")
def residuals(context: DetectionContext) -> Iterator[Finding]:
    """Only of markers that otherwise ride on a bone: a prop's do not, nor do noisy keypoints."""
    take = context.take
    # To cut markers that the bones have left on purpose would lose good samples.
    if not has_residuals(take) or take.posed_off_markers:
        return
    ride, tracked = marker_offsets(take), keypoint_names(take)
    for name, joint, off in zip(take.markers, ride.joints, ride.residuals(take)):
        if name in tracked or np.isnan(off).all() or (usual := np.nanmedian(off)) > ATTACHED_CM:
            continue
        off = np.where(context.claimed[name] | ~context.sound(joint), np.nan, off)
        for span in _stretches(off, max(_RESIDUAL_WARNING_CM, _TIMES_USUAL * usual), take.fps):
            size = float(np.nanmax(off[around(span)]))
            message = f"{name} is up to {centimetres(size)} from its place on {context.names[joint]}."
            repair = CutMarkers(), context.selection([name], span)
            yield Finding("residual", name, *span, size, "cm", graded(size, 0, _RESIDUAL_ERROR_CM), message, repair)


def _stretches(off: Array, limit: float, fps: float) -> list[tuple[int, int]]:
    """Those that pass the limit, from where they reach half of it."""
    spans = runs(closed(off > limit / 2, _FLICKER * fps))
    return [span for span in spans if (off[around(span)] > limit).sum() >= _BRIEFEST * fps]
