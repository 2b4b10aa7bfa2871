"""The path of the root through a join. Velocities are mixed, and not places.

A faster take is behind a slower one before they meet and ahead of it after, so a mix of places brakes and then lunges.
"""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.blend.transition.sides import Handover
from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.body.limb_ik import moved_in_world
from mocap_studio.algorithms.root_motion.root_joints import carriers, hips_joints
from mocap_studio.maths import Array
from mocap_studio.maths.signals import filters
from mocap_studio.maths.spans import extended, falloff, runs
from mocap_studio.maths.vectors import length
from mocap_studio.model import tracks
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take

_CONTEXT, _SMOOTHING = 0.3, 0.03
"""Seconds."""
_WEIGHT_SHIFT = 20.0
"""cm/s at which a body that stands may move over its planted foot."""
_MOST_GAIN = 1.5
"""Takes that go opposite ways have to stop in between."""


def with_root_path(joined: Take, handover: Handover, held: bool) -> Take:
    """With the root's speed between those of the two takes. What follows the join is shifted to suit.

    held: the second stays where it was placed, as far as those speeds allow.
    """
    frames, skeleton, hips = handover.around(_CONTEXT), joined.skeleton, hips_joints(joined)
    start, end = extended(handover.span, 1, joined.frames)
    inside = slice(start - frames[0], end - frames[0])

    def ground(take: Take, at: Array) -> Array:
        return take.space.to_stage(world_pose(take, at, hips).positions)[::2]

    own, now = np.diff(handover.paths(frames, ground)), ground(joined, np.arange(start, end + 1))
    weights, rates = handover.weights(frames[1:] - 0.5), handover.tempos(frames[1:] - 0.5)
    bell = np.hanning(end - start + 2)[1:-1]
    bell, later, moved = bell / bell.sum(), np.zeros(2), {}
    for row, root in enumerate(hips):
        steps = (own[:, :, row] * weights[:, None]).sum(axis=0)
        speeds = np.array([_speeds(side / rate, joined.fps) for side, rate in zip(own[:, :, row], rates)])
        slowest, fastest = speeds[weights > 0].min(), speeds[weights > 0].max()
        steps = (steps * _gain(steps, slowest, fastest, inside, joined.fps))[:, inside]
        gap = now[:, row, -1] - now[:, row, 0] - steps.sum(axis=1)
        if row == 0:
            fastest = max(fastest, _WEIGHT_SHIFT / joined.fps)
            later = gap * ((_affordable(steps, gap[:, None] * bell, slowest, fastest, joined.fps) if held else 0) - 1)
        path = np.cumsum(np.pad(steps + (gap + later)[:, None] * bell, ((0, 0), (1, 0))), axis=1)
        change = np.pad(now[:, row, :1] + path - now[:, row], ((0, 0), (0, joined.frames - 1 - end)), mode="edge")
        shift = joined.space.from_stage(np.insert(change, 1, 0, axis=0))
        for joint in carriers(joined) if np.abs(change).max() > 1e-6 else ():
            if skeleton.lineage(joint)[0] == skeleton.lineage(root)[0]:
                moved[joint] = moved_in_world(joined, joint, shift, slice(start, None))
    return tracks.with_tracks(joined, {}, moved, start)


def _speeds(steps: Array, fps: float) -> Array:
    reach = round(3 * _SMOOTHING * fps)
    smooth = filters.gaussian(np.pad(steps, ((0, 0), (reach, reach)), mode="symmetric"), _SMOOTHING * fps)
    return np.hypot(*smooth[:, reach : reach + steps.shape[1]])


def _gain(steps: Array, slowest: float, fastest: float, inside: slice, fps: float) -> Array:
    """A change of tempo, or takes that head different ways, would take the speed out of bounds."""
    speeds = np.maximum(_speeds(steps, fps), 1e-9)
    gain = filters.gaussian(np.minimum(np.clip(speeds, slowest, fastest) / speeds, _MOST_GAIN), _SMOOTHING * fps / 2)
    reach = min(2 * _SMOOTHING * fps, (inside.stop - inside.start) / 2 - 1)
    return 1 + (gain - 1) * falloff(len(gain), (inside.start + int(reach), inside.stop - 1 - int(reach)), reach)


def _affordable(steps: Array, extra: Array, slowest: float, fastest: float, fps: float) -> float:
    """The greatest share of the extra steps that keeps the speed in bounds, and does not back up."""
    shares = np.linspace(0, 1, 21)
    smooth = filters.gaussian(steps, _SMOOTHING * fps)
    tried = smooth[:, None] + shares[:, None] * extra[:, None]
    speeds, way = np.hypot(*tried), smooth.mean(axis=1) / max(length(np.r_[smooth.mean(axis=1), 0]), 1e-9)
    fits = (speeds >= np.minimum(speeds[0], slowest)) & (speeds <= np.maximum(speeds[0], fastest))
    ahead = np.tensordot(way, tried, 1)
    fits &= ahead >= np.minimum(ahead[0], -_WEIGHT_SHIFT / fps)
    return float(shares[np.cumprod(fits.all(axis=1)).sum() - 1])


def has_pivot(joined: Take, handover: Handover) -> bool:
    """Whether a foot is down in both from the middle of the join to one end. Any other can land where it suits."""
    frames = np.arange(handover.span[0], handover.span[1] + 1)
    middle, last = np.abs(handover.weights(frames)[1] - 0.5).argmin(), len(frames) - 1
    for leg in (leg for body in bodies(joined)[:1] for leg in body.legs):
        ours, theirs = handover.planted(frames, joined.skeleton.names[leg.end])
        if any(a <= middle <= b and (a < 0.2 * last or b > 0.8 * last) for a, b in runs(ours & theirs)):
            return True
    return False
