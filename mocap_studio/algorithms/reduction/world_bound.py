"""How far changed curves move the body in the world, and which curve is to blame."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mocap_studio.cores import on_all_cores
from mocap_studio.maths import Array, euler, quaternions, vectors
from mocap_studio.maths.spans import Span
from mocap_studio.model import tracks
from mocap_studio.model.pose import Pose, chunks, world_pose
from mocap_studio.model.skeleton import ROTATIONS, TRANSLATIONS, Channel
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress

SKIN = 3.0
"""Centimetres from a bone at which its turn is measured."""
_LEVER_FRAMES = 24


class WorldBound:
    """tolerances: for each joint, in centimetres. Frames count from the start of the span."""

    def __init__(self, take: Take, channels: Sequence[Channel], span: Span, tolerances: Array, progress: Progress):
        self.take, self.tolerances, self._start = take, tolerances, span[0]
        self._owners = np.array(take.skeleton.point_joints)
        frames, count = np.arange(span[0], span[1] + 1), len(take.skeleton)
        self._pose = Pose(np.empty((3, len(self._owners), len(frames))), np.empty((4, count, len(frames))))
        parts = list(chunks(take, frames))
        for piece, chunk in zip(on_all_cores(lambda chunk: world_pose(take, frames[chunk]), parts, progress), parts):
            self._pose.points[..., chunk], self._pose.rotations[..., chunk] = piece.points, piece.rotations
        some = np.unique(np.linspace(0, len(frames) - 1, _LEVER_FRAMES).astype(int))
        self.levers = np.array([self._levers(channel, some) for channel in channels]).T
        """(joints, curves): about how many of its tolerances a joint moves for one unit of a curve."""

    def errors(self, edited: Take, frames: Array, progress: Progress) -> Array:
        """(joints, frames) in centimetres: the furthest that a joint, its end sites or its skin have moved."""
        count = len(self.take.skeleton)

        def of_chunk(chunk: slice) -> Array:
            picked = frames[chunk]
            pose = world_pose(edited, picked + self._start)
            moved = vectors.length(pose.points - self._pose.points.take(picked, 2)) * self.take.space.cm_per_unit
            cosines = np.einsum("q...,q...->...", pose.rotations, self._pose.rotations.take(picked, 2))
            worst = np.maximum(moved[:count], 2 * SKIN * np.sqrt(np.maximum(1 - cosines**2, 0)))
            for owner, tip in zip(self._owners[count:], moved[count:]):
                np.maximum(worst[owner], tip, out=worst[owner])
            return worst

        return np.concatenate(list(on_all_cores(of_chunk, list(chunks(edited, frames)), progress)), axis=1)

    def blamed(self, faulty: Array, misses: Array, share: float) -> Array:
        """A mask like the curves' misses (curves, frames): for each fault, those over this share of the worst."""
        blamed = np.zeros(misses.shape, bool)
        for joint in np.flatnonzero(faulty.any(axis=1)):
            frames, rows = np.flatnonzero(faulty[joint]), np.flatnonzero(self.levers[joint])
            if len(rows):
                effects = misses[np.ix_(rows, frames)] * self.levers[joint, rows, None]
                blamed[np.ix_(rows, frames)] |= effects > share * effects.max(axis=0)
        return blamed

    def _levers(self, channel: Channel, frames: Array) -> Array:
        skeleton, size = self.take.skeleton, self.take.space.cm_per_unit
        joint, reach = skeleton.index(channel.target), np.zeros(len(skeleton))
        branch = skeleton.branch(joint)
        if channel.kind in TRANSLATIONS:
            reach[branch] = size
            return reach / self.tolerances
        points, turns = np.flatnonzero(np.isin(self._owners, branch)), channel.kind in ROTATIONS
        arms = self._pose.points[:, points[:, None], frames] - self._pose.points[:, joint, frames[None]]
        if turns:
            arms = vectors.cross(self._axis(joint, channel.kind, frames)[:, None], arms)
        reach[branch] = SKIN
        np.maximum.at(reach, self._owners[points], size * np.sqrt((arms**2).sum(axis=0).mean(axis=1)))
        return (np.radians(reach) if turns else reach) / self.tolerances

    def _axis(self, index: int, kind: str, frames: Array) -> Array:
        """(3, frames): what a rotation curve turns about, in the world."""
        joint, letter = self.take.skeleton[index], kind[1].upper()
        later = tracks.angles(self.take, index, frames + self._start)
        later[: joint.order.index(letter) + 1] = 0
        inner = quaternions.multiply(euler.to_quaternions(later, joint.order), np.array(joint.post_rotation))
        outer = quaternions.multiply(self._pose.rotations[:, index][:, frames], quaternions.inverse(inner))
        return quaternions.to_matrix(outer)[:, "XYZ".index(letter)]
