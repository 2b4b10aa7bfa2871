"""Locks feet for as long as that takes slide out, so that doing it again changes nothing."""

from __future__ import annotations

from dataclasses import dataclass, replace

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.cleanup.despiking import near
from mocap_studio.algorithms.measure.slides import LEAST_SLIDE_CM, VISIBLE_SLIDE_CM, Slide, slides
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.contacts.foot_lock import FootLock, lock_for
from mocap_studio.operations.core.base import Operation, Result
from mocap_studio.operations.core.supports import with_feet_only
from mocap_studio.progress import Progress, counted, part, silent
from mocap_studio.wording import plural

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
    # No finding speaks of a hand that turns on its rail, so a sound arm stays as it is.
    feet = with_feet_only(take)
    result = FootLock().apply(feet, selection, part(progress, 0, 0.5))
    if result.take is not feet:
        result = replace(result, take=replace(result.take, contacts=take.contacts))
        if _is_better(_slides(result.take, selection), found):
            return result
    shown = [slide for slide in found if slide.shown >= VISIBLE_SLIDE_CM]
    edited = _held(take, shown, selection, part(progress, 0.5, 1))
    left = _slides(edited, selection) if edited is not take else found
    helped = [slide for slide in shown if _is_better(_near(left, slide), _near(found, slide))]
    edited = edited if helped == shown else _held(take, helped, selection, part(progress, 1, 1))
    return Result(edited, f"Held {plural(len(helped), 'skid')}.")


def _held(take: Take, chosen: list[Slide], selection: Selection, progress: Progress) -> Take:
    (first, last), edited = selection.span(take), take
    for slide in counted(chosen, progress):
        lock, window = lock_for(take, slide)
        start, end = window.span(take)
        window = replace(window, start=max(start, first), end=min(end, last), layer=selection.layer)
        edited = lock.apply(edited, window, silent).take
    return take if edited is take else replace(edited, contacts=take.contacts)


def _near(found: list[Slide], slide: Slide) -> list[Slide]:
    return [one for one in found if one.joint == slide.joint and near(one.span, [slide.span], 0)]


def _slides(take: Take, selection: Selection) -> list[Slide]:
    (first, last), chosen = selection.span(take), set(selection.joint_indices(take))
    legs = [(body, leg) for body in bodies(take) for leg in body.legs if leg in map(body.limb_of, chosen)]
    return [s for body, leg in legs for s in slides(take, body, leg) if s.span[0] <= last and s.span[1] >= first]


def _is_better(after: list[Slide], before: list[Slide]) -> bool:
    now, was = (sum(max(slide.shown - LEAST_SLIDE_CM / 2, 0) for slide in found) for found in (after, before))
    return was - now > max(_WORTH_SHARE * was, _WORTH_CM)
