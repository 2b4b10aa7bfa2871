"""The T-pose of a body, and whether a take begins with such a frame."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.body import Body
from mocap_studio.algorithms.body.pose_matching import stance
from mocap_studio.maths import AXES, Array, quaternions, vectors
from mocap_studio.model.pose import world_pose, zero_pose
from mocap_studio.model.take import Take

_LEAP_CM = 10.0


def opens_on_a_pose(take: Take) -> bool:
    """Whether the whole body leaps after the first frame, as it does from a T-pose."""
    if take.frames < 6 or not len(take.skeleton):
        return False
    points = take.space.to_stage(world_pose(take, slice(6)).points)
    return 1 in leaps(vectors.length(np.diff(points)).mean(axis=0))


def leaps(steps: Array) -> Array:
    """The frames that a body leaps to, from the mean centimetres that its points travel to each next frame."""
    far = np.flatnonzero(steps > _LEAP_CM) if len(steps) > 4 else ()
    beside = (np.r_[steps[max(step - 4, 0) : step], steps[step + 1 : step + 5]] for step in far)
    return np.array([step + 1 for step, usual in zip(far, beside) if steps[step] > 4 * np.median(usual)], int)


def t_pose(take: Take, body: Body) -> dict[int, Array]:
    """World rotations (4,) by joint: upright, facing the stage's +Z, with straight legs and arms out.

    All but the limbs are as in the zero pose, which must be a human one.
    """
    start = zero_pose(take)
    places, axes = start.positions[..., 0], take.space.stage_axes.T
    upright = quaternions.shortest_arc(AXES[1], take.space.up_vector)
    stand = quaternions.multiply(upright, quaternions.inverse(stance(places, body)))
    bones: dict[int, tuple[int, Array]] = {}
    for limb in body.limbs:
        way = -axes[:, 1] if limb.kind == "leg" else axes[:, 0] * (1 if limb.side == "left" else -1)
        bones |= {limb.upper: (limb.lower, way), limb.lower: (limb.end, way)}
    turns = {-1: stand}
    for joint in take.skeleton.branch(body.root):
        turn = turns[take.skeleton.parents[joint]]
        if joint in bones:
            end, way = bones[joint]
            along = quaternions.rotate(turn, places[:, end] - places[:, joint])
            turn = quaternions.multiply(quaternions.shortest_arc(along, way), turn)
        turns[joint] = turn
    return {joint: quaternions.multiply(turns[joint], start.rotations[:, joint, 0]) for joint in turns if joint >= 0}
