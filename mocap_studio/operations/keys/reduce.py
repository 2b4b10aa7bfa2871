"""From samples to few keys, and back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from mocap_studio.algorithms.body.followers import follower_names
from mocap_studio.algorithms.reduction.key_reduction import Reduction
from mocap_studio.algorithms.reduction.world_bound import WorldBound
from mocap_studio.maths import Array, euler
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.maths.spans import Span
from mocap_studio.model import tracks
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import ROTATIONS, Channel, rotation_kinds
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.curves.common import chosen_channels, whole_rotations
from mocap_studio.progress import Progress, counted, part

_OWN_SHARE = 0.5
"""Of the tolerance, what one curve may use up alone."""
_NEAR = 30
_MARGIN = 0.995
"""Leaves room for the rounding of an exported file."""


@dataclass(frozen=True)
class Reduce(Operation):
    """Replace samples by few keys, so that no joint leaves its place in the world by more than the tolerance.

    The bound holds on every frame for joints, end sites, and skin 3 cm from each bone, so that no twist goes unseen.
    Noise costs keys: smooth a noisy take first.
    """

    name = "reduce"
    label = "Reduce to keys"
    group = "Keys"
    scope = Scope.JOINTS | Scope.CHANNELS | Scope.RANGE
    moves_pose_off_markers = True
    shortcut = "Shift+K"

    tolerance: float = parameter(
        0.2, "The furthest that any part of the body may move.", unit="cm", low=0.001, high=100, slider=(0.02, 5)
    )
    keys: Literal["per-curve", "shared"] = parameter(
        "per-curve", "Each curve's own frames give the fewest keys; shared frames give poses that are easy to retime."
    )
    tight: tuple[str, ...] = parameter(
        (), "Joints that get the tighter tolerance: names, or patterns such as *Foot.", label="Tight joints"
    )
    tight_tolerance: float = parameter(
        0.05, "The furthest that the tight joints may move.", unit="cm", low=0.001, high=100, slider=(0.01, 1)
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        channels, span = chosen_channels(take, selection), selection.span(take)
        following = follower_names(take)  # they are baked anew after every edit
        channels = [channel for channel in channels if channel.target not in following] or channels
        bound = WorldBound(take, channels, span, self._tolerances(take), part(progress, 0, 0.1))
        samples, shared = _continuous(take, channels, span, part(progress, 0.1, 0.12)), self.keys == "shared"
        limits = np.array([np.inf if shared else _limit(take, c, span, row) for c, row in zip(channels, samples)])
        own = _OWN_SHARE / bound.levers.max(axis=0)
        exact_ends = samples.shape[1] < take.frames or bool(take.loop)
        reduction = Reduction(samples, own, limits, shared=shared, exact_ends=exact_ends)
        reduction.place(part(progress, 0.12, 0.55))
        errors = _tighten(reduction, bound, channels, span, part(progress, 0.55, 0.9))
        reduced = take
        for row, keys in counted(list(reduction.curves(part(progress, 0.9, 0.95)).items()), part(progress, 0.95, 1)):
            reduced = reduced.with_keys({channels[row]: _placed(take, channels[row], keys, span)})
        if reduced is take:
            return Result(take, "These curves have as few keys as this tolerance allows.")
        return Result(reduced, self._summary(reduced, channels, span, errors))

    def _tight_joints(self, take: Take) -> list[int]:
        return Selection(joints=self.tight).joint_indices(take) if self.tight else []

    def _tolerances(self, take: Take) -> Array:
        tolerances = np.full(len(take.skeleton), self.tolerance)
        tolerances[self._tight_joints(take)] = min(self.tolerance, self.tight_tolerance)
        return tolerances * _MARGIN

    def _summary(self, take: Take, channels: Sequence[Channel], span: Span, errors: Array) -> str:
        times = [_times_within(take.keys[channel], span) for channel in channels]
        kept, samples = sum(max(len(own), 1) for own in times), len(channels) * (span[1] - span[0] + 1)
        poses = f", on {len(np.unique(np.concatenate(times))):,} frames" if self.keys == "shared" else ""
        tight = f", and {errors[self._tight_joints(take)].max():.3f} cm on the tight joints" if self.tight else ""
        count = f"Kept {kept:,} of {samples:,} keys ({kept / samples:.1%}){poses}."
        return f"{count} The greatest error is {errors.max():.3f} cm{tight}."


@dataclass(frozen=True)
class Bake(Operation):
    """Turn keyed curves back into a sample on every frame. The motion stays, and so do the layers."""

    name = "bake"
    label = "Bake to samples"
    group = "Keys"
    scope = Scope.JOINTS | Scope.CHANNELS
    moves_pose_off_markers = True
    bakes = True

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        baked = take.keys.keys() & chosen_channels(take, selection)
        if not baked:
            return Result(take, "None of these curves is keyed.")
        kept = {channel: keys for channel, keys in take.keys.items() if channel not in baked}
        what = str(min(baked)) if len(baked) == 1 else f"{len(baked)} curves"
        return Result(replace(take, keys=kept), f"Baked {what} to samples.")


def _continuous(take: Take, channels: Sequence[Channel], span: Span, progress: Progress) -> Array:
    """(curves, frames) of the span, without Euler flips or wraps."""
    frames, respelt = slice(span[0], span[1] + 1), dict[Channel, Array]()
    for name in counted(whole_rotations(channels), progress):
        joint = take.skeleton.index(name)
        order, angles = take.skeleton[joint].order, tracks.angles(take, joint, frames)
        if np.abs(np.diff(angles)).max(initial=0) > 45:
            joined = np.arange(angles.shape[1]) == (0 if span[0] else -1)
            angles = euler.nearest_solution(euler.continuous(angles, order), angles, joined)
        respelt.update(zip((Channel(name, kind) for kind in rotation_kinds(order)), angles))
    for channel in channels:
        if channel not in respelt:
            samples = take.curves[channel][frames]
            respelt[channel] = euler.unwrap(samples) if channel.kind in ROTATIONS else samples
    return np.array([respelt[channel] for channel in channels])


def _times_within(keys: Keys, span: Span) -> Array:
    return keys.times[(keys.times >= span[0]) & (keys.times <= span[1])]


def _limit(take: Take, channel: Channel, span: Span, wanted: Array) -> float:
    """The count of keys that a fit must stay under to be better than the curve as it is."""
    if channel in take.keys and np.array_equal(wanted, take.curves[channel][span[0] : span[1] + 1]):
        return len(_times_within(take.keys[channel], span))
    return np.inf


def _tighten(
    reduction: Reduction, bound: WorldBound, channels: Sequence[Channel], span: Span, progress: Progress
) -> Array:
    """Adds keys until the bound holds on every frame. Returns each joint's greatest error."""
    take, every = bound.take, np.arange(span[1] - span[0] + 1)
    curves = {channel: np.array(take.curves[channel]) for channel in channels}
    trial = replace(take, curves={**take.curves, **{channel: whole[:] for channel, whole in curves.items()}})
    frames, left = every, 1.0
    while True:
        this_round, left = part(progress, 1 - left, 1 - 0.8 * left), 0.8 * left
        for whole, fitted in zip(curves.values(), reduction.fitted):
            whole[span[0] : span[1] + 1] = fitted
        errors = bound.errors(trial, frames, part(this_round, 0, 0.5))
        faulty = errors > bound.tolerances[:, None]
        found = faulty.any(axis=0)
        at, blamed = frames[found], np.zeros(reduction.samples.shape, bool)
        misses = np.abs(reduction.fitted[:, at] - reduction.samples[:, at])
        # Blame spreads wider with each round, so that stubborn frames end soon.
        blamed[:, at] = bound.blamed(faulty[:, found], misses, max(left, 0.3))
        if len(at) and reduction.improve(blamed, part(this_round, 0.5, 1)):
            # New keys change the fit mostly near themselves; the last round checks all frames.
            frames = np.unique(np.clip(at[:, None] + np.arange(-_NEAR, _NEAR + 1), 0, every[-1]))
        elif len(frames) == len(every):
            return errors.max(axis=1)
        else:
            frames = every


def _placed(take: Take, channel: Channel, keys: Keys, span: Span) -> Keys:
    """The whole curve, with these keys in the span. Samples outside it each become a key."""
    if span == (0, take.frames - 1):
        return keys
    piece, samples = keys.inserted([0, span[1] - span[0]]), take.curves[channel]
    if channel not in take.keys and np.ptp(samples) == 0:
        return Keys.constant(samples[0])
    outer = take.keys.get(channel) or Keys.of(np.arange(take.frames), samples)
    return outer.spliced(replace(piece, times=piece.times + span[0]))
