"""Making one take fit to be joined or mixed with another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import floor
from weakref import WeakKeyDictionary

import numpy as np

from mocap_studio.algorithms.blend.time_warp import warp_time
from mocap_studio.algorithms.body import bodies, body_of
from mocap_studio.algorithms.body.limb_ik import reach
from mocap_studio.algorithms.markers.parenting import children, find_parents, parent_poses
from mocap_studio.algorithms.retarget.hand_contact_solver import touching
from mocap_studio.algorithms.retarget.ik_foot_rigs import with_feet_on_shins, with_loose_feet
from mocap_studio.algorithms.retarget.transfer import retarget
from mocap_studio.algorithms.root_motion.placement import floor_height
from mocap_studio.algorithms.root_motion.root_joints import carriers, hips_joints, is_still, with_world_pose
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.model import layer_evaluation, tracks
from mocap_studio.model.markers import marker_positions, with_markers
from mocap_studio.model.pose import Pose, world_pose
from mocap_studio.model.skeleton import SCALES, Channel
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import check_length
from mocap_studio.wording import listed

_SAME_LENGTH_CM = 0.1
_SAME_DIRECTION = np.cos(np.radians(30))
_retargeted: WeakKeyDictionary[Take, WeakKeyDictionary[Take, Take]] = WeakKeyDictionary()
"""By source, then by rig. A sequence is rendered again on every drag, and a preview on every change of a setting."""


def conform(other: Take, like: Take) -> Take:
    """Flattened, and with the rate, units, axes, bones and rotation orders of `like`.

    Another humanoid is retargeted, and other bone lengths pass: `misfits` has the warnings.
    """
    other = layer_evaluation.flatten(on_rig_of(other, like))
    if other.timebase.rate != like.timebase.rate:
        step = other.timebase.rate / like.timebase.rate
        frames = floor((other.frames - 1) / step) + 1
        check_length(other, frames)
        other = warp_time(other, np.minimum(np.arange(frames) * float(step), other.frames - 1))
        other = replace(other, timebase=other.timebase.at_rate(like.timebase.rate))
    if (other.skeleton, replace(other.space, guessed=like.space.guessed)) != (like.skeleton, like.space):
        other = _on_skeleton(other, like)
    return _under_still_roots(replace(other, roles=like.roles), layer_evaluation.flatten(like))


def on_rig_of(other: Take, like: Take) -> Take:
    """The take itself if it has the joints and rest pose of `like`, or else retargeted, frame for frame."""
    if needs_retargeting(other, like):
        known = _retargeted.setdefault(other, WeakKeyDictionary())
        if like not in known:
            known[like] = _carried_over(other, like)
        return known[like]
    if difference := _difference(other, like):
        stranger = next((take for take in (other, like) if not _humanoids(take)), None)
        why = f"{stranger.name} does not look like a humanoid" if stranger else f"{like.name} has several actors"
        raise MocapError(f"{difference} It cannot be retargeted here, because {why}.")
    return other


def needs_retargeting(other: Take, like: Take) -> bool:
    """Whether it has another skeleton, and can be put on that of `like`."""
    return bool(_difference(other, like) and _humanoids(other)) and _humanoids(like) == 1


def _humanoids(take: Take) -> int:
    return len(bodies(with_feet_on_shins(take)))


def retargeting_warnings(other: Take, like: Take) -> tuple[str, ...]:
    warning = f"{other.name} has another skeleton, so it was retargeted to that of {like.name}."
    return (warning,) if needs_retargeting(other, like) else ()


def misfits(other: Take, like: Take) -> tuple[str, ...]:
    """Warnings about what `conform` has to change in a take that it accepts."""
    if warnings := retargeting_warnings(other, like):
        return warnings
    bones = _bones(like)
    gaps = np.abs(vectors.length(_offsets(other, like, bones)) - vectors.length(_offsets(like, like, bones)))
    if not bones or gaps.max() < _SAME_LENGTH_CM:
        return ()
    name = like.skeleton.names[bones[gaps.argmax()]]
    return (
        f"{other.name} has other bone lengths, by up to {gaps.max():.1f} cm at {name}. It got those of {like.name}.",
    )


def _carried_over(other: Take, like: Take) -> Take:
    """It stands on the floor of `like`, since two rigs seldom agree on where that is."""
    if (whole := with_feet_on_shins(like)) is not like:
        return with_loose_feet(_carried_over(other, whole), like)
    other = with_feet_on_shins(other)
    take = touching(other, retarget(other, like), ours=body_of(like)).take
    rise = floor_height(like, (0, like.frames - 1)) - floor_height(take, (0, take.frames - 1))
    shift = take.space.up_vector[:, None] * rise
    return tracks.with_tracks(take, moved=reach(take, [], hips_shift=shift, hips=body_of(like).hips).moved)


def _difference(other: Take, like: Take) -> str:
    """Why its rotations cannot just be copied, as a sentence; nothing if they can."""
    theirs, ours = (
        {j.name: t.skeleton.names[j.parent] if j.parent >= 0 else "" for j in t.skeleton.joints} for t in (other, like)
    )
    if not ours:
        raise MocapError(f"{like.name} has no joints.")
    differences = {
        "it lacks {}": [name for name in ours if name not in theirs],
        "it also has {}": [name for name in theirs if name not in ours],
        "another joint carries {}": [name for name in ours if theirs.get(name, ours[name]) != ours[name]],
    }
    if found := [text.format(listed(names, 4)) for text, names in differences.items() if names]:
        return f"{other.name} has another skeleton than {like.name}: {'; '.join(found)}."
    if other.skeleton != like.skeleton and (astray := _bones_astray(other, like)):
        return f"{other.name} has another rest pose than {like.name}: the bones to {listed(astray, 4)} point elsewhere."
    return ""


def _bones(take: Take) -> list[int]:
    """The joints whose offset is a bone, not a place on the stage."""
    placed = {joint for hips in hips_joints(take) for joint in take.skeleton.lineage(hips)}
    return [joint for joint in range(len(take.skeleton)) if joint not in placed]


def _offsets(take: Take, like: Take, joints: Sequence[int]) -> Array:
    """(3, joints) in centimetres, for joints as `like` numbers them."""
    offsets = [take.skeleton[take.skeleton.index(like.skeleton.names[joint])].offset for joint in joints]
    return np.reshape(offsets, (-1, 3)).T * take.space.cm_per_unit


def _world_axes(other: Take, like: Take) -> Array:
    return quaternions.from_matrix(like.space.stage_axes.T @ other.space.stage_axes)


def _joint_axes(other: Take, like: Take) -> Array:
    """The turn from the joints' own axes to those of `like`: they stood up with the world, or only the root did."""
    bones = _bones(like)
    theirs, ours = _offsets(other, like, bones), _offsets(like, like, bones)
    choices = (_world_axes(other, like), quaternions.identity())
    return max(choices, key=lambda q: (quaternions.rotate(q, theirs) * ours).sum())


