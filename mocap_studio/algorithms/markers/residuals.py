"""How well markers ride on a skeleton's bones. It is measured anew from the pose, so it holds after any edit."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.markers.marker_sets import subjects
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take

_SAMPLED_FRAMES = 200
_REACH_CM = 55.0
ATTACHED_CM = 3.0
"""A marker without a role that is usually further than this from its place is a prop's."""
_NEARER_WINS = 0.002
"""Centimetres of drift that a centimetre of distance from the joint counts as."""


@dataclass(frozen=True, eq=False)
class MarkerOffsets:
    """Of `take.markers`."""

    joints: Array
    """The joint on which each marker drifts least, or -1 where none is near or it is a prop's."""
    offsets: Array
    """(3, markers): its usual place in that joint's frame, in the take's units."""

    def expected(self, take: Take, frames: Array | slice = slice(None)) -> Array:
        """(3, markers, frames): where the skeleton puts the markers. NaN for one that rides on nothing."""
        pose = world_pose(take, frames)
        return pose.positions[:, self.joints] + quaternions.rotate(
            pose.rotations[:, self.joints], self.offsets[..., None]
        )

    def residuals(self, take: Take, frames: Array | slice = slice(None)) -> Array:
        """(markers, frames) in centimetres; NaN in gaps."""
        return vectors.length(marker_positions(take, frames) - self.expected(take, frames)) * take.space.cm_per_unit


def has_residuals(take: Take) -> bool:
    """Whether it has markers and bones, as a solved take does. Stabilized markers have left their bones."""
    skeleton = take.skeleton
    heads = (skeleton.indices[head] for head in take.stabilized if head in skeleton.indices)
    faces = {joint for head in heads for joint in skeleton.branch(head)}
    points, roots = ([joint for joint in own if joint not in faces] for own in (skeleton.point_joints, skeleton.roots))
    return len(points) > len(roots) and not take.stabilized_markers.issuperset(take.markers)


def marker_offsets(take: Take) -> MarkerOffsets:
    """For a take that has both a skeleton and markers."""
    frames = np.unique(np.linspace(0, take.frames - 1, _SAMPLED_FRAMES).astype(int))
    pose, points = world_pose(take, frames), marker_positions(take, frames)
    back = quaternions.inverse(pose.rotations)
    joints, offsets = np.full(len(take.markers), -1), np.full((3, len(take.markers)), np.nan)
    worn = {marker for subject in subjects(take) for marker in subject.roles}
    for row in np.flatnonzero(np.isfinite(points[0]).any(axis=1)):
        if take.markers[row] in take.stabilized_markers:
            continue
        seen = np.isfinite(points[0, row])
        local = quaternions.rotate(back[..., seen], points[:, row, None][..., seen] - pose.positions[..., seen])
        usual = np.median(local, axis=-1)
        distance, drift = vectors.length(usual), vectors.length(local - usual[..., None]).mean(axis=-1)
        near = distance * take.space.cm_per_unit < _REACH_CM
        if near.any():
            joints[row] = np.where(near, drift + _NEARER_WINS * distance, np.inf).argmin()
            offsets[:, row] = usual[:, joints[row]]
            astray = np.median(vectors.length(local[:, joints[row]] - offsets[:, row, None])) * take.space.cm_per_unit
            if astray > ATTACHED_CM and worn and take.markers[row] not in worn:
                joints[row], offsets[:, row] = -1, np.nan
    return MarkerOffsets(joints, offsets)
