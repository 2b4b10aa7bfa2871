"""Idles and loops at the delivery's rate: straight, centred, closed, and starting on the left foot."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from mocap_studio.algorithms.blend.cycles import CycleMotion, with_next_frame
from mocap_studio.algorithms.blend.gait_phase import gait_at
from mocap_studio.algorithms.blend.loop_search import LEAST_PERIOD, best_loops
from mocap_studio.algorithms.blend.time_warp import warp_time
from mocap_studio.algorithms.body import body_of
from mocap_studio.algorithms.contacts.foot_lock.leg_ik import Hold, solve_legs, written
from mocap_studio.algorithms.contacts.points import ankle_and_toe
from mocap_studio.algorithms.locomotion.root_track import RootTrack, on_floor
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, vectors
from mocap_studio.maths.signals import filters
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import retime
from mocap_studio.model.timebase import Timebase

MOST_STRIDE_CHANGE = 0.15
MOST_RATE_CHANGE = 2.0
_STEADY_SECONDS = 0.05


@dataclass(frozen=True, eq=False)
class Lap:
    motion: CycleMotion
    captured: complex
    """Its velocity in the take, in cm/s: ahead + i to the left."""
    gap: float
    """The centimetres by which its ends differed."""
    rate_gain: float = 1.0

    @property
    def period(self) -> int:
        return self.motion.course.period

    @cached_property
    def join_frames(self) -> list[int]:
        """Where transitions may meet it: in the middle of each step, or at an idle's start."""
        if not self.motion.course.centimetres:
            return [0]
        return sorted({0, *(round(time) % self.period for side in _mid_stances(self.motion) for time in side)})

    def track(self, first: int, last: int) -> RootTrack:
        """Of frames that run on through the laps, from the origin."""
        course, count = self.motion.course, last + 1 - first
        return RootTrack(on_floor(course.space, course.stride) * np.arange(count) / self.period, np.zeros(count))

    def played(self, first: int, last: int) -> Take:
        """The same frames of the body, with the root still."""
        start = first % self.period
        laps = self.motion.played(start + last + 1 - first)
        piece = retime(laps, np.arange(start, laps.frames, dtype=float), laps.timebase)
        return replace(self.motion.course.at(np.array([-start])).of_take(piece, self.motion.movers), loop="")


def idle_lap(take: Take, rate: Fraction) -> Lap:
    motion, gap = _best_lap(take)
    if motion.course.centimetres:
        raise MocapError(f"it travels {motion.course.centimetres:.0f} cm, but an idle stands. Choose another range.")
    period = max(round(motion.course.period * float(rate) / take.fps), LEAST_PERIOD)
    return Lap(_resampled(motion, 0, period, rate).planted().centred(), 0, gap)


def gait_lap(take: Take, rate: Fraction, speed: float | None = None) -> Lap:
    """speed: in cm/s. The stride gives up to 15% of the change, and the rate the rest."""
    motion, gap = _best_lap(take)
    motion = motion.following(motion.belt() or motion.course)
    if not motion.course.centimetres:
        raise MocapError("it does not travel. Make it an idle, or choose another range.")
    motion = motion.centred()
    seconds = motion.course.period / take.fps
    own = motion.course.centimetres / seconds
    gain = (speed or own) / own
    rate_gain = gain / float(np.clip(gain, 1 - MOST_STRIDE_CHANGE, 1 + MOST_STRIDE_CHANGE))
    if not 1 / MOST_RATE_CHANGE <= rate_gain <= MOST_RATE_CHANGE:
        least, most = (own * (1 + way * MOST_STRIDE_CHANGE) * MOST_RATE_CHANGE**way for way in (-1, 1))
        raise MocapError(f"it goes at {own:.0f} cm/s, so its speed can be {least:.0f} to {most:.0f}, not {speed:g}.")
    lefts = _mid_stances(motion)[0]
    if not len(lefts):
        raise MocapError("no step of the left foot was found in it. Choose a range with at least two steps.")
    period = _whole_frames(seconds * float(rate), gain, rate_gain)
    lap = _resampled(motion, float(lefts[0]), period, rate)
    lap = _with_stride(lap, gain * period / float(rate) / seconds).planted(skims=True)
    return Lap(lap, complex(on_floor(take.space, motion.course.stride)[0]) / seconds, gap, rate_gain)


