"""A generated performer in a known marker set, in many poses: the example for a take that has no label at all."""

from __future__ import annotations

import tomllib
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from mocap_studio.algorithms.markers.marker_sets import SEGMENT_JOINTS, landmarks, subjects_among
from mocap_studio.algorithms.solver.template_skeleton import BONES, NAMES, OFFSETS, in_world, sideless
from mocap_studio.installation import RESOURCES
from mocap_studio.maths import Array, euler, quaternions

_POSES = 96
_PLACING_CM, _ALONG_A_BONE_CM = 1.2, 5.0
"""How far from its usual place a marker is stuck. One that has no landmark is often higher on one side."""
_TRUNK_SHARE = 0.25
"""Of a joint's usual range."""


class Example(NamedTuple):
    title: str
    names: tuple[str, ...]
    points: Array
    """(3, names, poses) in centimetres, with Y up."""


@cache
def examples() -> tuple[Example, ...]:
    return tuple(map(_example, tomllib.loads((RESOURCES / "marker_layouts.toml").read_text("utf-8"))["layout"]))


def _example(layout: dict[str, Any]) -> Example:
    random, places = np.random.default_rng(0), {}
    for pattern in layout["names"].split():
        at = layout["at"].get(pattern)
        for side, sign in zip(layout["sides"], (1, -1)) if "*" in pattern else [("", 1)]:
            places[pattern.replace("*", side)] = at and np.array(at) * [sign, 1, 1]
    roles, (joints, turns) = subjects_among(tuple(places), {})[0].roles, _poses(random)
    points = []
    for name, at in places.items():
        landmark = landmarks()[roles[name]]
        joint, loose = NAMES.index(SEGMENT_JOINTS[landmark.segment]), np.full((3, 1), _PLACING_CM)
        loose[BONES[joint].along] = _PLACING_CM if landmark.at else _ALONG_A_BONE_CM
        offsets = np.array(landmark.at if at is None else at)[:, None] + random.normal(0, loose, (3, _POSES))
        points.append(joints[:, joint] + quaternions.rotate(turns[:, joint], offsets))
    return Example(layout["title"], tuple(places), np.stack(points, axis=1))


def _poses(random: np.random.Generator) -> tuple[Array, Array]:
    """Of someone who stands or walks, with the arms anywhere from hanging to a T."""
    stride = np.sin(random.uniform(0, 2 * np.pi, _POSES)) * random.integers(0, 2, _POSES)
    droop = np.where(stride, 78, random.uniform(0, 80, _POSES))
    rotations = []
    for bone in BONES:
        side = -1 if bone.name.startswith("Right") else 1
        ahead, spread = stride * side, np.minimum([own[0] for own in bone.ranges], 30)[:, None]
        x, y, z = random.normal(0, _TRUNK_SHARE * spread, (3, _POSES)) * (bone.name != "Hips")
        match sideless(bone.name):
            case "Arm":
                y, z = y + 20 * ahead, z - droop
            case "ForeArm":
                x, y = x + random.uniform(-50, 20, _POSES), -random.uniform(5, 45, _POSES)
            case "UpLeg":
                x = x / 2 - 22 * ahead - 5
            case "Leg":
                x = 8 + random.uniform(0, 45, _POSES) * np.maximum(-ahead, 0)
        angles = dict(zip("XYZ", (x, y * side, z * side)))
        rotations.append(euler.to_quaternions(np.array([angles[axis] for axis in bone.order]), bone.order))
    return in_world(OFFSETS, np.zeros((3, _POSES)), np.stack(rotations, axis=1))
