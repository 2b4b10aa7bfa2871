"""Locking a take's contacts, and measuring how far they slide."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.algorithms.body import Body, Limb, bodies
from mocap_studio.algorithms.body.t_pose import opens_on_a_pose
from mocap_studio.algorithms.contacts import Contact, Point, contact_points, contacts_of, mask
from mocap_studio.algorithms.contacts.detection import belt_velocity
from mocap_studio.algorithms.contacts.foot_lock.ik_targets import ContactTrack, Ground, held_foot, holding_shift
from mocap_studio.algorithms.contacts.foot_lock.leg_ik import Hold, Miss, adjust_hips, solve_legs, toes_above, written
from mocap_studio.algorithms.contacts.points import ankle_and_toe, foot_of, limb_ending_in, sole_of
from mocap_studio.algorithms.contacts.steps import on_steps
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.signals import corrections
from mocap_studio.maths.spans import ease
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, part, silent

_MEANT_SLIDE_CM, _SHARE_OF_TRAVEL = 15.0, 0.25
_LEANING_SECONDS = 0.3
_ON_THE_STAGE_CM = -2.0
"""Feet that usually rest lower than this do not stand on the stage's floor."""


@dataclass(frozen=True, eq=False)
class FootLockResult:
    take: Take
    slide_before_cm: float = 0.0
    """The mean, over the held contacts, of the furthest that each gets from where it began."""
    slide_after_cm: float = 0.0
    unreached: tuple[Miss, ...] = ()
    worst_before_cm: float = 0.0
    worst_after_cm: float = 0.0
    held: tuple[Contact, ...] = ()
    slides: tuple[Miss, ...] = ()
    """Those so long that they look intended, and were left."""


def lock_feet(
    take: Take,
    contacts: Iterable[Contact] | None = None,
    weights: Array | None = None,
    layer: str | None = None,
    progress: Progress = silent,
    *,
    max_slide_cm: float | None = None,
    floor_cm: float | None = None,
    lower_hips: bool = True,
    sway_hips: bool = False,
    guard: Callable[[Take, Take], Take] = lambda _, after: after,
    kneel: Callable[[Take, list[Contact]], Take] | None = None,
) -> FootLockResult:
    """With the contacts held still; by default the take's own. Those of props are ignored.

    weights: 0 to 1 for each frame; frames with none stay bit for bit. layer: takes the change; where layers play,
    one is made. floor_cm: by default the stage's, if the feet stand on or above it.
    sway_hips: they may also go a little in any direction, where that spares the knees.
    guard: from a take and its locked form, the one to keep and measure.
    kneel: holds the knees' contacts. Without it, the whole body is moved for a knee.
    """
    weights = np.ones(take.frames) if weights is None else np.array(weights, float)
    if take.frames > 2 and opens_on_a_pose(take):
        weights[0] = 0
    wanted = contacts_of(take) if contacts is None else contacts
    chosen = [c for c in wanted if c.end > c.start and weights[c.start : c.end + 1].any()]
    result, everyone = take, bodies(take)
    before, after, held, slides, misses = [], [], list[Contact](), [], list[Miss]()
    for number, body in enumerate(everyone):
        report = part(progress, number / len(everyone), (number + 1) / len(everyone))
        report(0.2)
        members = {take.skeleton.names[joint] for joint in take.skeleton.branch(body.root)}
        if not (own := [contact for contact in chosen if contact.joint in members]):
            continue
        belt = belt_velocity(take, body)[:, None] * np.arange(take.frames)
        ground = Ground(take.fps, take.space.up_index, sole_of(take, body.legs[0]).usual_cm, belt, weights)
        places = {point: contact_points(take, point) for point in {contact.point for contact in own}}
        meant = _meant_slides(take, body, own, places, ground, max_slide_cm)
        slides += [Miss(contact.joint, contact.start, contact.end, cm) for contact, cm in meant.items()]
        if not (own := [contact for contact in own if contact not in meant]):
            continue
        tracks = {point: ContactTrack(places[point], resting) for point, resting in mask(take, own).items()}
        ground = replace(ground, floor=_floor(take, body, tracks, ground, floor_cm))
        knees = [one for one in own if kneel and one.joint in (take.skeleton.names[leg.lower] for leg in body.legs)]
        by_limbs = {point: track for point, track in tracks.items() if all(one.point != point for one in knees)}
        edited, missed = _locked_body(result, body, by_limbs, ground, layer, lower_hips, sway_hips, report)
        result = guard(result, edited)
        if kneel and knees:
            result = kneel(result, knees)
        now = {point: _followed(take, result, point) for point in tracks}
        full = weights == weights.max()
        measured = [contact for contact in own if full[contact.start : contact.end + 1].any()]
        before += [_slide(c, places[c.point], ground, full) for c in measured]
        after += [_slide(c, now[c.point], ground, full) for c in measured]
        held, misses = held + own, misses + missed
    was, left = (np.array(sizes or [0.0]) * take.space.cm_per_unit for sizes in (before, after))
    return FootLockResult(
        result, was.mean(), left.mean(), tuple(misses), was.max(), left.max(), tuple(held), tuple(slides)
    )


