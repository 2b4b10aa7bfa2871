"""A rig built as Unreal's mannequin is: a group, a root bone, and IK bones beside the pelvis."""

from dataclasses import replace

import numpy as np

from mocap_studio.model.skeleton import Joint, Skeleton, rotation_kinds
from mocap_studio.model.space import Space
from tests.builders import oracle_points
from tests.rigs import character

FOLLOWED = {f"ik_{name}": name for name in ("foot_l", "foot_r", "hand_l", "hand_r")} | {"ik_hand_gun": "hand_r"}
_PARENTS = {
    "ik_foot_root": "root",
    "ik_foot_l": "ik_foot_root",
    "ik_foot_r": "ik_foot_root",
    "ik_hand_root": "root",
    "ik_hand_gun": "ik_hand_root",
    "ik_hand_l": "ik_hand_gun",
    "ik_hand_r": "ik_hand_gun",
}


def paths(take):
    """Each joint's (frames, 3), in the take's units and axes."""
    return dict(zip(take.skeleton.names, oracle_points(take).swapaxes(0, 1)))


def mannequin():
    bare = character("unreal", space=Space("z"))[0]
    turning = rotation_kinds("ZXY")
    joints = [Joint("SK_Hero", -1, channels=turning, is_group=True), Joint("root", 0, channels=turning)]
    body = bare.skeleton.branch(bare.skeleton.index("pelvis"))
    for joint in (bare.skeleton[index] for index in body):
        names = [own.name for own in joints]
        parent = "root" if joint.name == "pelvis" else bare.skeleton.names[joint.parent]
        joints.append(replace(joint, parent=names.index(parent)))
    places = {name: path[0] for name, path in paths(bare).items()}
    for name, parent in _PARENTS.items():
        here, above = (places[FOLLOWED[one]] if one in FOLLOWED else np.zeros(3) for one in (name, parent))
        joints.append(Joint(name, [own.name for own in joints].index(parent), tuple(here - above), turning))
    skeleton = Skeleton(tuple(joints))
    return bare.with_skeleton(skeleton, {c: bare.curves.get(c, np.zeros(1)) for c in skeleton.channels})
