"""A skeleton from the bones and rigid bodies of a Motive export."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mocap_studio.maths import Array, quaternions
from mocap_studio.model.building import bridged_pose, euler_curves
from mocap_studio.model.skeleton import TRANSLATIONS, Channel, Joint, Skeleton, as_vector, rotation_kinds

_ORDER = "ZXY"
_TRUNK = "hip hips pelvis ab spine spine1 spine2 spine3 spine4 chest"
_FINGERS = ("thumb", "index", "middle", "ring", "pinky")
_PREFIXED = re.compile(r"(.*[:_])?(.*)", re.DOTALL)


@dataclass(frozen=True)
class Segment:
    name: str
    parent: str | None
    positions: Array
    rotations: Array


def _chains() -> Iterator[list[str]]:
    """Each way from the hips to an end of the body, in Motive's own naming and in its FBX naming."""
    yield f"{_TRUNK} neck neck1 neck2 head".split()
    for s, side in (("l", "left"), ("r", "right")):
        yield f"hip hips pelvis {s}thigh {side}upleg {s}shin {side}leg {s}foot {side}foot {s}toe {side}toebase".split()
        arm = f"{_TRUNK} {s}shoulder {side}shoulder {s}uarm {side}arm {s}farm {side}forearm {s}hand {side}hand".split()
        for finger in _FINGERS:
            yield arm + [f"{hand}{finger}{number}" for number in "123" for hand in (s, f"{side}hand")]


def parents_by_name(bones: Sequence[str]) -> dict[str, str | None]:
    """For the bones whose names are Motive's. A skeleton's hips may bear the skeleton's own name."""
    parts: dict[tuple[str, str], str] = {}
    for name in bones:
        prefix, part = _PREFIXED.findall(name)[0]
        parts[prefix, "hip" if part == prefix[:-1] else part.lower()] = name
    parents: dict[str, str | None] = {}
    for prefix in dict.fromkeys(prefix for prefix, _ in parts):
        for chain in _chains():
            present = [parts[prefix, part] for part in chain if (prefix, part) in parts]
            parents |= zip(present, [None, *present])
    return parents


def _parents_first(segments: Sequence[Segment]) -> list[Segment]:
    """Depth first. A bone whose parent is missing, or is below it, comes before any parent and so is a root."""
    names = {segment.name for segment in segments}
    children: dict[str | None, list[Segment]] = {}
    for segment in segments:
        children.setdefault(segment.parent if segment.parent in names else None, []).append(segment)
    ordered: dict[str, Segment] = {}
    waiting = [*children.get(None, []), *segments][::-1]
    while waiting:
        if (segment := waiting.pop()).name not in ordered:
            ordered[segment.name] = segment
            waiting += reversed(children.get(segment.name, []))
    return list(ordered.values())


def assembled(segments: Sequence[Segment], local: bool, rigid_within: float) -> tuple[Skeleton, dict[Channel, Array]]:
    """local: poses are relative to the parent. A bone that slides less than `rigid_within` gets a fixed offset."""
    joints: list[Joint] = []
    curves: dict[Channel, Array] = {}
    placed: dict[str | None, tuple[int, Array, Array]] = {}
    for segment in _parents_first(segments):
        name, positions, rotations = segment.name, segment.positions, segment.rotations
        parent, origin, turn = placed.get(segment.parent, (-1, np.zeros((3, 1)), quaternions.identity(1)))
        if parent >= 0 and not local:
            positions = quaternions.rotate(quaternions.inverse(turn), positions - origin)
            rotations = quaternions.between(turn, rotations)
        positions, rotations, seen = bridged_pose(name, positions, rotations)
        offset = np.median(positions, axis=1) if parent >= 0 else np.zeros(3)
        slides = parent < 0 or np.abs(positions - offset[:, None]).max() > rigid_within
        if slides:
            curves |= {Channel(name, kind): np.array(row) for kind, row in zip(TRANSLATIONS, positions)}
        curves |= euler_curves(name, _ORDER, rotations) | seen
        placed[name] = len(joints), origin + quaternions.rotate(turn, positions), quaternions.multiply(turn, rotations)
        channels = (TRANSLATIONS if slides else ()) + rotation_kinds(_ORDER)
        joints.append(Joint(name, parent, as_vector(offset), channels, _ORDER))
    return Skeleton(tuple(joints)), curves
