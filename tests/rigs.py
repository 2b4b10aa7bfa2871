"""Characters in the common naming conventions, with the hierarchies that their tools export."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
from scipy.spatial.transform import Rotation

from mocap_studio.model.skeleton import TRANSLATIONS, Channel, Joint, Skeleton, rotation_kinds
from mocap_studio.model.space import Space
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase

STAGE = Space()
PARTS = ("thigh", "shin", "foot", "toe", "clavicle", "upper-arm", "forearm", "hand")
HUMAN_IK = "UpLeg Leg Foot ToeBase Shoulder Arm ForeArm Hand", "Thumb Index Middle Ring Pinky"
CONVENTIONS = {
    # The forms of central and sided names; hips to chest; neck to head; PARTS; fingers; the form of a knuckle's name.
    "cmu": ("{}", "{Side}{}", "Hips LowerBack Spine Spine1", "Neck Neck1 Head", HUMAN_IK[0], "", ""),
    "humanik": ("Hero:{}", "Hero:{Side}{}", "Hips Spine Spine1", "Neck Head", *HUMAN_IK, "Hand{f}{n}"),
    "mixamo": ("mixamorig:{}", "mixamorig:{Side}{}", "Hips Spine Spine1 Spine2", "Neck Head", *HUMAN_IK, "Hand{f}{n}"),
    "unreal": (
        "{}",
        "{}_{s}",
        "pelvis spine_01 spine_02 spine_03 spine_04 spine_05",
        "neck_01 neck_02 head",
        "thigh calf foot ball clavicle upperarm lowerarm hand",
        "thumb index middle ring pinky",
        "{f}_0{n}",
    ),
    "biped": (
        "Bip01 {}",
        "Bip01 {S} {}",
        "Pelvis Spine Spine1 Spine2",
        "Neck Head",
        "Thigh Calf Foot Toe0 Clavicle UpperArm Forearm Hand",
        "0 1 2 3 4",
        "Finger{f}{later}",
    ),
    "rigify": (
        "DEF-{}",
        "DEF-{}",
        "spine spine.001 spine.002 spine.003",
        "spine.004 spine.005 spine.006",
        "thigh shin foot toe shoulder upper_arm forearm hand",
        "thumb f_index f_middle f_ring f_pinky",
        "{f}.0{n}",
    ),
    "vrm": (
        "J_Bip_C_{}",
        "J_Bip_{S}_{}",
        "Hips Spine Chest UpperChest",
        "Neck Head",
        "UpperLeg LowerLeg Foot ToeBase Shoulder UpperArm LowerArm Hand",
        "Thumb Index Middle Ring Little",
        "{f}{n}",
    ),
}


def _places(convention, legs, arms, droop):
    """Rows of name, parent's name and place in centimetres; and the joint of each role and knuckle."""
    centre, sided, back, neck, limbs, digits, knuckle = CONVENTIONS[convention]
    sided += ".{S}" * (convention == "rigify")
    back, neck = ([centre.format(name) for name in names.split()] for names in (back, neck))
    hip = 8 + 86 * legs
    rows = [
        (name, "", np.zeros(3))
        for name in {"unreal": ["root"], "vrm": ["Root"], "biped": ["Bip01"]}.get(convention, [])
    ]
    heights = np.r_[np.linspace(4, 36, len(back)), np.linspace(54, 66, len(neck))] + hip
    for name, height in zip(back + neck, heights):
        rows.append((name, rows[-1][0] if rows else "", np.array([0, height, 0])))
    roles = {"hips": back[0], "chest": back[-1], "head": neck[-1]}
    for side, sign in (("left", 1), ("right", -1)):

        def add(stem, parent, place, side=side, sign=sign):
            name = sided.format(stem, Side=side.title(), S=side[0].upper(), s=side[0])
            rows.append((name, parent, np.multiply(place, [sign, 1, 1])))
            return name

        def on_arm(x, z=0):
            return np.array([17, hip + 50, 0]) + Rotation.from_euler("z", -droop, degrees=True).apply([x * arms, 0, z])

        places = [
            (9, hip, 0),
            (9, hip - 44 * legs, 0),
            (9, 8, 0),
            (9, 2, 14),
            (3, hip + 50, 0),
            *map(on_arm, (0, 29, 55)),
        ]
        biped, parent = convention == "biped", ""
        for number, (part, stem, place) in enumerate(zip(PARTS, limbs.split(), places)):
            parent = {"thigh": back[biped], "clavicle": neck[0] if biped else back[-1]}.get(part) or parent
            if part in ("shin", "foot", "forearm", "hand"):
                middle, above = np.add(place, places[number - 1]) / 2, limbs.split()[number - 1]
                if convention == "unreal":
                    roles[f"{side}-{part}-twist"] = add(f"{above}_twist_01", parent, middle)
                elif convention == "humanik":
                    parent = roles[f"{side}-{part}-twist"] = add(f"{above}Roll", parent, middle)
                elif convention == "rigify":
                    rows.append((f"{parent}.001", parent, middle * [sign, 1, 1]))
                    parent = rows[-1][0]
                elif biped and part == "hand":
                    roles[f"{side}-{part}-twist"] = add("ForeTwist", roles[f"{side}-upper-arm"], places[number - 1])
            parent = roles[f"{side}-{part}"] = add(stem, parent, place)
        for number, finger in enumerate(digits.split()):
            parent, across = roles[f"{side}-hand"], 5 - 2 * number
            if number and convention in ("unreal", "rigify"):
                palm = f"{finger}_metacarpal" if convention == "unreal" else f"palm.0{number}"
                parent = add(palm, parent, on_arm(57, across / 2))
            for n in (1, 2, 3):
                place = on_arm(61 + 3 * n, across) if number else on_arm(55 + 2 * n, 1 + 2 * n)
                stem = knuckle.format(f=finger, n=n, later=n - 1 or "")
                parent = roles[f"{side}-finger-{number}-{n}"] = add(stem, parent, place)
        if convention == "unreal":
            add("ik_foot", "root", places[2])
        if convention == "rigify":
            add("pelvis", back[0], (0, hip + 4, 0))
            add("breast", back[-1], (10, hip + 38, 5))
    return rows, roles


