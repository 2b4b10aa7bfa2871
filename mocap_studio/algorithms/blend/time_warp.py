"""Playing a take at other speeds, without letting quick motion come back as a slow wobble."""

from __future__ import annotations

from math import ceil, log2

import numpy as np

from mocap_studio.algorithms.body.t_pose import opens_on_a_pose
from mocap_studio.maths import Array, gaps, quaternions
from mocap_studio.maths.signals import filters
from mocap_studio.maths.vectors import unit
from mocap_studio.model import tracks
from mocap_studio.model.skeleton import ROTATIONS
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import is_on_or_off, retime
from mocap_studio.progress import Progress, counted, part, silent

PASS_SHARE = 0.4
"""The anti-alias cutoff, as a share of the new rate: the limit of what that rate can hold is 0.5."""


def warp_time(take: Take, sources: Array, progress: Progress = silent) -> Take:
    """As `retime`, but low-passed wherever it plays faster than it was captured."""
    if len(sources) > 1:
        middles = (sources[1:] + sources[:-1]) / 2
        order = np.argsort(middles)
        steps = np.interp(np.arange(take.frames), middles[order], np.abs(np.diff(sources))[order])
        take = anti_aliased(take, steps, part(progress, 0, 0.5))
    return retime(take, sources, progress=part(progress, 0.5, 1))


def anti_aliased(take: Take, steps: Array | float, progress: Progress = silent) -> Take:
    """Fit to be sampled every `steps` frames: one number, or one for each frame.

    Frames with a step of 1 or less, an opening T-pose and constant curves stay exact, and keyed curves as they are.
    """
    shares = _filter_shares(np.atleast_1d(steps))
    if not shares:
        return take

    first = int(opens_on_a_pose(take))

    def low_passed(signal: Array, step: float) -> Array:
        return np.concatenate([signal[..., :first], filters.butterworth(signal[..., first:], step, PASS_SHARE, 4)], -1)

    def filtered(signal: Array) -> Array:
        return signal + sum(share * (low_passed(signal, step) - signal) for step, share in shares.items())

    def across_gaps(signal: Array) -> Array:
        return np.where(np.isnan(signal), np.nan, filtered(gaps.bridged(signal)))

    sampled = ((channel, samples) for channel, samples in take.curves.items() if channel not in take.keys)
    moving = [channel for channel, samples in sampled if not is_on_or_off(take, channel) and np.ptp(samples) != 0]
    curves = {channel: across_gaps(take.curves[channel]) for channel in moving if channel.kind not in ROTATIONS}
    turning = sorted({take.skeleton.index(channel.target) for channel in moving if channel.kind in ROTATIONS})
    for joint in counted(turning, progress):
        rotations = quaternions.continuous(tracks.rotations(take, joint))
        curves |= tracks.rotation_curves(take, joint, unit(filtered(rotations)))
    return take.with_curves(curves)


def _filter_shares(steps: Array) -> dict[float, Array]:
    """A changing cutoff is a mix of fixed ones, at most an octave apart: for each one's step, its share."""
    longest = float(steps.max())
    if longest < 1 + 1e-9:
        return {}
    count = ceil(log2(longest))
    levels = np.round(np.log2(np.maximum(steps, 1)) / log2(longest) * count, 9)
    shares = {longest ** (level / count): np.maximum(1 - np.abs(levels - level), 0) for level in range(1, count + 1)}
    return {step: share for step, share in shares.items() if share.any()}
