"""Frames on which a body or a limb was held amid motion, and then caught up."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.cleanup.sound_paths import reach
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.algorithms.spacetime import PointTarget
from mocap_studio.maths import Array, gaps, quaternions, vectors
from mocap_studio.maths.signals import curve_edits
from mocap_studio.maths.spans import Span, around, runs

_SAME = 1e-9
_CATCH_UP = 1.5
"""Times the steps around. After one dropped frame a body takes a double step; after a still pose, no longer one."""
_LEAST_STEP = 0.3
"""Degrees or centimetres, of the joint or marker that jumps most."""
_STUCK_FRAMES, _STUCK_CATCH_UP = 3, 2.0
"""A joint also rests at its limit. It leaves that no faster than it goes on, so a limb must catch up more clearly."""
_NEIGHBOURS = 3
_CONTEXT_FRAMES = 24
_PLANTED_SPEED, _DRIFT_CM = 25.0, 0.3
"""Centimetres a second under which an ankle stands, and how far a redrawn leg may move it."""


class Freeze(NamedTuple):
    span: Span
    """The held frames. Those before and after are good."""
    joints: tuple[int, ...] = ()
    """Of a stuck limb, from the top; none for the whole body."""


def frozen_frames(motion: Motion) -> Array:
    frozen = np.zeros(motion.frames, bool)
    for span in _of_body(motion, _held(motion)):
        frozen[around(span)] = True
    return frozen


def find_freezes(motion: Motion) -> list[Freeze]:
    held = _held(motion)
    return sorted([*map(Freeze, _of_body(motion, held)), *_of_limbs(motion, held)])


def mend_freezes(motion: Motion, region: Region, wanted: list[Freeze], every: list[Freeze]) -> Motion:
    """Only the held frames change, and they meet the motion on both sides in place and speed."""
    rotations, translations = motion.rotations.copy(), motion.translations.copy()
    for joint in np.flatnonzero(region.chosen).tolist():
        spans, frozen = ([f.span for f in some if joint in f.joints or not f.joints] for some in (wanted, every))
        if spans and region.turns[joint]:
            frames = np.concatenate([np.arange(first, last + 1) for first, last in spans])
            turns = bridged(rotations[:, joint], spans, frozen, curve_edits.bridge_rotations)[:, frames]
            rotations[:, joint, frames] = region.confined(motion, joint, turns, frames)
        if spans and (axes := region.moves[:, joint]).any():
            translations[axes, joint] = bridged(translations[axes, joint], spans, frozen, curve_edits.bridge)
    spans, frozen = ([freeze.span for freeze in some] for some in (wanted, every))
    return _planted(motion, motion.posed(rotations, translations), region, spans, frozen)


def caught_up(held: Array, steps: Callable[[Array], Array], stuck: bool = False) -> list[Span]:
    """The holds that end in a leap. steps: how far each point goes to reach some frames, as (points, frames)."""
    spans = [(start, end) for start, end in runs(held) if start > 1 and end < len(held) - 2]
    moving = np.flatnonzero(~held)[1:]
    if not spans:
        return []
    leaps = np.searchsorted(moving, [end + 1 for _, end in spans])
    near = moving[np.clip(leaps[:, None] + np.arange(-_NEIGHBOURS, _NEIGHBOURS + 1), 0, len(moving) - 1)]
    frames, columns = np.unique(near, return_inverse=True)
    sizes, columns = steps(frames), columns.reshape(near.shape)
    before, leap, after = np.split(sizes.sum(axis=0)[columns], [_NEIGHBOURS, _NEIGHBOURS + 1], axis=1)
    sides = np.array([np.median(before, axis=1), np.median(after, axis=1)])
    leaps = leap[:, 0] > (_STUCK_CATCH_UP * sides.max(axis=0) if stuck else _CATCH_UP * sides.mean(axis=0))
    amid_motion = np.ptp(near, axis=1) - [end - start + 1 for start, end in spans] <= 4 * _NEIGHBOURS
    shows = sizes.max(axis=0)[columns[:, _NEIGHBOURS]] > _LEAST_STEP
    return [span for span, frozen in zip(spans, leaps & amid_motion & shows) if frozen]


def bridged(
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


def _held(motion: Motion) -> Array:
    """A mask (joints, frames) of the local poses that repeat the one before."""
    held = np.zeros(motion.rotations.shape[1:], bool)
    held[:, 1:] = True
    for values in (*motion.rotations, *motion.translations):
        held[:, 1:] &= np.abs(np.diff(values)) <= _SAME
    return held


def _steps(motion: Motion, joints: list[int]) -> Callable[[Array], Array]:
    def steps(frames: Array) -> Array:
        pairs = np.stack([frames - 1, frames])
        turns, moves = (values[..., pairs][:, joints] for values in (motion.rotations, motion.translations))
        distances = vectors.length(moves[:, :, 1] - moves[:, :, 0])
        return np.degrees(quaternions.angle(turns[:, :, 0], turns[:, :, 1])) + distances

    return steps


def _of_body(motion: Motion, held: Array) -> list[Span]:
    return caught_up(np.all(held, axis=0), _steps(motion, list(range(len(held)))))


def _of_limbs(motion: Motion, held: Array) -> list[Freeze]:
    """The joints of one part that hold on the very same frames, while the rest of the body goes on."""
    alone, stuck = held & ~held.all(axis=0), defaultdict(list)
    counts = alone.sum(axis=1)
    for joint in np.flatnonzero((counts >= _STUCK_FRAMES) & (counts < motion.frames / 2)).tolist():
        for first, last in runs(held[joint]):
            if last - first + 1 >= _STUCK_FRAMES and alone[joint, first : last + 1].all():
                stuck[motion.actor.parts[joint], first, last].append(joint)
    found, straight = [], {(limb.lower,) for limb in motion.actor.limbs}  # a knee alone is held by its limit
    for joints in sorted({tuple(joints) for joints in stuck.values()} - straight):
        spans = caught_up(np.all(held[list(joints)], axis=0), _steps(motion, list(joints)), stuck=True)
        found += [
            Freeze(span, joints) for span in spans if stuck.get((motion.actor.parts[joints[0]], *span)) == [*joints]
        ]
    return found


def _planted(captured: Motion, redrawn: Motion, region: Region, spans: list[Span], frozen: list[Span]) -> Motion:
    """Curves that are redrawn one by one do not keep a foot on its spot."""
    stature = captured.actor.stature
    for leg in (limb for limb in captured.actor.limbs if limb.kind == "leg"):
        path = bridged(captured.positions[:, leg.end], spans, frozen, curve_edits.bridge)
        free = np.zeros(captured.frames, bool)
        for span in spans:
            speed = vectors.length(np.diff(path[:, around(span, 2)])).max() * captured.fps
            drift = vectors.length((redrawn.positions[:, leg.end] - path)[:, around(span)]).max()
            free[around(span)] = speed < _PLANTED_SPEED * stature and drift > _DRIFT_CM * stature
        if free.any():
            redrawn = reach(redrawn, region, [leg.upper, leg.lower, leg.end], [PointTarget(leg.end, path, free)], free)
    return redrawn