def _whole_frames(own: float, gain: float, rate_gain: float) -> int:
    """The stride makes up for the rounding, so a lap is rounded the way that keeps the stride within its limit."""
    frames = own / rate_gain
    nearest = sorted({int(frames), int(frames) + 1}, key=lambda whole: abs(whole - frames))
    whole = min(nearest, key=lambda whole: max(abs(gain * whole / own - 1), MOST_STRIDE_CHANGE))
    if whole < LEAST_PERIOD:
        raise MocapError(f"a lap would last under {LEAST_PERIOD} frames. Choose a higher rate.")
    return whole


def _best_lap(take: Take) -> tuple[CycleMotion, float]:
    """Closed and straight. A take that is a loop already is used whole."""
    source = take if take.loop == "closed" else with_next_frame(take)
    last = source.frames - 1
    start, seam, gap = best_loops(source, (0, last), fixed=(0, last) if take.loop else (None, None))[0]
    motion = CycleMotion.cut(source, start, seam)
    return motion.following(replace(motion.course, yaw=0.0)), gap


def _three_laps(motion: CycleMotion) -> Take:
    """In place. Filters and solvers see no ends in the middle one."""
    return motion.following(motion.course.halted()).played(3 * motion.course.period + 1)


def _mid_stances(motion: CycleMotion) -> tuple[Array, Array]:
    """The times within a lap at which the body passes over the left foot, and over the right."""
    laps, period = _three_laps(motion), motion.course.period
    if (gait := gait_at(laps, 1.5 * period)) is not None:
        halves = np.arange(np.ceil(2 * gait.phases[0]), 2 * gait.phases[-1])
        times, left = gait.frame(halves / 2), halves % 2 == 1
    else:
        # In a side step the ankles never pass each other: they are then half-way from apart to together.
        ankles = [ankle_and_toe(laps, leg)[0] for leg in body_of(laps).legs]
        lead = vectors.dot(ankles[0] - ankles[1], motion.course.stride)
        lead = filters.gaussian(lead - lead[:period].mean(), _STEADY_SECONDS * laps.fps)
        before = np.flatnonzero(np.diff(lead > 0))
        times, left = before + lead[before] / (lead[before] - lead[before + 1]), lead[before] > 0
    middle = (times >= period - 0.5) & (times < 2 * period - 0.5)
    return (times[middle & left] - period) % period, (times[middle & ~left] - period) % period


def _resampled(motion: CycleMotion, start: float, period: int, rate: Fraction) -> CycleMotion:
    """One lap from the time `start`, in so many frames at this rate."""
    old = motion.course.period
    first = start + old * (start < old / 2)
    lap = warp_time(_three_laps(motion), first + np.arange(period) * old / period)
    lap = replace(lap, timebase=Timebase(rate))
    return CycleMotion(lap, replace(motion.course, period=period), motion.movers)


def _with_stride(motion: CycleMotion, gain: float) -> CycleMotion:
    """Each foot swings so much further about its mean place, and the lap travels so much further."""
    laps, course = _three_laps(motion), motion.course
    body, way, holds = body_of(laps), vectors.unit(course.stride), []
    for leg in body.legs:
        ankle, toe, rotations = ankle_and_toe(laps, leg)
        ahead = vectors.dot(toe, way)
        further = way * (gain - 1) * (ahead - ahead[: course.period].mean())
        holds.append(Hold(leg, ankle + further, rotations, np.zeros(laps.frames, bool)))
    everywhere = np.ones(laps.frames)
    laps = written(laps, solve_legs(laps, body, holds, everywhere)[0], everywhere, None, "")
    lap = retime(laps, np.arange(course.period, 2.0 * course.period), laps.timebase)
    return CycleMotion(lap, replace(course, stride=course.stride * gain), motion.movers)
