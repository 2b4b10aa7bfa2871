"""A retargeted take fitted to its character's skin, and what could not be."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.body import Body
from mocap_studio.algorithms.body.t_pose import opens_on_a_pose
from mocap_studio.algorithms.cleanup.penetration import as_fault, fix_penetration
from mocap_studio.algorithms.cleanup.skin_floor import clear_skin, skin_offset, skin_size
from mocap_studio.algorithms.measure.penetration import collider_of, penetrations
from mocap_studio.algorithms.motion.actor import Actor
from mocap_studio.algorithms.motion.motion import Motion, write_motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.algorithms.retarget.arm_clearing import ArmClearing
from mocap_studio.algorithms.retarget.flesh import at_rest
from mocap_studio.algorithms.retarget.hand_contact_solver import Touch
from mocap_studio.algorithms.retarget.skin_touches import Landing, landings, skin_gaps
from mocap_studio.algorithms.retarget.soles import stand_on_soles
from mocap_studio.algorithms.volume.skin import Flesh
from mocap_studio.maths import vectors
from mocap_studio.model.annotations import Place
from mocap_studio.model.take import Take
from mocap_studio.operations.cleanup.penetration import planted_ends
from mocap_studio.operations.core.repairing import described
from mocap_studio.operations.core.volumes import volume_of
from mocap_studio.progress import Progress

_SAMPLES, _LEAST_DEPTH_CM, _LOST_CM = 40_000, 0.35, 6.0


class OnSkin(NamedTuple):
    take: Take
    touches: tuple[Touch, ...]
    """With their gaps as they are between the skins."""
    sunk: tuple[tuple[Place, float], ...] = ()
    inside: tuple[tuple[Place, float], ...] = ()
    """What stays in the floor and in the body, with its centimetres."""


def on_skin(
    source: Take, theirs: Body, take: Take, ours: Body, touches: Sequence[Touch], stand: bool, progress: Progress
) -> OnSkin | None:
    """None for a rig that has no skin. stand: whether its feet were put on the floor."""
    actor = Actor(take, ours.root)
    capsules, flesh = volume_of(take, actor)
    if flesh is None:
        return None
    motion, rest = Motion.of(take, actor), at_rest(take, actor)
    planted = planted_ends(take, motion)
    stood = stand and any(rests.any() for rests in planted.values())
    region, collider = Region.of(take, motion, still=True), collider_of(motion, capsules, rest)
    legs = replace(collider, pairs=tuple(pair for pair in collider.pairs if pair.limb.kind == "leg"))
    apart = fix_penetration(motion, region, legs, planted).motion
    take, motion = write_motion(take, motion, apart), apart
    if stood:
        take = stand_on_soles(take, motion, flesh, planted)
        motion = Motion.of(take, actor)
    progress(0.3)
    region, level = Region.of(take, motion, still=True), 0.0 if stood else min(skin_offset(motion, flesh), 0)
    landed = []
    if touches:
        performed = Motion.of(source, Actor(source, theirs.root), played=True)
        landed = list(landings(performed, take.space.stage_axes.T @ source.space.stage_axes, motion, capsules, touches))
    held = {end: rests.copy() for end, rests in planted.items()}
    for touch in set(touches) - {one.touch for one in landed}:
        held[actor.names.index(touch.joint)][touch.start : touch.end + 1] = True
    samples = flesh.sampled(rest, _SAMPLES) if landed else None
    done = clear_skin(motion, region, flesh, held, level, _LEAST_DEPTH_CM).motion
    for wrist in (limb.end for limb in actor.limbs if limb.kind == "arm"):
        # A hand that the head keeps from the floor has no place left to hold.
        held[wrist] &= vectors.length(done.positions[:, wrist] - motion.positions[:, wrist]) < _LOST_CM * collider.size
    done = ArmClearing(done, region, collider, flesh, landed, held).cleared(samples)
    progress(0.8)
    lifted = clear_skin(done, region, flesh, held, level, _LEAST_DEPTH_CM)
    done = lifted.motion
    if take.frames > 2 and opens_on_a_pose(source):
        done = done.posed(np.concatenate([motion.rotations[..., :1], done.rotations[..., 1:]], axis=2))
    shown = skin_size(done, flesh)
    sunk = [fault for fault, _ in lifted.left if fault.size > shown]
    sunk = [replace(fault, text=f"stays {fault.size:.1f} cm in the floor") for fault in sunk]
    inside = [as_fault(done, one) for one in penetrations(done, collider)]
    inside = [replace(fault, text=f"stays {fault.text}") for fault in inside]
    return OnSkin(
        write_motion(take, motion, done),
        tuple(_measured(done, flesh, samples, touches, landed, level)),
        *(tuple((one.place, one.size) for one in described(done, faults)) for faults in (sunk, inside)),
    )


def _measured(
    motion: Motion, flesh: Flesh, samples: Flesh | None, touches: Sequence[Touch], landed: list[Landing], level: float
) -> Iterator[Touch]:
    on_body, actor = {one.touch: one for one in landed}, motion.actor
    for touch in touches:
        if samples and touch in on_body:
            yield replace(touch, after=float(np.median(np.abs(skin_gaps(motion, samples, on_body[touch])))))
        elif touch.what == "the floor":
            heights = flesh.heights(motion.part(slice(touch.start, touch.end + 1)))
            lowest = np.median(heights[actor.carries[actor.names.index(touch.joint)]].min(axis=0))
            yield replace(touch, after=float(lowest - level)) if np.isfinite(lowest) else touch
        else:
            yield touch
