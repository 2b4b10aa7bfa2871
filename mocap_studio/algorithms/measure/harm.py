"""What an edit has made worse: new shake, a new dip through the floor, or a new backward bend."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from mocap_studio.algorithms.measure.anatomy import bends, heights, hinge_of
from mocap_studio.algorithms.measure.shake import added_jolt, added_shake, filter_reach
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span, around, closed, running_max, runs, widened

SHAKE_CM = 0.35
_LOW_RATE, _JOLT_CM = 40.0, 1.8
_DEPTH_CM, _DEEPER_CM = 3.0, 1.0
_BACKWARDS_DEGREES, _FURTHER_DEGREES = 10.0, 3.0
_NEAR_SECONDS = 0.25


class Harm(NamedTuple):
    kind: Literal["shake", "floor", "joint-limit"]
    point: int
    """Of the skin."""
    span: Span
    size: float
    """Centimetres or degrees more than before."""


def harms(before: Motion, after: Motion) -> list[Harm]:
    """Limits are for an adult."""
    if not before.differs(after).any():
        return []
    found = list(added_shakes(before, after, SHAKE_CM))
    return [*found, *_dips(before, after), *_bends(before, after)] if before.actor.body else found


def lowest_before(motion: Motion) -> Array:
    """For each frame, the floor's height; or how low the body reached at about that time, if that is lower."""
    return -running_max(np.maximum(-heights(motion).min(axis=0), 0), round(_NEAR_SECONDS * motion.fps))


def added_shakes(before: Motion, after: Motion, least: float) -> Iterator[Harm]:
    changed = np.any(before.differs(after), axis=0)
    actor, skin, fps = before.actor, before.actor.skin, before.fps
    parts, gains = actor.parts[skin.joints[: skin.on_bones]], skin.weights[: skin.on_bones, None] / actor.stature
    for span in runs(closed(widened(changed, 3 * filter_reach(fps)), fps)):
        frames = around(span)
        was, now = (motion.skin[:, : skin.on_bones, frames] for motion in (before, after))
        added = added_shake(was, now, fps) * gains
        if (jolts := _added_jolts(before, after, frames)) is not None:
            added = np.maximum(added, jolts * SHAKE_CM / _JOLT_CM)
        for part in np.unique(parts[added.max(axis=1) > least]):
            yield from _worst("shake", added * (parts == part)[:, None], least, span[0], actor.stature)


def kicks(before: Motion, after: Motion) -> bool:
    """Whether a point has a new jolt, at a rate too low for that to show as shake."""
    jolts = _added_jolts(before, after, slice(None))
    return jolts is not None and bool(jolts.max() > _JOLT_CM)


def _added_jolts(before: Motion, after: Motion, frames: slice) -> Array | None:
    """(points, frames), weighted. Only at a low rate, where a kick of a few frames passes for motion."""
    if before.fps >= _LOW_RATE:
        return None
    skin = before.actor.skin
    was, now = (motion.skin[:, : skin.on_bones, frames] for motion in (before, after))
    return added_jolt(was, now, before.fps) * skin.weights[: skin.on_bones, None] if was.shape[-1] > 2 else None


def _dips(before: Motion, after: Motion) -> Iterator[Harm]:
    stature, now = before.actor.stature, heights(after)
    if (deep := now < -_DEPTH_CM * stature).any():
        yield from _worst("floor", np.where(deep, lowest_before(before) - now, 0), _DEEPER_CM * stature)


def _bends(before: Motion, after: Motion) -> Iterator[Harm]:
    for limb in before.actor.limbs:
        kept = np.array_equal(before.rotations[:, limb.lower], after.rotations[:, limb.lower])
        if not kept and (hinge := hinge_of(before, limb)) is not None:
            was, now = (-np.degrees(bends(motion, limb, hinge)) for motion in (before, after))
            further = (now - running_max(was, round(_NEAR_SECONDS * before.fps))) * (now > _BACKWARDS_DEGREES)
            yield from (
                harm._replace(point=limb.end) for harm in _worst("joint-limit", further[None], _FURTHER_DEGREES)
            )


def _worst(
    kind: Literal["shake", "floor", "joint-limit"], amounts: Array, least: float, start: int = 0, gain: float = 1.0
) -> Iterator[Harm]:
    for first, last in runs(closed(amounts.max(axis=0) > least, 4)):
        sizes = amounts[:, first : last + 1].max(axis=1)
        yield Harm(kind, int(sizes.argmax()), (start + first, start + last), float(sizes.max()) * gain)
