"""One T-pose for every rig, whatever its rest pose and local axes. All is on the stage: centimetres, Y up."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.algorithms.body import Body, Limb
from mocap_studio.algorithms.body.mirroring import lateral_axis
from mocap_studio.algorithms.body.pose_matching import stance
from mocap_studio.algorithms.body.t_pose import opens_on_a_pose
from mocap_studio.algorithms.contacts.points import sole_of
from mocap_studio.algorithms.retarget.fingers import FINGERS, fingers
from mocap_studio.algorithms.retarget.twist_joints import beside_their_bones
from mocap_studio.maths import AXES, Array, ik, quaternions, vectors
from mocap_studio.maths.quaternions import inverse, multiply, rotate, shortest_arc
from mocap_studio.model import layer_evaluation, tracks
from mocap_studio.model.building import euler_curves
from mocap_studio.model.pose import Pose, spread_frames, world_pose
from mocap_studio.model.skeleton import ROTATIONS, TRANSLATIONS, Channel
from mocap_studio.model.take import Take
from mocap_studio.model.tracks import ALL, Frames

X, Y, Z = AXES
_SAMPLED_FRAMES = 120
_SPLAYED = np.cos(np.radians(14))
"""Legs further apart than this were swung out whole, feet and all. Nearer, they stand on flat feet."""
_SQUARE, _NEARLY_LATERAL = np.cos(np.radians([12, 30]))


@dataclass(frozen=True, eq=False)
class ReferencePose:
    rest: Take
    """One frame: the pose in which joints stay that nothing drives."""
    points: Array
    """(3, points)."""
    rotations: Array
    """(4, joints)."""
    modelled: bool = True
    """False where it was worked out from the motion, because the zero pose is no human one."""


def to_stage(take: Take) -> Array:
    """The rotation (4) from a take's axes."""
    return quaternions.from_matrix(take.space.stage_axes)


def staged(take: Take, frames: Frames = ALL, joints: list[int] | None = None) -> Pose:
    pose = world_pose(take, frames, joints)
    turned = pose.rotations if take.space.up == "y" else multiply(to_stage(take), pose.rotations)
    return Pose(take.space.to_stage(pose.points), turned)


def as_modelled(take: Take, top: int) -> ReferencePose:
    """The zero pose from `top` down; what is above it, and other actors, are as on the first frame."""
    zeroed = {take.skeleton.names[joint] for joint in take.skeleton.branch(top)}
    curves = {
        c: np.zeros(1) if c.kind in ROTATIONS and c.target in zeroed else take.curves[c][:1].copy()
        for c in take.skeleton.channels
    }
    for joint in (joint for joint in take.skeleton.branch(top)[1:] if take.skeleton[joint].translates):
        bone = zip(TRANSLATIONS, _bone(take, joint))
        curves |= {
            c: np.array([size]) for kind, size in bone if (c := Channel(take.skeleton.names[joint], kind)) in curves
        }
    return _of(replace(take, frames=1, curves=curves, keys={}, layers=(), contacts=None, sequence=None))


def reference(take: Take, body: Body) -> ReferencePose:
    """Upright and facing +Z, with straight legs on flat feet, and arms out with the palms down."""
    start = as_modelled(take, body.hips)
    modelled = _is_human(take, start.points, body)
    if not modelled:
        start = _of(_usual_pose(take, body, start.rest))
    sampled = staged(take, spread_frames(take, _SAMPLED_FRAMES))
    stand = _standing(start, body, modelled)
    own = dict.fromkeys(take.skeleton.lineage(body.hips), stand)
    if not modelled and take.frames > 2 and not opens_on_a_pose(take):
        centre = (body.hips, *body.spine, *body.neck, body.roles.get("head", body.hips))
        own |= {joint: _squared(stand, start.rotations[:, joint]) for joint in centre}
    for limb in body.limbs:
        own |= _limb_turns(take, limb, start, sampled, stand, modelled)
    own |= {joint: own[top] for joint, top in beside_their_bones(take, body).items()}
    return replace(turned(start, body.root, own), modelled=modelled)


