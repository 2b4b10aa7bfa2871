"""Each joint's twin on the other side of the body."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import product
from math import hypot

from mocap_studio.model.names import side_of, words
from mocap_studio.model.skeleton import Skeleton

_SIDE_PREFIX = re.compile(r"^(left|right|lft|rgt|lf$|rt$|l|r)")


def opposites(skeleton: Skeleton, root: int, twins: Iterable[tuple[int, int]], centre: set[int]) -> dict[int, int]:
    """From the twins that are known, then by name, then by the shape of what hangs from twins."""
    found: dict[int, int] = {}

    def pair(a: int, b: int) -> None:
        if a != b and not {a, b} & centre and a not in found and b not in found:
            found[a], found[b] = b, a

    for a, b in twins:
        pair(a, b)
    joints = skeleton.branch(root)
    named = {(side_of(skeleton.names[j]), sideless(skeleton.names[j])): j for j in joints}
    for (side, stem), joint in named.items():
        if side == "left" and ("right", stem) in named:
            pair(joint, named["right", stem])
    for joint in reversed(joints):
        if joint in found and (parent := skeleton.parents[joint]) >= 0:
            pair(parent, max(skeleton.parents[found[joint]], root))
    for joint in joints:
        options = product(enumerate(skeleton.children[joint]), enumerate(skeleton.children[found.get(joint, joint)]))
        ranked = [(round(_unlikeness(skeleton, a, b), 2), abs(m - n), a, b) for (m, a), (n, b) in options if a != b]
        for unlikeness, _, a, b in sorted(ranked):
            if unlikeness < (0.6 if joint in found else 0.05) and (joint in found or _apart(skeleton, a, b)):
                pair(a, b)
    return found


def sideless(name: str) -> tuple[str, ...]:
    """A name's words, without its side."""
    return tuple(_SIDE_PREFIX.sub("", word) if side_of(word) else word for word in words(name))


def _apart(skeleton: Skeleton, a: int, b: int) -> bool:
    """Two branches on the centre line, such as the lips, may be alike without being twins."""
    gaps = [
        sum(abs(x - y) > 0.1 * hypot(*skeleton[p].offset) for x, y in zip(skeleton[p].offset, skeleton[q].offset))
        for p, q in zip(skeleton.branch(a), skeleton.branch(b))
    ]
    return any(gaps) and (side_of(skeleton.names[a]) is None) == (side_of(skeleton.names[b]) is None)


def _unlikeness(skeleton: Skeleton, a: int, b: int) -> float:
    ours, theirs = ([hypot(*skeleton[j].offset) for j in skeleton.branch(top)] for top in (a, b))
    if len(ours) != len(theirs):
        return 1.0
    return sum(abs(x - y) for x, y in zip(ours, theirs)) / max(sum(ours), sum(theirs), 1e-12)
