"""Where a body visibly shakes, whatever its curves do, and which joint is to blame."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mocap_studio.algorithms.cleanup.faults import Fault
from mocap_studio.algorithms.cleanup.smoothing import Smoothing, cutoff_for, ramp_frames
from mocap_studio.algorithms.measure.shake import filter_reach, reversal, shake
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.medians import median
from mocap_studio.maths.spans import Span, around, closed, extended, runs

SPIKE_CM, TREMBLE_CM, NOISE_CM = 0.8, 0.3, 0.3
"""For an adult: the least peak, the least level of a stretch, and the least level of a whole take that show."""
_STANDS_OUT, _SPIKY = 4.0, 3.5
_ABRUPT = 2.0
"""Third differences over shake: about 4 at a jump, and 1 in a quick wobble."""
_WOBBLE_CM = 3.0
"""A lesser wobble that is not abrupt may be the performer's."""
_REVERSAL_GAIN = 1.2
_USUAL_BLOCKS = 5
"""Seconds on either side."""
_NEAR_SECONDS, _NEAR_FRAMES, _SAME_SECONDS = 0.15, 6, 0.05
_BLAME_SHARE, _FAINT_SHARE = 0.3, 0.1
_GROSS_CM, _GROSS_RATIO, _GROSS_SECONDS = 10.0, 20.0, 0.35
"""A brief fault of this size holds no motion, and a filter would leave a smooth lurch of it."""


class Spot(NamedTuple):
    fault: Fault
    smoothing: Smoothing


class Roughness:
    """Of the skin's points (points, frames), in an adult's centimetres."""

    def __init__(self, motion: Motion, region: Region) -> None:
        self.motion, self.region, skin = motion, region, motion.actor.skin
        self.rows = np.flatnonzero(np.any(motion.actor.carries[region.chosen], axis=0)[skin.joints])
        self.gains = (skin.weights[self.rows, None] / motion.actor.stature).astype(np.float32)
        self.shake = (
            shake(motion.skin[:, self.rows if len(self.rows) < len(skin.joints) else slice(None)], motion.fps)
            * self.gains
        )

    @cached_property
    def rough(self) -> Array:
        """The shake that neither an impact nor speed explains."""
        rough, fps = np.zeros_like(self.shake), self.motion.fps
        loud = self.shake > min(TREMBLE_CM, NOISE_CM) / 2
        loud &= self.shake.max(axis=1, keepdims=True) > min(TREMBLE_CM, NOISE_CM)
        for span in runs(closed(np.any(loud, axis=0), fps)):
            frames = around(span, filter_reach(fps))
            rows = np.flatnonzero(loud[:, frames].any(axis=1))
            undone = reversal(self.motion.skin[..., frames][:, self.rows[rows]], fps) * self.gains[rows]
            rough[rows, frames] = np.minimum(self.shake[rows, frames], _REVERSAL_GAIN * undone)
        return rough

    @cached_property
    def usual(self) -> Array:
        return usual_level(self.shake, self.motion)

    def spikes(self, least: float = SPIKE_CM, sensitivity: float = 1.0) -> list[Spot]:
        """Brief ones, which stand out from the frames around them."""
        return self._spots("pop", self._loud(least, sensitivity, spiky=True))

    def trembles(self, least: float = TREMBLE_CM) -> list[Spot]:
        """Those that last, and stand out from the rest of the take."""
        if self.shake.max(initial=0) <= least:
            return []
        loud = self._loud(SPIKE_CM * least / TREMBLE_CM, 1, spiky=False)
        above = self.rough > np.maximum(least, _STANDS_OUT * self.usual)
        half = max(_NEAR_FRAMES, round(_NEAR_SECONDS * self.motion.fps / 2))
        counts = np.cumsum(np.pad(above, ((0, 0), (half + 1, half))), axis=1, dtype=np.int32)
        return self._spots("jitter", loud | (counts[:, 2 * half + 1 :] - counts[:, : -2 * half - 1] > half))

    def noise(self, least: float = NOISE_CM) -> list[Spot]:
        """That runs through the take, or many seconds of it."""
        if self.shake.max(initial=0) < least or self.usual.max() < least:
            return []
        level = usual_level(self.rough, self.motion)
        return self._spots("noise", (level > least / 2) & (level.max(axis=1, keepdims=True) > least))

    def _loud(self, least: float, sensitivity: float, spiky: bool) -> Array:
        loud = np.zeros(self.shake.shape, bool)
        if self.shake.max(initial=0) * sensitivity > least:
            rows, frames = np.nonzero(self.rough * sensitivity > np.maximum(least, _STANDS_OUT * self.usual))
            reach = max(_NEAR_FRAMES, round(_NEAR_SECONDS * self.motion.fps))
            near = self.shake[
                rows[:, None], (frames[:, None] + np.arange(-reach, reach + 1)).clip(0, self.motion.frames - 1)
            ]
            beside = (frames[:, None] + np.arange(-_NEAR_FRAMES, _NEAR_FRAMES + 1)).clip(0, self.motion.frames - 1)
            jerk = vectors.length(np.diff(self.motion.skin[:, self.rows[rows, None], beside], 3)) * self.gains[rows]
            abrupt = jerk.max(axis=1) > _ABRUPT * self.shake[rows[:, None], beside].max(axis=1)
            sides = np.percentile([near[:, :reach], near[:, -reach:]], 75, axis=2).max(axis=0)
            spike = abrupt & (near.max(axis=1) > _SPIKY * sides)
            loud[rows, frames] = spike == spiky
        return loud

    def _spots(self, kind: str, loud: Array) -> list[Spot]:
        actor, spots = self.motion.actor, list[Spot]()
        parts = actor.parts[actor.skin.joints[self.rows]]
        for part in np.unique(parts[loud.any(axis=1)]):
            own = loud & (parts == part)[:, None]
            for span in runs(closed(own.any(axis=0), max(3, _SAME_SECONDS * self.motion.fps))):
                if self.region.touches(span):
                    rough = self.rough[:, around(span)] * own[:, around(span)].any(axis=1, keepdims=True)
                    sizes = rough.max(axis=1) if kind == "pop" else np.sqrt(np.square(rough).mean(axis=1))
                    if kind == "pop" or rough.max() > _WOBBLE_CM or self._is_noisy(int(sizes.argmax()), span):
                        spots += self._blamed(kind, span, int(sizes.argmax()), float(sizes.max()))
        return merged(spots)

    def _is_noisy(self, row: int, span: Span) -> bool:
        frames = around(span, 3)
        jerk = vectors.length(np.diff(self.motion.skin[:, self.rows[row], frames], 3)) * self.gains[row]
        return bool(np.square(jerk).sum() > _ABRUPT**2 * np.square(self.shake[row, frames]).sum())

    def _gross(self, row: int, span: Span) -> Span | None:
        """All the frames of a large, brief fault amid calm motion. Its middle may be too steady to count as rough."""
        peak, reach = self.shake[row, around(span)].max(), round(_GROSS_SECONDS * self.motion.fps)
        if peak < max(_GROSS_CM, _GROSS_RATIO * self.usual[row, span[0]]):
            return None
        loud = closed(self.shake[row] > _BLAME_SHARE * peak, reach / 2)
        first, last = next(run for run in runs(loud) if run[1] >= span[0])
        return (first, last) if last - first < reach and first > reach and last < self.motion.frames - reach else None

    def _blamed(self, kind: str, span: Span, row: int, size: float) -> Iterator[Spot]:
        motion, gross = self.motion, self._gross(row, span)
        span = gross or span
        joint, turns, moves = blame(motion, int(self.rows[row]), span, self.region)
        if joint >= 0:
            ramp, cm = ramp_frames(motion.fps), size * motion.actor.stature
            changed = extended(span, ramp, motion.frames)
            smoothing = Smoothing(
                joint, span, cutoff_for(size, motion.fps), _FAINT_SHARE * cm, turns, moves, bool(gross)
            )
            yield Spot(Fault(kind, joint, span, changed, cm, "cm"), smoothing)


