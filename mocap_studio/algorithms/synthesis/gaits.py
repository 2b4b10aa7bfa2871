"""One cycle of a repeating motion, and the mix of two."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mocap_studio.algorithms.blend.cycles import CycleMotion, with_next_frame
from mocap_studio.algorithms.blend.loop_search import LEAST_PERIOD, Loop, best_loops
from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.body.t_pose import opens_on_a_pose
from mocap_studio.algorithms.contacts import Contact, Point, contact_points, contacts_of, mask
from mocap_studio.algorithms.root_motion.trajectory import GroundTransform
from mocap_studio.algorithms.synthesis import harmonics
from mocap_studio.algorithms.synthesis.joint_limits import bent_forwards
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.spans import Span, runs
from mocap_studio.model import restructure, tracks
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import retime
from mocap_studio.progress import Progress, part

_SHORT_SECONDS = 10.0
_SHORTEST_CYCLE = 0.4
"""Seconds: a sprint's."""
_LEAST_SWING = 0.2
"""The share of a cycle that a foot spends in the air, at the least, when it steps."""
_LEAST_PERIOD_SHARE = 0.5
"""Of the shorter cycle: exaggeration shortens the period no further."""
_ALIGNING_HARMONICS = 6


@dataclass(frozen=True, eq=False)
class Gait:
    lap: CycleMotion
    """In a straight line from the origin, facing the front."""
    loop: Loop
    home: GroundTransform
    """From there back to where it was captured."""
    on_the_spot: bool

    @classmethod
    def found(cls, take: Take, span: Span | None, progress: Progress) -> Gait:
        whole = span is None and take.duration < _SHORT_SECONDS and take.frames > 1
        source = with_next_frame(take) if whole else take
        span = span or (int(opens_on_a_pose(take)), source.frames - 1)
        try:
            loop = best_loops(source, span, progress=part(progress, 0, 0.6))[0]
        except MocapError as error:
            raise MocapError(f"Found no cycle in {take.name}. {error}") from error
        gait = cls._of(source, loop)
        seconds = gait.period / take.fps / max(len(gait.strikes), 1)
        if len(gait.strikes) > 1 and seconds > _SHORTEST_CYCLE:
            gait = cls._of(source, best_loops(source, span, 0.8 * seconds, 1.2 * seconds, part(progress, 0.6, 1))[0])
        return gait

    @classmethod
    def _of(cls, take: Take, loop: Loop) -> Gait:
        lap = CycleMotion.cut(take, loop.start, loop.seam)
        belt = lap.belt()
        lap = lap.following(belt or replace(lap.course, yaw=0.0))
        centred = lap.centred()
        here, there = (world_pose(own.in_place, slice(1), lap.movers[:1]) for own in (centred, lap))
        turn = quaternions.multiply(there.rotations[:, 0], quaternions.inverse(here.rotations[:, 0]))
        return cls(
            centred, loop, GroundTransform.between(here.points[:, 0], there.points[:, 0], turn), belt is not None
        )

    @property
    def period(self) -> int:
        return self.lap.course.period

    @cached_property
    def resting(self) -> dict[Point, Array]:
        """For each point that touches down, a mask of the cycle's frames."""
        three = self.lap.played(3 * self.period)
        return {point: on[self.period : 2 * self.period] for point, on in mask(three, contacts_of(three)).items()}

    @cached_property
    def strikes(self) -> list[float]:
        """The shares of the cycle at which the left foot lands."""
        take = self.lap.in_place
        ankles = [take.skeleton.names[body.legs[0].end] for body in bodies(take)[:1]]
        down = np.any([np.zeros(self.period, bool), *(on for p, on in self.resting.items() if p[0] in ankles)], axis=0)
        return [(start + length) % 1 for start, length in _stretches(~down) if _LEAST_SWING / 3 < length < 1]


def lead(ours: Gait, theirs: Gait) -> tuple[float, bool]:
    """The share of their cycle that matches the start of ours, and whether a foot's landing showed it."""
    if len(ours.strikes) == len(theirs.strikes) == 1:
        return theirs.strikes[0] - ours.strikes[0], True
    points = (world_pose(gait.lap.in_place).positions.reshape(-1, gait.period) for gait in (ours, theirs))
    first, second = (harmonics.of_cycle(own, _ALIGNING_HARMONICS) for own in points)
    return harmonics.best_start(first, second), False


