"""No repair makes the body worse. What judges here measures paths in the world, and knows nothing of the repair."""

from __future__ import annotations

from dataclasses import replace
from itertools import count

import numpy as np

from mocap_studio.algorithms.cleanup.faults import Fault, Left, Repair
from mocap_studio.algorithms.cleanup.floor import NO_FLOOR_CM, clear_floor
from mocap_studio.algorithms.cleanup.joint_limits import limit_joints
from mocap_studio.algorithms.cleanup.roughness import blame
from mocap_studio.algorithms.cleanup.smoothing import Smoothing, cutoff_for, smooth_in_world
from mocap_studio.algorithms.measure.harm import Harm, harms, lowest_before
from mocap_studio.algorithms.measure.shake import filter_reach
from mocap_studio.algorithms.motion.breaks import stray_frames
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.maths import quaternions
from mocap_studio.maths.spans import Span, around, falloff, runs, widened

_TRIES, _FIRMER = 3, 0.7
_LONGEST_UNDONE_SECONDS, _FADE_SECONDS = 2.5, 0.3
_FAINT_SHARE = 0.1
WORSE = "whose repair would have made the body worse"
_AVOIDED = {"shake": "new shake", "floor": "a dip through the floor", "joint-limit": "a backward bend"}


def guard_repair(before: Motion, repair: Repair, region: Region) -> Repair:
    """Where the result is rougher, or has a new error, it is solved again. Failing that, the input stays there."""
    after, found = repair.motion, _harms(before, repair.motion)
    for number in range(_TRIES):
        if not found:
            break
        after = _solved_again(before, after, region, found, _FIRMER**number)
        found = _harms(before, after)
    mended, left = repair.mended, list(repair.left)
    for number in count(1):
        if not found:
            break
        for harm in found:
            after, span = _undone(before, after, harm, number)
            undone = [fault for fault in mended if fault.span[0] <= span[1] and fault.span[1] >= span[0]]
            mended = [fault for fault in mended if fault not in undone]
            joint = int(before.actor.skin.joints[harm.point])
            left += [
                Left(one, WORSE)
                for one in undone or [Fault("place", joint, span, span, harm.size, "cm", _AVOIDED[harm.kind])]
            ]
        found = _harms(before, after)
    return Repair(after, mended, left)


def _harms(before: Motion, after: Motion) -> list[Harm]:
    """The leap from a T-pose that stays is no shake, however its size changes."""
    if not (found := harms(before, after)):
        return found
    first, last = (
        count and count + filter_reach(before.fps) for count in map(min, stray_frames(before), stray_frames(after))
    )
    return [
        one for one in found if one.kind != "shake" or (one.span[1] >= first and one.span[0] < before.frames - last)
    ]


def _solved_again(before: Motion, after: Motion, region: Region, found: list[Harm], firmness: float) -> Motion:
    free, frames = region.turns | region.moves.any(axis=0), {harm.kind: np.zeros(after.frames, bool) for harm in found}
    smoothings, everything = [], replace(region, chosen=free)
    for harm in found:
        frames[harm.kind][around(harm.span)] = True
        if harm.kind == "shake" and (blamed := blame(after, harm.point, harm.span, everything))[0] >= 0:
            cutoff = firmness * cutoff_for(harm.size / after.actor.stature, after.fps)
            smoothings.append(Smoothing(blamed[0], harm.span, cutoff, _FAINT_SHARE * harm.size, *blamed[1:]))
    if "joint-limit" in frames:
        after = limit_joints(after, everything, frames["joint-limit"]).motion
    if "floor" in frames:
        near = widened(frames["floor"], round(_FADE_SECONDS * after.fps))
        level = float(lowest_before(before)[frames["floor"]].min())
        after = clear_floor(after, everything, np.where(near, level, NO_FLOOR_CM)).motion
    return smooth_in_world(after, region, smoothings) if smoothings else after


def _undone(before: Motion, after: Motion, harm: Harm, number: int) -> tuple[Motion, Span]:
    """The whole of a short change, or part of a long one. Each further time it is more, so that this ends."""
    fade = round(_FADE_SECONDS * before.fps * number)
    changed = np.any(before.differs(after), axis=0)
    near = [run for run in runs(changed) if run[0] <= harm.span[1] + fade // 3 and run[1] >= harm.span[0] - fade // 3]
    span = (near[0][0], near[-1][1]) if near else harm.span
    if span[1] - span[0] > _LONGEST_UNDONE_SECONDS * before.fps * number:
        span = max(harm.span[0] - fade // 3, 0), min(harm.span[1] + fade // 3, before.frames - 1)
    else:
        fade = 0
    shares, rotations, translations = (
        falloff(before.frames, span, fade),
        after.rotations.copy(),
        after.translations.copy(),
    )
    fading, whole = (shares > 0) & (shares < 1) & changed, shares == 1
    rotations[..., whole], translations[..., whole] = before.rotations[..., whole], before.translations[..., whole]
    rotations[..., fading] = quaternions.slerp(rotations[..., fading], before.rotations[..., fading], shares[fading])
    translations[..., fading] += (before.translations - translations)[..., fading] * shares[fading]
    return after.posed(rotations, translations), span
