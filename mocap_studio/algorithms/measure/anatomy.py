"""How knees and elbows bend, and how low the body reaches."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.body import Limb
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.maths import Array, ik, quaternions, vectors

_SAMPLED_FRAMES = 500


def hinge_of(motion: Motion, limb: Limb) -> Array | None:
    """The axis (3) that a limb bends forwards about, in the axes of the bone above it; None if it never bends.

    An animal's hock and carpus bend either way, so they have none.
    """
    if motion.actor.body and motion.actor.body.is_quadruped:
        return None
    frames = slice(None, None, 1 + motion.frames // _SAMPLED_FRAMES)
    upper, lower = _bones(motion, limb, frames)
    hinge = ik.usual_hinge(upper, lower)
    if hinge is not None and limb.toe is not None:  # a knee bends away from its toes, even if it mostly does not
        foot = motion.positions[:, limb.toe, frames] - motion.positions[:, limb.end, frames]
        ahead = quaternions.rotate(quaternions.inverse(motion.above(limb.lower, frames)), foot)
        return -hinge if np.median(hinge @ vectors.cross(lower, ahead)) > 0 else hinge
    return hinge


def bends(motion: Motion, limb: Limb, hinge: Array) -> Array:
    """Radians about the hinge on each frame, negative where the limb bends backwards."""
    upper, lower = _bones(motion, limb)
    sines = hinge @ vectors.cross(upper, lower)
    angles = np.arctan2(sines, vectors.dot(upper, lower) - (hinge @ upper) * (hinge @ lower))
    return np.where(angles < -3 * np.pi / 4, angles + 2 * np.pi, angles)


def heights(motion: Motion) -> Array:
    """(points, frames): of the joints and end sites. Helpers above the hips, which never show, get infinity."""
    actor, skin = motion.actor, motion.actor.skin
    in_body = actor.carries[actor.hips, skin.joints[: skin.on_bones]]
    if actor.body and actor.body.is_quadruped:  # what lies beyond a paw, or in a tail, is seldom where the flesh is
        main = [j for limb in actor.limbs for j in (limb.upper, limb.lower, limb.end, limb.toe) if j is not None]
        in_body = np.isin(np.arange(skin.on_bones), [*main, *(actor.rows[j] for j in actor.body.roles.values())])
    return np.where(in_body[:, None], vectors.dot(actor.up, motion.skin[:, : skin.on_bones]), np.inf)


def _bones(motion: Motion, limb: Limb, frames: slice = slice(None)) -> tuple[Array, Array]:
    to_own = quaternions.inverse(motion.above(limb.lower, frames))
    root, middle, end = (motion.positions[:, joint, frames] for joint in (limb.upper, limb.lower, limb.end))
    return quaternions.rotate(to_own, middle - root), quaternions.rotate(to_own, end - middle)
