"""The keypoint layouts that the program knows: the files of `resources/keypoints`.

A file has a `title`, its `[points]` in array order with their roles, other spellings in `[aliases]`, and `bones` as
chains of roles. A `*` stands for left and for right. A point with an empty role is not solved from.
"""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

from mocap_studio.installation import RESOURCES

SIDES = ("left", "right")


@dataclass(frozen=True, eq=False)
class Layout:
    id: str
    """Its file's stem, such as `coco_17`."""
    title: str
    names: tuple[str, ...]
    """In array order. A take whose markers are named so is recognised as this layout."""
    roles: tuple[str, ...]
    bones: tuple[tuple[int, int], ...]
    """The points that a stick figure joins."""
    spellings: Mapping[str, int]
    """The point that each `spelling` of a name or an alias means."""
    hand: bool = False
    """Of one hand: in a take, its names follow `left_hand_` or `right_hand_`."""
    derived: str = ""
    """How the names of points end that the tracker computes from these."""


def spelling(name: str) -> str:
    """Without case and punctuation, and with the side as a letter, so that `left_hip` is `LHip`."""
    word = re.sub(r"[\W_]", "", name).casefold()
    return re.sub(r"^(?:(l)eft|(r)ight)", r"\1\2", word)


@cache
def layouts() -> Mapping[str, Layout]:
    """By id, the smallest first."""
    files = sorted((file for file in (RESOURCES / "keypoints").iterdir() if file.name.endswith(".toml")), key=str)
    found = [_layout(file.name.removesuffix(".toml"), tomllib.loads(file.read_text("utf-8"))) for file in files]
    return {layout.id: layout for layout in sorted(found, key=lambda layout: len(layout.names))}


def _layout(stem: str, table: Mapping[str, Any]) -> Layout:
    names, roles = tuple(table["points"]), tuple(table["points"].values())
    spellings = {
        spelling(alias.replace("*", side)): names.index(name.replace("*", side))
        for name, aliases in table.get("aliases", {}).items()
        for alias in aliases
        for side in SIDES
    }
    spellings |= {spelling(name): index for index, name in enumerate(names)}
    bones = dict.fromkeys(
        (roles.index(start.replace("*", side)), roles.index(end.replace("*", side)))
        for chain in table["bones"]
        for side in SIDES
        for start, end in pairwise(chain)
    )
    hand, derived = table.get("hand", False), table.get("derived", "")
    return Layout(stem, table["title"], names, roles, tuple(bones), spellings, hand, derived)
