"""Changes of speed."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.algorithms.blend import laps
from mocap_studio.algorithms.blend.time_warp import warp_time
from mocap_studio.algorithms.measure.flight import flights
from mocap_studio.algorithms.motion.passages import motions
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array
from mocap_studio.maths.spans import ease, falloff, runs
from mocap_studio.model.annotations import Place
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import check_length
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.keyed_values import parse_keys
from mocap_studio.operations.core.parameters import ANY_NUMBER, parameter
from mocap_studio.progress import Progress
from mocap_studio.wording import plural

_PUSH_SECONDS = 0.2
SLOWEST, FASTEST = 0.01, 100.0
_NATURAL = (0.495, 2.02)
"""Half to twice the speed, with room for rounding to whole frames."""


def _played(take: Take, sources: Array, progress: Progress, looks_wrong: str = "weight and falls look") -> Result:
    speeds = np.diff(sources)
    if np.abs(speeds - 1).max(initial=0) < 1e-9:
        return Result(take, "The timing stays as it is.")
    after = warp_time(take, sources, progress)
    pace = " to ".join(dict.fromkeys(f"{speed:.3g}×" for speed in (speeds.min(), speeds.max())))
    summary = f"{take.frames} frames become {after.frames}, {after.duration:.2f} s, at {pace} speed."
    places = tuple(
        Place("", first, last + 1, f"{extreme(speeds[first : last + 1]):.3g}× speed")
        for beyond, extreme in ((speeds < _NATURAL[0], np.min), (speeds > _NATURAL[1], np.max))
        for first, last in runs(beyond)
    )
    warnings = (f"Below half or above twice the speed, {looks_wrong} wrong.",) if places else ()
    return Result(after, summary, warnings, places, source_frames=sources)


def _eased_times(length: int, weights: Array) -> Array:
    """From 0 to `length`, in steps that are 1 at weight 0 and all alike at weight 1."""
    from scipy.optimize import brentq

    # Easing the logarithm keeps every step positive, however much slower the middle is.
    level = brentq(lambda level: np.exp(level * weights).sum() - length, -100, 100)
    times = np.cumsum(np.exp(level * weights))
    return np.r_[0, times[:-1], length]


def _aloft(take: Take) -> Array:
    """For each frame, 1 while a body is in the air, and easing to 0 in the push and the landing."""
    spans = (span for motion in motions(take, played=True) if motion.actor.body for span in flights(motion))
    reach = _PUSH_SECONDS * take.fps
    return np.max([np.zeros(take.frames), *(falloff(take.frames, one.span, reach) for one in spans)], axis=0)


def _around_flights(weights: Array, steps: int) -> Array:
    """Times for so many steps. weights: for each old step, how much of the change it takes."""
    from scipy.optimize import brentq

    def surplus(level: float) -> float:
        return float(np.exp(level * weights).sum() - steps)

    least, most = -np.log([FASTEST, SLOWEST])
    if surplus(least) > 0 or surplus(most) < 0:
        raise MocapError("The jumps leave too little time on the ground for that speed.")
    clock = np.r_[0, np.exp(brentq(surplus, least, most) * weights).cumsum()]
    return np.interp(np.linspace(0, clock[-1], steps + 1), clock, np.arange(len(clock)))


@dataclass(frozen=True)
class Retime(Operation):
    """Play the take, or the range, faster or slower.

    The frame rate stays. In a range the speed eases in and out over the feather time, and the frames around it keep
    their values. The length is rounded to whole frames, so the first and last pose are kept.
    """

    name = "retime"
    label = "Retime"
    group = "Time"
    scope = Scope.RANGE | Scope.FEATHER
    reframes = True

    speed: float = parameter(1.0, "2 is twice as fast.", unit="×", low=SLOWEST, high=FASTEST, slider=(0.25, 4))
    length: float | None = parameter(None, "Last this long instead.", unit="s", low=0.001, high=1e6, unset="off")
    frames: int | None = parameter(None, "Have this many frames instead.", low=2, unset="off")
    gravity: bool = parameter(
        False, "Jumps keep their speed, and the time on the ground makes up for it.", label="Keep gravity true"
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        start, end = selection.span(take)
        if start == end:
            raise MocapError("One frame has no speed. Set a longer range, or use hold.")
        steps = self._steps(end - start, take.fps)
        if self.gravity and (aloft := _aloft(take)[start:end]).any():
            check_length(take, take.frames - (end - start) + steps)
            edges = selection.weights(take)
            times = _around_flights((1 - aloft) * np.minimum(edges[start:end], edges[start + 1 : end + 1]), steps)
            sources = np.r_[:start, start + times, end + 1 : take.frames]
            result, jumps = _played(take, sources, progress, "weight on the ground looks"), len(runs(aloft == 1))
            return replace(result, summary=f"{result.summary} Gravity stays true in {plural(jumps, 'jump')}.")
        result = self._evenly(take, selection, steps, progress)
        return replace(result, summary=f"{result.summary} No jump was found to keep.") if self.gravity else result

    def _evenly(self, take: Take, selection: Selection, steps: int, progress: Progress) -> Result:
        start, end = selection.span(take)
        if take.loop and (start, end) == (0, take.frames - 1) and steps != end:
            return self._of_loop(take, steps, progress)
        check_length(take, take.frames - (end - start) + steps)
        middles, weights = np.arange(steps) + 0.5, np.ones(steps)
        if reach := min(selection.feather * take.fps, steps / 3):
            weights *= ease(middles / reach) if start > 0 else 1
            weights *= ease(middles[::-1] / reach) if end < take.frames - 1 else 1
        return _played(take, np.r_[:start, start + _eased_times(end - start, weights), end + 1 : take.frames], progress)

    def _of_loop(self, take: Take, steps: int, progress: Progress) -> Result:
        """The step across the seam changes with the others."""
        check_length(take, steps + 1)
        period = steps + (take.loop == "open")
        after, sources = laps.with_period(take, period, take.timebase, progress=progress)
        summary = (
            f"A lap of {laps.period_of(take)} frames becomes {period}, at {laps.period_of(take) / period:.3g}× speed."
        )
        return Result(after, summary, source_frames=sources)

    def _steps(self, before: int, fps: float) -> int:
        if self.frames is not None and self.length is not None:
            raise MocapError("Give a length in seconds or a number of frames, not both.")
        if self.frames is not None:
            return self.frames - 1
        return max(round(before / self.speed if self.length is None else self.length * fps), 1)


@dataclass(frozen=True)
class TimeWarp(Operation):
    """Change the speed along a curve, or move events to other frames.

    Time never stops or runs backwards, and the speed changes smoothly. Frames are numbered as in the take before the
    warp, except an event's target.
    """

    name = "time-warp"
    label = "Time warp"
    group = "Time"
    scope = Scope.NONE
    reframes = True

    speed: str = parameter("1", "The speed, or frame:speed pairs like 0:1,60:0.5,120:1.", slider=(0.25, 2), curve=True)
    events: str = parameter(
        "", "Instead of a speed: source:target pairs of frames, like 40:50,90:85.", frames=ANY_NUMBER
    )
    keep_length: bool = parameter(False, "Make up the time, so that the take ends when it did.")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if take.frames < 2:
            raise MocapError(f"{take.name} has one frame, which has no speed.")
        speeds = parse_keys(self.speed, "speed").at(np.arange(take.frames - 1) + 0.5)
        if not self.events.strip():
            return _played(take, self._by_speed(take, speeds), progress)
        if np.abs(speeds - 1).max() > 1e-9:
            raise MocapError("Give a speed or events, not both.")
        return _played(take, self._by_events(take), progress)

    def _by_speed(self, take: Take, speeds: Array) -> Array:
        from scipy.interpolate import PchipInterpolator

        if speeds.min() < SLOWEST or speeds.max() > FASTEST:
            raise MocapError(f"speed must stay between {SLOWEST:g} and {FASTEST:g}. To stop, use hold.")
        arrivals = np.r_[0, np.cumsum(1 / speeds)]
        steps = take.frames - 1 if self.keep_length else max(round(arrivals[-1]), 1)
        check_length(take, steps + 1)
        sources = PchipInterpolator(arrivals, np.arange(take.frames))(np.linspace(0, arrivals[-1], steps + 1))
        return np.r_[sources[:-1], take.frames - 1]

    def _by_events(self, take: Take) -> Array:
        from scipy.interpolate import PchipInterpolator

        last, pairs = take.frames - 1, {0.0: 0.0} | _event_pairs(self.events, take)
        latest = max(pairs)
        pairs[last] = round(pairs.get(last, last if self.keep_length else last + pairs[latest] - latest))
        sources, targets = np.array(sorted(pairs.items())).T
        if targets[0] != 0:
            raise MocapError("Frame 0 stays first. To start later, use hold.")
        for at in np.flatnonzero(np.diff(targets) <= 0)[:1]:
            raise MocapError(
                f"Events must keep their order, but frame {sources[at]:g} would go to {targets[at]:g}, "
                f"and frame {sources[at + 1]:g} to {targets[at + 1]:g}."
            )
        check_length(take, targets[-1] + 1)
        # Straight run-ups keep the spline from coming to a halt at the ends.
        targets, sources = (np.r_[2 * row[0] - row[1], row, 2 * row[-1] - row[-2]] for row in (targets, sources))
        return np.asarray(PchipInterpolator(targets, sources)(np.arange(targets[-2] + 1)))


def _event_pairs(text: str, take: Take) -> dict[float, float]:
    try:
        keys = parse_keys(text) if ":" in text else None
    except MocapError:
        keys = None
    if keys is None:
        raise MocapError(f"events must be source:target pairs like 40:50,90:85, each source once, not {text}.")
    for frame in keys.times[(keys.times < 0) | (keys.times > take.frames - 1)][:1]:
        raise MocapError(f"Event {frame:g} lies outside {take.name}, whose frames are 0 to {take.frames - 1}.")
    return dict(zip(keys.times.tolist(), keys.values.tolist()))
