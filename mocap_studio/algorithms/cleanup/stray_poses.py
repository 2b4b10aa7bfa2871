"""Frames at a take's ends that are no part of its motion, and carrying the motion on over them."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.cleanup.faults import Fault
from mocap_studio.algorithms.motion.breaks import cuts, pose_leaps, stray_frames
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.signals import curve_edits
from mocap_studio.maths.spans import Span, around

_STILL_CM, _LOPSIDED_CM = 0.5, 4.0
_AT_REST = 0.8
"""The share of the joints that are not turned in a rest pose."""
_SETTLING_SECONDS, _CONTEXT_SECONDS = 0.2, 0.5


class Stray(NamedTuple):
    span: Span
    deliberate: bool
    """A T-pose or the like, which rigs are matched by. Anything else is junk."""
    onto: int
    """The nearest frame of the motion."""

    def fault(self, motion: Motion) -> Fault:
        """Its size is the furthest that a joint is from where the motion has it."""
        points = motion.skin[:, : motion.actor.skin.on_bones]
        size = float(vectors.length(points[..., around(self.span)] - points[..., [self.onto]]).max())
        kind, what = ("held pose", "a held pose") if self.deliberate else ("junk end", "junk frames")
        return Fault(
            kind, motion.actor.hips, self.span, self.span, size, "cm", f"{what}, {size:.0f} cm from the motion"
        )


def stray_ends(motion: Motion, opens: bool = True, closes: bool = True) -> list[Stray]:
    """opens, closes: whether the motion's first frame, and its last, are the take's."""
    counts, last, found = stray_frames(motion), motion.frames - 1, []
    steps, edges = motion.mean_steps, cuts(motion)
    for side in (side for side, wanted in enumerate((opens, closes)) if wanted and last):
        still = int(np.searchsorted(np.cumsum(steps[:: -1 if side else 1]), _STILL_CM)) + 1
        held = still < motion.frames / 2 and (motion.frames - still if side else still) in edges
        count = max(counts[side], still * held)
        posed = min(still, count) * (still > 2 or _is_rest_pose(motion, last * side))
        for first, stop, deliberate in ((0, posed, True), (posed, count, False)):
            if first < stop:
                span = (last - stop + 1, last - first) if side else (first, stop - 1)
                found.append(Stray(span, deliberate, last - count if side else count))
    return found


def inner_poses(motion: Motion) -> list[Stray]:
    """Still ones, which the body leaps to and from."""
    steps, arrivals = motion.mean_steps, pose_leaps(motion)
    leading, trailing = stray_frames(motion)
    inner = [frame for frame in arrivals if leading < frame < motion.frames - trailing]
    brief = [(first, stop) for first, stop in pairwise(inner) if stop - first < motion.frames / 2]
    return [
        Stray((first, stop - 1), True, first - 1) for first, stop in brief if steps[first : stop - 1].sum() < _STILL_CM
    ]


def carry_on(motion: Motion, region: Region, strays: list[Stray]) -> Motion:
    """Each joint goes on from the nearest good frame at its speed there, and slows."""
    rotations, translations = motion.rotations.copy(), motion.translations.copy()
    settling, context = _SETTLING_SECONDS * motion.fps, max(8, round(_CONTEXT_SECONDS * motion.fps))
    for (first, last), _, onto in strays:
        frames, way = np.arange(first, last + 1), 1 if onto > last else -1
        good = (onto + way * np.arange(min(context, motion.frames // 4)))[::-1]
        ahead = np.abs(frames - onto) - 1
        for joint in np.flatnonzero(region.chosen).tolist():
            if region.turns[joint]:
                turns = _coasting(quaternions.continuous(motion.rotations[:, joint, good]), ahead, settling)
                rotations[:, joint, frames] = region.confined(motion, joint, vectors.unit(turns), frames)
            moves = _coasting(motion.translations[:, joint, good], ahead, settling)
            translations[:, joint, frames] = np.where(region.moves[:, [joint]], moves, translations[:, joint, frames])
    return motion.posed(rotations, translations)


def _coasting(good: Array, ahead: Array, settling: float) -> Array:
    """So many frames after the one that follows the good ones."""
    count, more = good.shape[1], int(ahead.max()) + 1
    return curve_edits.bridge(np.pad(good, ((0, 0), (0, more))), (count, count + more - 1), settling)[:, ahead]


def _is_rest_pose(motion: Motion, frame: int) -> bool:
    """Hardly a joint is turned, or left and right are alike as no performer holds them."""
    actor = motion.actor
    turns = np.stack([bone.unoriented(motion.rotations[:, row, frame]) for row, bone in enumerate(actor.bones)], axis=1)
    if np.mean(np.abs(turns[0]) > 1 - 1e-9) >= _AT_REST:
        return True
    sides = [
        [joint for limb in actor.limbs if limb.side == side for joint in (limb.upper, limb.lower, limb.end)]
        for side in ("left", "right")
    ]
    if not sides[0] or len(sides[0]) != len(sides[1]):
        return False
    own, mirrored = (motion.positions[:, joints, frame] for joints in (sides[0] + sides[1], sides[1] + sides[0]))
    apart = [vectors.length(places[:, :, None] - places[:, None]) for places in (own, mirrored)]
    return bool(np.abs(apart[0] - apart[1]).max() < _LOPSIDED_CM * actor.stature)