def turned(start: ReferencePose, root: int, own: dict[int, Array]) -> ReferencePose:
    """With these joints turned in world axes. The others ride on their parents."""
    skeleton, points, rotations = start.rest.skeleton, start.points.copy(), start.rotations.copy()
    turns = {-1: quaternions.identity()}
    for joint in skeleton.branch(root):
        turns[joint] = own.get(joint, turns[skeleton.parents[joint]])
        rotations[:, joint] = multiply(turns[joint], rotations[:, joint])
    for point, above in enumerate((*skeleton.parents, *skeleton.point_joints[len(skeleton) :])):
        if above >= 0 and above in turns:
            points[:, point] = points[:, above] + rotate(turns[above], start.points[:, point] - start.points[:, above])
    return replace(start, points=points, rotations=rotations)


def foot_points(take: Take, leg: Limb) -> list[int]:
    """The ankle and all points below it."""
    below = set(take.skeleton.branch(leg.end))
    return [point for point, joint in enumerate(take.skeleton.point_joints) if joint in below]


def ball_point(take: Take, leg: Limb) -> int:
    """As in `contacts.points`: the toe joint, or the foot's end site, or the ankle."""
    own = [point for point, joint in enumerate(take.skeleton.point_joints) if joint == leg.end]
    return own[-1] if leg.toe is None else leg.toe


def _bone(take: Take, joint: int) -> Array:
    """Its offset, unless the translation curves tell of quite another: some files leave their offsets at zero."""
    offset, usual = np.array(take.skeleton[joint].offset), np.median(tracks.translations(take, joint), axis=1)
    return offset if take.frames > 1 and vectors.length(usual - offset) < 0.25 * vectors.length(offset) else usual


def _of(rest: Take) -> ReferencePose:
    pose = staged(rest)
    return ReferencePose(rest, pose.points[..., 0], pose.rotations[..., 0])


def _is_human(take: Take, points: Array, body: Body) -> bool:
    """Not so where a zero pose lays all bones along one axis, or points the feet straight down."""
    if lateral_axis(take, body) is None:
        return False
    places = rotate(inverse(stance(points, body)), points)

    def way(start: int, end: int) -> Array:
        return vectors.unit(places[:, end] - places[:, start])

    feet = [way(leg.end, ball) for leg in body.legs if (ball := ball_point(take, leg)) != leg.end]
    return (
        all(way(leg.upper, leg.end)[1] < -0.8 for leg in body.legs)
        and all(foot[2] > 0.2 or not foot.any() for foot in feet)
        and all(way(arm.upper, arm.lower)[1] < 0.5 for arm in body.arms)
    )


def _usual_pose(take: Take, body: Body, rest: Take) -> Take:
    """The pose that a take opens on, or else the mean of the frames on which it stands tallest."""
    frames = np.array([0]) if opens_on_a_pose(take) else spread_frames(take, _SAMPLED_FRAMES)
    heights = staged(take, frames, [body.roles.get("head", body.hips), *(leg.end for leg in body.legs)]).points[1]
    tall = heights[0] - heights[1:3].mean(axis=0)
    frames = frames[tall >= min(np.median(tall), tall.max() - 0.03 * abs(tall.max()))]
    curves = dict(rest.curves)
    for joint in take.skeleton.branch(body.hips):
        turns = layer_evaluation.local_rotations(take, joint, frames[:1] if joint == body.hips else frames)
        mean = np.linalg.eigh(turns @ turns.T)[1][:, -1:]
        angles = euler_curves(take.skeleton.names[joint], take.skeleton[joint].order, mean)
        curves |= {channel: values for channel, values in angles.items() if channel in curves}
    return replace(rest, curves=curves)


def _standing(start: ReferencePose, body: Body, modelled: bool) -> Array:
    """A rig that was modelled square to the axes keeps its posture."""
    matrix = quaternions.to_matrix(inverse(stance(start.points, body)))
    square = modelled and np.abs(matrix).max(axis=0).min() > _SQUARE
    return quaternions.from_matrix(matrix.round() if square else matrix)


