"""Carries a pose from one skeleton to another."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.body import Body, humanoids
from mocap_studio.algorithms.body.opposites import sideless
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.model.layer_evaluation import full_rotations
from mocap_studio.model.names import side_of
from mocap_studio.model.pose import pose_at, zero_pose
from mocap_studio.model.take import Take


def body_at(take: Take, root: int) -> Body | None:
    """Only a humanoid: poses pass between animals by their joints' names."""
    return next((body for body in humanoids(take) if body.root == root), None)


def matches(source: Take, take: Take, root: int) -> dict[int, int]:
    """For joints of the actor at `root`, the source's joint: by name, and by role where names fail or mislead."""
    names = {(side_of(name), sideless(name)): j for j, name in enumerate(source.skeleton.names)}
    actor = {j: take.skeleton.names[j] for j in take.skeleton.branch(root)}
    named = {j: source.skeleton.indices.get(n, names.get((side_of(n), sideless(n)))) for j, n in actor.items()}
    by_role: dict[int, int] = {}
    if (ours := body_at(take, root)) and (theirs := body_at(source, 0)):
        for own, other in ((ours.spine, theirs.spine), (ours.neck, theirs.neck)):
            by_role |= {
                j: other[round((n + 1) / len(own) * (len(other) - 1) - 0.49)] for n, j in enumerate(own) if other
            }
            by_role |= dict(zip(own, other)) if len(own) == len(other) else {}
        by_role |= {j: theirs.roles[role] for role, j in ours.roles.items() if role in theirs.roles}
    return {j: twin for j, twin in named.items() if twin is not None and twin not in by_role.values()} | by_role


def is_same_rig(source: Take, take: Take, matched: dict[int, int]) -> bool:
    """Matched bones point the same way in their own axes, so rotations can be copied as they are."""
    travelling = {j for root in take.skeleton.roots for j in take.skeleton.trunk(root)}  # Their offsets are no bones.
    pairs = [(j, twin) for j, twin in matched.items() if take.skeleton.parents[j] in matched and j not in travelling]
    if not pairs:
        return True
    ours, theirs = (np.array([one.skeleton[p[n]].offset for p in pairs]).T for n, one in enumerate((take, source)))
    unlike = 1 - vectors.dot(vectors.unit(ours), vectors.unit(theirs))
    return bool((unlike * vectors.length(ours) * theirs.any(axis=0)).sum() <= 0.004 * vectors.length(ours).sum())


def carried(source: Take, take: Take, root: int, matched: dict[int, int], frame: int) -> dict[int, Array]:
    """World rotations (4,) of the actor in the source's pose. Joints without a match ride on their parents."""
    theirs, frames = pose_at(source, 0).rotations[..., 0], np.array([frame])
    upright = quaternions.shortest_arc(source.space.up_vector, take.space.up_vector)
    axes = {} if is_same_rig(source, take, matched) else _alignments(source, take, root, matched)
    world = {-1: quaternions.identity()}
    for joint in take.skeleton.branch(root):
        if joint in matched:
            turn = quaternions.multiply(upright, theirs[:, matched[joint]])
            world[joint] = quaternions.multiply(turn, axes.get(joint, world[-1]))
        else:
            own = full_rotations(take, joint, frames)[:, 0]
            world[joint] = quaternions.multiply(world[take.skeleton.parents[joint]], own)
    return world


def _alignments(source: Take, take: Take, root: int, matched: dict[int, int]) -> dict[int, Array]:
    """From each joint's axes to its match's: the zero poses are stood alike, and then limbs are laid on limbs."""
    body, other = body_at(take, root), body_at(source, 0)
    if body is None or other is None:
        return {}
    ours, theirs = zero_pose(take), zero_pose(source)
    here, there = ours.positions[..., 0], theirs.positions[..., 0]
    stand = quaternions.multiply(stance(there, other), quaternions.inverse(stance(here, body)))
    bones = {a: b for limb in body.limbs for a, b in ((limb.upper, limb.lower), (limb.lower, limb.end))}
    turns, axes = {-1: stand}, {}
    for joint in take.skeleton.branch(root):
        turn = stand if any(joint == leg.end for leg in body.legs) else turns[take.skeleton.parents[joint]]
        if joint in matched and (end := bones.get(joint, -1)) in matched:
            way = quaternions.rotate(turn, here[:, end] - here[:, joint])
            arc = quaternions.shortest_arc(way, there[:, matched[end]] - there[:, matched[joint]])
            turn = quaternions.multiply(arc, turn)
        turns[joint] = turn
        if joint in matched:
            laid = quaternions.multiply(turn, ours.rotations[:, joint, 0])
            axes[joint] = quaternions.between(theirs.rotations[:, matched[joint], 0], laid)
    return axes


def stance(places: Array, body: Body) -> Array:
    """Turns X to the body's left, and Y up its spine."""
    left, right = (places[:, leg.upper] for leg in body.legs[:2])
    up = places[:, body.head or body.roles.get("chest", body.hips)] - (left + right) / 2
    across = quaternions.shortest_arc(np.array([1.0, 0, 0]), left - right)
    _, y, z = quaternions.rotate(quaternions.inverse(across), up)
    return quaternions.multiply(across, quaternions.exp(np.array([np.arctan2(z, y), 0, 0])))
