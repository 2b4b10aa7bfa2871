"""VRM's humanoid bones, and which joints of a take they are."""

from __future__ import annotations

from mocap_studio.algorithms.body import SIDES, Body
from mocap_studio.algorithms.retarget.fingers import fingers
from mocap_studio.model.names import words
from mocap_studio.model.take import Take

EXTENSION = "VRMC_vrm_animation"
GAZE = ("lookAtYaw", "lookAtPitch")
"""The scalar channels of the gaze, in degrees."""
PRESETS = (
    *("happy", "angry", "sad", "relaxed", "surprised", "neutral", "aa", "ih", "ou", "ee", "oh"),
    *("blink", "blinkLeft", "blinkRight"),
)
_LIMB_BONES = {"thigh": "UpperLeg", "shin": "LowerLeg", "foot": "Foot", "toe": "Toes"}
_LIMB_BONES |= {"clavicle": "Shoulder", "upper-arm": "UpperArm", "forearm": "LowerArm", "hand": "Hand"}
_BONES_BY_ROLE = {"hips": "hips", "head": "head"}
_BONES_BY_ROLE |= {f"{side}-{role}": side + bone for side in SIDES for role, bone in _LIMB_BONES.items()}
_SPINE = ("spine", "chest", "upperChest")
REQUIRED = ("spine", *(bone for bone in _BONES_BY_ROLE.values() if not bone.endswith(("Toes", "Shoulder"))))
_KNUCKLES, _THUMB_KNUCKLES = ("Proximal", "Intermediate", "Distal"), ("Metacarpal", "Proximal", "Distal")


def roles_of(bones: dict[str, str]) -> dict[str, str]:
    """From the joints' names by bone, to those by body role."""
    chest = next((bone for bone in reversed(_SPINE) if bone in bones), "")
    return {role: bones[bone] for role, bone in (_BONES_BY_ROLE | {"chest": chest}).items() if bone in bones}


def bones_of(take: Take, body: Body) -> dict[str, int]:
    """By bone, its joint. The roles decide, then the map that the take was read with, then the joints' names."""
    skeleton = take.skeleton
    bones = {_BONES_BY_ROLE[role]: joint for role, joint in body.roles.items() if role in _BONES_BY_ROLE}
    own = set(skeleton.branch(body.hips))
    read_with = {bone: skeleton.indices.get(name) for bone, name in take.extras.get("vrma", {}).items()}
    kept = {bone: joint for bone, joint in read_with.items() if joint in own and joint is not None}
    spine = (
        list(body.spine) if len(body.spine) <= 3 else [body.spine[0], body.spine[len(body.spine) // 2], body.spine[-1]]
    )
    found = dict(zip(_SPINE, spine)) | dict(zip(["neck"], body.neck))
    for arm in body.arms:
        for finger, line in fingers(skeleton, arm).items():
            knuckles = _THUMB_KNUCKLES if finger == "thumb" else _KNUCKLES
            stem = arm.side + finger.replace("pinky", "little").title()
            found |= {stem + knuckle: joint for knuckle, joint in zip(knuckles, line)}
    if body.head is not None:
        found |= zip(["jaw"], (j for j in skeleton.children[body.head] if "jaw" in words(skeleton.names[j])))
    for bone, joint in (*kept.items(), *found.items()):
        if joint not in bones.values():
            bones.setdefault(bone, joint)
    return bones
