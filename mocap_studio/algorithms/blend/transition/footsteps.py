"""Feet that stay where they are planted through a join, and step to where they have to be."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.blend.mixing import sliced
from mocap_studio.algorithms.blend.transition import footprints
from mocap_studio.algorithms.blend.transition.jolts import adds_a_pop
from mocap_studio.algorithms.blend.transition.sides import Handover
from mocap_studio.algorithms.body import Body, Limb, bodies
from mocap_studio.algorithms.contacts import Contact, contacts_of, mask
from mocap_studio.algorithms.contacts.detection import belt_velocity
from mocap_studio.algorithms.contacts.foot_lock.leg_ik import Hold, solve_legs, written
from mocap_studio.algorithms.contacts.points import Foot, ankle_and_toe, foot_of, limb_pose, sole_of
from mocap_studio.algorithms.root_motion.root_joints import yaw_turns
from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.signals import corrections
from mocap_studio.maths.spans import Span, ease, falloff, runs
from mocap_studio.maths.vectors import length
from mocap_studio.model.take import Take

_MARGIN, _FURTHEST, _EASING = 0.25, 1.2, 0.2
"""Seconds beyond the join: in which feet may change; in which one may wait for its next step; and for the hips."""
_STEADY_HEADING = 0.03
"""Seconds."""
_FOOT_CM, _UNSEEN_CM = 14.0, 0.02
_EXTRA_STEP_CM = 1.5
"""Overreach that is as bad as a step which neither take has."""


class _Leg(NamedTuple):
    limb: Limb
    foot: Foot
    """In the joined take, as mixed."""
    mixed: Array
    """(4, frames): that foot's place and height."""
    tracks: Array
    """(takes, 4, frames): the same in each take."""
    speeds: Array
    planted: Array


class _Path(NamedTuple):
    """One way for a foot to get through the join."""

    hold: Hold
    changed: Array
    free: Span
    cost: float


class Footsteps(NamedTuple):
    """Where one body's feet go."""

    body: Body
    frames: Array
    piece: Take
    """Those frames of the joined take."""
    paths: list[_Path]

    @property
    def cost(self) -> float:
        """Centimetres by which the legs fall short, and more for each step that is hasty or that neither take has."""
        return sum(path.cost for path in self.paths)


def walkers(joined: Take, handover: Handover) -> list[Body]:
    """The bodies that leave footprints in the join, which one on a treadmill does not."""
    frames = handover.around(_FURTHEST)
    piece = sliced(joined, frames[0], frames[-1] + 1)
    return [body for body in bodies(joined) if len(body.legs) > 1 and not belt_velocity(piece, body).any()]


def plan_footsteps(joined: Take, handover: Handover, body: Body) -> Footsteps:
    """Slide that the takes have stays."""
    frames = handover.around(_FURTHEST)
    piece = sliced(joined, frames[0], frames[-1] + 1)
    return Footsteps(body, frames, piece, _plan_feet(piece, handover, body, frames))


def with_footsteps(joined: Take, handover: Handover, footsteps: Footsteps) -> Take:
    """With the legs solved for the new footprints, and the contacts to match. As mixed, if that would add a pop."""
    body, frames, _, paths = footsteps
    changed, free = np.any([path.changed for path in paths], axis=0), np.zeros(len(frames), bool)
    if not changed.any():
        return joined
    for path in paths:
        free[path.free[0] : path.free[1] + 1] = True
    piece, say = footsteps.piece, _say(changed, free, joined.fps)
    stepped = written(piece, solve_legs(piece, body, [path.hold for path in paths], say)[0], say, None, "")
    if adds_a_pop(stepped, piece, handover, body, frames):
        return joined
    curves = {
        c: np.concatenate([joined.samples(c)[: frames[0]], own, joined.samples(c)[frames[-1] + 1 :]])
        for c, own in stepped.curves.items()
        if not np.array_equal(own, piece.samples(c))
    }
    downs = np.array([path.hold.firm for path in paths])
    return replace(joined.with_curves(curves), contacts=_contacts(joined, body, downs, frames))