def _locked_body(
    take: Take,
    body: Body,
    tracks: Mapping[Point, ContactTrack],
    ground: Ground,
    layer: str | None,
    lower_hips: bool,
    sway_hips: bool,
    progress: Progress,
) -> tuple[Take, list[Miss]]:
    joints = {point: take.skeleton.index(point[0]) for point in tracks}
    ends = {joint for limb in body.limbs for joint in take.skeleton.branch(limb.end)}
    # No limb can hold a knee, a seat or a head, so the whole body is moved for those.
    leaning = [track for point, track in tracks.items() if joints[point] not in ends]
    shift = holding_shift(leaning, ground.fixed) if leaning else None
    holds = []
    for limb in body.limbs:
        if own := {point: track for point, track in tracks.items() if body.limb_of(joints[point]) == limb}:
            holds.append(_hold(take, limb, own, ground))
        progress(0.4)
    if sway_hips:
        leans = np.any([np.zeros(take.frames, bool), *(track.resting for track in leaning)], axis=0)
        unleaning = ease(corrections.distance_to(leans) / (_LEANING_SECONDS * take.fps))
        shift = adjust_hips(take, body, holds) * ground.weights * unleaning + (0 if shift is None else shift)
    reached, misses = solve_legs(take, body, holds, ground.weights, shift, lower_hips)
    progress(0.7)
    for hold in holds if np.isfinite(ground.floor) and not body.is_quadruped else ():
        reached.turned.update(toes_above(take, hold, ground.floor, ground.weights))
    return written(take, reached, ground.weights, layer, "Foot lock"), misses


def _hold(take: Take, limb: Limb, tracks: Mapping[Point, ContactTrack], ground: Ground) -> Hold:
    firm = np.any([track.resting for track in tracks.values()], axis=0)
    if limb.kind == "arm":
        pose = world_pose(take, joints=[limb.end])
        lowest = world_pose(take, joints=take.skeleton.branch(limb.end)).points[ground.up].min(axis=0)
        shift = holding_shift([*tracks.values()], ground.fixed, np.minimum(ground.floor - lowest, 0))
        return Hold(limb, pose.points[:, 0] + shift, pose.rotations[:, 0], firm)
    foot, name, never = foot_of(take, limb), take.skeleton.names[limb.end], np.zeros(take.frames, bool)
    toe, heel = (
        tracks.get((name, "toe"), ContactTrack(foot.toe, never)),
        tracks.get((name, "heel"), ContactTrack(foot.heel, never)),
    )
    others = [track for track in tracks.values() if track is not toe and track is not heel]
    positions, turn = held_foot(foot.ankle, toe, heel, others, ground)
    return Hold(limb, positions, quaternions.multiply(turn, foot.rotations), firm)


def _followed(before: Take, after: Take, point: Point) -> Array:
    """The same point of the body in the edited take, where a heel would be estimated anew."""
    leg = limb_ending_in(before, before.skeleton.index(point[0]))
    if point[1] == "joint" or leg is None or leg.kind != "leg":
        return contact_points(after, point)
    ankle, toe, rotations = ankle_and_toe(after, leg)
    return toe if point[1] == "toe" else ankle + quaternions.rotate(rotations, sole_of(before, leg).heel[:, None])


def _slide(contact: Contact, places: Array, ground: Ground, counted: Array | None = None) -> float:
    """Along the ground for a heel or toe."""
    inside = slice(contact.start, contact.end + 1)
    path = places[:, inside] - ground.belt[:, inside] * (contact.part != "joint")
    path = path if counted is None else path[:, counted[inside]]
    away = path - path[:, :1]
    away[ground.up] *= contact.part == "joint"
    return float(vectors.length(away).max())


def _meant_slides(
    take: Take,
    body: Body,
    contacts: Sequence[Contact],
    places: Mapping[Point, Array],
    ground: Ground,
    most_cm: float | None,
) -> dict[Contact, float]:
    """With their lengths in centimetres. A body that travels is allowed more, as a wrong scale slides it more."""
    hips, cm = world_pose(take, joints=[body.hips]).points[:, 0], take.space.cm_per_unit
    meant = {}
    for contact in contacts:
        usual = _MEANT_SLIDE_CM * ground.usual_cm + _SHARE_OF_TRAVEL * _slide(contact, hips, ground)
        slide = _slide(contact, places[contact.point], ground) * cm
        if slide > (usual * cm if most_cm is None else most_cm):
            meant[contact] = slide
    return meant


def _floor(
    take: Take, body: Body, tracks: Mapping[Point, ContactTrack], ground: Ground, floor_cm: float | None
) -> float:
    if floor_cm is not None:
        return floor_cm / take.space.cm_per_unit
    heights = [track.places[ground.up, track.resting] for point, track in tracks.items() if point[1] != "joint"]
    stands = bool(heights) and np.median(np.concatenate(heights)) > _ON_THE_STAGE_CM * ground.usual_cm
    return 0.0 if stands and not on_steps(take, body).below.any() else -np.inf
