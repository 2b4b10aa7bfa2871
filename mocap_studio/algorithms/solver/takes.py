"""Solved skeletons and calibrations as takes, and back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.markers.marker_sets import Subject, subjects
from mocap_studio.algorithms.markers.marker_sets.catalogue import spelling
from mocap_studio.algorithms.markers.marker_sets.names import split_names
from mocap_studio.algorithms.solver.attachment import usual_carriers
from mocap_studio.algorithms.solver.calibrating import Calibration
from mocap_studio.algorithms.solver.keypoints.fingers import Finger
from mocap_studio.algorithms.solver.motion import SolvedMotion
from mocap_studio.algorithms.solver.subject import Performer
from mocap_studio.algorithms.solver.template_skeleton import BONES, NAMES, PARENTS, TIPS, at_rest
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, quaternions
from mocap_studio.model.building import euler_curves
from mocap_studio.model.markers import marker_curves
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import TRANSLATIONS, Channel, Joint, Skeleton, as_vector, rotation_kinds
from mocap_studio.model.take import Take

_SAMPLED_FRAMES = 200


def joint_names(prefix: str) -> list[str]:
    return [f"{prefix}:{name}" if prefix else name for name in NAMES]


def skeleton_take(
    like: Take, prefix: str, calibration: Calibration, motion: SolvedMotion, fingers: Sequence[Finger] = ()
) -> Take:
    """The skeleton alone, with the time and space of `like`."""
    space, names = like.space, joint_names(prefix)
    axes = dict(zip("XYZ", ("XYZ"[axis] for axis in np.abs(space.stage_axes).argmax(axis=1))))
    joints: list[Joint] = []
    curves = {Channel(names[0], kind): row.copy() for kind, row in zip(TRANSLATIONS, space.from_stage(motion.hips))}

    def add(name: str, parent: int, offset: Array, tip: Array | None, order: str, turns: Array) -> int:
        order = "".join(axes[axis] for axis in order)
        channels = (TRANSLATIONS if parent < 0 else ()) + rotation_kinds(order)
        at, *ends = (as_vector(space.from_stage(one).round(9)) for one in (offset, tip) if one is not None)
        joints.append(Joint(name, parent, at, channels, order, tuple(ends)))
        curves.update(euler_curves(name, order, np.vstack([turns[0], space.from_stage(turns[1:]) * space.cm_per_unit])))
        return len(joints) - 1

    # The root's heading is outermost, so that a turn on the spot is one curve.
    rows = [add(names[0], -1, _standing(calibration), None, "YXZ", motion.rotations[:, 0])]
    for index, bone in enumerate(BONES[1:], 1):
        own = [finger for finger in fingers if finger.hand == index]
        offset, tip = calibration.bones[:, index], calibration.tips[:, index] if bone.tip and not own else None
        rows.append(add(names[index], rows[PARENTS[index]], offset, tip, bone.order, motion.rotations[:, index]))
        for finger in own:
            parent = rows[index]
            for link, name in enumerate(finger.names):
                name, tip = f"{prefix}:{name}" if prefix else name, finger.offsets[:, 3] if link == 2 else None
                parent = add(name, parent, finger.offsets[:, link], tip, "ZYX", finger.rotations[:, link])
    return Take(like.name, motion.hips.shape[1], like.timebase, Skeleton(tuple(joints)), curves, space)


def calibration_take(like: Take, prefix: str, performer: Performer, calibration: Calibration) -> Take:
    """One frame: the T-pose, wearing its markers."""
    hips = _standing(calibration)[:, None]
    take = skeleton_take(
        like, prefix, calibration, SolvedMotion(hips, quaternions.identity(len(NAMES), 1), np.empty(0))
    )
    points = (
        hips + at_rest(calibration.bones)[:, performer.carriers] + calibration.shape_for(performer)[:, len(NAMES) :]
    )
    worn = marker_curves(performer.markers, like.space.from_stage(points)[..., None])
    roles = {name: role for name, role in like.marker_roles.items() if name in performer.markers}
    return replace(take, curves={**take.curves, **worn}, marker_roles=roles)


def calibration_in(source: Take, performer: Performer, own_markers: Sequence[str]) -> Calibration:
    """From a calibration take, or any solved one. own_markers: all markers of the performer's take."""
    subject = _same_subject(source, performer.name)
    joints, space = _solved_joints(source, subject.name), source.space
    if subject.keypoints:
        return bones_in(source, subject.name)
    frames = np.unique(np.linspace(0, source.frames - 1, _SAMPLED_FRAMES).astype(int))
    pose, worn = world_pose(source, frames), Performer.of(source, subject)
    theirs, ours = split_names(source.markers), split_names(tuple(own_markers))
    # One frame cannot show which bone a marker moves with, so that is as in the performer's own take.
    keys = dict(zip(performer.markers, _keys(performer, ours)))
    carriers, worn_keys = dict(zip(keys.values(), performer.carriers)), _keys(worn, theirs)
    holders = joints[[carriers.get(key, key[1]) for key in worn_keys]]
    arms = space.from_stage(worn.points[..., frames]) - pose.positions[:, holders]
    local = space.to_stage(quaternions.rotate(quaternions.inverse(pose.rotations[:, holders]), arms))
    offsets = {
        key: np.nanmedian(local[:, row], axis=1)
        for row, key in enumerate(worn_keys)
        if np.isfinite(local[0, row]).any()
    }
    markers = {name: offsets[key] for name, key in keys.items() if key in offsets}
    return replace(bones_in(source, subject.name), markers=markers)


def bones_in(source: Take, name: str) -> Calibration:
    """The skeleton of a calibration or a solved take, without its markers. name: the performer's."""
    found = subjects(source)
    joints, space = _solved_joints(source, _same_subject(source, name).name if found else name), source.space
    bones = space.to_stage(np.array([source.skeleton[joint].offset for joint in joints]).T)
    bones[:, 0] = 0
    ends = [source.skeleton[joint].tips for joint in joints]
    tips = np.array([space.to_stage(np.array(end[0])) if end else usual for end, usual in zip(ends, TIPS.T)]).T
    return Calibration(bones, tips, {})


def _solved_joints(source: Take, name: str) -> Array:
    prefix = next((p for p in (name, "") if set(joint_names(p)) <= source.skeleton.indices.keys()), None)
    if prefix is None:
        raise MocapError(f"{source.name} is no calibration: it has no solved skeleton. Calibrate a skeleton first.")
    return np.array([source.skeleton.index(joint) for joint in joint_names(prefix)])


def _keys(performer: Performer, split: Mapping[str, tuple[str, str]]) -> list[tuple[str, int]]:
    """What each marker is matched by: its name without the prefix, and the bone of its role."""
    return [
        (spelling(split[name][1]), joint) for name, joint in zip(performer.markers, usual_carriers(performer.roles))
    ]


def _same_subject(source: Take, name: str) -> Subject:
    found = subjects(source)
    if not found:
        raise MocapError(f"{source.name} is no calibration: it has no body markers. Save calibrations as .mocap.")
    if len(found) == 1:
        return found[0]
    if same := [subject for subject in found if subject.name == name]:
        return same[0]
    others = ", ".join(subject.name or "one without a name" for subject in found)
    raise MocapError(f"{source.name} has no calibration for {name or 'a performer without a name'}. It has {others}.")


def _standing(calibration: Calibration) -> Array:
    """Where the hips are when the toes' ends are on the floor."""
    return np.array([0, -(at_rest(calibration.bones) + calibration.tips)[1].min(), 0])
