"""Filters noise out of the curves."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mocap_studio.algorithms.blend.laps import laps_around
from mocap_studio.algorithms.body.t_pose import opens_on_a_pose
from mocap_studio.algorithms.cleanup.cutoffs import Pass, automatic_passes
from mocap_studio.algorithms.cleanup.signals import Signal, non_joint_signals, signals_of
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array
from mocap_studio.maths.signals import filters, noise
from mocap_studio.maths.signals.filters import Method
from mocap_studio.maths.spans import Span, falloff
from mocap_studio.model.annotations import Place
from mocap_studio.model.segments import census, non_joint_tracks
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Alternative, Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress, counted, part
from mocap_studio.wording import plural

_CONTEXT_PERIODS = 3
"""Periods of the cutoff, on either side of a range, that the filter sees."""
_MOST_LAPS = 10
_JITTER_MARGIN_SECONDS = 0.1
_USUAL_HZ = 8.0


@dataclass(frozen=True)
class Smooth(Operation):
    """Filter out noise and jitter, without lag.

    By default each joint gets the cutoff that suits its noise, a stretch of jitter gets its own, and clean curves
    stay as they are. Remove pops first, since a filter smears them. Smoothing the legs can unplant the feet.
    Markers, rigid bodies and scalar channels are smoothed between their gaps, which stay.
    """

    name = "smooth"
    label = "Smooth"
    group = "Clean"
    scope = Scope.ALL | Scope.MARKERS
    keeps_holds = True
    shortcut = "S"
    icon = "sine-wave"
    marker_toolbar = (6, icon)

    cutoff: float | None = parameter(
        None,
        "Faster motion is removed. About 6 suits a walk, 8 most action, and 12 or more a run or a fight.",
        unit="Hz",
        low=0.01,
        slider=(1, 30),
    )
    method: Method = parameter(
        "butterworth",
        "Butterworth suits most takes. Gaussian never overshoots, median keeps steps, and Savitzky-Golay keeps peaks.",
    )
    strength: float = parameter(1.0, "How far the curves go towards the filtered ones.", low=0, high=1)

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if self.cutoff and self.cutoff >= take.fps / 2:
            raise MocapError(
                f"The cutoff must be below {take.fps / 2:g} Hz, half the rate of {take.name}, not {self.cutoff:g} Hz."
            )
        if take.loop and selection.span(take) == (0, take.frames - 1):
            return self._of_loop(take, selection, progress)
        span = selection.span(take)
        seen = _with_context(span, take.fps, self.cutoff or noise.LOWEST_HZ)
        posed = seen.start == 0 and span[1] > 0 and opens_on_a_pose(take)
        if posed:
            span, seen = (max(span[0], 1), span[1]), slice(1, seen.stop)
        signals = selected_signals(take, selection, seen, part(progress, 0, 0.15))
        if self.cutoff:
            plans = [[Pass(self.cutoff)] for _ in signals]
        else:
            plans = automatic_passes(signals, span, take.fps, part(progress, 0.15, 0.3))
        work = [(signal, passes) for signal, passes in zip(signals, plans) if passes]
        if signals and not work:
            return self._without_noise(take)
        weights = self.strength * selection.weights(take)
        edited = smooth_signals(take, work, weights, self.method, part(progress, 0.3, 1))
        if edited is take:
            return Result(take, "Nothing changed." if signals else "The selected curves do not move.")
        note = " Frame 0 is a pose apart from the motion, and was left." if posed and not selection.start else ""
        mild = not self.cutoff and np.median([passes[0].cutoff for _, passes in work]) > 1.5 * _USUAL_HZ
        stronger = (self._offer(_USUAL_HZ),) if mild else ()
        return Result(edited, _summary(take, work) + note, places=_jitter_places(work), alternatives=stronger)

    def _of_loop(self, take: Take, selection: Selection, progress: Progress) -> Result:
        """The filter runs on across the seam."""
        reach = _CONTEXT_PERIODS * take.fps / (self.cutoff or noise.LOWEST_HZ)
        around = laps_around(take, min(max(reach, noise.LEAST_FRAMES), _MOST_LAPS * take.frames))
        result = self.apply(replace(around.take, loop=""), replace(selection, start=None, end=None), progress)
        first, last = around.own.start, around.own.stop - 1
        places = tuple(
            replace(place, start=max(place.start, first) - first, end=min(place.end, last) - first)
            for place in result.places
            if place.start <= last and first <= place.end
        )
        return replace(result, take=around.put_back(result.take, take), places=places)

    def _without_noise(self, take: Take) -> Result:
        cutoff = min(_USUAL_HZ, round(take.fps / 5, 2))
        reason = "The take is too short to measure its noise" if take.frames < noise.LEAST_FRAMES else "Found no noise"
        return Result(
            take,
            f"{reason}, so nothing changed. To soften the motion anyway, set a cutoff such as {cutoff:g} Hz.",
            alternatives=(self._offer(cutoff),),
        )

    def _offer(self, cutoff: float) -> Alternative:
        return Alternative(f"Smooth at {cutoff:g} Hz", replace(self, cutoff=cutoff))


def smooth_signals(
    take: Take, work: list[tuple[Signal, list[Pass]]], weights: Array, method: Method, progress: Progress
) -> Take:
    """With each signal put through its passes, as far as the weights of the frames say."""
    curves: dict[Channel, Array] = {}
    for signal, passes in counted(work, progress):
        for channel, piece in signal.pieces(take, _filtered(signal, passes, weights, take.fps, method)).items():
            if channel not in curves:
                curves[channel] = np.array(take.samples(channel))
            curves[channel][signal.frames] = piece
    return take.with_curves(curves)


def _filtered(signal: Signal, passes: list[Pass], weights: Array, fps: float, method: Method) -> Array:
    values = signal.values.copy()
    weights = weights[signal.start : signal.start + values.shape[1]]
    for one in passes:
        frames, shares = slice(None), weights
        if one.jitter:
            start, end = (frame - signal.start for frame in one.jitter)
            margin = round(_JITTER_MARGIN_SECONDS * fps)
            frames = _with_context((start - margin, end + margin), fps, one.cutoff)
            full = (start - frames.start - margin // 2, end - frames.start + margin // 2)
            shares = weights[frames] * falloff(len(weights[frames]), full, margin // 2)
        smooth = partial(filters.low_pass, fps=fps, cutoff=one.cutoff, method=method)
        values[:, frames] = signal.blended(values[:, frames], signal.values[:, frames], smooth, shares)
    return values


def selected_signals(take: Take, selection: Selection, frames: slice, progress: Progress) -> list[Signal]:
    """Those within these frames that reach into the range."""
    selected, signals, (start, end) = set(selection.channel_list(take)), [], selection.span(take)
    for joint in counted(selection.joint_indices(take), part(progress, 0, 0.5)):
        signals += signals_of(take, joint, selected, frames)
    for track in counted(non_joint_tracks(selection.non_joint_channels(take)), part(progress, 0.5, 1)):
        signals += non_joint_signals(take, track, frames)
    return [signal for signal in signals if signal.start <= end and signal.frames.stop > start]


def _with_context(span: Span, fps: float, cutoff: float) -> slice:
    reach = max(round(_CONTEXT_PERIODS * fps / cutoff), noise.LEAST_FRAMES)
    return slice(max(span[0] - reach, 0), span[1] + reach + 1)


def _jitter_places(work: list[tuple[Signal, list[Pass]]]) -> tuple[Place, ...]:
    places = (
        Place(signal.name, *one.jitter, f"jitter, smoothed at {one.cutoff:g} Hz")
        for signal, passes in work
        for one in passes
        if one.jitter
    )
    return tuple(sorted(places, key=lambda place: place.start))


def _summary(take: Take, work: list[tuple[Signal, list[Pass]]]) -> str:
    names = {signal.name for signal, _ in work}
    passes = [one for _, planned in work for one in planned]
    cutoffs = np.array([one.cutoff for one in passes])
    what = next(iter(names)) if len(names) == 1 else census(take, names)
    if all(one.jitter for one in passes):
        what = f"{plural(len(passes), 'stretch')} of jitter in {what}"
    if np.ptp(cutoffs) == 0:
        return f"Smoothed {what} at {cutoffs[0]:g} Hz."
    return f"Smoothed {what} at {cutoffs.min():g} to {cutoffs.max():g} Hz, typically {np.median(cutoffs):.1f}."
