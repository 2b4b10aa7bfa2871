"""Finds the performers among a take's markers, by the names that marker sets give."""

from __future__ import annotations

import tomllib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files

from mocap_studio.model.take import Take


@dataclass(frozen=True)
class Subject:
    name: str
    """The prefix of its markers, without the separator; empty if they have none."""
    marker_set: str
    """The title of the set that fits best."""
    roles: Mapping[str, str]
    """For each marker, by its whole name: a key of `landmarks()`. `take.marker_roles` overrule the set."""
    unknown: tuple[str, ...] = ()
    """Its labelled markers that have no role."""


def subjects(take: Take) -> tuple[Subject, ...]:
    table = tomllib.loads((files("mocap_studio") / "resources" / "marker_sets" / "cmu.toml").read_text("utf-8"))
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for marker in take.markers:
        prefix, _, name = marker.rpartition(":")
        if role := take.marker_roles.get(marker, table["names"].get(name)):
            found[prefix][marker] = role
    return tuple(Subject(name, table["title"], roles) for name, roles in found.items())
