"""A performer who is not the solver's template, moving every joint through its range."""

from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.markers.marker_sets import SEGMENT_JOINTS, landmarks, subjects_among
from mocap_studio.demo.markers import CMU_NAMES, worn_markers
from mocap_studio.demo.walk import clean_walk
from mocap_studio.maths import quaternions
from mocap_studio.model.markers import marker_positions, with_markers
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Channel, Skeleton

CMU_ROLES = subjects_among(CMU_NAMES, {})[0].roles
LIMB_JOINTS = [side + name for side in ("Left", "Right") for name in ["UpLeg", "Leg", "Foot", "Arm", "ForeArm", "Hand"]]
_BACK = ((-8, 18), (-12, 12), (-10, 10))
_RANGES = {
    "Hips": ((-10, 10), (-120, 120), (-8, 8)),
    **dict.fromkeys(("Spine", "Spine1", "Spine2"), _BACK),
    **dict.fromkeys(("Neck", "Head"), ((-20, 20), (-30, 30), (-15, 15))),
    "Shoulder": ((0, 0), (-15, 15), (-8, 20)),
    "Arm": ((-50, 40), (-70, 15), (-75, 35)),
    "ForeArm": ((-60, 60), (-120, -5), (0, 0)),
    "Hand": ((0, 0), (-20, 20), (-50, 50)),
    "UpLeg": ((-80, 20), (-25, 25), (-10, 40)),
    "Leg": ((3, 110), (0, 0), (0, 0)),
    "Foot": ((-25, 35), (-15, 15), (-15, 15)),
}
_STRETCH = {"Leg": 0.9, "Foot": 1.07, "ForeArm": 1.1, "Hand": 0.92, "UpLeg": 1.12, "Arm": 1.1, "Spine1": 0.85}


def _kind(name):
    return name.removeprefix("Left").removeprefix("Right")


def range_of_motion(seconds=12, fps=30, seed=0):
    """The true skeleton."""
    walk, random = clean_walk(seconds=seconds, fps=fps), np.random.default_rng(seed)
    joints = [
        replace(j, offset=tuple(np.multiply(j.offset, _STRETCH.get(_kind(j.name), 1)))) for j in walk.skeleton.joints
    ]
    time, rhythms = np.arange(walk.frames) / fps, {}
    curves = {channel: np.zeros(walk.frames) for channel in walk.curves}
    curves |= {Channel("Hips", "ty"): 95 + 5 * np.sin(time), Channel("Hips", "tx"): 40 * np.sin(time / 2)}
    for joint in joints:
        for axis, (low, high) in zip("xyz", _RANGES.get(_kind(joint.name), ())):
            group = "Spine" if "Spine" in joint.name else joint.name.replace("Neck", "Head")
            pace, phase = rhythms.setdefault((group, axis), random.uniform((1, 0), (3, 7)))
            sign = -1 if joint.name.startswith("Right") and axis != "x" else 1
            curves[Channel(joint.name, "r" + axis)] = sign * (
                low + (high - low) * (1 + np.sin(pace * time + phase)) / 2
            )
    return replace(walk, name="range", skeleton=Skeleton(tuple(joints)), curves=curves)


def dressed(truth, roles=CMU_ROLES, noise=0.1, seed=0):
    """Its markers. Those at the far end of a limb's bone stay beside the joint there."""
    worn = worn_markers(truth, roles, noise, seed)
    points, turns, skeleton = marker_positions(worn), world_pose(truth).rotations, truth.skeleton
    for row, role in enumerate(roles.values()):
        joint, at = skeleton.index(SEGMENT_JOINTS[landmarks()[role].segment]), landmarks()[role].at
        if at and skeleton.names[joint].endswith(("Leg", "Arm", "Shoulder")) and np.linalg.norm(at) > 12:
            child = skeleton[skeleton.children[joint][0]]
            longer = np.multiply(child.offset, 1 - 1 / _STRETCH[_kind(child.name)])
            points[:, row] += quaternions.rotate(turns[:, joint], longer[:, None])
    return with_markers(worn, worn.markers, points)


def centre_errors(solved, truth, names=LIMB_JOINTS, prefix=""):
    """(joints, frames) in centimetres."""
    ours = solved.space.to_stage(world_pose(solved).positions[:, [solved.skeleton.index(prefix + n) for n in names]])
    return np.linalg.norm(ours - world_pose(truth).positions[:, [truth.skeleton.index(n) for n in names]], axis=0)