def mixed(ours: Gait, theirs: Gait, start: float, weight: float, most: int | None) -> CycleMotion:
    """Where ours was captured. start: from `lead`. most: the harmonics to keep."""
    least = max(_LEAST_PERIOD_SHARE * min(ours.period, theirs.period), LEAST_PERIOD)
    period = round(max(ours.period + weight * (theirs.period - ours.period), least))
    count, takes = min(most or period, period // 2), (ours.lap.in_place, theirs.lap.in_place)

    def mix(cycles: list[Array], share: float = weight) -> Array:
        both = harmonics.of_cycle(cycles[0], count), harmonics.of_cycle(cycles[1], count, start)
        return harmonics.played(harmonics.mixed(*both, share), period)

    hinges = {limb.lower: limb for body in bodies(takes[0]) for limb in body.limbs}
    turned, moved, nearest = {}, {}, float(np.clip(weight, 0, 1))
    for joint, (own, other) in enumerate(zip(*(take.skeleton.joints for take in takes))):
        if own.rotates or other.rotates:
            mean, swings = _swings(takes, joint)
            turned[joint] = quaternions.multiply(mean, quaternions.exp(mix(swings)))
            if joint in hinges and weight != nearest:
                plain = quaternions.multiply(mean, quaternions.exp(mix(swings, nearest)))
                turned[joint] = bent_forwards(takes[0], hinges[joint], plain, turned[joint])
        if own.translates or other.translates:
            moved[joint] = mix([tracks.translations(take, joint) for take in takes])
    timed = retime(takes[0], np.minimum(np.arange(period) * ours.period / period, ours.period - 1))
    if takes[1].non_joint_names or takes[1].events:
        in_phase = np.minimum((np.arange(period) / period + start) % 1 * theirs.period, theirs.period - 1)
        timed = restructure.mix([timed, retime(takes[1], in_phase)], np.outer([1 - nearest, nearest], np.ones(period)))
    take = replace(tracks.with_tracks(timed, turned, moved), contacts=_contacts(ours, theirs, start, weight, period))
    stride = _stride(take, ours, theirs, weight)
    raised = GroundTransform(
        quaternions.identity(1), take.space.up_vector[:, None] * _sunk(take, ours, theirs, nearest)
    )
    take = ours.home.of_take(raised.of_take(take, ours.lap.movers), ours.lap.movers)
    course = replace(ours.lap.course, period=period, stride=quaternions.rotate(ours.home.turn, stride))
    return CycleMotion(take, course, ours.lap.movers)


def _swings(takes: tuple[Take, Take], joint: int) -> tuple[Array, list[Array]]:
    """A rotation midway between both cycles, and each as rotation vectors about it."""
    rotations = [quaternions.continuous(tracks.rotations(take, joint)) for take in takes]
    for take, own in zip(takes, rotations):
        if own[:, 0] @ own[:, -1] < 0:
            name = take.skeleton.names[joint]
            raise MocapError(f"{name} turns right round in the cycle of {take.name}. Use Blend for spins and flips.")
    first, second = (vectors.unit(own.mean(axis=1, keepdims=True)) for own in rotations)
    mean = quaternions.slerp(first, second, 0.5)
    return mean, [quaternions.continuous_log(quaternions.between(mean, own)) for own in rotations]


def _stretches(on: Array) -> list[tuple[float, float]]:
    """The start and length of each run in a cycle's mask, as shares of the cycle. One may cross the seam."""
    turn = int(on.argmin())
    return [((first + turn) / len(on) % 1, (last + 1 - first) / len(on)) for first, last in runs(np.roll(on, -turn))]


def _contacts(ours: Gait, theirs: Gait, start: float, weight: float, period: int) -> tuple[Contact, ...]:
    """Those that both cycles have move and change in length; any other comes from the nearer cycle."""
    contacts, phases = list[Contact](), (np.arange(period) + 0.5) / period
    for point in ours.resting.keys() | theirs.resting.keys():
        first, second = (_stretches(gait.resting[point]) if point in gait.resting else [] for gait in (ours, theirs))
        second = [(begins - start, length) for begins, length in second]
        stretches = first if weight < 0.5 else second
        if len(first) == len(second) == 1 and max(first[0][1], second[0][1]) < 1:
            (begins, length), (other, other_length) = first[0], second[0]
            begins += weight * ((other - begins + 0.5) % 1 - 0.5)
            stretches = [(begins, min(length * (other_length / length) ** weight, max(length, other_length)))]
        for begins, length in stretches:
            contacts += [Contact(point[0], *span, point[1]) for span in runs((phases - begins) % 1 < length)]
    return tuple(sorted(contacts))


def _stride(take: Take, ours: Gait, theirs: Gait, weight: float) -> Array:
    """(3, 1): the mix of the strides, mended by as much as the mixed legs step further or less far than they should."""
    strides = [gait.lap.course.stride for gait in (ours, theirs)]
    paces = [_paced(gait.lap.in_place, gait.resting) for gait in (ours, theirs)]
    nearest = float(np.clip(weight, 0, 1))
    way = vectors.unit(strides[0] + nearest * (strides[1] - strides[0]))
    stride = strides[0] + weight * (strides[1] - strides[0])
    lack = _paced(take, mask(take, take.contacts or ())) - (paces[0] + weight * (paces[1] - paces[0]))
    stride = stride + way * np.nan_to_num(vectors.dot(lack, way))
    # Exaggeration may slow a walk to a halt, but not turn it round.
    return stride * (vectors.dot(stride, way) > 0)


def _paced(take: Take, resting: dict[Point, Array]) -> Array:
    """(3, 1): the stride that the planted feet of a cycle on the spot imply; NaN if none is planted."""
    slips = [np.diff(contact_points(take, point))[:, on[1:] & on[:-1]] for point, on in resting.items()]
    steps = np.concatenate([np.zeros((3, 0)), *slips], axis=1)
    return -take.frames * steps.mean(axis=1, keepdims=True) if steps.size else np.full((3, 1), np.nan)


def _sunk(take: Take, ours: Gait, theirs: Gait, share: float) -> float:
    """How far the mixed legs leave their planted feet below those of the two cycles."""

    def height(own: Take, resting: dict[Point, Array]) -> float:
        down = {point: on for point, on in resting.items() if point[1] == "toe" and on.any()}
        heights = [contact_points(own, point)[own.space.up_index, on] for point, on in down.items()]
        return float(np.median(np.concatenate(heights))) if heights else np.nan

    first, second = (height(gait.lap.in_place, gait.resting) for gait in (ours, theirs))
    return float(np.nan_to_num(first + share * (second - first) - height(take, mask(take, take.contacts or ()))))
