"""Filters a body in the world, where and as far as it needs.

Positions are linear in the root's place and the joints' world rotations, so filtering those alike filters every path
alike: a foot that was still stays still. Filtering local curves does not do that.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.measure.shake import window_shakes
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.signals import whittaker
from mocap_studio.maths.signals.windows import Windows
from mocap_studio.maths.spans import Span, around

_RAMP_SECONDS, _RAMP_FRAMES = 0.08, 3
_FIRM = 200.0
"""A weight at which the smoother leaves a curve all but alone."""
_RIDE_SHARE = 0.25
_UNHEEDED = 1e-12


class Smoothing(NamedTuple):
    joint: int
    """It is smoothed, with whatever shakes below it."""
    span: Span
    cutoff: float
    faint: float
    """Centimetres of shake for which a joint below is left alone."""
    turns: bool = True
    moves: bool = False
    """Whether the joint's rotation is smoothed, and its translation."""
    redrawn: bool = False
    """The span itself holds no motion, and is drawn from its neighbours alone."""


def ramp_frames(fps: float) -> int:
    """How far beyond its span a smoothing reaches."""
    return max(_RAMP_FRAMES, round(_RAMP_SECONDS * fps))


def cutoff_for(noise_cm: float, fps: float) -> float:
    """More noise is worth more of the motion's detail, and more frames average it out sooner."""
    cutoff = 9 * max(noise_cm, 1e-3) ** (-1 / 3) * (fps / 120) ** (1 / 6)
    return float(min(max(cutoff, 4), 12, fps / 4.5))


def smooth_in_world(motion: Motion, region: Region, smoothings: Iterable[Smoothing]) -> Motion:
    actor, allowed = motion.actor, region.mask(motion.frames)
    weights, faint = (np.full((len(actor), motion.frames), np.inf) for _ in range(2))
    shifts: dict[int, Array] = {}
    for one in smoothings:
        frames, cone = _cone(one, motion.fps, allowed)
        below = np.flatnonzero(actor.carries[one.joint])
        weights[below, frames] = np.minimum(weights[below, frames], cone)
        faint[below, frames] = np.minimum(faint[below, frames], one.faint)
        if one.turns:
            faint[one.joint, frames] = 0
        if one.moves:
            own = shifts.setdefault(one.joint, np.full(motion.frames, np.inf))
            own[frames] = np.minimum(own[frames], cone)
    translations = motion.translations.copy()
    for joint, own in shifts.items():
        near = Windows(np.isfinite(own), whittaker.ORDER).frames
        captured = translations[:, joint, near]
        smooth = whittaker.smooth(captured, own[near])
        translations[:, joint, near] = np.where(region.moves[:, [joint]], smooth, captured)
    return motion.posed(_rotations(motion, region, weights, faint), translations)


def _cone(one: Smoothing, fps: float, allowed: Array) -> tuple[slice, Array]:
    """Weights that rise from the span by equal factors, so that the cutoff rises evenly."""
    ramp, least = ramp_frames(fps), whittaker.weight_for(one.cutoff, fps)
    frames = around(one.span, ramp)
    numbers = np.arange(frames.start, min(frames.stop, len(allowed)))
    away = np.maximum(np.maximum(one.span[0] - numbers, numbers - one.span[1]), 0)
    cone = np.where((away == 0) & one.redrawn, _UNHEEDED, least * (_FIRM / least) ** (away / (ramp + 1)))
    return frames, np.where(allowed[frames], cone, np.inf)


def _rotations(motion: Motion, region: Region, weights: Array, faint: Array) -> Array:
    rotations, world = motion.rotations.copy(), motion.orientations.copy()
    for joint, parent in enumerate(motion.actor.parents):
        if not (windows := Windows(np.isfinite(weights[joint]), whittaker.ORDER)):
            continue
        frames = windows.frames
        above = world[:, parent, frames] if parent >= 0 else motion.above(joint, frames)
        captured = rotations[:, joint, frames]
        if region.turns[joint]:
            ridden = quaternions.multiply(above, captured)
            wanted = _smoothed(motion, joint, windows, ridden, weights[joint, frames], faint[joint, frames])
            local = quaternions.between(above, wanted)
            if parent >= 0 and (faint[joint, frames] == 0).any():
                alone = np.isinf(weights[parent, frames]) & (weights[joint, frames] > _UNHEEDED)
                local = _in_calmer_space(windows, captured, local, weights[joint, frames], alone)
            local = region.confined(motion, joint, local, frames)
            differs = np.isfinite(weights[joint, frames]) & (quaternions.angle(local, captured) > 1e-9)
            rotations[:, joint, frames] = np.where(differs, local, captured)
        world[:, joint, frames] = quaternions.multiply(above, rotations[:, joint, frames])
    return rotations


def _in_calmer_space(windows: Windows, captured: Array, smoothed: Array, weights: Array, alone: Array) -> Array:
    """A hand on a swinging arm loses less when its own curves are filtered. alone: where its parent is not smoothed."""
    own = vectors.unit(whittaker.smooth(quaternions.continuous(captured), weights))
    here, in_world = (windows.sums(quaternions.angle(captured, turns) ** 2) for turns in (own, smoothed))
    return np.where(((here < in_world) & (windows.sums(1.0 - alone) == 0))[windows.index], own, smoothed)


def _smoothed(motion: Motion, joint: int, windows: Windows, ridden: Array, weights: Array, faint: Array) -> Array:
    """In the world. A joint whose own curves are calm rides on its parent, and one that is calm in the world stays."""
    ridden, held = quaternions.continuous(ridden), quaternions.continuous(motion.orientations[:, joint, windows.frames])
    rides = (windows.jerk(ridden) < _RIDE_SHARE * windows.jerk(held))[windows.index]
    # A redrawn stretch may hold a full turn, after which the same rotation has the other sign.
    heeded = weights > _UNHEEDED
    latest = np.maximum.accumulate(np.where(heeded, np.arange(len(weights)), 0))
    start = quaternions.continuous(np.where(rides, ridden, held)[:, latest])
    lever = 2 * motion.actor.reaches[joint] * motion.actor.weights[joint]
    own = np.where(rides, quaternions.continuous(motion.rotations[:, joint, windows.frames]), start)
    shakes = window_shakes(np.stack([start, own], axis=1), windows, motion.fps).min(axis=0)
    needed = (lever * shakes >= -windows.maxima(-faint))[windows.index]
    needed |= windows.maxima(~heeded)[windows.index]
    return vectors.unit(whittaker.smooth(start, np.where(needed, weights, np.inf)))
