"""Finding what the hands touch in a source, and how far they are from the same touch on another body.

Distances are an adult's centimetres between skins, so the parts of the body have radii.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.body import Limb
from mocap_studio.algorithms.retarget.figure import Figure
from mocap_studio.maths import Array, ik
from mocap_studio.maths.signals import filters
from mocap_studio.maths.spans import Span, closed, ease, runs
from mocap_studio.maths.vectors import dot, length, unit

TOUCHING, APART = 5.0, 20.0
_HAND, _HEAD, _HIPS, _THIGH = 2.0, 9.0, 10.0, 6.0
_RIVAL = 3.0
"""A part of the body that is this much further off than the nearest has no say."""
_KNEE = 0.75
"""The share of the thigh from which it is called the knee."""
_WAIST = 0.3
"""Of the spine."""
_RESTING = 35.0
"""cm/s."""
_BRIEFEST, _HOLE = 0.1, 0.1
"""Seconds."""
_HANGING_REACH, _HANGING_ANGLE = 0.87, np.radians(30)
UP = np.array([[0.0], [1.0], [0.0]])
_ANY_WAY = np.ones((3, 1))


@dataclass(frozen=True, eq=False)
class HandContact:
    """Between a hand and one thing, over the whole take."""

    factors: tuple[float, ...]
    """One for each arm: the sum of the wrists' moves that the bond is about."""
    lack: Array
    """(3, frames): what that sum has to be."""
    weights: Array
    """(frames): 1 where they touch, easing to 0 as they part."""
    touches: tuple[tuple[Span, str], ...]
    """When they touch, and what the thing is called; nothing, if another bond tells of that touch."""
    axes: Array
    """(3, 1): 1 for the axes on which it holds."""
    fixed: bool = False
    """The thing stays where it is when the body moves."""
    grounded: bool = False
    """The thing is the floor, so the body may have to come to it."""


