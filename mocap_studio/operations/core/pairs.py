"""A parameter that pairs names: `A=B,C=D`, or outside the window the path of a file of such pairs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import tomli_w

from mocap_studio.errors import MocapError
from mocap_studio.model.take import Take
from mocap_studio.operations.core.turns import Degrees

NONE, AUTO = "none", "auto"
"""In place of a partner: it has none, or the program chooses."""


@dataclass(frozen=True)
class PairRow:
    name: str
    partner: str
    """Empty for none."""
    chosen: bool = False
    """By the user."""
    wanting: bool = False
    """It should have a partner and has none, so it is listed first."""
    suggestion: str = ""


@dataclass(frozen=True)
class PairTable:
    """What the window shows for a parameter that pairs names."""

    caption: str
    headings: tuple[str, str]
    rows: tuple[PairRow, ...]
    choices: Mapping[str, tuple[str, ...]]
    """The possible partners, by the title of their submenu; those under "" are in none."""
    portable: Mapping[str, str]
    """The pairs to save for other takes."""
    figures: tuple[Take, Take] | None = None
    """Where joints are paired: the take whose joints are the rows, and that of their partners."""


@runtime_checkable
class Pairing(Protocol):
    """An operation whose pairs are edited in a table."""

    def pair_table(self, take: Take) -> PairTable: ...


def parse_pairs(items: Iterable[str], key: str) -> dict[str, str]:
    pairs = {}
    for item in items:
        left, equals, right = item.rpartition("=")
        if not (equals and left.strip()):
            raise MocapError(f"{key} needs pairs such as A=B, or one .toml file of them, not {item}.")
        pairs[left.strip()] = right.strip()
    return pairs


def pair_items(pairs: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(f"{left}={right}" for left, right in pairs.items())


def pairs_text(pairs: Mapping[str, str], pose: Mapping[str, Degrees] | None = None) -> str:
    """The file's form, which is TOML."""
    return tomli_w.dumps({"names": dict(pairs)} | ({"pose": dict(pose)} if pose else {}))
