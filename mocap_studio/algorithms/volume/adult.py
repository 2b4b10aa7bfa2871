"""The capsules of a lean adult, for a skeleton that has no skin. They grow with its legs."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.volume.capsules import TRUNK, Capsule
from mocap_studio.algorithms.volume.segments import Bone, Trunk, bones, in_axes_of
from mocap_studio.maths import Array, vectors

_TRUNK = ((0.03, 15.5, 10.0), (0.24, 14.0, 9.5), (0.45, 13.5, 9.5), (0.66, 14.5, 10.0), (0.84, 15.0, 9.5))
"""For each of `TRUNK`: its share of the height, half its width and half its depth."""
_RADII = {
    "thigh": (7.8, 5.2),
    "shin": (5.4, 3.3),
    "foot": (3.6, 2.6),
    "upper-arm": (4.6, 3.8),
    "forearm": (3.9, 2.6),
    "hand": (2.6, 2.2),
    "neck": (5.2, 4.8),
    "head": (7.6, 8.6),
}
_HAND_CM, _HEAD_CM, _HEEL_CM, _FOOT_CM = (3.0, 11.0), (4.0, 10.0), 2.5, 17.0
_HIGH_HEAD_CM = 19.0
"""Above the shoulders: the base of the skull, wherever a rig has put its joint."""


def adult_capsules(motion: Motion) -> tuple[Capsule, ...]:
    """motion: some frames from all over the take."""
    trunk, size, found = Trunk(motion), motion.actor.stature, []
    for segment, (share, half_width, half_depth) in zip(TRUNK, _TRUNK):
        joint, centre, left = trunk.at(share)
        half_width = (
            min(half_width * size, max(trunk.shoulder_width / 2, half_depth * size))
            if share > 0.5
            else half_width * size
        )
        ends = centre[:, None] + left[:, None] * np.array([[-1], [1]]) * (half_width - half_depth * size)
        found.append(Capsule(segment, joint, in_axes_of(motion, joint, ends), np.full(2, half_depth * size)))
    for bone in bones(motion.actor):
        radii = np.array(_RADII[bone.segment.removeprefix("left-").removeprefix("right-")]) * size
        found.append(
            Capsule(bone.segment, bone.joint, in_axes_of(motion, bone.joint, _ends(motion, trunk, bone)), radii)
        )
    return tuple(found)


def _ends(motion: Motion, trunk: Trunk, bone: Bone) -> Array:
    """(3, 2, frames) in the world."""
    actor, start = motion.actor, motion.positions[:, bone.joint]
    if bone.to is not None:
        return np.stack([start, motion.positions[:, bone.to]], axis=1)
    size, limb = actor.stature, actor.limb_of(bone.joint)
    if limb is None:
        up = vectors.unit(trunk.high - trunk.low)
        lack = _HIGH_HEAD_CM * size - np.median(vectors.length(start - trunk.high))
        return start[:, None] + up[:, None] * (np.array(_HEAD_CM)[:, None] * size + lack - _HEAD_CM[0] * size)
    onward = vectors.unit(start - motion.positions[:, limb.lower])
    below = np.flatnonzero(actor.carries[bone.joint, actor.skin.joints[: actor.skin.on_bones]])
    tip = motion.skin[:, below].mean(axis=1) - start
    if limb.kind == "arm" or np.median(vectors.length(tip)) < 2 * size:
        return start[:, None] + onward[:, None] * np.array(_HAND_CM)[:, None] * size * (
            1 if limb.kind == "arm" else 0.2
        )
    ahead = vectors.unit(tip - onward * vectors.dot(tip, onward))
    low = start + onward * min(float(np.median(vectors.dot(tip, onward))), 4.5 * size)
    return low[:, None] + ahead[:, None] * np.array([[-_HEEL_CM], [_FOOT_CM]]) * size