class Pairing:
    """A source and its copy on another body, with the arms that both have."""

    def __init__(self, source: Figure, copy: Figure) -> None:
        self.source, self.copy, self.fps = source, copy, source.take.fps
        self.arms = [(a, b) for a in source.body.arms for b in copy.body.arms if a.side == b.side]
        # Longer arms alone make no hand or head thicker, so most of the body has to agree on a size.
        known = (source.measures > 0) & (copy.measures > 0)
        self.size = float(np.median(copy.measures[known] / source.measures[known])) if known.any() else 1.0
        standing = source.lowest_sole <= np.percentile(source.lowest_sole, 20)
        self.floors = [float(np.median(figure.lowest_sole[standing])) for figure in (source, copy)]
        self._palms = [source.palm(arm) for arm, _ in self.arms]

    def bonds(self) -> list[HandContact]:
        found = [self._hands()] if len(self.arms) == 2 else []
        for hand in range(len(self.arms)):
            floor = self._floor(hand)
            found += [floor, *self._pins(hand, floor), *self._parts(hand, floor)]
        return [bond for bond in found if bond.touches]

    def _hands(self) -> HandContact:
        gaps = length(self._palms[0] - self._palms[1]) / self.source.usual_cm - 2 * _HAND
        (left, our_left), (right, our_right) = self._wrists(0), self._wrists(1)
        weights, spans = self._approaches(gaps, gaps <= TOUCHING)
        lack = self.size * (left - right) - (our_left - our_right)
        return HandContact((1, -1), lack, weights, tuple((span, "the other hand") for span in spans), _ANY_WAY)

    def _floor(self, hand: int) -> HandContact:
        (theirs, ours), palm = self._wrists(hand), self._palms[hand]
        heights = (np.minimum(palm[1], theirs[1]) - self.floors[0]) / self.source.usual_cm
        gaps = np.abs(heights) - _HAND
        weights, spans = self._approaches(gaps, gaps <= TOUCHING)
        lack = UP * (self.size * (theirs[1] - self.floors[0]) - (ours[1] - self.floors[1]))
        touches = tuple((span, "the floor") for span in spans)
        return HandContact(self._only(hand), lack, weights, touches, UP, fixed=True, grounded=True)

    def _pins(self, hand: int, floor: HandContact) -> Iterator[HandContact]:
        """A hand that is held in the world moves no more than it did, about its own mean place."""
        (theirs, ours), take, arm = self._wrists(hand), self.source.take, self.arms[hand][0]
        names = {take.skeleton.names[joint] for joint in (arm.end, *arm.digits)}
        stored, on_floor = np.zeros((2, take.frames), bool)
        for contact in take.contacts or ():
            stored[contact.start : contact.end + 1] |= contact.joint in names
        for (first, last), _ in floor.touches:
            on_floor[first : last + 1] = True
        planted = self._rests(theirs, on_floor) | (stored & on_floor) if floor.touches else on_floor
        for held, what, axes in ((stored & ~on_floor, "its contact", _ANY_WAY), (planted, "", 1 - UP)):
            lack = self.size * theirs - ours
            for first, last in runs(held):
                lack[:, first : last + 1] -= lack[:, first : last + 1].mean(axis=1, keepdims=True)
            touches = tuple((span, what) for span in runs(held))
            yield HandContact(self._only(hand), lack * axes, held * 1.0, touches, axes, fixed=True)

    def _parts(self, hand: int, floor: HandContact) -> Iterator[HandContact]:
        """The hand has to rest there, and not just pass by, hang beside it, or lean on the floor near it."""
        (theirs, ours), palm = self._wrists(hand), self._palms[hand]
        parts = list(self._nearest_places(palm))
        gaps = [length(palm - part.middle) / self.source.usual_cm - part.radius - _HAND for part in parts]
        nearest, placed = np.min(gaps, axis=0), ~self._hangs(self.arms[hand][0]) & (floor.weights < 0.5)
        for part, gap in zip(parts, gaps):
            close = (gap <= TOUCHING) & placed
            if not close.any():
                continue
            touching = self._rests(palm - part.middle, close) & (gap <= nearest)
            weights, spans = self._approaches(np.where(placed, gap, APART), touching)
            weights *= ease(1 - (gap - nearest) / _RIVAL)
            lack = self.size * (theirs - part.theirs) - (ours - part.ours)
            if part.upwards is not None and spans:
                lack += self._slide(hand, ours + lack, part.upwards)
            yield HandContact(self._only(hand), lack, weights, tuple((s, part.name_in(s)) for s in spans), _ANY_WAY)

    def _slide(self, hand: int, goal: Array, way: Array) -> Array:
        """An arm that is too short for its place on the hips or a thigh rests higher up, rather than in the air."""
        chain = self.copy.chain(self.arms[hand][1])
        away, line = goal - chain[0], unit(way)
        nearest = -dot(away, line)
        spare = np.sqrt(np.maximum(ik.easy_reach(*chain) ** 2 - dot(away, away) + nearest**2, 0))
        return line * filters.gaussian(np.clip(nearest - spare, 0, length(way)), _BRIEFEST * self.fps)

    def _nearest_places(self, palm: Array) -> Iterator[_Part]:
        source, copy = self.source, self.copy
        if source.body.head is not None and copy.body.head is not None:
            head, skull = source.places[source.body.head], source.skull(source.body.head)
            yield _Part("the head", _HEAD, skull, head, copy.places[copy.body.head])
        hips = ([figure.places[leg.upper] for leg in figure.body.legs] for figure in (source, copy))
        place, ours, _ = _on_bone(palm, *hips)
        middle = place + unit(source.spine) * _HIPS / 2 * source.usual_cm
        yield _Part("the hips", _HIPS, middle, place, ours, upwards=copy.spine * _WAIST)
        for leg, twin in zip(source.body.legs, copy.body.legs):
            place, ours, along = _on_bone(palm, source.chain(leg), copy.chain(twin))
            yield _Part(f"the {leg.side} thigh", _THIGH, place, place, ours, along, copy.places[twin.upper] - ours)

    def _hangs(self, arm: Limb) -> Array:
        shoulder, elbow, wrist = self.source.chain(arm)
        long = length(wrist - shoulder) > _HANGING_REACH * (length(elbow - shoulder) + length(wrist - elbow))
        return long & (dot(unit(shoulder - wrist), unit(self.source.spine)) > np.cos(_HANGING_ANGLE))

    def _rests(self, places: Array, allowed: Array) -> Array:
        if len(allowed) < 3:
            return allowed
        speeds = length(np.gradient(filters.gaussian(places, 0.02 * self.fps), axis=-1)) * self.fps
        resting = allowed & (speeds < _RESTING * self.source.usual_cm)
        for first, last in runs(resting):
            resting[first : last + 1] = last - first + 1 >= min(_BRIEFEST * self.fps, len(allowed))
        return resting

    def _approaches(self, gaps: Array, touching: Array) -> tuple[Array, list[Span]]:
        """Weights that ease in on the way to a touch, and are 0 through a near miss; and the touches."""
        weights = ease((APART - gaps) / (APART - TOUCHING))
        for first, last in runs(weights > 0):
            weights[first : last + 1] *= touching[first : last + 1].any()
        return weights, runs(closed(touching, _HOLE * self.fps))

    def _wrists(self, hand: int) -> tuple[Array, Array]:
        theirs, ours = self.arms[hand]
        return self.source.places[theirs.end], self.copy.places[ours.end]

    def _only(self, hand: int) -> tuple[float, ...]:
        return tuple(float(own == hand) for own in range(len(self.arms)))


@dataclass(frozen=True, eq=False)
class _Part:
    """Of the body. Its places are (3, frames)."""

    name: str
    radius: float
    middle: Array
    """Inside it in the source, nearest to the palm."""
    theirs: Array
    ours: Array
    """The same place on the two skeletons."""
    along: Array | None = None
    """On a thigh, the share of it at which that place lies."""
    upwards: Array | None = None
    """The way along it, from ours, that a hand may give."""

    def name_in(self, span: Span) -> str:
        at_the_end = self.along is not None and self.along[span[0] : span[1] + 1].mean() > _KNEE
        return self.name.replace("thigh", "knee") if at_the_end else self.name


def _on_bone(palm: Array, theirs: Sequence[Array], ours: Sequence[Array]) -> tuple[Array, Array, Array]:
    """Between the first two places of each: the point nearest to the palm, its twin, and how far along they are."""
    bone = theirs[1] - theirs[0]
    along = np.clip(dot(palm - theirs[0], bone) / np.maximum(dot(bone, bone), 1e-12), 0, 1)
    return theirs[0] + along * bone, ours[0] + along * (ours[1] - ours[0]), along
