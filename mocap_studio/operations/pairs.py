"""A parameter that pairs names: `A=B,C=D`, or outside the window the path of a file of such pairs."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping

from mocap_studio.errors import MocapError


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


def pairs_text(pairs: Mapping[str, str]) -> str:
    """The file's form, which is TOML."""
    rows = (" = ".join(json.dumps(name, ensure_ascii=False) for name in pair) for pair in pairs.items())
    return "\n".join(["[names]", *rows, ""])
