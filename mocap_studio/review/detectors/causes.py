"""Faults on several joints that have one cause. One bad marker throws off all the joints that are solved from it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from mocap_studio.maths.spans import Span
from mocap_studio.review.detectors.context import DetectionContext
from mocap_studio.wording import listed

Item = TypeVar("Item")


def part_of(context: DetectionContext, name: str) -> Hashable:
    """A limb, its digits, or a trunk; for a marker or a joint of no humanoid, itself."""
    joint = context.take.skeleton.indices.get(name)
    if joint is None or not (body := context.body(joint)):
        return name
    limb = body.limb_of(joint)
    return (limb, context.is_digit(joint)) if limb else body.hips


def by_cause(
    context: DetectionContext, items: list[Item], place: Callable[[Item], tuple[str, Span]], apart: float
) -> list[list[Item]]:
    """Grouped where they upset the same part of a body, at most `apart` seconds from each other."""
    groups: list[list[Item]] = []
    recent: dict[str, tuple[float, list[Item]]] = {}
    for item in sorted(items, key=lambda item: place(item)[1]):
        name, (first, last) = place(item)
        recent = {other: entry for other, entry in recent.items() if first <= entry[0]}
        group = next((group for other, (_, group) in recent.items() if _linked(context, name, other)), [])
        if not group:
            groups.append(group)
        group.append(item)
        recent[name] = max(recent.get(name, (0, []))[0], last + apart * context.take.fps), group
    return groups


def _linked(context: DetectionContext, name: str, other: str) -> bool:
    """A fault of the pelvis or chest also shows, turned the other way, where the limbs join it."""
    if part_of(context, name) == part_of(context, other):
        return True
    skeleton = context.take.skeleton
    above, below = sorted(skeleton.indices.get(one, -1) for one in (name, other))
    limb = body.limb_of(below) if above >= 0 and (body := context.body(below)) else None
    return limb is not None and below in (limb.base, limb.upper) and above in skeleton.lineage(below)


def so_do_others(names: Iterable[str], named: str) -> str:
    others = [name for name in names if name != named]
    return f" So {'does' if len(others) == 1 else 'do'} {listed(others, 3)}." if others else ""
