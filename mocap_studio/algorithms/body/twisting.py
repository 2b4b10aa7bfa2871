"""Twist about a limb's bones: finding the joints that carry it, and sharing it among them. Angles are radians."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mocap_studio.algorithms.body import Body, Limb
from mocap_studio.algorithms.body.mirroring import lateral_axis
from mocap_studio.algorithms.body.parts import between
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.model.names import words
from mocap_studio.model.pose import Pose, pose_at, spread_frames, world_pose, zero_pose
from mocap_studio.model.take import Take

_TWIST_WORDS = ("twist", "roll")
_OTHER_WORDS = {"end", "nub", "ik", "pole", "target", "ctrl", "prop", "weapon", "socket", "attach"}
_NAMED_OFF_BONE, _UNNAMED_OFF_BONE = 0.2, 0.03
"""How far beside its bone a twist joint may lie, as a share of the bone's length."""
_ALONG = np.cos(np.radians(10))
_UNDEFINED = np.cos(np.radians(160) / 2)
"""Near a swing of half a turn, twist has no meaning."""


@dataclass(frozen=True)
class Bone:
    """An upper or lower bone of a limb."""

    line: tuple[int, ...]
    """Its own joint, any chained twist joints, and the joint at its far end."""
    places: Mapping[int, float]
    """Its twist joints, chained or leaf, and how far along it each lies, from 0 to 1."""
    upper: bool


def bind_pose(take: Take, body: Body | None) -> Pose:
    """In which nothing is bent or twisted: the zero pose, or the first frame where that is no human one."""
    return zero_pose(take) if body is None or lateral_axis(take, body) is not None else pose_at(take, 0)


def twist_angles(rotations: Array, axis: Array) -> Array:
    """Of a track (4, frames) about a unit axis: continuous past half a turn, and mostly within it."""
    along = vectors.dot(rotations[1:], axis)
    known = np.flatnonzero(np.hypot(rotations[0], along) > _UNDEFINED)
    if not len(known):
        return np.zeros(rotations.shape[1])
    angles = np.interp(np.arange(rotations.shape[1]), known, np.unwrap(quaternions.twist(rotations[:, known], axis)))
    return angles - 2 * np.pi * np.round(np.median(angles) / (2 * np.pi))


def bones_of(take: Take, limb: Limb, rest: Pose) -> tuple[Bone, Bone]:
    """The upper, then the lower."""
    pose = world_pose(take, spread_frames(take, 24))
    lower = _bone(take, pose, rest, limb.lower, limb.end, upper=False)
    return _bone(take, pose, rest, limb.upper, limb.lower, upper=True, taken=lower.places), lower


def _bone(take: Take, pose: Pose, rest: Pose, top: int, end: int, upper: bool, taken: Iterable[int] = ()) -> Bone:
    skeleton, line = take.skeleton, (top, *between(take.skeleton, top, end))
    way, own = pose.points[:, end] - pose.points[:, top], set(skeleton.branch(top))
    size, places = np.maximum(vectors.length(way), 1e-12), {}
    for joint in sorted(set(skeleton.branch(skeleton.parents[top])[1:]) - {top, *skeleton.branch(end), *taken}):
        offset = (pose.points[:, joint] - pose.points[:, top]) / size
        along = float(np.median(vectors.dot(offset, way / size)))
        beside = vectors.length(vectors.cross(offset, way / size)).max()
        named = any(word in skeleton.names[joint].rpartition(":")[2].lower() for word in _TWIST_WORDS)
        if joint in line:
            fits = beside < _NAMED_OFF_BONE
        elif not _OTHER_WORDS.isdisjoint(words(skeleton.names[joint])):
            fits = False
        elif named:
            # Some rigs hang a twist joint beside its bone's joint, and key it to follow.
            follows = joint in own or _follows(pose, rest, joint, top, end)
            fits = follows and beside < _NAMED_OFF_BONE and -0.05 < along < 1.05
        else:
            fits = joint in own and beside < _UNNAMED_OFF_BONE and 0.1 < along < 0.9
        if fits:
            places[joint] = float(np.clip(along, 0, 1))
    return Bone(line, places, upper)