def blame(motion: Motion, point: int, span: Span, region: Region) -> tuple[int, bool, bool]:
    """The highest chosen joint that shakes a point of the skin, or -1; and whether by turning, and by moving.

    A joint that shakes only in the world is carried, and one that shakes only in its curves makes up for its parent.
    """
    line, wide = motion.actor.lineage(motion.actor.skin.joints[point]), around(span, filter_reach(motion.fps))
    inside = around((span[0] - wide.start, span[1] - wide.start), 1)

    def level(paths: Array) -> Array:
        return np.sqrt(np.square(shake(paths, motion.fps)[..., inside]).mean(axis=-1))

    local, world = (level(quaternions.continuous(q[:, line, wide])) for q in (motion.rotations, motion.orientations))
    levers = vectors.length(motion.skin[:, [point], wide] - motion.positions[:, line, wide]).mean(axis=1)
    turning, moving = 2 * np.minimum(local, world) * levers, level(motion.translations[:, line, wide])
    least = min(_BLAME_SHARE * float(level(motion.skin[:, point, wide])), max(turning.max(), moving.max()))
    moving = level(motion.translations[:, line, wide] * region.moves[:, line, None])
    whole = [
        region.turns[joint] and (joint not in region.partial or motion.actor.bones[joint].is_hinge) for joint in line
    ]
    for joint, turns, moves in zip(line, ((turning >= least) & whole).tolist(), (moving >= least).tolist()):
        if region.chosen[joint] and (turns or moves):
            return joint, turns, moves
    return -1, False, False


def merged(spots: list[Spot]) -> list[Spot]:
    """A joint that shakes several limbs at once has one fault."""
    kept: list[Spot] = []
    for fault, smoothing in sorted(spots, key=lambda spot: (spot.fault.joint, spot.fault.span)):
        if kept and kept[-1].fault.joint == fault.joint and fault.span[0] <= kept[-1].fault.span[1] + 1:
            earlier, other = kept.pop()
            span = earlier.span[0], max(earlier.span[1], fault.span[1])
            changed = earlier.changed[0], max(earlier.changed[1], fault.changed[1])
            fault = replace(max(earlier, fault, key=lambda one: (one.unit, one.size)), span=span, changed=changed)
            cutoff, faint = min(other.cutoff, smoothing.cutoff), min(other.faint, smoothing.faint)
            turns, moves = other.turns or smoothing.turns, other.moves or smoothing.moves
            smoothing = Smoothing(fault.joint, span, cutoff, faint, turns, moves, other.redrawn or smoothing.redrawn)
        kept.append(Spot(fault, smoothing))
    return kept


def usual_level(values: Array, motion: Motion) -> Array:
    """The median of the seconds around each frame. Seconds count from the take's start, so a range changes nothing."""
    size = max(8, round(motion.fps))
    blocks = (np.arange(motion.frames) + motion.start) // size - motion.start // size
    stride, edges = max(1, size // 16), np.flatnonzero(np.diff(blocks)) + 1
    medians = np.stack([median(piece[:, ::stride]) for piece in np.split(values, edges, axis=1)], axis=1)
    if medians.shape[1] <= 2 * _USUAL_BLOCKS + 1:
        return median(values[:, ::stride])[:, None].repeat(motion.frames, axis=1)
    usual = median(sliding_window_view(medians, 2 * _USUAL_BLOCKS + 1, axis=1))
    return usual.take(blocks - _USUAL_BLOCKS, axis=1, mode="clip")