def character(convention, legs=1.0, arms=1.0, droop=0.0, axes="world", space=STAGE):
    """A take of one frame, and its joints by role. droop: degrees by which the arms hang below a T.

    axes: world; oriented, for random ones held in pre-rotations; or keyed, for the same held in the curves.
    """
    rows, roles = _places(convention, legs, arms, droop)
    names, random = [row[0] for row in rows], np.random.default_rng(1)
    places = [space.from_stage(row[2]) for row in rows]
    turns = [Rotation.identity() if axes == "world" else Rotation.random(rng=random) for _ in rows]
    joints, curves = [], {}
    for index, (name, above, _) in enumerate(rows):
        parent, order = names.index(above) if above else -1, ("XYZ", "ZXY", "YZX")[index % 3]
        back = turns[parent].inv() if above else Rotation.identity()
        bone, local = places[index] - places[parent] * bool(above), back * turns[index]
        ahead = (
            space.from_stage(np.array([0, 0, 6.0])) if name in (roles["left-toe"], roles["right-toe"]) else 0.4 * bone
        )
        tips = () if any(row[1] == name for row in rows) else (tuple(turns[index].inv().apply(ahead)),)
        channels = TRANSLATIONS * (not above or name == roles["hips"]) + rotation_kinds(order)
        joint = Joint(name, parent, tuple(back.apply(bone)), channels, order, tips)
        if axes == "oriented":
            joint = replace(joint, pre_rotation=tuple(np.roll(local.as_quat(), 1)))
        values = dict(zip(TRANSLATIONS, joint.offset))
        values |= dict(zip(rotation_kinds(order), local.as_euler(order, degrees=True) * (axes == "keyed")))
        curves |= {Channel(name, kind): np.array([values[kind]]) for kind in channels}
        joints.append(joint)
    return Take(convention, 1, Timebase(Fraction(30)), Skeleton(tuple(joints)), curves, space), roles