def _follows(pose: Pose, rest: Pose, joint: int, top: int, end: int) -> bool:
    turn = quaternions.multiply(pose.rotations[:, joint], quaternions.inverse(rest.rotations[:, joint]))
    way, rest_way = (vectors.unit(own.points[:, end] - own.points[:, top]) for own in (pose, rest))
    return bool(vectors.dot(quaternions.rotate(turn, rest_way), way).min() > _ALONG)


def _held(take: Take, bone: Bone) -> set[int]:
    """The joints that are rolled, and those that must stay as they are meanwhile."""
    skeleton, (top, *_, end) = take.skeleton, bone.line
    return {top, *bone.places} | {
        j for tip in (end, *bone.places) for j in between(skeleton, skeleton.parents[top], tip)
    }


def poses_around(take: Take, bones: Iterable[Bone]) -> dict[int, tuple[Array, Array]]:
    """The world rotations and positions that `spread` needs. Bones share the spine, so one pass serves them all."""
    joints = sorted({j for bone in bones for j in (take.skeleton.parents[bone.line[0]], *_held(take, bone))})
    pose = world_pose(take, joints=joints)
    return {joint: (pose.rotations[:, row], pose.points[:, row]) for row, joint in enumerate(joints)}


def spread(
    take: Take,
    bone: Bone,
    rest: Pose,
    weights: Array,
    bare_share: float,
    poses: Mapping[int, tuple[Array, Array]] | None = None,
) -> tuple[dict[int, Array], Array]:
    """The joints' rotations (4, frames) once the bone's twist is shared out, and that twist.

    bare_share: what a lower bone without twist joints takes of it. poses: from `poses_around`.
    """
    skeleton, (top, *_, end) = take.skeleton, bone.line
    above, held, poses = skeleton.parents[top], _held(take, bone), poses or poses_around(take, [bone])
    joints = sorted({above, *held})
    world, points = {j: poses[j][0] for j in joints}, {j: poses[j][1] for j in joints}
    turns = {j: quaternions.multiply(world[j], quaternions.inverse(rest.rotations[:, j])) for j in joints}
    axis = vectors.unit(rest.points[:, end] - rest.points[:, top])

    def twist(start: int, joint: int) -> Array:
        return twist_angles(quaternions.between(turns[start], turns[joint]), axis)

    if bone.upper:
        # The joint that carries the elbow or knee keeps all of the twist, so that these stay hinges.
        carrier = bone.line[-2]
        total, reach = twist(above, carrier), bone.places.get(carrier, 1.0)
        shares = {j: min(at / reach, 1) if reach > 0.05 else 1 for j, at in bone.places.items()} | {top: 0.0}
        rolls = {j: (share - 1) * total - twist(carrier, j) for j, share in shares.items() if j != carrier}
    elif bone.places:
        total, at_the_top = twist(top, end), max(bone.places.values()) < 0.05
        rolls = {j: (bare_share if at_the_top else at) * total - twist(top, j) for j, at in bone.places.items()}
    else:
        own = twist(above, top)
        total = own + twist(top, end)
        rolls = {top: bare_share * total - own}
    following, way = dict(pairwise(bone.line)), points[end] - points[top]
    for joint, angles in rolls.items():
        # A roll about the line to the next joint moves no joint at all.
        ahead = points[following[joint]] - points[joint] if joint in following else way
        ahead = vectors.unit(np.where(vectors.length(ahead) > 1e-6 * vectors.length(way), ahead, way))
        world[joint] = quaternions.multiply(quaternions.exp(ahead * angles * weights), world[joint])
    changed = (j for j in sorted(held) if j in rolls or skeleton.parents[j] in rolls)
    return {
        j: skeleton[j].unoriented(quaternions.between(world[skeleton.parents[j]], world[j])) for j in changed
    }, total
