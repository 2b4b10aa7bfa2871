"""Trembling: of one joint for a while, of a part of the body, or of the whole take."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mocap_studio.algorithms.cleanup.despiking import near
from mocap_studio.algorithms.cleanup.faults import Fault, Repair
from mocap_studio.algorithms.cleanup.freezes import frozen_frames
from mocap_studio.algorithms.cleanup.roughness import NOISE_CM, TREMBLE_CM, Roughness, Spot, merged, usual_level
from mocap_studio.algorithms.cleanup.smoothing import Smoothing, ramp_frames, smooth_in_world
from mocap_studio.algorithms.cleanup.sound_paths import hold_sound_paths
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.signals import noise
from mocap_studio.maths.spans import around, extended, widened

LEAST_DEGREES = 0.5
DEGREES_PER_CM = 4.0
"""A centimetre shows about as much as four degrees."""
RINGING_FRAMES = 4
"""How far to either side a jump shows in `noise.roughness`."""
_DEGREES_PER_QUATERNION = 360 / np.pi
_ROUNDS, _FIRMER = 3, 0.75
_STEEPER = 1.2
"""The smoother cuts off more steeply than the filter that a cutoff is estimated for."""
_QUICK_RATIO = 40.0
"""Of a limb's step from one frame to the next, to the shake that it may cause."""
_FAINT_CM, _FAINT_SHARE = 0.05, 0.1


def find_jitter(roughness: Roughness, least: float = LEAST_DEGREES, steady: bool = True) -> list[Spot]:
    """least: degrees; the limits on the skin grow with it. steady: also noise that runs through the take."""
    motion, region, laxer = roughness.motion, roughness.region, least / LEAST_DEGREES
    if motion.frames < noise.LEAST_FRAMES:
        return []
    frozen = widened(frozen_frames(motion), RINGING_FRAMES)
    throughout = roughness.noise(NOISE_CM * laxer) if steady else []
    spots = [spot for spot in roughness.trembles(TREMBLE_CM * laxer) if frozen[around(spot.fault.span)].mean() < 0.5]
    spots = [spot for spot in spots if not _is_a_quick_move(motion, spot.fault)]
    own = list(_of_joints(motion, region, least, frozen))
    spots = [spot for spot in spots if not any(_explains(motion, one.fault, spot.fault) for one in own)]
    return throughout + merged(spots + own)


def mend_jitter(motion: Motion, region: Region, least: float = LEAST_DEGREES, steady: bool = True) -> Repair:
    """With its worst stretches gone a joint is calmer on the whole, so lesser ones stand out in a further round."""
    mended: list[Fault] = []
    for number in range(_ROUNDS):
        spots = find_jitter(Roughness(motion, region), least, steady)
        if not (spots := [spot for spot in spots if not number or region.holds(spot.fault.span)]):
            break
        smoothings = []
        for fault, smoothing in spots:
            known = near(fault.span, (one.span for one in mended if motion.actor.carries[one.joint, fault.joint]), 0)
            smoothings.append(smoothing._replace(cutoff=smoothing.cutoff * _FIRMER ** (number * known)))
            mended += [] if number and known else [fault]
        motion = hold_sound_paths(motion, smooth_in_world(motion, region, smoothings), region)
    return Repair(motion, mended)


def _is_a_quick_move(motion: Motion, fault: Fault) -> bool:
    """At a low rate a throw or a blow jolts the body for one frame. Smoothing that would cut the hand's arc short."""
    if fault.span[0] != fault.span[1]:
        return False
    paths = motion.positions[..., around(fault.span, ramp_frames(motion.fps))][:, motion.actor.carries[fault.joint]]
    return bool(vectors.length(np.diff(paths)).max() > _QUICK_RATIO * fault.size)


def _explains(motion: Motion, of_curves: Fault, of_skin: Fault) -> bool:
    """A joint's curves tell more exactly what to filter. Should the skin still shake, the next round sees that."""
    (first, last), carries = of_skin.span, motion.actor.carries
    shared = min(last, of_curves.span[1]) - max(first, of_curves.span[0]) + 1
    in_line = carries[of_curves.joint, of_skin.joint] or carries[of_skin.joint, of_curves.joint]
    return in_line and shared > 0.8 * (last - first) and _swept(motion, of_curves) > of_skin.size / 2


def _swept(motion: Motion, fault: Fault) -> float:
    return fault.size if fault.unit == "cm" else float(np.radians(fault.size) * motion.actor.reaches[fault.joint])


def _of_joints(motion: Motion, region: Region, least: float, frozen: Array) -> Iterator[Spot]:
    """A joint is to blame as far as it trembles both in its curves and in the world."""
    if len(turning := np.flatnonzero(region.chosen & region.turns)):
        local = quaternions.continuous(motion.rotations.astype(np.float32)[:, turning]) * _DEGREES_PER_QUATERNION
        rough = noise.roughness(local)
        loud = (rough > least).sum(axis=1) > noise.LEAST_FRAMES / 2
        world = quaternions.continuous(motion.orientations[:, turning[loud]]) * _DEGREES_PER_QUATERNION
        rough = np.minimum(rough[loud], noise.roughness(world))
        yield from _spots(motion, region, turning[loud], local[:, loud], rough * ~frozen, least, turns=True)
    if len(moving := np.flatnonzero(region.chosen & region.moves.any(axis=0))):
        values = motion.translations[:, moving] * region.moves[:, moving, None] * DEGREES_PER_CM
        yield from _spots(motion, region, moving, values, noise.roughness(values) * ~frozen, least, turns=False)


def _spots(
    motion: Motion, region: Region, joints: Array, values: Array, rough: Array, least: float, turns: bool
) -> Iterator[Spot]:
    ramp, loud = ramp_frames(motion.fps), rough > np.maximum(least, noise.JITTER_RATIO * usual_level(rough, motion))
    for row in np.flatnonzero(loud.sum(axis=1) > noise.LEAST_FRAMES / 2):
        for span in filter(region.touches, noise.loud_spans(loud[row], round(noise.JITTER_SECONDS * motion.fps))):
            joint, own = int(joints[row]), rough[row, around(span)]
            size = noise.level(own)
            if size >= least and (cutoff := noise.suited_cutoff(values[:, row, around(span)], own, motion.fps)):
                changed = extended(span, ramp, motion.frames)
                fault = Fault(
                    "jitter", joint, span, changed, *((size, "°") if turns else (size / DEGREES_PER_CM, "cm"))
                )
                faint = max(_FAINT_CM * motion.actor.stature, _FAINT_SHARE * _swept(motion, fault))
                yield Spot(fault, Smoothing(joint, span, _STEEPER * cutoff, faint, turns, not turns))
