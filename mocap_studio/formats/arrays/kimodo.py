"""Kimodo's results: joint positions and rotations in the world, which together give a true skeleton."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from mocap_studio.formats.arrays.record import Record
from mocap_studio.formats.smpl import model
from mocap_studio.formats.world_poses import contacts_from, skeleton_from_world
from mocap_studio.maths import Array, quaternions
from mocap_studio.model.contact import Contact, Point
from mocap_studio.model.space import CM_PER_UNIT, Space
from mocap_studio.model.take import Take

_PLACES, _TURNS, _CONTACTS = "posed_joints", "global_rot_mats", "foot_contacts"
_RATE = 30
_SIDES = ("Left", "Right")


def _soma(in_full: bool) -> dict[str, str]:
    """Each joint's parent, in array order. In full it has fingers and end joints."""
    digits = [["Thumb1", "Thumb2", "Thumb3", "ThumbEnd"]]
    digits += [[finger + place for place in (*"1234", "End")] for finger in ("Index", "Middle", "Ring", "Pinky")]
    chains: list[Sequence[str]] = [["", "Hips", "Spine1", "Spine2", "Chest", "Neck1", "Neck2", "Head"]]
    chains += [["Head", end] for end in ["HeadEnd"] * in_full + ["Jaw", "LeftEye", "RightEye"]]
    for side in _SIDES:
        chains.append(["Chest", *(side + part for part in ("Shoulder", "Arm", "ForeArm", "Hand"))])
        for digit in digits if in_full else [["ThumbEnd"], ["MiddleEnd"]]:
            chains.append([f"{side}Hand{part}" for part in ("", *digit)])
    for side in _SIDES:
        chains.append(["Hips", *(side + part for part in ["Leg", "Shin", "Foot", "ToeBase"] + ["ToeEnd"] * in_full)])
    return {joint: parent for chain in chains for parent, joint in pairwise(chain)}


_SKELETONS = {len(tree): tree for tree in (_soma(False), _soma(True), model.parents_of(model.BODY))}


def is_in(record: Record) -> bool:
    """The positions of another skeleton, such as a robot's, are read as points."""
    if record.options.layout or not (record.first([_PLACES]) and record.first([_TURNS])):
        return False
    shape = record.numbers(_PLACES).shape
    return len(shape) in (3, 4) and shape[-1] == 3 and shape[-2] in _SKELETONS


def takes_of(record: Record) -> Iterator[Take]:
    places, turns = record.numbers(_PLACES), record.numbers(_TURNS)
    if turns.shape != (*places.shape, 3):
        raise record.error(_TURNS, f"has the shape {turns.shape}, and its positions need {(*places.shape, 3)}.")
    frames, joints = places.shape[-3:-1]
    places, turns = places.reshape(-1, frames, joints, 3), turns.reshape(-1, frames, joints, 3, 3)
    parents, timebase = _SKELETONS[joints], record.timebase(_RATE, "Kimodo")
    is_soma = "Hips" in parents
    flags = record.numbers(_CONTACTS) if record.first([_CONTACTS]) else None
    if flags is not None and flags.size not in (len(places) * frames * 4, len(places) * frames * 6):
        record.warn(f"its {_CONTACTS} do not fit the frames, and were left out.")
        flags = None
    ankles = ("LeftFoot", "RightFoot") if is_soma else ("left_ankle", "right_ankle")
    for sample, (positions, matrices) in enumerate(zip(places, turns)):
        rotations = quaternions.from_matrix(matrices.transpose(2, 3, 1, 0))
        skeleton, curves = skeleton_from_world(parents, positions.T, rotations)
        contacts = None if flags is None else _contacts(flags.reshape(len(places), frames, 2, -1)[sample], ankles)
        space, roles = Space("y", CM_PER_UNIT["m"]), {} if is_soma else model.ROLES
        yield Take(record.name, frames, timebase, skeleton, curves, space, roles=roles, contacts=contacts)


def _contacts(flags: Array, ankles: Sequence[str]) -> tuple[Contact, ...]:
    """flags: (frames, sides, places along the foot)."""
    masks: dict[Point, Array] = {}
    for side, ankle in enumerate(ankles):
        masks[ankle, "heel"], masks[ankle, "toe"] = flags[:, side, :2].T > 0.5
    return contacts_from(masks)
