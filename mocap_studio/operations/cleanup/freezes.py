"""Frames on which a whole body was held amid motion, and then caught up: finding and redrawing them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from mocap_studio.maths import Array, gaps, quaternions, retouching, vectors
from mocap_studio.maths.spans import Span, runs
from mocap_studio.model import tracks
from mocap_studio.model.markers import joint_seen, marker_curves, marker_positions
from mocap_studio.model.recordings import POSITIONS
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import TRANSLATIONS, Channel
from mocap_studio.model.take import Take
from mocap_studio.operations.base import Operation, Place, Result, Scope
from mocap_studio.operations.parameters import parameter
from mocap_studio.progress import Progress, counted, part
from mocap_studio.wording import plural

_SAME = 1e-7
_CATCH_UP = 1.5
"""Times the steps around. After one dropped frame a body takes a double step; after a still pose, no longer one."""
_LEAST_STEP = 0.3
"""Degrees or centimetres, of the joint or marker that jumps most."""
_NEIGHBOURS = 3
_CONTEXT_FRAMES = 24


def find_freezes(take: Take) -> list[Span]:
    """The held frames of each actor and of the markers. The frames before and after a span are good."""
    of_actors = (span for root in take.skeleton.roots for span in _of_actor(take, root))
    return sorted({*of_actors, *_of_markers(take)})


@dataclass(frozen=True)
class MendFreezes(Operation):
    """Redraw dropped frames, on which the whole body holds still amid motion and then catches up.

    Only the held frames change, and they meet the motion on both sides in place and speed. A still pose stays.
    """

    name = "mend-freezes"
    label = "Mend freezes"
    group = "Clean"
    scope = Scope.JOINTS | Scope.MARKERS | Scope.RANGE

    longest: float = parameter(
        0.5, "Longer freezes stay: too much would be invented.", unit="s", low=0, slider=(0, 2), label="Longest freeze"
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        (first, last), chosen = selection.span(take), set(selection.joint_indices(take))
        markers = sorted({c.target for c in selection.loose_channels(take) if c.kind in POSITIONS})
        curves: dict[Channel, Array] = {}
        touched: set[Span] = set()

        def wanted(spans: list[Span]) -> list[Span]:
            spans = [(start, end) for start, end in spans if start <= last and end >= first]
            touched.update(spans)
            return [span for span in spans if self._mends(take, span, (first, last))]

        for root in take.skeleton.roots:
            joints = [joint for joint in take.skeleton.branch(root) if joint in chosen]
            if joints and (spans := wanted(frozen := _of_actor(take, root))):
                for joint in counted(joints, part(progress, 0, 0.7)):
                    curves |= _joint_curves(take, joint, spans, frozen)
        if markers and (spans := wanted(frozen := _of_markers(take))):
            for name in counted(markers, part(progress, 0.7, 1)):
                positions = _bridged(marker_positions(take, names=[name])[:, 0], spans, frozen, retouching.bridge)
                curves |= marker_curves([name], positions[:, None])
        mended = sorted(span for span in touched if self._mends(take, span, (first, last)))
        places = tuple(Place("", *span, f"freeze of {plural(span[1] - span[0] + 1, 'frame')}") for span in mended)
        nothing = "Mended nothing." if touched else "Found no freezes."
        summary = f"Mended {plural(len(mended), 'freeze')}." if mended else nothing
        return Result(take.with_curves(curves), summary, self._warnings(sorted(touched - set(mended))), places)

    def _mends(self, take: Take, span: Span, within: Span) -> bool:
        return within[0] <= span[0] and span[1] <= within[1] and span[1] - span[0] + 1 <= self.longest * take.fps

    def _warnings(self, left: list[Span]) -> tuple[str, ...]:
        if not left:
            return ()
        reason = f"longer than {self.longest:g} s or partly outside the range"
        return (f"Left {plural(len(left), 'freeze')} {reason}, first on frames {left[0][0]}–{left[0][1]}.",)


def _of_actor(take: Take, root: int) -> list[Span]:
    joints = take.skeleton.branch(root)
    names = {take.skeleton.names[joint] for joint in joints}

    def steps(frames: Array) -> Array:
        pairs = np.stack([frames - 1, frames])
        turns = np.stack([tracks.rotations(take, joint, pairs) for joint in joints], axis=1)
        moves = np.stack([tracks.translations(take, joint, pairs) for joint in joints], axis=1)
        distances = vectors.length(moves[:, :, 1] - moves[:, :, 0]) * take.space.cm_per_unit
        return np.degrees(quaternions.angle(turns[:, :, 0], turns[:, :, 1])) + distances

    held = _held(take, (channel for channel in take.skeleton.channels if channel.target in names))
    return _caught_up(held & joint_seen(take, take.skeleton.names[root]), steps)


def _of_markers(take: Take) -> list[Span]:
    if not take.markers:
        return []

    def steps(frames: Array) -> Array:
        moves = marker_positions(take, frames) - marker_positions(take, frames - 1)
        return np.nan_to_num(vectors.length(moves)) * take.space.cm_per_unit

    held = _held(take, (Channel(name, kind) for name in take.markers for kind in POSITIONS))
    seen = np.any([~np.isnan(take.curves[Channel(name, POSITIONS[0])]) for name in take.markers], axis=0)
    return _caught_up(held & seen & np.roll(seen, 1), steps)


def _held(take: Take, channels: Iterator[Channel]) -> Array:
    """A mask of the frames that repeat the one before, in all these curves."""
    held = np.arange(take.frames) > 0
    for channel in channels:
        held[1:] &= ~(np.abs(np.diff(take.curves[channel])) > _SAME)
        if not held.any():
            break
    return held


def _caught_up(held: Array, steps: Callable[[Array], Array]) -> list[Span]:
    """The holds that end in a leap. steps: how far each point goes to reach some frames, as (points, frames)."""
    spans = [(start, end) for start, end in runs(held) if start > 1 and end < len(held) - 2]
    moving = np.flatnonzero(~held)[1:]
    if not spans:
        return []
    leaps = np.searchsorted(moving, [end + 1 for _, end in spans])
    around = moving[np.clip(leaps[:, None] + np.arange(-_NEIGHBOURS, _NEIGHBOURS + 1), 0, len(moving) - 1)]
    frames, columns = np.unique(around, return_inverse=True)
    sizes, columns = steps(frames), columns.reshape(around.shape)
    before, leap, after = np.split(sizes.sum(axis=0)[columns], [_NEIGHBOURS, _NEIGHBOURS + 1], axis=1)
    usual = (np.median(before, axis=1) + np.median(after, axis=1)) / 2
    amid_motion = np.ptp(around, axis=1) - [end - start + 1 for start, end in spans] <= 4 * _NEIGHBOURS
    shows = sizes.max(axis=0)[columns[:, _NEIGHBOURS]] > _LEAST_STEP
    return [span for span, frozen in zip(spans, (leap[:, 0] > _CATCH_UP * usual) & amid_motion & shows) if frozen]


def _joint_curves(take: Take, joint: int, spans: list[Span], frozen: list[Span]) -> dict[Channel, Array]:
    turns, moves = tracks.rotations(take, joint), tracks.translations(take, joint)
    curves: dict[Channel, Array] = {}
    if np.ptp(turns, axis=1).any():
        curves |= tracks.rotation_curves(take, joint, _bridged(turns, spans, frozen, retouching.bridge_rotations))
    if np.ptp(moves, axis=1).any():
        curves |= tracks.track_curves(take, joint, TRANSLATIONS, _bridged(moves, spans, frozen, retouching.bridge))
    return curves


def _bridged(
    values: Array, spans: list[Span], frozen: list[Span], bridge: Callable[[Array, Span, float], Array]
) -> Array:
    """With the spans redrawn from the good frames next to them, which end at a gap or at another freeze."""
    values, good = values.copy(), gaps.seen(values)
    for start, end in frozen:
        good[start : end + 1] = False
    for start, end in spans:
        sides = good[start - 1 :: -1][:_CONTEXT_FRAMES], good[end + 1 :][:_CONTEXT_FRAMES]
        before, after = (int(np.logical_and.accumulate(side).sum()) for side in sides)
        if before and after:
            piece = values[:, start - before : end + after + 1]
            values[:, start : end + 1] = bridge(piece, (before, before + end - start), 1.0)
    return values
