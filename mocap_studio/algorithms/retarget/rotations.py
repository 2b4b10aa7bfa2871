"""The rig's rotations: each joint turns away from its reference pose, in the world, as its twin does."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.retarget.joint_map import JointMap
from mocap_studio.algorithms.retarget.reference_pose import ReferencePose, to_stage, turned
from mocap_studio.maths import Array, euler, quaternions, vectors
from mocap_studio.maths.quaternions import between, inverse, multiply, rotate
from mocap_studio.model import layer_evaluation
from mocap_studio.model.building import euler_curves
from mocap_studio.model.skeleton import Channel, Joint, rotation_kinds
from mocap_studio.model.take import Take


def aim_bones(ours: ReferencePose, theirs: ReferencePose, links: JointMap) -> ReferencePose:
    """With the bones of `links.aimed` laid on those of their twins."""
    skeleton, other = ours.rest.skeleton, theirs.rest.skeleton
    turns = {-1: quaternions.identity()}
    for joint in skeleton.branch(links.rig_root):
        turn = turns[skeleton.parents[joint]]
        if joint in links.aimed and joint in links.twins:
            end, twin = joint, links.twins[joint]
            while len(skeleton.children[end]) == 1 and (end == joint or end not in links.twins):
                end = skeleton.children[end][0]
            if end != joint and end in links.twins and twin in other.lineage(links.twins[end])[:-1]:
                bone = rotate(turn, ours.points[:, end] - ours.points[:, joint])
                wanted = theirs.points[:, links.twins[end]] - theirs.points[:, twin]
                turn = multiply(quaternions.shortest_arc(bone, wanted), turn)
        turns[joint] = turn
    return turned(ours, links.rig_root, turns)


def in_the_same_axes(ours: ReferencePose, theirs: ReferencePose, links: JointMap) -> ReferencePose:
    """For two of one rig: rotations are then copied as they are."""
    axes = ours.rotations.copy()
    axes[:, list(links.twins)] = theirs.rotations[:, list(links.twins.values())]
    return replace(ours, rotations=axes)


def rotation_curves(
    rotations: Array, theirs: ReferencePose, ours: ReferencePose, links: JointMap
) -> dict[Channel, Array]:
    """rotations: the source's on the stage, (4, joints, frames). Joints that are not listed stay at rest."""
    rest, curves = ours.rest, dict[Channel, Array]()

    def away(twin: int) -> Array:
        return multiply(rotations[:, twin], inverse(theirs.rotations[:, twin]))

    world = {-1: to_stage(rest)[:, None]}
    short: dict[int, Array] = {}  # What a joint with too few channels should have had: its children make up for it.
    for index, joint in enumerate(rest.skeleton.joints):
        above = world[joint.parent]
        if index in links.mixes:
            first, second, share = links.mixes[index]
            wanted = multiply(quaternions.slerp(away(first), away(second), share), ours.rotations[:, index])
        elif index in links.twins:
            wanted = multiply(
                rotations[:, links.twins[index]],
                between(theirs.rotations[:, links.twins[index]], ours.rotations[:, index]),
            )
        else:
            wanted = multiply(short.get(joint.parent, above), layer_evaluation.full_rotations(rest, index))
            if joint.parent not in short:
                world[index] = wanted
                continue
        own, reached = within_channels(joint, joint.unoriented(between(above, wanted)))
        curves |= own
        world[index] = multiply(above, joint.oriented(reached)) if joint.is_hinge else wanted
        if joint.is_hinge:
            short[index] = wanted
    return curves


def within_channels(joint: Joint, rotations: Array) -> tuple[dict[Channel, Array], Array]:
    """The curves that a joint has for these rotations (4, frames), and the rotations that they give."""
    kinds = rotation_kinds(joint.order)
    free = [row for row, kind in enumerate(kinds) if kind in joint.channels]
    if len(free) == 3:
        return euler_curves(joint.name, joint.order, rotations), rotations
    angles = np.zeros((3, rotations.shape[1]))
    if len(free) == 1:
        angles[free] = np.degrees(quaternions.twist(rotations, np.eye(3)["XYZ".index(joint.order[free[0]])]))
    elif free:
        # Of the two Euler solutions, that which needs less of the missing axis.
        (lacking,) = {0, 1, 2} - set(free)
        first = euler.from_quaternions(rotations, joint.order)
        second = euler.wrap(euler.twin(first))
        angles[free] = np.where(np.abs(euler.wrap(first[lacking])) <= np.abs(second[lacking]) + 90, first, second)[free]
    angles = euler.unwrap(angles)
    curves = {Channel(joint.name, kinds[row]): angles[row].copy() for row in free}
    return curves, euler.to_quaternions(angles, joint.order)


def likeness(source: Take, rig: Take, links: JointMap, top: int) -> tuple[bool, bool]:
    """Of two rest poses: whether they are one rig, with the same joints and axes; and also in the same proportions."""
    pairs = [(joint, links.twins.get(joint, -1)) for joint in rig.skeleton.branch(top)]
    if any(twin < 0 for _, twin in pairs) or source.space.up != rig.space.up:
        return False, False
    for joint, twin in pairs:
        ours, theirs = rig.skeleton[joint], source.skeleton[twin]
        axes = [np.array([one.pre_rotation, one.post_rotation]).T for one in (ours, theirs)]
        if (joint != top and links.twins[ours.parent] != theirs.parent) or quaternions.angle(*axes).max() > 1e-3:
            return False, False
    here, there = (
        np.reshape(
            [layer_evaluation.local_translations(take, pair[n], slice(1))[:, 0] for pair in pairs[1:]], (-1, 3)
        ).T
        for n, take in enumerate((rig, source))
    )
    sizes, others = vectors.length(here), vectors.length(there)
    astray = vectors.length(vectors.unit(here) - vectors.unit(there))[(sizes > 0.02 * sizes.max(initial=0))]
    if astray.max(initial=0) > 0.01:
        return False, False
    return True, bool(
        np.allclose(sizes * others.sum(), others * sizes.sum(), rtol=1e-3, atol=1e-4 * sizes.sum() * others.sum())
    )
