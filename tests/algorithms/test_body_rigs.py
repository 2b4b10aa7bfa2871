"""Roles on generated skeletons in the common conventions, and on skeletons that are no humanoids."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap_studio.algorithms.body import bodies, body_of
from mocap_studio.algorithms.body.mirroring import mirror_motion
from mocap_studio.model import tracks
from mocap_studio.model.skeleton import TRANSLATIONS, Joint, Skeleton, rotation_kinds
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase
from tests.builders import oracle_points

PARTS = ("thigh", "shin", "foot", "toe", "clavicle", "upper-arm", "forearm", "hand")
OFFSETS = ((9, -4, 0), (0, -44, 0), (0, -42, 0), (0, -6, 14), (3, 16, 0), (15, 0, 0), (29, 0, 0), (26, 0, 0))
HUMAN_IK = ("Hips Spine Spine1 Neck Head", "UpLeg Leg Foot ToeBase Shoulder Arm ForeArm Hand")
RIGS = {
    "humanik": ("{}", "{Side}{}", *HUMAN_IK),
    "mixamo": ("mixamorig:{}", "mixamorig:{Side}{}", *HUMAN_IK),
    "unreal": (
        "{}",
        "{}_{s}",
        "pelvis spine_01 spine_02 neck_01 head",
        "thigh calf foot ball clavicle upperarm lowerarm hand",
    ),
    "biped": (
        "Bip01 {}",
        "Bip01 {S} {}",
        "Pelvis Spine Spine1 Neck Head",
        "Thigh Calf Foot Toe0 Clavicle UpperArm Forearm Hand",
    ),
    "rigify": (
        "DEF-{}",
        "DEF-{}.{S}",
        "spine spine.001 spine.002 spine.004 spine.006",
        "thigh shin foot toe shoulder upper_arm forearm hand",
    ),
    "vrm": (
        "J_Bip_C_{}",
        "J_Bip_{S}_{}",
        "Hips Spine Chest Neck Head",
        "UpperLeg LowerLeg Foot ToeBase Shoulder UpperArm LowerArm Hand",
    ),
    "asf": (
        "{}",
        "{s}{}",
        "root lowerback thorax lowerneck head",
        "femur tibia foot toes clavicle humerus radius wrist",
    ),
}


def take_of(rows, nameless=False):
    """rows: name, parent's name, offset."""
    names, joints = [row[0] for row in rows], []
    for n, (name, parent, offset) in enumerate(rows):
        tips = () if any(row[1] == name for row in rows) else (tuple(0.4 * x for x in offset),)
        channels = TRANSLATIONS * (not parent) + rotation_kinds("ZXY")
        joints.append(
            Joint(f"j{n}" if nameless else name, names.index(parent) if parent else -1, offset, channels, "ZXY", tips)
        )
    skeleton, random = Skeleton(tuple(joints)), np.random.default_rng(0)
    curves = {
        c: random.uniform(-12, 12, 20) * (".001" not in names[skeleton.index(c.target)]) for c in skeleton.channels
    }
    return Take("rig", 20, Timebase(Fraction(30)), skeleton, curves)


def humanoid(rig):
    centre, sided, trunk, limbs = RIGS[rig]
    trunk = [centre.format(name) for name in trunk.split()]
    rows = [("root", "", (0, 0, 0))] * (rig == "unreal")
    rows += [(name, parent, (0, 16, 0)) for name, parent in zip(trunk, ["root" * len(rows), *trunk])]
    roles = {"hips": trunk[0], "head": trunk[4]}
    for side, sign in (("right", -1), ("left", 1)):
        for part, stem, (x, y, z) in zip(PARTS, limbs.split(), OFFSETS):
            name = roles[f"{side}-{part}"] = sided.format(stem, Side=side.title(), S=side[0].upper(), s=side[0])
            if part in ("thigh", "clavicle"):
                parent = trunk[2 * (part == "clavicle") + (rig == "biped")]
            if part in ("shin", "foot", "forearm", "hand") and rig in ("unreal", "rigify"):
                rows.append(
                    (f"{parent}.001" if rig == "rigify" else f"twist_{parent}", parent, (sign * x / 2, y / 2, 0))
                )
                if rig == "rigify":
                    parent, x, y = rows[-1][0], x / 2, y / 2
            rows.append((name, parent, (sign * x, y, z)))
            parent = name
        rows += [(f"{name}_finger{n}", name, (sign * 8, 0, 2 * n)) for n in range(3)]
    if rig == "unreal":
        rows += [
            ("ik_foot_root", "root", (0, 0, 0)),
            ("ik_hand_root", "root", (0, 0, 0)),
            ("ik_hand_gun", "ik_hand_root", (-70, 140, 0)),
        ]
        rows += [
            ("ik_foot_l", "ik_foot_root", (9, 8, 0)),
            ("ik_foot_r", "ik_foot_root", (-9, 8, 0)),
            ("ik_hand_l", "ik_hand_gun", (140, 0, 0)),
        ]
    return rows, roles


@pytest.mark.parametrize("nameless", [False, True])
@pytest.mark.parametrize("rig", RIGS)
def test_the_roles_of_common_rigs(rig, nameless):
    rows, expected = humanoid(rig)
    found = {role: rows[joint][0] for role, joint in body_of(take_of(rows, nameless)).roles.items()}
    if nameless and rig == "biped":
        expected["hips"] = "Bip01 Spine"  # only its name tells the pelvis from a helper above the legs' parent
    assert {role: found.get(role) for role in expected} == expected


def legs(parent, tag, places, bone):
    return [
        (f"{tag}{n}_{k}", f"{tag}{n}_{k - 1}" if k else parent, bone if k else place)
        for n, place in enumerate(places)
        for k in range(3)
    ]


BACK = [("a", "", (0, 0, 0)), ("b", "a", (0, 0, 40)), ("c", "b", (0, 0, 40))]
SIDEWAYS = [(9, 0, 0), (-9, 0, 0)]
OTHERS = {
    "chain": BACK + legs("c", "link", [(0, 0, 40)], (0, 0, 40)),
    "prop": BACK[:1],
    "hand": BACK + legs("c", "finger", [(n, 0, 8) for n in range(5)], (0, 0, 3)),
    "spider": BACK + [row for top in "abc" for row in legs(top, f"leg_{top}", SIDEWAYS, (0, -30, 0))],
}


@pytest.mark.parametrize("kind", OTHERS)
def test_other_skeletons_have_no_body(kind):
    assert bodies(take_of(OTHERS[kind])) == ()


def test_mirroring_is_exact_whatever_the_joints_own_axes():
    plain = take_of(humanoid("humanik")[0])
    axes = Rotation.random(len(plain.skeleton), 1)
    joints = []
    for joint, own in zip(plain.skeleton.joints, axes):
        above = axes[joint.parent].inv() if joint.parent >= 0 else Rotation.identity()
        pre = tuple((above * own).as_quat(scalar_first=True))
        tips = tuple(tuple(own.inv().apply(tip)) for tip in joint.tips)
        joints.append(replace(joint, offset=tuple(above.apply(joint.offset)), pre_rotation=pre, tips=tips))
    take = replace(plain, skeleton=Skeleton(tuple(joints)))
    body = body_of(take)
    twins = [body.opposite(joint) for joint in range(len(joints))]
    after = oracle_points(tracks.with_tracks(take, *mirror_motion(take, body)))[:, : len(joints)]
    np.testing.assert_allclose(after, oracle_points(take)[:, twins] * [-1, 1, 1], atol=1e-6)
