"""Finding which hand holds what, from their relative motion. Limits are an adult's."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.body.followers import leaders
from mocap_studio.algorithms.contacts.points import adult_scale
from mocap_studio.algorithms.holding.paths import RigidPath, steadied, steady_spans
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span, around
from mocap_studio.maths.vectors import length
from mocap_studio.model.caching import per_take
from mocap_studio.model.markers import joint_seen
from mocap_studio.model.take import Take

_PROP_CM, _CLASP_CM, _CARRIED_CM = 60.0, 22.0, 10.0
"""From a wrist to a prop's pivot, and to a partner's wrist; and how far a prop must go with a hand."""
_GRIP_SPEED, _CLASP_SPEED = 12.0, 20.0
_SLIP_SHARE, _SAME_MOMENT_SECONDS = 0.25, 0.25


class Grip(NamedTuple):
    prop: int
    hand: int
    span: Span
    hold: RigidPath
    """The hand in the prop's axes, without its faults, on all frames."""


class Clasp(NamedTuple):
    """Of two actors' hands."""

    hands: tuple[int, int]
    span: Span
    gap: Array
    """(3, frames) from the first wrist to the second, without their faults."""


def props_of(take: Take) -> list[int]:
    """The joint that carries each skeleton that is no body, unless it follows another already."""
    actors, skeleton = {body.root for body in bodies(take)}, take.skeleton
    lines = (skeleton.trunk(root) for root in skeleton.roots if root not in actors)
    return [line[-1] for line in lines if leaders(take).keys().isdisjoint(line)]


@per_take
def grips_of(take: Take) -> tuple[Grip, ...]:
    """In the order in which they lead: the hand that was there first, or of two at once, the nearer."""
    found = [grip for prop in props_of(take) for hand in _hands(take) for grip in _grips(take, prop, *hand)]

    def precedence(grip: Grip) -> tuple[int, float]:
        reach = grip.span[0] - _SAME_MOMENT_SECONDS * take.fps
        first = min(other.span[0] for other in found if other.prop == grip.prop and other.span[0] >= reach)
        return first, float(length(grip.hold.places[:, sum(grip.span) // 2]))

    return tuple(sorted(found, key=precedence))


@per_take
def clasps_of(take: Take) -> tuple[Clasp, ...]:
    found, root = [], take.skeleton.lineage
    for (one, scale), (other, _) in combinations(_hands(take), 2):
        if root(one)[0] == root(other)[0]:
            continue
        gap = RigidPath.of(take, other).places - RigidPath.of(take, one).places
        if length(gap).min() * scale < _CLASP_CM:
            gap = steadied(gap, take.fps)
            spans = steady_spans(gap * scale, length(gap) * scale < _CLASP_CM, take.fps, _CLASP_SPEED)
            found += [Clasp((one, other), span, gap) for span in spans]
    return tuple(found)


def _hands(take: Take) -> list[tuple[int, float]]:
    """Each wrist, and the factor from its centimetres to an adult's."""
    return [(arm.end, adult_scale(take, body)) for body in bodies(take) if take.frames > 2 for arm in body.arms]


def _grips(take: Take, prop: int, hand: int, scale: float) -> Iterator[Grip]:
    wrist = RigidPath.of(take, hand)
    hold = RigidPath.of(take, prop).undone().carrying(wrist)
    if length(hold.places).min() * scale > _PROP_CM:
        return
    hold = hold.steadied(take.fps)
    near = (length(hold.places) * scale < _PROP_CM) & joint_seen(take, take.skeleton.names[prop])
    for span in steady_spans(hold.places * scale, near, take.fps, _GRIP_SPEED):
        # A hand that only rests beside a prop is as still as one that holds it.
        carried, slipped = (length(np.ptp(path.places[:, around(span)], axis=1)) * scale for path in (wrist, hold))
        if carried > _CARRIED_CM and slipped < _SLIP_SHARE * carried:
            yield Grip(prop, hand, span, hold)