def _squared(stand: Array, rotation: Array) -> Array:
    """Takes the sway and twist of a captured pose out of a joint on the centre line, which has a lateral axis."""
    axes = quaternions.to_matrix(multiply(stand, rotation))
    axis = axes[:, np.abs(axes[0]).argmax()]
    return multiply(shortest_arc(axis * np.sign(axis[0]), X), stand) if abs(axis[0]) > _NEARLY_LATERAL else stand


def _limb_turns(
    take: Take, limb: Limb, start: ReferencePose, sampled: Pose, stand: Array, modelled: bool
) -> dict[int, Array]:
    is_leg, places = limb.kind == "leg", start.points
    way = -Y if is_leg else X if limb.side == "left" else -X
    upper, lower = places[:, limb.lower] - places[:, limb.upper], places[:, limb.end] - places[:, limb.lower]
    swing = multiply(shortest_arc(rotate(stand, upper), way), stand)
    straight = multiply(shortest_arc(rotate(swing, lower), way), swing)
    # The limb rolls about itself until the knee bends backwards, or the elbow forwards.
    roll, carrier = quaternions.identity(), take.skeleton.parents[limb.lower]
    back = inverse(sampled.rotations[:, carrier])
    bones = ((limb.upper, limb.lower), (limb.lower, limb.end))
    seen = [rotate(back, sampled.points[:, end] - sampled.points[:, top]) for top, end in bones]
    if (hinge := ik.usual_hinge(*seen)) is not None:
        hinge = rotate(multiply(swing, start.rotations[:, carrier]), hinge)
        roll = _roll(hinge, vectors.cross(way, -Z if is_leg else Z), way)
    turns = {limb.upper: multiply(roll, swing), limb.lower: multiply(roll, straight)}
    if not is_leg:
        return turns | {limb.end: _hand(take, limb, places, straight if modelled else turns[limb.lower], way)}
    if not modelled:
        return turns | {limb.end: _flat_foot(take, limb, start, turns[limb.lower])}
    is_splayed = vectors.unit(rotate(stand, upper + lower)) @ way < _SPLAYED
    return turns | {limb.end: straight if is_splayed else stand}


def _roll(start: Array, end: Array, axis: Array) -> Array:
    """The turn about the axis that brings one direction nearest to another."""
    start = start - axis * (start @ axis)
    return quaternions.exp(axis * np.arctan2(vectors.cross(start, end) @ axis, start @ end))


def _hand(take: Take, arm: Limb, places: Array, turn: Array, way: Array) -> Array:
    """Knuckles, where there are some, say how the hand lies."""
    found = fingers(take.skeleton, arm)
    knuckles = [found[finger][0] for finger in FINGERS[1:] if finger in found]
    if len(knuckles) < 3:
        return turn
    turn = multiply(shortest_arc(rotate(turn, places[:, knuckles].mean(axis=1) - places[:, arm.end]), way), turn)
    return multiply(_roll(rotate(turn, places[:, knuckles[0]] - places[:, knuckles[-1]]), Z, way), turn)


def _flat_foot(take: Take, leg: Limb, start: ReferencePose, turn: Array) -> Array:
    """As it stands in the take, and pointing forwards."""
    if (heel := sole_of(take, leg).heel).any():
        turn = multiply(shortest_arc(rotate(multiply(turn, start.rotations[:, leg.end]), heel), -Y), turn)
    foot = rotate(turn, start.points[:, foot_points(take, leg)] - start.points[:, [leg.end]])
    ahead = rotate(turn, start.points[:, ball_point(take, leg)] - start.points[:, leg.end])
    if np.hypot(*ahead[::2]) < 0.3 * vectors.length(ahead):  # a toe joint right beneath the ankle
        ahead = foot[:, np.hypot(*foot[::2]).argmax()]
    return multiply(_roll(ahead, Z, Y), turn) if np.hypot(*ahead[::2]) > 0.2 * vectors.length(ahead) else turn
