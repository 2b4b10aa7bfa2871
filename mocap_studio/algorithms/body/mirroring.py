"""A body's motion as in a mirror.

A reflection is kept as a quaternion s, which stands for v -> -rotate(s, v). Each joint has one that takes its twin's
axes to its own.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.body import Body
from mocap_studio.maths import AXES, Array, quaternions, vectors
from mocap_studio.model import layer_evaluation
from mocap_studio.model.pose import spread_frames, world_pose, zero_pose
from mocap_studio.model.take import Take
from mocap_studio.model.tracks import ALL, Frames

Tracks = dict[int, Array]
_PLAIN = np.eye(4)
"""The reflection through a point, and those along X, Y and Z."""


def mirror_motion(take: Take, body: Body, frames: Frames = ALL) -> tuple[Tracks, Tracks]:
    """Euler rotations (4, frames) and translations (3, frames) of what plays, for `layer_evaluation.posed`.

    The mirror stands upright through the origin, across the zero pose. Each bone keeps its own length.
    """
    skeleton, flips, trunk = take.skeleton, _reflections(take, body), take.skeleton.lineage(body.hips)
    turned, moved = {}, {}
    for index in skeleton.branch(body.root):
        joint, twin = skeleton[index], body.opposite(index)
        if joint.rotates:
            local = quaternions.multiply(flips[joint.parent], layer_evaluation.full_rotations(take, twin, frames))
            turned[index] = joint.unoriented(quaternions.multiply(local, quaternions.inverse(flips[index])))
        if joint.translates:
            own, other = (np.array(skeleton[j].offset)[:, None] * (index not in trunk) for j in (index, twin))
            shift = layer_evaluation.local_translations(take, twin, frames) - other
            moved[index] = own - quaternions.rotate(flips[joint.parent], shift)
    return turned, moved


def lateral_axis(take: Take, body: Body) -> Array | None:
    """From right to left in the zero pose; None if that pose is not symmetric."""
    places = zero_pose(take).positions[..., 0]
    joints = list(body.roles.values())
    ours, theirs = (places[:, js] - places[:, [body.hips]] for js in (joints, [body.opposite(j) for j in joints]))
    axis = vectors.unit(places[:, body.legs[0].upper] - places[:, body.legs[1].upper])
    if np.abs(axis).max() > 0.96:
        axis = axis.round()
    gaps = vectors.length(ours - theirs + 2 * np.outer(axis, axis @ theirs))
    return axis if gaps.mean() < 0.15 * vectors.length(ours).mean() and axis.any() else None


def _reflections(take: Take, body: Body) -> Tracks:
    """By joint, and the world's at -1."""
    axis, up = lateral_axis(take, body), take.space.up_vector
    level = axis is not None and abs(axis @ up) < 1e-6
    world = axis if axis is not None and level else AXES[int(take.space.up == "x")]
    flips, zero = {-1: np.r_[0, world]}, zero_pose(take).rotations[..., 0]
    for joint in take.skeleton.branch(body.root):
        twin = body.opposite(joint)
        if twin in flips:
            flips[joint] = quaternions.inverse(flips[twin])
        elif axis is not None:
            flips[joint] = quaternions.between(zero[:, joint], quaternions.multiply(np.r_[0, axis], zero[:, twin]))
        else:
            flips[joint] = _fitted(take, body, joint, flips[take.skeleton.parents[joint]])
    return flips


def _fitted(take: Take, body: Body, joint: int, above: Array) -> Array:
    """The reflection that suits the bones below, and of those the one under which the twins move most alike."""
    skeleton, twin, frames = take.skeleton, body.opposite(joint), spread_frames(take, 24)
    if joint in skeleton.lineage(body.hips)[:-1]:
        return above
    bones = [(skeleton[c].offset, skeleton[body.opposite(c)].offset) for c in skeleton.children[joint]]
    ours, theirs = vectors.unit(np.array(bones or [((0, 0, 0),) * 2], float).T).transpose(1, 0, 2)
    if joint == body.hips:
        pose = world_pose(replace(take, layers=()), frames, [joint, *(leg.upper for leg in body.legs)])
        across = quaternions.rotate(quaternions.inverse(pose.rotations[:, 0]), pose.points[:, 1] - pose.points[:, 2])
        return _PLAIN[1 + np.abs(across).sum(axis=1).argmax()]
    needed = quaternions.between(
        layer_evaluation.full_rotations(take, joint, frames),
        quaternions.multiply(above, layer_evaluation.full_rotations(take, twin, frames)),
    )
    misfits = np.array([vectors.length(ours + quaternions.rotate(flip, theirs)).mean() for flip in _PLAIN])
    return _PLAIN[(misfits - (needed**2).mean(axis=1)).argmin()]