def _bones_astray(other: Take, like: Take) -> list[str]:
    limbs = [joint for body in bodies(like) for limb in body.limbs for joint in (limb.lower, limb.end)]
    theirs, ours = (
        quaternions.rotate(_joint_axes(other, like), _offsets(other, like, limbs)),
        _offsets(like, like, limbs),
    )
    astray = (theirs * ours).sum(axis=0) < _SAME_DIRECTION * vectors.length(theirs) * vectors.length(ours)
    return [like.skeleton.names[joint] for joint, off in zip(limbs, astray) if off]


def _stride_scale(other: Take, like: Take) -> float:
    """Longer legs carry the hips higher and further."""
    legs = [joint for body in bodies(like)[:1] for leg in body.legs for joint in (leg.lower, leg.end)]
    theirs, ours = (float(vectors.length(_offsets(take, like, legs)).sum()) for take in (other, like))
    return ours / theirs if ours and theirs else 1.0


def _on_skeleton(other: Take, like: Take) -> Take:
    world_axes, axes, bones = _world_axes(other, like), _joint_axes(other, like), set(_bones(like))
    units, stride = other.space.cm_per_unit / like.space.cm_per_unit, _stride_scale(other, like)
    turned, moved, scales = {}, {}, dict[Channel, Array]()
    for index, joint in enumerate(like.skeleton.joints):
        own, above = other.skeleton.index(joint.name), world_axes if joint.parent < 0 else axes
        local = quaternions.multiply(above, layer_evaluation.full_rotations(other, own))
        turned[index] = joint.unoriented(quaternions.multiply(local, quaternions.inverse(axes)))
        places = tracks.translations(other, own)
        if index in bones:
            stretch = quaternions.rotate(above, places - np.array(other.skeleton[own].offset)[:, None])
            moved[index] = np.array(joint.offset)[:, None] + stretch * units
        else:
            moved[index] = quaternions.rotate(above, places) * units * stride
        sizes = np.abs(quaternions.to_matrix(axes)).round() @ tracks.track(other, own, SCALES)
        scales |= {Channel(joint.name, kind): row for kind, row in zip(SCALES, sizes)}
    rest = {c: np.zeros(other.frames) for c in like.skeleton.channels}
    blank = replace(other.with_skeleton(like.skeleton, rest), space=like.space, roles=like.roles)
    return _with_markers_of(other, tracks.with_tracks(blank, turned, moved).with_curves(scales))


def _with_markers_of(other: Take, conformed: Take) -> Take:
    """In the new units and axes, and moved as far as their bones were by other lengths."""
    if not other.markers:
        return conformed

    def convert(points: Array) -> Array:
        return conformed.space.from_stage(other.space.to_stage(points))

    points, parents = convert(marker_positions(other)), find_parents(other)
    if names := children(other, parents):
        old, new = (parent_poses(take, parents, names)[0] for take in (other, conformed))
        points[:, [other.markers.index(name) for name in names]] += new - convert(old)
    return with_markers(conformed, other.markers, points)


def _under_still_roots(other: Take, like: Take) -> Take:
    """Still joints above the hips get the values that they have in `like`, and the body stays where it is."""
    joints = sorted(carriers(other))
    helpers = {j for joint in joints for j in other.skeleton.lineage(joint)[:-1] if is_still(like, j)}
    channels = (c for c in (*like.curves, *other.curves) if like.skeleton.indices.get(c.target) in helpers)
    pinned = other.with_curves({c: np.full(other.frames, like.samples(c)[0]) for c in channels})
    if pinned is other:
        return other
    pose = world_pose(other, joints=joints)
    return with_world_pose(pinned, joints, Pose(pose.positions, pose.rotations))
