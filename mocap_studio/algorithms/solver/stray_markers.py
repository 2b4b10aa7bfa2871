"""Body markers that are far from their place for long, and where they should be meanwhile. It needs no skeleton."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.keypoints.figure import Figure
from mocap_studio.algorithms.keypoints.paths import likeliest_paths, noise_of
from mocap_studio.algorithms.keypoints.recognition import keypoint_sets
from mocap_studio.algorithms.keypoints.wild_points import wild_samples
from mocap_studio.algorithms.markers.gap_fill.filler import Filler
from mocap_studio.algorithms.markers.marker_sets import subjects
from mocap_studio.algorithms.solver.attachment import usual_carriers
from mocap_studio.algorithms.solver.stray_search import Ties, find_strays
from mocap_studio.algorithms.solver.subject import Performer
from mocap_studio.algorithms.solver.template_skeleton import NAMES, OFFSETS, PARENTS, at_rest
from mocap_studio.maths import Array, vectors
from mocap_studio.maths.spans import Span, around, closed, runs
from mocap_studio.model.markers import marker_positions, with_markers
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, counted, silent

_SUPPLE_CM = {"Spine1": 3.0, "Spine2": 3.0}
"""The play between markers of one segment, where it is not rigid."""
_MOST_PLAY_CM = 16.0
_LONGEST_BRIDGE_SECONDS, _LEAST_WILD_CM = 0.25, 5.0


@dataclass(frozen=True, eq=False)
class StrayMarker:
    name: str
    span: Span
    positions: Array
    """(3, frames of the span) in the take's units: where its neighbours put it. NaN where they cannot."""
    error: float
    """Centimetres by which those are expected to miss; infinite if that could not be tested."""
    distance: float
    """The most centimetres that it is from its place."""


def stray_markers(
    take: Take, progress: Progress = silent, swapped: Sequence[tuple[str, Span]] = ()
) -> list[StrayMarker]:
    """swapped: where markers wear another's label. Those are far from their place too, but need no rebuilding."""
    for name, (first, last) in swapped:
        positions = marker_positions(take, names=[name])
        positions[..., first : last + 1] = np.nan
        take = with_markers(take, [name], positions)
    cast = counted([subject for subject in subjects(take) if not subject.keypoints], progress)
    found = (stray for subject in cast for stray in _strays(take, Performer.of(take, subject)))
    wild = (stray for one in keypoint_sets(take) for stray in _wild(take, Figure.of(take, one)))
    return sorted([*found, *wild], key=lambda stray: (stray.span, stray.name))


def _wild(take: Take, figure: Figure) -> Iterator[StrayMarker]:
    """Keypoints are put back on their own paths, where those are not lost for long."""
    if not (wild := wild_samples(figure)).any():
        return
    rows, noise = np.flatnonzero(wild.any(axis=1)), noise_of(figure.measured)
    sound = np.where(wild, np.nan, figure.measured)[:, rows]
    paths = likeliest_paths(sound, figure.trust[rows] * np.isfinite(sound[0]), noise, take.fps)
    for index, row in enumerate(rows):
        bridged = closed(np.isfinite(sound[0, index]), _LONGEST_BRIDGE_SECONDS * take.fps)
        for span in runs(wild[row]):
            path = paths[:, index, around(span)]
            distance = float(np.nan_to_num(vectors.length(figure.points[:, row, around(span)] - path)).max())
            positions = take.space.from_stage(np.where(bridged[around(span)], path, np.nan))
            if distance > _LEAST_WILD_CM * figure.size:  # else it has drifted, and its own path knows no better
                yield StrayMarker(figure.markers[row], span, positions, float(np.linalg.norm(noise)) / 2, distance)


def _strays(take: Take, performer: Performer) -> Iterator[StrayMarker]:
    if len(performer.markers) < 3 or not (size := performer.size) > 0:
        return
    points, ties = performer.points / size, _ties(performer)  # as on an adult, so a wrong unit changes no verdict
    if not (strays := find_strays(points, ties, take.fps)):
        return
    sound = points.copy()
    for stray in strays:
        for first, last in stray.spans:
            sound[:, stray.point, first : last + 1] = np.nan
    filler = Filler(np.where(performer.filled, np.nan, sound), take.fps, np.array([0.0, 1.0, 0.0]))
    for stray in strays:
        for first, last in stray.spans:
            row, frames, error = stray.point, slice(first, last + 1), np.inf
            gap = next(gap for gap in filler.gaps(row) if gap[0] <= first <= gap[1])
            rebuilt = sound[..., frames].copy()
            if fill := filler.fill(row, gap):
                rebuilt[:, row], error = fill.positions[:, first - gap[0] : last + 1 - gap[0]], fill.error
                if stray.wrong(rebuilt, ties).any():  # a gap is better than another wrong path
                    rebuilt[:, row] = np.nan
            moved = np.fmax.reduce(vectors.length(rebuilt[:, row] - points[:, row, frames]))
            apart = vectors.length(rebuilt[:, stray.witnesses] - points[:, [row], frames])
            distance = moved if np.isfinite(moved) else np.nanmax(np.abs(apart - stray.usual[:, None]), initial=0)
            positions = take.space.from_stage(rebuilt[:, row] * size)
            yield StrayMarker(performer.markers[row], (first, last), positions, error * size, float(distance * size))


def _ties(performer: Performer) -> Ties:
    """Across a joint, a distance changes by about as much as the nearer marker is from that joint."""
    bones, joints, places = usual_carriers(performer.roles), at_rest(OFFSETS), performer.at_rest
    from_joint = vectors.length(places - joints[:, bones])
    parent_from_joint = vectors.length(places[:, None] - joints[:, bones, None])
    below = np.array(PARENTS)[bones, None] == bones
    across = np.where(below, np.minimum(from_joint[:, None], parent_from_joint), np.nan)
    supple = np.array([_SUPPLE_CM.get(NAMES[bone], 0.0) for bone in bones])
    play = np.where(bones[:, None] == bones, supple, np.fmin(across, across.T))
    play[(play > _MOST_PLAY_CM) | np.eye(len(bones), dtype=bool)] = np.nan
    placed = performer.on_landmark[:, None] & performer.on_landmark
    return Ties(play, np.where(placed, vectors.length(places[:, None] - places[..., None]), np.nan))