def _plan_feet(piece: Take, handover: Handover, body: Body, frames: Array) -> list[_Path]:
    fps, weights = piece.fps, handover.weights(frames, brief=True)
    size = sole_of(handover.first, body.legs[0]).usual_cm * piece.space.cm_per_unit
    legs = [_leg(piece, handover, limb, frames, weights, size) for limb in body.legs]
    downs = footprints.stances(
        np.array([leg.planted for leg in legs]), np.array([leg.speeds for leg in legs]), weights, fps
    )
    start, end = np.clip(
        np.add(handover.span, [-int(_MARGIN * fps), int(_MARGIN * fps)]) - frames[0], 0, len(frames) - 1
    )
    near, paths = (int(start), int(end)), []
    for row, leg in enumerate(legs):
        places, heights = footprints.mixed_track(leg.tracks, leg.planted, downs[row], weights, fps)
        gaps, others = leg.mixed[:3] - places, np.delete(downs, row, axis=0).sum(axis=0) > 0
        middle = start + (end - start) * (row + 1.5) / (len(legs) + 2)
        usual, options = footprints.acceleration(leg.tracks, fps), []
        for down, free, cost in _timings(gaps, downs[row], others, near, middle, fps):
            path = np.vstack([places + footprints.offsets(gaps, down, free, fps), heights])
            outside = falloff(len(down), free, 0) == 0
            path = footprints.unhurried(path, leg.mixed, usual, down | outside, fps)
            path[3] += footprints.lifts(path[:3], path[3], down, (weights * leg.planted).sum(axis=0), free)
            change = path - leg.mixed
            # A foot that is rolled on its side has no steady heading.
            change[2] = corrections.smoothed(change[2], np.where(outside, 1e9, 1.0), _STEADY_HEADING * fps)
            hold = _hold(piece, leg, change * [[size], [size], [1 / _FOOT_CM], [size]], down)
            cost += _overreach(piece, hold) / size + footprints.haste(path, usual, fps)
            options.append(_Path(hold, np.abs(change).max(axis=0) > _UNSEEN_CM, free, cost))
        paths.append(min(options, key=lambda option: option.cost))
        downs[row] = paths[-1].hold.firm
    return paths


def _timings(
    gaps: Array, down: Array, others: Array, near: Span, middle: float, fps: float
) -> list[tuple[Array, Span, float]]:
    """When the foot is down, when it may change, and the cost. It uses a step of a take's, or makes its own."""
    spans = [span for span in (near, footprints.widened(down, near)) if footprints.has_time(gaps, down, span, fps)]
    stepping = footprints.with_step(down, others, near, middle, fps)
    own = next((span for span in (near, *spans) if footprints.has_time(gaps, stepping, span, fps)), near)
    hops = (~stepping & down & ~others).any()
    return [*((down, span, 0.0) for span in spans[:1]), (stepping, own, _EXTRA_STEP_CM * (1 + 4 * hops))]


def _overreach(piece: Take, hold: Hold) -> float:
    """Centimetres by which the leg is too short, for which the hips would have to come down."""
    hip, knee, ankle = limb_pose(piece, hold.limb).points[:, :3].swapaxes(0, 1)
    reach = np.maximum(length(knee - hip) + length(ankle - knee), length(ankle - hip))
    return float(np.max(length(hold.positions - hip) - reach, initial=0)) * piece.space.cm_per_unit


def _say(changed: Array, free: Array, fps: float) -> Array:
    """Weights for the solver: full where a foot changes, and easing out in the room that is left."""
    (first, last), frames = np.flatnonzero(changed)[[0, -1]], np.arange(len(changed))
    start, end = np.flatnonzero(free | changed)[[0, -1]]
    reach = min(_EASING * fps, (end - start) / 2)
    inside = ease((frames - start) / reach) * ease((end - frames) / reach)
    return inside * ease(2 - np.maximum(first - frames, frames - last) / reach)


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
    speeds = np.hypot(*np.gradient(tracks[:, :2], axis=-1).swapaxes(0, 1)) * piece.fps
    # A pose that is held stays as it is, even with a foot in the air.
    held = ~np.gradient(tracks, axis=-1).any(axis=1)
    planted = handover.planted(frames, piece.skeleton.names[limb.end]) | held
    return _Leg(limb, foot, track(foot), tracks, speeds, planted)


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
