"""Feet that stay where they are planted through a join, and step to where they have to be."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.spans import Span, ease, runs
from mocap_studio.model.body import Body, Limb, bodies
from mocap_studio.model.contacts import Contact, contacts_of, mask
from mocap_studio.model.contacts.detection import belt_velocity
from mocap_studio.model.contacts.points import Foot, ankle_and_toe, foot_of, sole_of
from mocap_studio.model.foot_locking.solving import Hold, solved, written
from mocap_studio.model.handover import footprints
from mocap_studio.model.handover.sides import Handover
from mocap_studio.model.mixing import sliced
from mocap_studio.model.take import Take
from mocap_studio.model.travel import yaw_turns

_MARGIN, _FURTHEST, _EASING = 0.25, 1.2, 0.2
"""Seconds beyond the join: in which feet may change; in which one may wait for its next step; and for the hips."""
_FOOT_CM, _UNSEEN_CM = 14.0, 0.02


class _Leg(NamedTuple):
    limb: Limb
    foot: Foot
    """In the joined take, as mixed."""
    mixed: Array
    """(4, frames): that foot's place and height."""
    tracks: Array
    """(takes, 4, frames): the same in each take."""
    planted: Array


def with_footsteps(joined: Take, handover: Handover) -> Take:
    """With the legs solved for new footprints, and the contacts to match. Slide that the takes have stays."""
    if handover.span[1] - handover.span[0] < 2:
        return joined
    for body in bodies(joined):
        joined = _stepped(joined, handover, body)
    return joined


def _stepped(joined: Take, handover: Handover, body: Body) -> Take:
    frames, fps = handover.around(_FURTHEST), joined.fps
    piece, weights = sliced(joined, frames[0], frames[-1] + 1), handover.weights(frames, brief=True)
    # A treadmill has no footprints.
    if len(body.legs) < 2 or belt_velocity(piece, body).any():
        return joined
    size = sole_of(handover.first, body.legs[0]).usual_cm * joined.space.cm_per_unit
    legs = [_leg(piece, handover, limb, frames, weights, size) for limb in body.legs]
    speeds = np.array([np.hypot(*np.gradient(leg.tracks[:, :2], axis=-1).swapaxes(0, 1)) * fps for leg in legs])
    downs = footprints.stances(np.array([leg.planted for leg in legs]), speeds, weights, fps)
    near = np.clip(np.add(handover.span, [-int(_MARGIN * fps), int(_MARGIN * fps)]) - frames[0], 0, len(frames) - 1)
    holds, changed, waits = [], np.zeros(len(frames), bool), np.zeros(len(frames), bool)
    for row, leg in enumerate(legs):
        places, heights = footprints.mixed_track(leg.tracks, leg.planted, downs[row], weights, fps)
        gaps = leg.mixed[:3] - places
        downs[row], free = _with_time_to_step(gaps, downs, row, (int(near[0]), int(near[1])), fps)
        places = places + footprints.offsets(gaps, downs[row], free, fps)
        heights = heights + footprints.lifts(places, heights, downs[row], (weights * leg.planted).sum(axis=0), free)
        change = np.vstack([places, heights]) - leg.mixed
        holds.append(_hold(piece, leg, change * [[size], [size], [1 / _FOOT_CM], [size]], downs[row]))
        changed |= np.abs(change).max(axis=0) > _UNSEEN_CM
        waits[free[0] : free[1] + 1] = True
    if not changed.any():
        return joined
    say = _say(changed, waits, fps)
    piece = written(piece, solved(piece, body, holds, say)[0], say, None, "")
    curves = {
        c: np.concatenate([joined.samples(c)[: frames[0]], own, joined.samples(c)[frames[-1] + 1 :]])
        for c, own in piece.curves.items()
        if c not in joined.curves or not np.array_equal(own, joined.curves[c][frames[0] : frames[-1] + 1])
    }
    return replace(joined.with_curves(curves), contacts=_contacts(joined, body, downs, frames))


