"""What no body with weight does: swerve in the air, fall at another rate, or hold a pose that would topple."""

from __future__ import annotations

from collections.abc import Iterator
from math import log, sqrt

from mocap_studio.algorithms.cleanup.flight import faulty_flights
from mocap_studio.algorithms.contacts import contacts_of
from mocap_studio.algorithms.measure.balance import unbalanced
from mocap_studio.algorithms.measure.flight import flights, shared_gravity
from mocap_studio.algorithms.measure.mass import GRAVITY
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.space.space_guess import NAMED_UNITS
from mocap_studio.maths.spans import around
from mocap_studio.model.selection import Selection
from mocap_studio.operations.cleanup.flight import FixFlight, gravities
from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.spatial.space import SetSpace
from mocap_studio.operations.timing.rates import SetRate
from mocap_studio.review.detectors.base import detector
from mocap_studio.review.detectors.context import DetectionContext, severity_on
from mocap_studio.review.findings import Finding

_ERROR_CM = 20.0
_RATES = (15, 20, 24, 25, 30, 48, 50, 60, 90, 100, 120, 180, 200, 240)
_UNIT_WORDS = {"in": "inches", "m": "metres", "cmu": "CMU's"}
_NEAR = 0.2
"""The share by which gravity may still be off with the unit or rate that is offered."""


@detector("flight", "gravity")
def flight(context: DetectionContext) -> Iterator[Finding]:
    for motion in context.bodies:
        actor, right = motion.actor, gravities(context.take, motion.actor)
        name, sound = actor.names[actor.hips], context.sound(actor.joints[actor.hips])
        found = [one for one in flights(motion, right) if sound[around(one.span)].all()]
        if gravity := shared_gravity(found, motion.fps, right):
            advice, repair = _cause(context, motion, GRAVITY / gravity)
            jumps = "All jumps fall" if len(found) > 1 else "The jump falls"
            message = f"{jumps} at {gravity / 100:.1f} m/s², not 9.8. {advice}"
            span = found[0].span[0], found[-1].span[1]
            yield Finding(
                "gravity", name, *span, 0, "cm", "warning", message, (repair, Selection()) if repair else None
            )
            continue
        for fault in faulty_flights(motion, found):
            severity = severity_on(actor, actor.hips, fault.size, 0, _ERROR_CM)
            mend = FixFlight(), context.selection(actor.names if len(context.captured) > 1 else (), fault.changed)
            yield Finding(
                "flight", name, *fault.span, fault.size, "cm", severity, f"In the air, the body is {fault.text}.", mend
            )


def _cause(context: DetectionContext, motion: Motion, factor: float) -> tuple[str, Operation | None]:
    """factor: what would make gravity true. A unit does it by itself, and a rate by its square."""
    take, stature = context.take, motion.actor.stature
    if abs(log(stature * factor)) < abs(log(stature)):
        size, now = take.space.cm_per_unit * factor, _UNIT_WORDS.get(take.space.unit_name, take.space.unit_name)
        name, named = min(NAMED_UNITS.items(), key=lambda unit: abs(log(unit[1] / size)))
        if abs(log(named / size)) < _NEAR:
            return f"The unit is probably {_UNIT_WORDS.get(name, name)}, not {now}.", SetSpace(size=named)
        return f"The unit is probably {size:.2g} cm, not {now}.", SetSpace(size=float(f"{size:.2g}"))
    rate = min(_RATES, key=lambda one: abs(log(one / take.fps / sqrt(factor))))
    if abs(log((rate / take.fps) ** 2 / factor)) < _NEAR:
        return f"The rate is probably {rate} fps, not {take.fps:g}.", SetRate(rate)
    return "The rate is wrong, or the take was retimed.", None


@detector("balance")
def balance(context: DetectionContext) -> Iterator[Finding]:
    for motion in context.bodies:
        actor, contacts = motion.actor, contacts_of(context.take)
        for (first, last), beside in unbalanced(motion, contacts):
            middle = (first + last) // 2
            if any(c.part == "joint" and c.joint in actor.names and c.start <= middle <= c.end for c in contacts):
                continue
            message = f"The body's weight is {centimetres(beside)} beside its support. It falls, unless it leans."
            yield Finding("balance", actor.names[actor.hips], first, last, beside, "cm", "note", message)
