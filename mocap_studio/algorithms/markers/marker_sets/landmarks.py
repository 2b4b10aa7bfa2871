"""The roles that a marker can have on a body: a landmark, or just somewhere on a segment."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from mocap_studio.installation import RESOURCES
from mocap_studio.model.skeleton import Vector

_CENTRE = {"pelvis": "Hips", "spine": "Spine1", "chest": "Spine2", "head": "Head"}
_SIDED = {
    "clavicle": "Shoulder",
    "upper-arm": "Arm",
    "forearm": "ForeArm",
    "hand": "Hand",
    "thigh": "UpLeg",
    "shin": "Leg",
    "foot": "Foot",
    "toes": "ToeBase",
}
_SIDES = (("left", 1), ("right", -1))
SEGMENT_JOINTS: Mapping[str, str] = _CENTRE | {
    f"{side}-{segment}": side.capitalize() + joint for side, _ in _SIDES for segment, joint in _SIDED.items()
}
"""The joint of a solved skeleton that carries each segment."""


@dataclass(frozen=True)
class Landmark:
    segment: str
    at: Vector | None = None
    """See `resources/landmarks.toml`. None where the marker may be anywhere on the segment, as a cluster's are."""


@cache
def landmarks() -> Mapping[str, Landmark]:
    """By role, such as `left-outer-knee` or `left-thigh`."""
    table = tomllib.loads((RESOURCES / "landmarks.toml").read_text("utf-8"))
    found = {role: Landmark(row["segment"], tuple(row["at"])) for role, row in table["centre"].items()}
    for side, sign in _SIDES:
        for role, row in table["sides"].items():
            segment, (x, y, z) = row["segment"], row["at"]
            found[f"{side}-{role}"] = Landmark(segment if segment in _CENTRE else f"{side}-{segment}", (sign * x, y, z))
    return found | {segment: Landmark(segment) for segment in SEGMENT_JOINTS}
