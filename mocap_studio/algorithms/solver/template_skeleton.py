"""The skeleton that is solved: a performer of 175 cm in a T-pose, facing +Z, and how a body moves."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.algorithms.solver.linkage.pose_solver import PosePrior
from mocap_studio.algorithms.solver.linkage.tree import Tree
from mocap_studio.maths import Array, kinematics
from mocap_studio.model.skeleton import Vector

HEIGHT_CM = 175
Range = tuple[float, float, float]
"""Degrees about one axis: the standard deviation, and the two limits."""


@dataclass(frozen=True)
class Bone:
    name: str
    parent: str
    offset: Vector
    along: int
    """The axis that it twists about."""
    ranges: tuple[Range, Range, Range]
    order: str
    usual: Vector = (0, 0, 0)
    """Degrees."""
    tip: Vector | None = None


_FREE, _LOCKED = (300, -720, 720), (0, 0, 0)
_BACK = ((19, -35, 50), (13, -35, 35), (13, -35, 35))
_NECK = ((15, -55, 55), (20, -60, 60), (12, -45, 45))
_CENTRE = (
    Bone("Hips", "", (0, 0, 0), 1, (_FREE, _FREE, _FREE), "ZXY"),
    Bone("Spine", "Hips", (0, 9, -1), 1, _BACK, "ZXY"),
    Bone("Spine1", "Spine", (0, 12, 0), 1, _BACK, "ZXY"),
    Bone("Spine2", "Spine1", (0, 13, 0), 1, _BACK, "ZXY"),
    Bone("Neck", "Spine2", (0, 17, 0), 1, _NECK, "ZXY"),
    Bone("Head", "Neck", (0, 9, 2), 1, _NECK, "ZXY", tip=(0, 18, 0)),
)
_ARM = (
    Bone("Shoulder", "Spine2", (3, 12, 1), 0, ((10, -30, 30), (16, -45, 40), (16, -25, 55)), "ZYX"),
    Bone("Arm", "Shoulder", (15, 0, -1), 0, ((45, -140, 120), (60, -150, 80), (70, -130, 110)), "ZXY", (0, -10, -45)),
    Bone("ForeArm", "Arm", (29, 0, 0), 0, ((45, -120, 120), (60, -165, 8), (3, -20, 20)), "YZX", (0, -35, 0)),
    Bone("Hand", "ForeArm", (25, 0, 0), 0, ((10, -45, 45), (15, -50, 50), (30, -95, 95)), "ZYX", tip=(16, 0, 0)),
)
_LEG = (
    Bone("UpLeg", "Hips", (9, -5, 0), 1, ((50, -155, 55), (20, -75, 80), (25, -55, 100)), "XZY", (-10, 0, 0)),
    Bone("Leg", "UpLeg", (0, -44, 0), 1, ((60, -8, 165), (8, -40, 40), (2.5, -15, 15)), "XZY", (20, 0, 0)),
    Bone("Foot", "Leg", (0, -43, 0), 1, ((20, -55, 75), (12, -45, 45), (12, -45, 45)), "XZY"),
    Bone("ToeBase", "Foot", (0, -6, 13), 2, ((20, -80, 40), _LOCKED, _LOCKED), "XZY", tip=(0, -2, 7)),
)
_BEND_TOGETHER = (("Spine", "Spine1", 7), ("Spine1", "Spine2", 7), ("Neck", "Head", 16))
"""With the degrees by which they differ."""
_STARTS: tuple[dict[str, Vector], ...] = (
    {"Arm": (0, 0, -70), "ForeArm": (0, -30, 0), "UpLeg": (-10, 0, 0), "Leg": (20, 0, 0)},
    {"Arm": (40, -60, -20), "ForeArm": (50, -90, 0), "UpLeg": (-80, 0, 15), "Leg": (90, 0, 0)},
    {"Arm": (-70, -20, 45), "ForeArm": (-50, -60, 0), "UpLeg": (10, 20, 30), "Leg": (60, 0, 0)},
)
"""Poses of the left side from which a search sets out."""


def _sided(bone: Bone, side: str) -> Bone:
    parent = bone.parent if any(bone.parent == own.name for own in _CENTRE) else side + bone.parent
    bone = replace(bone, name=side + bone.name, parent=parent)
    if side == "Left":
        return bone
    x, y, z = bone.ranges
    return replace(
        bone,
        offset=(-bone.offset[0], *bone.offset[1:]),
        ranges=(x, (y[0], -y[2], -y[1]), (z[0], -z[2], -z[1])),
        usual=(bone.usual[0], -bone.usual[1], -bone.usual[2]),
        tip=bone.tip and (-bone.tip[0], *bone.tip[1:]),
    )


BONES = (*_CENTRE, *(_sided(bone, side) for limb in (_ARM, _LEG) for side in ("Left", "Right") for bone in limb))
NAMES = tuple(bone.name for bone in BONES)
PARENTS = tuple(NAMES.index(bone.parent) if bone.parent else -1 for bone in BONES)
OFFSETS = np.array([bone.offset for bone in BONES], float).T
TIPS = np.array([bone.tip or (0, 0, 0) for bone in BONES], float).T
LIMBS = np.array([NAMES.index(side + top) for side in ("Left", "Right") for top in ("Shoulder", "UpLeg")])
_SPREAD, _LOW, _HIGH = np.radians([bone.ranges for bone in BONES]).T


def sideless(name: str) -> str:
    return name.removeprefix("Left").removeprefix("Right")


def at_rest(offsets: Array) -> Array:
    """Where the joints (3, joints) are in the T-pose, from the hips."""
    joints = np.zeros(offsets.shape)
    for joint, parent in enumerate(PARENTS[1:], 1):
        joints[:, joint] = joints[:, parent] + offsets[:, joint]
    return joints


def in_world(offsets: Array, hips: Array, rotations: Array) -> tuple[Array, Array]:
    """The joints' places (3, joints, frames) and turns (4, joints, frames), from local rotations."""
    places, turns = np.repeat(offsets[..., None], hips.shape[1], axis=2), rotations.copy()
    places[:, 0] = hips
    kinematics.to_world(kinematics.generations(PARENTS), places, turns)
    return places, turns


def tree_for(carriers: Array) -> Tree:
    """A joint that moves none of these markers stays at rest."""
    tree = Tree(PARENTS, np.array([bone.along for bone in BONES]), _SPREAD > 0, carriers)
    return replace(tree, free=tree.free & tree.moves.any(axis=1))


def habits_of(tree: Tree) -> PosePrior:
    stiffness = np.diag(tree.of_freedoms(_SPREAD, 1000.0) ** -2.0)
    for first, second, degrees in _BEND_TOGETHER:
        a, b = (np.eye(len(stiffness))[tree.owners == NAMES.index(name)] for name in (first, second))
        if len(a) == len(b):
            stiffness += (a - b).T @ (a - b) / np.radians(degrees) ** 2
    usual = tree.of_freedoms(np.radians([bone.usual for bone in BONES]).T)
    low, high = tree.of_freedoms(_LOW, -np.inf), tree.of_freedoms(_HIGH, np.inf)
    return PosePrior(usual[:, None], stiffness, low[:, None], high[:, None])


def starts_of(tree: Tree) -> Array:
    mirror = np.array([(1, -1, -1) if name.startswith("Right") else (1, 1, 1) for name in NAMES])
    tables = (np.radians([start.get(sideless(name), (0, 0, 0)) for name in NAMES]) * mirror for start in _STARTS)
    return np.array([tree.of_freedoms(table.T) for table in tables]).T
