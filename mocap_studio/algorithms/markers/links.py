"""The pairs of markers to join with lines, so that a cloud reads as a body."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mocap_studio.algorithms.keypoints.recognition import keypoint_sets
from mocap_studio.algorithms.markers.marker_sets import landmarks, subjects
from mocap_studio.maths import Array, vectors
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.pose import spread_frames
from mocap_studio.model.take import Take

_SAMPLED_FRAMES, _MOST_MARKERS = 120, 600
_REACH_CM, _LOOSE_CM, _RIGID_CM = 55.0, 2.0, 0.4
_SHORTER_WINS = 0.03
"""Centimetres of drift that a centimetre of length counts as."""
_SHORTER_WINS_ACROSS = 0.2
"""Between segments, where the steadiest link may cross the body."""
_NEIGHBOURS = 3
_LEAST_SLACK_CM, _SLACK_PER_LENGTH, _SLACK_PER_DRIFT = 3.0, 0.2, 8.0
_SLACK_ACROSS_JOINT = 2.5
_TRUNK = ("pelvis", "spine", "chest", "head")
_CHAINS = [
    _TRUNK,
    *(
        (*trunk, *(f"{side}-{part}" for part in limb))
        for side in ("left", "right")
        for trunk, limb in (
            (("pelvis",), ("thigh", "shin", "foot", "toes")),
            (("chest",), ("clavicle", "upper-arm", "forearm", "hand")),
        )
    ),
]

Pair = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Links:
    ends: Array
    """(2, links): indices of `take.markers`."""
    lengths: Array
    """The usual ones, in centimetres."""
    slack: Array
    """How far each may differ from that."""

    def strained(self, points: Array) -> Array:
        """A mask of the links that are too long or too short. points: (3, markers) in centimetres."""
        return np.abs(vectors.length(points[:, self.ends[0]] - points[:, self.ends[1]]) - self.lengths) > self.slack


def marker_links(take: Take) -> Links:
    """Along the segments of the marker set; markers without a role go by which distances stay the same."""
    points = marker_positions(take, spread_frames(take, _SAMPLED_FRAMES)) * take.space.cm_per_unit
    kept = np.sort(np.argsort(np.isnan(points[0]).sum(axis=1), kind="stable")[:_MOST_MARKERS])
    names = [take.markers[row] for row in kept]
    lengths, drifts = _distances(points[:, kept])
    costs = drifts + _SHORTER_WINS * lengths
    pairs, parts = set[Pair](), np.full(len(names), -1)
    for segments in _segments(take, names):
        pairs.update(_along_body(segments, costs, drifts + _SHORTER_WINS_ACROSS * lengths))
        for rows in segments.values():
            parts[rows] = rows[0]
    for keypoints in keypoint_sets(take):
        row_of = {name: row for row, name in enumerate(names) if name in keypoints.markers}
        bones = ((row_of[a], row_of[b]) for a, b in keypoints.bones if a in row_of and b in row_of)
        pairs.update(bone for bone in bones if np.isfinite(lengths[bone]))
        parts[list(row_of.values())] = list(row_of.values())
    placed = parts >= 0
    prefixes = np.array([name.rpartition(":")[0] for name in names])
    free = (prefixes == prefixes[:, None]) & ~(placed & placed[:, None]) & (lengths < _REACH_CM)
    pairs |= set(_tree(np.where(free & (drifts < _LOOSE_CM), costs, np.inf), pairs))
    pairs.update(_nearest(np.where(free & (drifts < _RIGID_CM) & ~placed, costs, np.inf), _NEIGHBOURS, mutual=True))
    a, b = ends = np.array(sorted({(min(pair), max(pair)) for pair in pairs}), int).reshape(-1, 2).T
    slack = np.maximum(_SLACK_PER_LENGTH * lengths[a, b], _SLACK_PER_DRIFT * drifts[a, b]).clip(_LEAST_SLACK_CM)
    return Links(kept[ends], lengths[a, b], slack * np.where(parts[a] == parts[b], 1, _SLACK_ACROSS_JOINT))


def _distances(points: Array) -> tuple[Array, Array]:
    """For each pair, the median distance and the median departure from it; infinite if never seen together."""
    count = points.shape[1]
    lengths, drifts = np.full((2, count, count), np.inf)
    for row in range(count - 1):
        distances = vectors.length(points[:, row + 1 :] - points[:, row, None])
        usual = _median(distances)
        for table, values in ((lengths, usual), (drifts, _median(np.abs(distances - usual[:, None])))):
            table[row, row + 1 :] = table[row + 1 :, row] = np.where(np.isnan(values), np.inf, values)
    return lengths, drifts


def _median(rows: Array) -> Array:
    """Leaves out NaN, which sorts last. It is far quicker than `nanmedian`."""
    return np.sort(rows, axis=1)[np.arange(len(rows)), np.isfinite(rows).sum(axis=1) // 2]


def _segments(take: Take, names: list[str]) -> Iterator[dict[str, list[int]]]:
    """For each performer, the rows of the markers on each segment."""
    rows = {name: row for row, name in enumerate(names)}
    for subject in (one for one in subjects(take) if not one.keypoints):
        segments = defaultdict(list)
        for name, role in subject.roles.items():
            if name in rows and role in landmarks():
                segments[landmarks()[role].segment].append(rows[name])
        yield dict(segments)


def _along_body(segments: dict[str, list[int]], costs: Array, costs_across: Array) -> Iterator[Pair]:
    for rows in segments.values():
        own = costs[np.ix_(rows, rows)]
        yield from ((rows[a], rows[b]) for a, b in (*_tree(own, set()), *_nearest(own, 2, mutual=False)))
    for chain in _CHAINS:
        for above, below in pairwise(segment for segment in chain if segment in segments):
            upper, lower = segments[above], segments[below]
            across = costs_across[np.ix_(upper, lower)]
            for _ in range(2):
                a, b = np.unravel_index(across.argmin(), across.shape)
                if np.isfinite(across[a, b]):
                    yield upper[a], lower[b]
                across[a, b] = np.inf
                if below in _TRUNK and min(across.shape) > 1:  # in a limb, both may meet at the joint's marker
                    across[a] = across[:, b] = np.inf


def _tree(costs: Array, given: set[Pair]) -> Iterator[Pair]:
    """The cheapest links that join what the given ones leave apart. Importing scipy's would take far longer."""
    pieces, candidates = np.arange(len(costs)), np.argwhere(np.triu(np.isfinite(costs)))
    for a, b in [*given, *candidates[np.argsort(costs[tuple(candidates.T)])].tolist()]:
        if pieces[a] != pieces[b]:
            pieces[pieces == pieces[b]] = pieces[a]
            yield a, b


def _nearest(costs: Array, count: int, mutual: bool) -> list[Pair]:
    chosen = np.zeros(costs.shape, bool)
    np.put_along_axis(chosen, np.argsort(costs, axis=1)[:, :count], True, axis=1)
    chosen &= np.isfinite(costs)
    return [(a, b) for a, b in np.argwhere(chosen & chosen.T if mutual else chosen).tolist()]
