"""Where on a body the roles of keypoints are: `resources/keypoint_roles.toml`."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

from mocap_studio.installation import RESOURCES
from mocap_studio.model.skeleton import Vector

_TRUNK = ("pelvis", "spine", "chest", "head")


@dataclass(frozen=True)
class Site:
    segment: str
    at: Vector = (0, 0, 0)
    spread: Vector = (0, 0, 0)
    play: float = 1.0

    @property
    def is_joint(self) -> bool:
        return not any(self.at)


@cache
def sites() -> Mapping[str, Site]:
    """By role. The joints of fingers have none."""
    table = tomllib.loads((RESOURCES / "keypoint_roles.toml").read_text("utf-8"))
    found = {role: Site(**row) for role, row in table["centre"].items()}
    for side, sign in (("left", 1), ("right", -1)):
        for role, row in table["sides"].items():
            site = Site(**row)
            segment = site.segment if site.segment in _TRUNK else f"{side}-{site.segment}"
            found[f"{side}-{role}"] = replace(site, segment=segment, at=(sign * site.at[0], *site.at[1:]))
    return found


def segment_of(role: str) -> str:
    return sites()[role].segment if role in sites() else f"{role.partition('-')[0]}-hand"
