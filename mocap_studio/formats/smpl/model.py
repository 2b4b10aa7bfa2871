"""The SMPL family's joints, on a figure of our own: 1.72 m, in a T-pose, facing +Z with Y up.

The models' own offsets are licensed, and depend on the shape. Rotations carry over, as both rest in the same axes.
"""

from __future__ import annotations

from collections.abc import Sequence

from mocap_studio.model.skeleton import TRANSLATIONS, Joint, Skeleton, Vector, rotation_kinds

ORDER = "ZXY"
SOLE = 0.02
"""Metres from the ball of the foot down to the floor."""
ANKLE, PELVIS = 0.08, 0.95
"""Their heights at rest."""
USUAL_PELVIS = (0.0, -0.22, 0.03)
"""Roughly where the models have the pelvis when `trans` is zero."""
_SIDES = ("left", "right")
_FINGERS = {"index": 0.025, "middle": 0.005, "pinky": -0.035, "ring": -0.015}
"""In the models' order, with each knuckle's place across the hand."""

_BONES: dict[str, tuple[str, Vector]] = {
    "pelvis": ("", (0.0, PELVIS, 0.0)),
    "*_hip": ("pelvis", (0.08, -0.08, 0.0)),
    "spine1": ("pelvis", (0.0, 0.11, -0.01)),
    "*_knee": ("*_hip", (0.01, -0.39, 0.0)),
    "spine2": ("spine1", (0.0, 0.13, 0.0)),
    "*_ankle": ("*_knee", (0.0, -0.4, -0.02)),
    "spine3": ("spine2", (0.0, 0.07, 0.01)),
    "*_foot": ("*_ankle", (0.01, SOLE - ANKLE, 0.13)),
    "neck": ("spine3", (0.0, 0.2, -0.02)),
    "*_collar": ("spine3", (0.07, 0.12, -0.01)),
    "head": ("neck", (0.0, 0.09, 0.03)),
    "*_shoulder": ("*_collar", (0.11, 0.03, -0.01)),
    "*_elbow": ("*_shoulder", (0.27, 0.0, 0.0)),
    "*_wrist": ("*_elbow", (0.25, 0.0, 0.0)),
    "*_hand": ("*_wrist", (0.08, 0.0, 0.0)),
    "jaw": ("head", (0.0, -0.01, 0.02)),
    "*_eye": ("head", (0.03, 0.06, 0.08)),
    **{f"*_{finger}1": ("*_wrist", (0.09, 0.0, across)) for finger, across in _FINGERS.items()},
    **{f"*_{finger}{n}": (f"*_{finger}{n - 1}", (0.07 / n, 0.0, 0.0)) for finger in _FINGERS for n in (2, 3)},
    "*_thumb1": ("*_wrist", (0.03, -0.015, 0.03)),
    **{f"*_thumb{n}": (f"*_thumb{n - 1}", (0.025, -0.005, 0.02)) for n in (2, 3)},
}
"""Each joint's parent, and its offset in metres, on the left."""
_TIPS: dict[str, Vector] = {
    "head": (0.0, 0.17, 0.0),
    "*_foot": (0.0, 0.0, 0.06),
    "*_wrist": (0.16, 0.0, 0.0),
    "*_hand": (0.08, 0.0, 0.0),
    "*_thumb3": (0.02, 0.0, 0.015),
    **{f"*_{finger}3": (0.02, 0.0, 0.0) for finger in _FINGERS},
}

_PAIRED = tuple(dict.fromkeys(name.replace("*", side) for name in _BONES for side in _SIDES))
BODY = _PAIRED[:22]
_HANDS = tuple(f"{side}_{finger}{n}" for side in _SIDES for finger in (*_FINGERS, "thumb") for n in (1, 2, 3))
MODELS = {"smpl": _PAIRED[:24], "smplh": BODY + _HANDS, "smplx": (*BODY, "jaw", "left_eye", "right_eye", *_HANDS)}
"""The joints in the order of `poses`."""
JOINTS_BY_COUNT = {len(joints): joints for joints in (BODY, *MODELS.values())}

_LIMB_ROLES = {"thigh": "hip", "shin": "knee", "foot": "ankle", "toe": "foot"}
_LIMB_ROLES |= {"clavicle": "collar", "upper-arm": "shoulder", "forearm": "elbow", "hand": "wrist"}
ROLES = {"hips": "pelvis", "chest": "spine3", "head": "head"}
ROLES |= {f"{side}-{role}": f"{side}_{joint}" for side in _SIDES for role, joint in _LIMB_ROLES.items()}


def parents_of(joints: Sequence[str]) -> dict[str, str]:
    return {name: _BONES[_either(name)][0].replace("*", name.partition("_")[0]) for name in joints}


def skeleton_of(joints: Sequence[str]) -> Skeleton:
    parents, built = parents_of(joints), []
    for name, parent in parents.items():
        offset, tip = _BONES[_either(name)][1], _TIPS.get(_either(name))
        tips = (_on_its_side(name, tip),) if tip and (name == "head" or name not in parents.values()) else ()
        channels = TRANSLATIONS * (not parent) + rotation_kinds(ORDER)
        above = joints.index(parent) if parent else -1
        built.append(Joint(name, above, _on_its_side(name, offset), channels, ORDER, tips))
    return Skeleton(tuple(built))


def _either(name: str) -> str:
    return name.replace("left", "*").replace("right", "*")


def _on_its_side(name: str, left: Vector) -> Vector:
    return (0.0 - left[0], left[1], left[2]) if name.startswith("right") else left