def _say(changed: Array, free: Array, fps: float) -> Array:
    """Weights for the solver: full where a foot changes, and easing out in the room that is left."""
    (first, last), frames = np.flatnonzero(changed)[[0, -1]], np.arange(len(changed))
    start, end = np.flatnonzero(free | changed)[[0, -1]]
    reach = min(_EASING * fps, (end - start) / 2)
    inside = ease((frames - start) / reach) * ease((end - frames) / reach)
    return inside * ease(2 - np.maximum(first - frames, frames - last) / reach)


def _with_time_to_step(gaps: Array, downs: Array, row: int, free: Span, fps: float) -> tuple[Array, Span]:
    """The foot's stance, and the frames in which it may change. It waits for a step of a take's, or makes its own."""
    down = downs[row]
    for span in (free, footprints.widened(down, free)):
        if footprints.has_time(gaps, down, span, fps):
            return down, span
    others = np.delete(downs, row, axis=0).any(axis=0)
    middle = free[0] + (free[1] - free[0]) * (row + 1.5) / (len(downs) + 2)
    return footprints.with_step(down, others, free, middle, fps), free


def _leg(piece: Take, handover: Handover, limb: Limb, frames: Array, weights: Array, size: float) -> _Leg:
    heels = np.array([sole_of(take, limb).heel for take in (handover.first, handover.second)]).T @ weights
    ankle, toe, rotations = ankle_and_toe(piece, limb)
    foot = Foot(ankle, ankle + quaternions.rotate(rotations, heels), toe, rotations)
    # The heading is that of the axis across the foot, which stays level as the foot rolls.
    ball = quaternions.rotate(quaternions.inverse(rotations[:, :1]), (toe - ankle)[:, :1])[:, 0]
    across = np.cross(ball, sole_of(handover.first, limb).heel)[:, None]

    def track(own: Foot) -> Array:
        toe, heel, side = (
            piece.space.to_stage(v) / size for v in (own.toe, own.heel, quaternions.rotate(own.rotations, across))
        )
        heading = np.unwrap(np.arctan2(side[0], side[2])) * _FOOT_CM * (np.abs(across).max() > 1e-6)
        return np.array([toe[0], toe[2], heading, _soft_minimum(toe[1], heel[1])])

    tracks = handover.paths(frames, lambda take, at: track(foot_of(take, limb, at)))
    return _Leg(limb, foot, track(foot), tracks, handover.planted(frames, piece.skeleton.names[limb.end]))


def _soft_minimum(a: Array, b: Array) -> Array:
    """A corner where the toe takes over from the heel would jolt the leg."""
    return (a + b - np.hypot(a - b, 2.0)) / 2


def _hold(piece: Take, leg: _Leg, change: Array, down: Array) -> Hold:
    """change: of x, z, heading and height, in the stage's centimetres and radians."""
    turn, foot = yaw_turns(piece.space, change[2]), leg.foot
    toe = foot.toe + piece.space.from_stage(change[[0, 3, 1]])
    ankle = toe + quaternions.rotate(turn, foot.ankle - foot.toe)
    return Hold(leg.limb, ankle, quaternions.multiply(turn, foot.rotations), down)


def _contacts(joined: Take, body: Body, downs: Array, frames: Array) -> tuple[Contact, ...]:
    """The mixed ones, without the frames on which a foot now swings."""
    ankles = {joined.skeleton.names[leg.end]: down for leg, down in zip(body.legs, downs)}
    found = [c for c in contacts_of(joined) if c.joint not in ankles]
    for (joint, part), resting in mask(joined, [c for c in contacts_of(joined) if c.joint in ankles]).items():
        resting[frames] &= ankles[joint]
        found += [Contact(joint, start, end, part) for start, end in runs(resting) if end > start]
    return tuple(sorted(found))
