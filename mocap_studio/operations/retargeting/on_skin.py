"""A retargeted take fitted to its character's skin, and what could not be."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.body import Body
from mocap_studio.algorithms.body.t_pose import opens_on_a_pose
from mocap_studio.algorithms.cleanup.faults import Fault
from mocap_studio.algorithms.cleanup.floor import NO_FLOOR_CM
from mocap_studio.algorithms.cleanup.penetration import as_fault, fix_penetration
from mocap_studio.algorithms.cleanup.skin_floor import clear_skin, skin_dips, skin_offset
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.algorithms.measure.penetration import Collider, collider_of, penetrations
from mocap_studio.algorithms.motion.actor import Actor
from mocap_studio.algorithms.motion.motion import Motion, write_motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.algorithms.retarget.flesh import at_rest
from mocap_studio.algorithms.retarget.hand_contact_solver import Touch
from mocap_studio.algorithms.skin_fit.arm_clearing import ArmClearing, of_the_arms
from mocap_studio.algorithms.skin_fit.skin_touches import Landing, landings, skin_gaps
from mocap_studio.algorithms.skin_fit.soles import stand_on_soles
from mocap_studio.algorithms.volume.skin import Flesh
from mocap_studio.maths import Array, vectors
from mocap_studio.model.take import Take
from mocap_studio.operations.cleanup.penetration import planted_ends
from mocap_studio.operations.core.repairing import Mended, described
from mocap_studio.operations.core.supports import off_floor
from mocap_studio.operations.core.volumes import volume_of
from mocap_studio.progress import Progress

_SAMPLES, _LEAST_DEPTH_CM = 40_000, 0.45
_LOST_CM = 6.0
"""A hand that is lifted further from its place, as beside a huge head, has none left to hold."""


class OnSkin(NamedTuple):
    take: Take
    touches: tuple[Touch, ...]
    """With their gaps as they are between the skins."""
    sunk: list[Mended]
    inside: list[Mended]
    """What stays in the floor, and in the body."""


def on_skin(
    source: Take, theirs: Body, take: Take, ours: Body, touches: Sequence[Touch], stand: bool, progress: Progress
) -> OnSkin | None:
    """None for a rig that has no skin. stand: whether its feet were put on the floor."""
    actor = Actor(take, ours.root)
    capsules, flesh = volume_of(take, actor)
    if flesh is None:
        return None
    rest = at_rest(take, actor)
    collider = collider_of(rest, capsules, rest)
    take, level = _on_its_feet(take, actor, flesh, collider, off_floor(source, theirs).below, stand)
    progress(0.3)
    motion, landed = Motion.of(take, actor), []
    if touches:
        performed = Motion.of(source, Actor(source, theirs.root), played=True)
        landed = list(landings(performed, take.space.stage_axes.T @ source.space.stage_axes, motion, capsules, touches))
    samples, held = flesh.sampled(rest, _SAMPLES) if landed else None, planted_ends(take, motion)
    for touch in set(touches) - {one.touch for one in landed}:
        held[actor.names.index(touch.joint)][touch.start : touch.end + 1] = True
    region = Region.of(take, motion, still=True)
    done = clear_skin(motion, region, flesh, held, level, _LEAST_DEPTH_CM).motion
    progress(0.5)
    for wrist in (limb.end for limb in actor.limbs if limb.kind == "arm"):
        held[wrist] &= vectors.length(done.positions[:, wrist] - motion.positions[:, wrist]) < _LOST_CM * collider.size
    done = ArmClearing(done, region, of_the_arms(collider, capsules, rest), flesh, landed, held).cleared(samples)
    progress(0.8)
    done = clear_skin(done, region, flesh, held, level, _LEAST_DEPTH_CM).motion
    if take.frames > 2 and opens_on_a_pose(source):
        done = done.posed(np.concatenate([motion.rotations[..., :1], done.rotations[..., 1:]], axis=2))
    sunk = skin_dips(done, flesh, level, region.chosen[:, None])
    on_body = {one.touch: one for one in landed}
    return OnSkin(
        write_motion(take, motion, done),
        tuple(_measured(done, samples or flesh, flesh, touch, on_body.get(touch), level) for touch in touches),
        _staying(done, (replace(fault, text=f"{centimetres(fault.size)} in the floor") for fault in sunk)),
        _staying(done, (as_fault(done, one) for one in penetrations(done, collider))),
    )


def _on_its_feet(
    take: Take, actor: Actor, flesh: Flesh, collider: Collider, below: Array, stand: bool
) -> tuple[Take, Array]:
    """With the legs clear of each other, and the soles down; and the floor's height on each frame."""
    motion = Motion.of(take, actor)
    planted = planted_ends(take, motion)
    legs = replace(collider, pairs=tuple(pair for pair in collider.pairs if pair.limb.kind == "leg"))
    apart = fix_penetration(motion, Region.of(take, motion, still=True), legs, planted).motion
    take = write_motion(take, motion, apart)
    if stand and any(planted[limb.end].any() for limb in actor.limbs if limb.kind == "leg"):
        return stand_on_soles(take, apart, flesh, planted, below), np.where(below, NO_FLOOR_CM, 0.0)
    return take, np.where(below, NO_FLOOR_CM, min(skin_offset(apart, flesh, ~below), 0))


def _staying(motion: Motion, faults: Iterable[Fault]) -> list[Mended]:
    return described(motion, (replace(fault, text=f"stays {fault.text}") for fault in faults))


def _measured(
    motion: Motion, samples: Flesh, flesh: Flesh, touch: Touch, landing: Landing | None, level: Array
) -> Touch:
    if landing:
        return replace(touch, after=float(np.median(np.abs(skin_gaps(motion, samples, landing)))))
    during, actor = slice(touch.start, touch.end + 1), motion.actor
    if touch.what != "the floor" or level[during].min() == NO_FLOOR_CM:
        return touch
    heights = flesh.heights(motion.part(during))[actor.carries[actor.names.index(touch.joint)]].min(axis=0)
    return replace(touch, after=float(np.median(heights - level[during]))) if np.isfinite(heights).all() else touch
