"""Standing a character on the skin of its soles."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from mocap_studio.algorithms.body import Limb
from mocap_studio.algorithms.contacts.foot_lock.leg_ik import Hold, solve_legs
from mocap_studio.algorithms.contacts.points import foot_of
from mocap_studio.algorithms.motion.motion import Motion, write_motion
from mocap_studio.algorithms.retarget.transfer import without_new_channels
from mocap_studio.algorithms.volume.skin import Flesh
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.signals import corrections, filters
from mocap_studio.maths.spans import around, runs
from mocap_studio.model import tracks
from mocap_studio.model.take import Take

_STEP_CM = 6.0
"""On an adult. A sole that rests further from the floor is on a step, and stays at its height."""
_HIPS_SETTLING, _FEET_SETTLING, _TOE_SETTLING = 0.25, 0.025, 0.03
"""Seconds."""
_MOST_TOE_BEND = np.radians(50)


def stand_on_soles(take: Take, motion: Motion, flesh: Flesh, planted: Mapping[int, Array], below: Array) -> Take:
    """Planted soles lie on the floor, and swinging ones pass over it. Feet only move up and down, so none slides.

    below: a mask of the frames on which it has gone down steps.
    """
    actor, frames = motion.actor, np.arange(motion.frames)
    assert actor.body
    legs = actor.limbs[: len(actor.body.legs)]
    bent = _with_toes_bent(motion, flesh, legs)
    heights = flesh.heights(bent, np.where(np.any([*planted.values()], axis=0), np.inf, _STEP_CM * actor.stature))
    soles = np.array([heights[actor.carries[leg.end]].min(axis=0) for leg in legs])
    firm = np.array([planted[leg.end] for leg in legs])
    if not firm.any() or not np.isfinite(soles).all():
        return take
    take, lacks, step = write_motion(take, motion, bent), -soles * firm, _STEP_CM * actor.stature
    for lack, rests in zip(lacks, firm):
        for span in runs(rests):
            height = -np.median(lack[around(span)])
            if height > step or (height < -step and below[around(span)].any()):
                lack[around(span)] += height
    # The hips take what the planted feet have in common, and the legs the rest.
    down = np.flatnonzero(firm.any(axis=0))
    shared = np.interp(frames, down, lacks.sum(axis=0)[down] / firm.sum(axis=0)[down])
    shared, settling = filters.gaussian(shared, _HIPS_SETTLING * take.fps), _FEET_SETTLING * take.fps
    up, holds = actor.up[:, None] / actor.cm_per_unit, []
    for leg, sole, lack, rests in zip(actor.body.legs, soles, lacks, firm):
        # A swing goes from one step's rise to the next one's, and so keeps its height over them.
        own = np.interp(frames, frames[rests], (lack - shared)[rests]) if rests.any() else np.zeros(len(frames))
        rise = shared + filters.gaussian(own, settling)
        rise += corrections.covering(np.maximum(-sole - rise, 0) * ~below, 2 * settling)
        foot = foot_of(take, leg)
        holds.append(Hold(leg, foot.ankle + up * rise, foot.rotations, rests))
    reached, _ = solve_legs(take, actor.body, holds, np.ones(take.frames), up * shared)
    return without_new_channels(tracks.with_tracks(take, reached.turned, reached.moved), take.skeleton)


def _with_toes_bent(motion: Motion, flesh: Flesh, legs: tuple[Limb, ...]) -> Motion:
    """Up, as far as the tip of the shoe would be in the floor and lower than its ball."""
    actor, rotations = motion.actor, motion.rotations.copy()
    for leg in legs:
        if (toe := leg.toe) is None or toe not in flesh.outline or actor.bones[toe].is_hinge:
            continue
        ball, turns = motion.positions[:, toe], motion.orientations[:, toe]
        offsets = flesh.offsets[:, flesh.outline[toe], 0]
        # The shoe's own axes show where the foot is lowest, since it stands flat there.
        flat = np.argsort(actor.up @ motion.positions[:, leg.end])[: 1 + motion.frames // 4]
        back = quaternions.inverse(turns[:, flat])
        own_up = vectors.unit(np.median(quaternions.rotate(back, actor.up[:, None]), axis=1))
        ahead = np.median(quaternions.rotate(back, (ball - motion.positions[:, leg.end])[:, flat]), axis=1)
        ahead = vectors.unit(ahead - own_up * (own_up @ ahead))
        reach, thickness = (ahead @ offsets).max(), max(-(own_up @ offsets).min(), 0)
        if reach <= thickness or not actor.bones[toe].rotates:
            continue
        slope = actor.up @ quaternions.rotate(turns, ahead[:, None])
        room = np.clip((actor.up @ ball - thickness) / reach, 0, 1)
        bend = np.clip(-np.arcsin(slope.clip(-1, 1)) - np.arcsin(room), 0, _MOST_TOE_BEND)
        bend = filters.gaussian(bend, _TOE_SETTLING * motion.fps)
        rotations[:, toe] = quaternions.multiply(
            rotations[:, toe], quaternions.exp(np.outer(vectors.cross(ahead, own_up), bend))
        )
    return motion.posed(rotations)
