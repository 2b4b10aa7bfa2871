"""The marker sets that the program knows: the files of `resources/marker_sets`.

A file has a `title`, its `[names]` with their roles, and its `[sides]`: names that exist on the left and on the right,
with a role that lacks its side. A `*` stands where the name says the side; without one, that is first or last.
"""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from mocap_studio.algorithms.markers.marker_sets.landmarks import landmarks
from mocap_studio.installation import RESOURCES

_FIRST = ("cmu.toml", "plug_in_gait.toml", "optitrack.toml", "qualisys.toml", "opensim.toml")
"""Where a few names fit several sets equally, the commonest set wins."""


@dataclass(frozen=True, eq=False)
class MarkerSet:
    title: str
    roles: Mapping[str, str]
    """By the `spelling` of each name."""
    ignored: frozenset[str]
    virtual: frozenset[str]
    """Stems of the points that a model computes, four to a segment."""

    def outputs(self, spellings: Iterable[str]) -> frozenset[str]:
        """Those that are not to be solved from. A stem counts if its origin is there: RCLA alone is a marker."""
        present = set(spellings)
        return self.ignored | {stem + end for stem in self.virtual if stem + "o" in present for end in "oalp"}


def spelling(name: str) -> str:
    """Without case and punctuation, so that `L.ASIS` is `l asis`. The # of a repeated name stays."""
    return re.sub(r"[^\w#]|_", "", name).casefold()


@cache
def marker_sets() -> tuple[MarkerSet, ...]:
    found = {file.name: file for file in (RESOURCES / "marker_sets").iterdir()}
    names = dict.fromkeys([*_FIRST, *sorted(name for name in found if name.endswith(".toml"))])
    return tuple(_marker_set(tomllib.loads(found[name].read_text("utf-8"))) for name in names)


@cache
def aliases() -> Mapping[str, str]:
    """Every known spelling, with what all sets that have it agree on: a role, or else a segment, or else ""."""
    meanings: dict[str, set[str]] = {}
    for marker_set in marker_sets():
        for name, role in marker_set.roles.items():
            meanings.setdefault(name, set()).add(role)
    return {name: _agreed(roles) for name, roles in meanings.items()}


def _agreed(roles: set[str]) -> str:
    shared = roles if len(roles) == 1 else {landmarks()[role].segment for role in roles}
    return min(shared) if len(shared) == 1 else ""


def _marker_set(table: Mapping[str, Any]) -> MarkerSet:
    roles = {
        name: role if role in landmarks() else f"{side}-{role}"
        for pattern, role in table["sides"].items()
        for name, side in _sided(pattern)
    }
    roles |= {spelling(name): role for name, role in table["names"].items()}
    return MarkerSet(table["title"], roles, _listed(table.get("ignored", ())), _listed(table.get("virtual", ())))


def _sided(pattern: str) -> Iterator[tuple[str, str]]:
    for side in ("left", "right"):
        for form in [pattern] if "*" in pattern else ["*" + pattern, pattern + "*"]:
            # A last letter after a short name would make words of chance: HEE and L is no left heel.
            for word in (side,) if form == pattern + "*" and len(pattern) < 4 else (side, side[0]):
                yield spelling(form.replace("*", word)), side


def _listed(patterns: Iterable[str]) -> frozenset[str]:
    return frozenset(spelling(pattern.replace("*", side)) for pattern in patterns for side in "lr")
