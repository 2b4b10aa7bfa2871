"""What a joint's name says about it, and names that are not taken yet."""

import re
from collections.abc import Container, Sequence
from itertools import count
from typing import Literal

Side = Literal["left", "right"]
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SIDES: dict[str, Side] = {"l": "left", "lf": "left", "lft": "left", "r": "right", "rt": "right", "rgt": "right"}
_OPPOSITES = {"left": "right", "right": "left", "l": "r", "r": "l"}
_FUSED = re.compile(r"(l|r)(hip|femur|tibia|foot|toe|clav|collar|sh|humerus|radius|wrist|hand|finger|thumb|knee)")


def words(name: str) -> list[str]:
    """`rig:LeftUpLeg_01` gives left, up, leg, 01."""
    return [word.lower() for word in _WORD.findall(re.split(r"[:|]", name)[-1])]


def side_of(name: str) -> Side | None:
    for word in words(name):
        if word.startswith("left"):
            return "left"
        if word.startswith("right"):
            return "right"
        fused = _FUSED.match(word)
        if side := _SIDES.get(fused[1] if fused else word):
            return side
    return None


def marker_sides(names: Sequence[str]) -> list[Side | None]:
    """Marker sets fuse the side with the name, as in LASI. That counts where RASI is there too."""
    known, other = set(names), {"L": "R", "R": "L", "l": "r", "r": "l"}

    def fused(name: str) -> Side | None:
        at = name.rfind(":") + 1
        letter = name[at : at + 1]
        return (
            _SIDES[letter.lower()] if letter in other and name[:at] + other[letter] + name[at + 1 :] in known else None
        )

    return [fused(name) or side_of(name) for name in names]


def opposite_name(name: str, letters: bool = True) -> str:
    """`eyeBlinkLeft` gives `eyeBlinkRight`, and with `letters` `Brow_L` gives `Brow_R`. A namespace stays."""

    def opposite(match: re.Match[str]) -> str:
        word = match[0]
        if word.lower() not in _OPPOSITES or (len(word) == 1 and not letters):
            return word
        other = _OPPOSITES[word.lower()]
        return other.upper() if word.isupper() else other.capitalize() if word[0].isupper() else other

    namespace, colon, own = name.rpartition(":")
    return namespace + colon + _WORD.sub(opposite, own)


def channel_twins(names: Sequence[str]) -> dict[str, str]:
    """Of the scalar channels that have a side. L and R may be visemes, so a letter counts only in a pair of shapes."""
    known, twins = set(names), {}
    for name in names:
        paired = opposite_name(name) in known and not {*words(name)} <= {"l", "r", "viseme", "phoneme"}
        if (twin := opposite_name(name, letters=paired)) != name:
            twins[name] = twin
    return twins


def free_name(name: str, taken: Container[str]) -> str:
    """`Walk`, or else `Walk 2`, `Walk 3` and so on."""
    return name if name not in taken else next(n for n in (f"{name} {i}" for i in count(2)) if n not in taken)
