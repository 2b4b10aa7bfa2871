"""Rigs whose feet hang from IK controls rather than from their shins, as game characters from Blender often do."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.body import SIDES, bodies
from mocap_studio.algorithms.body.chains import LEG_WORDS
from mocap_studio.algorithms.body.limb_ik import moved_in_world
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.model import layer_evaluation, tracks
from mocap_studio.model.caching import per_take
from mocap_studio.model.names import side_of, words
from mocap_studio.model.pose import pose_at, world_pose, zero_pose
from mocap_studio.model.skeleton import ROTATIONS, TRANSLATIONS, Skeleton, as_vector
from mocap_studio.model.take import Take

_FOOT, _CONTROL = {"foot", "ankle"}, {"ik", "pole", "target", "ctrl", "control", "roll", "mch", "end"}


def with_feet_on_shins(take: Take) -> Take:
    """The same motion in one humanoid hierarchy, without the controls; any other take as it is."""
    return _joined(take) or take


@per_take
def _joined(take: Take) -> Take | None:
    shins = {} if bodies(take) else _shins(take.skeleton)
    joined = _rehung(layer_evaluation.flatten(take), shins) if len(shins) == len(SIDES) else None
    return joined if joined and bodies(joined) else None


def with_loose_feet(take: Take, rig: Take) -> Take:
    """Back on the rig's own skeleton, from that of `with_feet_on_shins`. Other controls ride on the nearest joint."""
    skeleton, shins, start = rig.skeleton, _shins(rig.skeleton), pose_at(rig, 0)
    body = take.skeleton.indices
    curves = {
        c: take.curves[c]
        if c in take.curves and skeleton.indices[c.target] not in shins
        else np.full(take.frames, rig.curves[c][0])
        for c in skeleton.channels
    }
    loose = take.with_skeleton(skeleton, curves)
    carriers = {
        next(j for j in skeleton.lineage(foot) if j not in skeleton.lineage(shin)): foot for foot, shin in shins.items()
    }
    members = [skeleton.indices[name] for name in body]
    for root in set(skeleton.roots) - set(members) - set(carriers):
        carriers[root] = members[vectors.length(start.points[:, members] - start.points[:, [root]]).argmin()]
    for joint, carrier in carriers.items():
        pose = world_pose(take, joints=[body[skeleton.names[carrier]]])
        turn = quaternions.multiply(pose.rotations[:, 0], quaternions.inverse(start.rotations[:, carrier]))
        places = pose.points[:, 0] + quaternions.rotate(turn, start.points[:, joint] - start.points[:, carrier])
        loose = _put(loose, joint, places, quaternions.multiply(turn, start.rotations[:, joint]))
    return loose


def _shins(skeleton: Skeleton) -> dict[int, int]:
    """For each foot, the leg of its side that ends in none."""
    found = {}
    for side in SIDES:
        named = {j: set(words(name)) for j, name in enumerate(skeleton.names) if side_of(name) == side}
        named = {joint: parts for joint, parts in named.items() if not parts & _CONTROL}
        feet = [joint for joint, parts in named.items() if parts & _FOOT]
        legs = [joint for joint, parts in named.items() if parts & (LEG_WORDS - _FOOT)]
        if feet and len(legs) > 1 and not set(legs) & set(skeleton.lineage(feet[0])):
            found[feet[0]] = max(legs, key=lambda joint: len(skeleton.lineage(joint)))
    return found


def _rehung(take: Take, shins: dict[int, int]) -> Take:
    old = take.skeleton
    feet = [joint for foot in shins for joint in old.branch(foot)]
    order = [joint for joint in old.branch(old.lineage(min(shins.values()))[0]) if joint not in feet] + feet
    if not set(shins.values()) <= set(order):
        return take
    place = {-1: -1} | {joint: index for index, joint in enumerate(order)}
    joints = [replace(old[j], parent=place[shins.get(j, old.parents[j])]) for j in order]
    rest = zero_pose(take).rotations[..., 0]
    for foot, shin in shins.items():
        # Under its new parent, the foot must lie in the zero pose as it did under its control.
        own = quaternions.multiply(rest[:, foot], quaternions.inverse(np.array(old[foot].post_rotation)))
        w, x, y, z = quaternions.between(rest[:, shin], own).tolist()
        hung = replace(joints[place[foot]], pre_rotation=(w, x, y, z))
        joints[place[foot]] = hung.with_channels(TRANSLATIONS + ROTATIONS)
    skeleton = Skeleton(tuple(joints))
    joined = take.with_skeleton(skeleton, {channel: np.array(take.samples(channel)) for channel in skeleton.channels})
    for foot in shins:
        pose = world_pose(take, joints=[foot])
        joined = _put(joined, place[foot], pose.points[:, 0], pose.rotations[:, 0])
        offset = as_vector(tracks.translations(joined, place[foot], slice(1))[:, 0])
        skeleton = joined.skeleton.with_joint(place[foot], replace(joined.skeleton[place[foot]], offset=offset))
        joined = replace(joined, skeleton=skeleton)
    return joined


def _put(take: Take, joint: int, places: Array, rotations: Array) -> Take:
    """With a joint at these places and rotations in the world."""
    if (parent := take.skeleton.parents[joint]) >= 0:
        rotations = quaternions.between(world_pose(take, joints=[parent]).rotations[:, 0], rotations)
    moved = moved_in_world(take, joint, places - world_pose(take, joints=[joint]).points[:, 0])
    return tracks.with_tracks(take, {joint: take.skeleton[joint].unoriented(rotations)}, {joint: moved})
