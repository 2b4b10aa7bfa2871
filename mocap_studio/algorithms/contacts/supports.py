"""Finding when hands, knees and the seat rest. Lengths are centimetres on an adult, with Y up."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mocap_studio.algorithms.body import Body, bodies
from mocap_studio.algorithms.contacts.points import Scenery, adult_scale, foot_of
from mocap_studio.maths import Array
from mocap_studio.maths.signals import filters
from mocap_studio.maths.spans import Span, around, closed, running_max, runs
from mocap_studio.maths.vectors import dot, length, unit
from mocap_studio.model.caching import per_take
from mocap_studio.model.contact import Contact
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take

_STILL, _MOVING, _SLIDING = 15.0, 30.0, 100.0
"""cm/s: a rest gets as slow as the first, and ends at the second; a handstand ends at the third."""
_WRIST_CM, _KNEE_CM, _SEAT_CM, _HANDSTAND_CM = 14.0, 12.0, 22.0, 20.0
"""How far each joint may be from what its flesh rests on."""
_BRIEFEST, _HOLE, _REGRIP, _GRIPPED, _SEATED, _GROUND_REACH = 0.1, 0.1, 0.25, 0.5, 0.5, 1.0
"""Seconds."""
_WANDER_CM, _PULL_CM, _BEHIND_CM, _SITTING_CM = 6.0, 12.0, 15.0, 22.0


@per_take
def detect_supports(take: Take, scenery: Scenery | None = None) -> tuple[Contact, ...]:
    """On the floor and the set. Without a set, also on whatever the body is seen to lean on."""
    figures = (_Figure(take, body, scenery) for body in bodies(take) if take.frames > 2 and not body.is_quadruped)
    found = (rest for figure in figures for rests in (figure.hands, figure.knees, figure.seat) for rest in rests())
    return tuple(sorted(Contact(take.skeleton.names[joint], *span) for joint, span in found))


def supporting_joints(body: Body) -> list[int]:
    ends = [*(arm.end for arm in body.arms), *(leg.lower for leg in body.legs), body.hips]
    return [] if body.is_quadruped else ends


class _Figure:
    def __init__(self, take: Take, body: Body, scenery: Scenery | None) -> None:
        self.body, self.scenery, self.fps, self.scale = body, scenery, take.fps, adult_scale(take, body)
        joints = sorted({body.hips, *(joint for limb in body.limbs for joint in (limb.upper, limb.lower, limb.end))})
        places = take.space.to_stage(world_pose(take, joints=joints).positions) * self.scale
        self.places = dict(zip(joints, places.swapaxes(0, 1)))
        feet = [foot_of(take, leg) for leg in body.legs]
        self.soles = take.space.to_stage(np.stack([p for f in feet for p in (f.heel, f.toe)], axis=1)) * self.scale
        lowest = np.minimum(self.soles[1].min(axis=0), places[1].min(axis=0))
        self.ground = -running_max(-lowest, round(_GROUND_REACH * self.fps))

    def hands(self) -> Iterator[tuple[int, Span]]:
        for arm in self.body.arms:
            wrist = self.places[arm.end]
            rests = self._rests(wrist, self._touches(wrist, _WRIST_CM)) + self._handstands(wrist, arm.upper)
            if self.scenery is None:
                rests += [span for span in self._rests(wrist, True) if self._is_gripping(span, arm.end, arm.upper)]
            yield from ((arm.end, span) for span in _merged(rests, wrist.shape[1]))

    def knees(self) -> Iterator[tuple[int, Span]]:
        for leg in self.body.legs:
            knee, hip, ankle = (self.places[joint] for joint in (leg.lower, leg.upper, leg.end))
            # A knee that is merely beside a seat or a riser bears nothing.
            kneels = (knee[1] < hip[1] - _KNEE_CM) & (knee[1] < ankle[1] + _KNEE_CM)
            yield from ((leg.lower, span) for span in self._rests(knee, kneels & self._is_over(knee, _KNEE_CM)))

    def seat(self) -> Iterator[tuple[int, Span]]:
        hips = np.mean([self.places[leg.upper] for leg in self.body.legs], axis=0)
        sits = self._is_over(hips, _SEAT_CM) | (self._sits(hips) if self.scenery is None else False)
        yield from ((self.body.hips, span) for span in self._rests(hips, sits, _SEATED))

    def _handstands(self, wrist: Array, shoulder: int) -> list[Span]:
        """A hand that carries the body has a contact, also where the capture lets it slide."""
        inverted = (self.places[self.body.hips][1] > self.places[shoulder][1]) & (
            wrist[1] < self.ground + _HANDSTAND_CM
        )
        if not (inverted := inverted & (self.soles[1].min(axis=0) > wrist[1])).any():
            return []
        bears = closed(inverted & (self._speed(wrist) < _SLIDING), _HOLE * self.fps)
        return [span for span in runs(bears) if span[1] - span[0] >= _BRIEFEST * self.fps]

    def _sits(self, hips: Array) -> Array:
        """The thighs are raised, and the trunk is too far behind the feet for them to carry it, as in a squat."""
        knees = np.mean([self.places[leg.lower] for leg in self.body.legs], axis=0)
        trunk = np.mean([hips, *(self.places[arm.upper] / 2 + hips / 2 for arm in self.body.arms)], axis=0)
        behind = dot(self.soles - trunk[:, None], unit((knees - hips) * [[1], [0], [1]])[:, None]).min(axis=0)
        return np.asarray((hips[1] < knees[1] + _SITTING_CM) & (behind > _BEHIND_CM))

    def _is_gripping(self, span: Span, wrist: int, shoulder: int) -> bool:
        """The hand stays, as on a rail, while the shoulder goes its way."""
        if span[1] - span[0] < _GRIPPED * self.fps:
            return False
        stays, goes = (_extent(self.places[joint][:, around(span)]) for joint in (wrist, shoulder))
        return goes > max(_PULL_CM, 2.5 * stays)

    def _is_over(self, place: Array, reach: float) -> Array:
        over = place[1] < self.ground + reach
        if self.scenery is not None:
            over |= place[1] < self.scenery.height_beneath(place / self.scale, reach / self.scale) * self.scale + reach
        return np.asarray(over)

    def _touches(self, place: Array, reach: float) -> Array:
        touches = place[1] < self.ground + reach
        if self.scenery is not None:
            touches |= np.isfinite(self.scenery.nearest(place / self.scale, reach / self.scale)[0])
        return np.asarray(touches)

    def _rests(self, place: Array, near: Array | bool, briefest: float = _BRIEFEST) -> list[Span]:
        if not np.any(near):
            return []
        speed, found = self._speed(place), []
        for first, last in runs(closed((speed < _MOVING) & near, _HOLE * self.fps)):
            found += _stays(place, first + np.flatnonzero(speed[first : last + 1] < _STILL), round(_REGRIP * self.fps))
        return [span for span in found if span[1] - span[0] >= max(briefest * self.fps, 1)]

    def _speed(self, place: Array) -> Array:
        return length(np.gradient(filters.gaussian(place, 0.03 * self.fps), axis=-1)) * self.fps


def _stays(place: Array, still: Array, gap: int) -> list[Span]:
    """The stretches of these still frames in which a joint keeps to one place. It may creep from one to the next."""
    if not len(still):
        return []
    middle = place[:, still[len(still) // 2], None]
    near = runs(length(place[:, still[0] : still[-1] + 1] - middle) < _WANDER_CM / 2)
    first, last = (int(still[0]) + end for end in max(near, key=lambda span: span[1] - span[0]))
    before, after = (_stays(place, rest, gap) for rest in (still[still < first - gap], still[still > last + gap]))
    return [*before, (first, last), *after]


def _extent(path: Array) -> float:
    return float(length(np.ptp(path, axis=1)))


def _merged(spans: list[Span], frames: int) -> list[Span]:
    resting = np.zeros(frames, bool)
    for span in spans:
        resting[around(span)] = True
    return runs(resting)
