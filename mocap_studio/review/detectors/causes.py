"""Faults on several joints that have one cause. One bad marker throws off all the joints that are solved from it."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TypeVar

from mocap_studio.maths.spans import Span
from mocap_studio.review.detectors.survey import Survey

Item = TypeVar("Item")


def part_of(survey: Survey, name: str) -> Hashable:
    """A limb, its digits, or a trunk; for a marker or a joint of no humanoid, itself."""
    joint = survey.take.skeleton.indices.get(name)
    if joint is None or not (body := survey.body(joint)):
        return name
    limb = body.limb_of(joint)
    return (limb, survey.is_digit(joint)) if limb else body.hips


def parts_upset_by(survey: Survey, name: str) -> set[Hashable]:
    """A fault of the pelvis or chest also shows, turned the other way, where the limbs join it."""
    joint, parts = survey.take.skeleton.indices.get(name), {part_of(survey, name)}
    if joint is not None and (body := survey.body(joint)) and (limb := body.limb_of(joint)):
        return parts | {body.hips} if joint in (limb.base, limb.upper) else parts
    return parts


def by_cause(
    survey: Survey, items: list[Item], place: Callable[[Item], tuple[str, Span]], apart: float
) -> list[list[Item]]:
    """Grouped where they upset the same part of a body, at most `apart` seconds from each other."""
    groups: list[list[Item]] = []
    latest: dict[Hashable, tuple[float, list[Item]]] = {}
    for item in sorted(items, key=lambda item: place(item)[1]):
        name, (first, last) = place(item)
        parts = sorted(parts_upset_by(survey, name), key=str)
        group = next((latest[part][1] for part in parts if part in latest and first <= latest[part][0]), [])
        if not group:
            groups.append(group)
        group.append(item)
        for part in parts:
            latest[part] = max(latest.get(part, (0, []))[0], last + apart * survey.take.fps), group
    return groups
