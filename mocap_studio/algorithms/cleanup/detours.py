"""The way round, for a limb that is so deep in something that the nearest way out says nothing of the way in."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from mocap_studio.algorithms.measure.penetration import FLESH_CM, Pair
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.spacetime import PointTarget
from mocap_studio.algorithms.volume.capsules import TRUNK, Capsule, nearest, overlap
from mocap_studio.algorithms.volume.segments import Trunk
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.signals import corrections
from mocap_studio.maths.spans import Span, around, closed, ease, runs

_DEEP_SHARE, _SAME_PASS_SECONDS, _COVER_SECONDS = 0.45, 1.5, 0.25
"""Of an obstacle's radius, from its axis."""
_FADE_SECONDS = 0.4
_WAYS, _STEPS, _FRAMES_TRIED = 16, 16, 8
_BACKWARDS, _CAME_WEIGHT = -0.2, 0.25
"""No way round leads back against the side that the limb came from, and that side is worth so much of a detour."""
_TOLERANCE_CM = 0.7


def detours(motion: Motion, pairs: Sequence[Pair], free: Array, size: float) -> list[PointTarget]:
    """Paths for the limb's capsules that pass each obstacle on one side."""
    groups = defaultdict[object, list[Pair]](list)
    for pair in (pair for pair in pairs if pair.obstacle):
        assert pair.obstacle
        groups[id(pair.owner), pair.obstacle.segment in TRUNK or pair.obstacle.segment].append(pair)
    return [target for group in groups.values() for target in _Obstacle(motion, group, size).detours(free)]


class _Obstacle:
    """The trunk's capsules together, or any other by itself."""

    def __init__(self, motion: Motion, pairs: list[Pair], size: float) -> None:
        owner, self.motion, self.size = pairs[0].owner or motion, motion, size
        self.movers = {pair.mover: pair.mover.posed(motion) for pair in pairs}
        self.capsules = {one: one.posed(owner) for pair in pairs if (one := pair.obstacle)}
        self.meetings = [(mover, one) for mover in self.movers for one in self.capsules]
        self.nearest = [nearest(self.movers[mover], self.capsules[one]) for mover, one in self.meetings]
        self.depths = np.array([overlap(a, self.movers[a], b, self.capsules[b]) for a, b in self.meetings])
        middle = list(self.capsules)[len(self.capsules) // 2]
        self.turns = owner.orientations[:, middle.joint]
        trunk = Trunk(owner) if middle.segment in TRUNK else None
        self.axis = trunk.high - trunk.low if trunk else np.diff(self.capsules[middle], axis=1)[:, 0]

    def detours(self, free: Array) -> Iterator[PointTarget]:
        fps, inside = self.motion.fps, (self.depths.max(axis=0) > FLESH_CM * self.size) & free
        gaps = np.array(
            [vectors.length(found.way) / one.radii.mean() for found, (_, one) in zip(self.nearest, self.meetings)]
        )
        deep = (gaps.min(axis=0) < _DEEP_SHARE) & free
        # A push that lasted to the last free frame would end in a jolt.
        room = ease(corrections.distance_to(~free) / (_FADE_SECONDS * fps))
        for span in runs(inside | closed(deep, _SAME_PASS_SECONDS * fps)):
            if not deep[around(span)].any():
                continue
            frames = np.arange(span[0], span[1] + 1)
            way = quaternions.rotate(self.turns, self._way_round(span, frames[deep[frames]], deep)[:, None])
            for mover, ends in self.movers.items():
                need = np.zeros(self.motion.frames)
                need[frames] = self._need(mover, way[:, frames], frames)
                if need.any():
                    row = max(
                        (n for n, met in enumerate(self.meetings) if met[0] is mover),
                        key=lambda n: self.depths[n, frames].sum(),
                    )
                    share, push = (
                        float(np.median(self.nearest[row].first[frames])),
                        corrections.covering(need, _COVER_SECONDS * fps) * room,
                    )
                    weights = np.minimum(push / mover.radii.max(), 1) ** 2
                    path = ends[:, 0] + share * (ends[:, 1] - ends[:, 0]) + way * push
                    yield PointTarget(mover.joint, path, weights, mover.point(np.array(share))[:, 0], _TOLERANCE_CM)

    def _way_round(self, span: Span, frames: Array, deep: Array) -> Array:
        """(3) in the obstacle's axes: the shortest way across it that suits both the coming and the going."""
        back = quaternions.inverse(self.turns)
        across = np.linalg.svd(quaternions.rotate(back[:, span[0]], self.axis[:, span[0]])[None])[2][1:]
        angles = np.linspace(0, 2 * np.pi, _WAYS, endpoint=False)
        ways, tried = across.T @ [np.cos(angles), np.sin(angles)], frames[:: len(frames) // _FRAMES_TRIED + 1]
        each, when = (grid.ravel() for grid in np.meshgrid(np.arange(_WAYS), tried, indexing="ij"))
        turned = quaternions.rotate(self.turns[:, when], ways[:, each])
        costs = (
            np.max([self._need(mover, turned, when) for mover in self.movers], axis=0).reshape(_WAYS, -1).mean(axis=1)
        )
        for end in (end for end in span if not deep[end]):
            came = quaternions.rotate(back[:, end], self.nearest[self.depths[:, end].argmax()].way[:, end])
            agreement = vectors.unit(across.T @ across @ came) @ ways
            costs = np.where(agreement < _BACKWARDS, costs + 1e3, costs * (1 - _CAME_WEIGHT * agreement))
        return ways[:, costs.argmin()]

    def _need(self, mover: Capsule, ways: Array, frames: Array) -> Array:
        """How far it must go each of these ways, on each of these frames, to be past the obstacle."""
        reach = (
            max(2 * one.radii.max() + vectors.length(np.diff(one.ends))[0] for one in self.capsules) + mover.radii.max()
        )
        steps, touch = np.linspace(0, reach, _STEPS), FLESH_CM * self.size
        moved = self.movers[mover][:, :, None, frames] + ways[:, None, None] * steps[:, None]
        depths = np.max(
            [overlap(mover, moved, one, ends[:, :, None, frames]) for one, ends in self.capsules.items()], axis=0
        )
        return np.where(depths > touch, steps[:, None] + np.minimum(depths - touch, steps[1]), 0).max(axis=0)
