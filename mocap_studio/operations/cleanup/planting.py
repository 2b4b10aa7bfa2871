"""Locks feet for as long as that takes slide out, so that doing it again changes nothing."""

from __future__ import annotations

from dataclasses import dataclass, replace

from mocap_studio.algorithms.measure.slides import LEAST_SLIDE_CM, VISIBLE_SLIDE_CM, Slide, slides
from mocap_studio.model.body import bodies
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.base import Operation, Result
from mocap_studio.operations.contacts.foot_lock import FootLock, lock_for
from mocap_studio.progress import Progress, part

_WORTH_SHARE, _WORTH_CM = 0.3, 0.3


@dataclass(frozen=True)
class PlantFeet(Operation):
    """A step of Auto clean."""

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        return _planted(take, selection, progress)


def _planted(take: Take, selection: Selection, progress: Progress) -> Result:
    """All contacts; or, where that no longer helps, each slide that still shows. Detected contacts are not stored."""
    if not (found := _slides(take, selection)):
        return Result(take)
    result = FootLock().apply(take, selection, part(progress, 0, 0.5))
    if result.take is not take:
        result = replace(result, take=replace(result.take, contacts=take.contacts))
        if _is_better(_slides(result.take, selection), found):
            return result
    edited, (first, last) = take, selection.span(take)
    for slide in (slide for slide in found if slide.shown >= VISIBLE_SLIDE_CM):
        lock, window = lock_for(take, slide)
        start, end = window.span(take)
        window = replace(window, start=max(start, first), end=min(end, last), layer=selection.layer)
        locked = replace(lock.apply(edited, window, part(progress, 1, 1)).take, contacts=take.contacts)
        if _is_better(_slides(locked, window), _slides(edited, window)):
            edited = locked
    return Result(edited, "Held feet that skidded or slid far." * (edited is not take))


def _slides(take: Take, selection: Selection) -> list[Slide]:
    (first, last), chosen = selection.span(take), set(selection.joint_indices(take))
    legs = [(body, leg) for body in bodies(take) for leg in body.legs if leg in map(body.limb_of, chosen)]
    return [s for body, leg in legs for s in slides(take, body, leg) if s.span[0] <= last and s.span[1] >= first]


def _is_better(after: list[Slide], before: list[Slide]) -> bool:
    now, was = (sum(max(slide.shown - LEAST_SLIDE_CM / 2, 0) for slide in found) for found in (after, before))
    return was - now > max(_WORTH_SHARE * was, _WORTH_CM)
