"""Keeping props in hands, and hands in one another's."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from mocap_studio.algorithms.holding.carrying import HANDOVER_SECONDS, carry
from mocap_studio.algorithms.holding.grips import Clasp, Grip, clasps_of, grips_of
from mocap_studio.algorithms.holding.paths import RigidPath, eased_inside
from mocap_studio.algorithms.holding.reaching import Reach, reach, to_partners, to_props
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.maths import Array, vectors
from mocap_studio.maths.spans import Span, falloff, runs, widened
from mocap_studio.model.annotations import Place
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Result
from mocap_studio.operations.core.repairing import repair_body
from mocap_studio.progress import silent
from mocap_studio.wording import listed

_PULLED_CM, _MISSED_CM, _TORN_CM = 0.3, 1.5, 20.0
_CLASP_ROUNDS = 3
"""In each, the arm that can still reach takes half of what the other could not."""


def held(result: Result, grips: Sequence[Grip], clasps: Sequence[Clasp], span: Span, allowed: Array) -> Result:
    """With the hands on their props and partners, under the guard. allowed: a mask of the frames that matter."""
    take = _reached(result.take, to_props(result.take, grips), span, allowed)
    for _ in range(_CLASP_ROUNDS if clasps else 0):
        take = _reached(take, list(to_partners(take, clasps)), span, allowed)
    lacks = [(one, one.lack(take)) for one in to_props(take, grips)]
    lacks += [(one, 2 * one.lack(take)) for one in to_partners(take, clasps)]
    missed = [
        Place(take.skeleton.names[one.hand], first, last, f"{centimetres(lack[first : last + 1].max())} off its hold")
        for one, lack in lacks
        for first, last in runs((lack > _MISSED_CM) & allowed)
    ]
    warnings = (f"A hand cannot keep its hold everywhere ({missed[0]}).",) if missed else ()
    return replace(result, take=take, warnings=(*result.warnings, *warnings), places=(*result.places, *missed))


def still_held(before: Take, result: Result, selection: Selection) -> Result:
    """After a repair: what was held before it, and where it pulled that apart, is held again."""
    after = result.take
    if len(before.skeleton.roots) < 2 or (after.skeleton.names, after.frames) != (before.skeleton.names, before.frames):
        return result
    span, grips, clasps, torn = selection.span(before), list[Grip](), list[Clasp](), list[int]()
    pulled, taken = np.zeros(before.frames, bool), list[int]()
    for grip in grips_of(before):
        pull = _worse(*(to_props(take, [grip])[0].lack(take) for take in (before, after)))
        ends = [end for end in grip.span if 0 < end < before.frames - 1]
        # A mended swap has given the prop its true place; and no hand reaches one that is left far behind.
        if (pull[ends] if _has_moved(before, after, grip.hand) else pull).max(initial=0) > _TORN_CM:
            torn.append(grip.prop)
        else:
            grips, pulled, taken = [*grips, grip], pulled | (pull > 0), taken + [grip.prop] * bool(pull.any())
    for clasp in clasps_of(before):
        pull = _worse(*(2 * next(to_partners(take, [clasp])).lack(take) for take in (before, after)))
        if pull.max() > _TORN_CM:
            torn += clasp.hands
        elif pull.any():
            clasps, pulled, taken = [*clasps, clasp], pulled | (pull > 0), [*taken, *clasp.hands]
    if torn:
        told = f"This moves {_named(before, torn)} too far from the hand that held it to stay held."
        result = replace(result, warnings=(*result.warnings, told))
    if not pulled.any():
        return result
    ramp = HANDOVER_SECONDS * before.fps
    pulled = widened(pulled, 2 * round(ramp)) & (falloff(before.frames, span, 0) > 0)
    weights = np.sum([eased_inside(own, before.frames, ramp) for own in runs(pulled)], axis=0)
    for prop in {grip.prop for grip in grips}.intersection(taken):
        # Where only the prop was repaired, it leads.
        leading = [grip for grip in grips if grip.prop == prop and _has_moved(before, after, grip.hand)]
        result = replace(result, take=carry(result.take, prop, leading, weights))
    result = held(result, [grip for grip in grips if grip.prop in taken], clasps, span, pulled)
    return replace(result, summary=f"{result.summary} Kept the hold on {_named(before, taken)}.".strip())


def _worse(before: Array, after: Array) -> Array:
    return np.where(after - before > _PULLED_CM, after - before, 0)


def _has_moved(before: Take, after: Take, joint: int) -> bool:
    return bool(vectors.length(RigidPath.of(before, joint).places - RigidPath.of(after, joint).places).max() > 1e-6)


def _named(take: Take, joints: Iterable[int]) -> str:
    return listed(dict.fromkeys(take.skeleton.names[joint] for joint in joints), 4)


def _reached(take: Take, reaches: Sequence[Reach], span: Span, allowed: Array) -> Take:
    if not reaches:
        return take
    actors = tuple({take.skeleton.names[take.skeleton.lineage(one.hand)[0]] for one in reaches})
    method = partial(reach, reaches=reaches, allowed=allowed)
    return repair_body(take, Selection(actors, start=span[0], end=span[1]), method, silent, layer="Hold").take
