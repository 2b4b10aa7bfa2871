"""Standing the rig's feet on the floor, and holding them where the source's rest."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.body import Body, Limb
from mocap_studio.algorithms.contacts import Contact, contact_points, contacts_of
from mocap_studio.algorithms.contacts.foot_lock import Miss, lock_feet
from mocap_studio.algorithms.contacts.foot_lock.leg_ik import Hold, solve_legs
from mocap_studio.algorithms.contacts.points import Foot, foot_of, sole_of
from mocap_studio.algorithms.measure.slides import slides
from mocap_studio.algorithms.retarget.reference_pose import ReferencePose, ball_point, foot_points, staged
from mocap_studio.maths import Array, vectors
from mocap_studio.maths.signals import filters
from mocap_studio.maths.spans import ease
from mocap_studio.model import tracks
from mocap_studio.model.pose import spread_frames
from mocap_studio.model.skeleton import TRANSLATIONS, Channel
from mocap_studio.model.take import Take

_ANKLE_CM, _THICKEST_SOLE_CM, _UNEVEN_CM, _STAGE_CM = 8.0, 6.0, 3.0, 15.0
"""On an adult. Contacts within _UNEVEN_CM of the floor are on it, and a floor above _STAGE_CM is a platform."""
_SHORTEST_FOOT_CM = 2.0
_SKID_CM, _SKID_SHARE = 15.0, 0.25
"""A foot that slides further, and by this share of the hips' travel, is meant to."""
_HIPS_SETTLING, _FEET_SETTLING = 0.25, 0.06
"""Seconds."""


def standing_heights(take: Take, body: Body, pose: ReferencePose) -> tuple[float, float]:
    """Of the ankle and the ball above the floor, in centimetres, when the rig stands."""
    leg = body.legs[0]
    points, usual = foot_points(take, leg), sole_of(take, leg).usual_cm * take.space.cm_per_unit
    heights = pose.points[1] - pose.points[1, points].min()
    # A mesh has a sole beneath its joints. How thick it is shows where the rig stands on the floor.
    soles = []
    for standing in (_at_its_offsets(pose.rest), take)[: 1 + (take.frames <= 2)] if pose.modelled else ():
        own = staged(standing, slice(1)).points[1, :, 0]
        if abs(own[leg.end] - own[points].min() - heights[leg.end]) < usual:
            soles.append(own[points].min())
    if not pose.modelled:
        soles.append(np.percentile(staged(take, spread_frames(take, 120)).points[1, points].min(axis=0), 10))
    bare = heights[leg.end] < 0.5 * usual  # There is no joint beneath the ankle.
    thickest = (_THICKEST_SOLE_CM + _ANKLE_CM * bare) * usual
    sole = next((max(sole, 0) for sole in soles if -0.1 * usual <= sole < thickest), _ANKLE_CM * usual * bare)
    return float(heights[leg.end] + sole), float(heights[ball_point(take, leg)] + sole)


def _at_its_offsets(rest: Take) -> Take:
    offsets = {
        Channel(j.name, kind): np.array([size])
        for j in rest.skeleton.joints
        for kind, size in zip(TRANSLATIONS, j.offset)
    }
    return replace(rest, curves={channel: offsets.get(channel, values) for channel, values in rest.curves.items()})


def stand_and_hold_feet(
    take: Take, ours: Body, source: Take, theirs: Body, ball_cm: float, scale: float, stride: float
) -> tuple[Take, tuple[Miss, ...]]:
    """take: has its contacts. scale: of the legs. stride: of the travel, and of the heights of steps."""
    levels, frames, up = _levels(source, theirs, stride), np.arange(take.frames), take.space.up_vector[:, None]
    # The source's come first, while its poses are still cached.
    their_feet, feet = [foot_of(source, leg) for leg in theirs.legs], [foot_of(take, leg) for leg in ours.legs]
    stump = (
        np.median(vectors.length(feet[0].toe - feet[0].heel)) < _SHORTEST_FOOT_CM * sole_of(take, ours.legs[0]).usual_cm
    )
    if stump:
        take = replace(take, contacts=_while_heels_rest(contacts_of(take)))
    paths = (_sole_path(source, leg, foot, levels, scale, stump) for leg, foot in zip(theirs.legs, their_feet))
    firm, wanted = map(np.array, zip(*paths))
    if firm.any():
        rises = (wanted + ball_cm - [_lowest(take, foot) for foot in feet]) / take.space.cm_per_unit
        # The hips take what the planted feet have in common, and the legs the rest.
        down = np.flatnonzero(firm.any(axis=0))
        shared = np.interp(frames, down, np.where(firm, rises, 0).sum(axis=0)[down] / firm.sum(axis=0)[down])
        shared = filters.gaussian(shared, _HIPS_SETTLING * take.fps)
        holds = []
        for own, other, foot, rise, rests in zip(ours.legs, theirs.legs, feet, rises, firm):
            shift = up * (filters.gaussian(rise, _FEET_SETTLING * take.fps) if rests.any() else shared)
            if stride != scale:
                shift = shift + take.space.from_stage(_from_the_hips(source, theirs, other)) * (stride - scale)
            holds.append(Hold(own, foot.ankle + shift, foot.rotations, rests))
        reached, _ = solve_legs(take, ours, holds, np.ones(take.frames), up * shared)
        take = tracks.with_tracks(take, reached.turned, reached.moved)
    # Other proportions can slide a foot further than any capture does, so only the source says what was meant.
    meant = [one for leg, twin in zip(theirs.legs, ours.legs) for one in _skids(source, theirs, leg, take, twin)]
    held = lock_feet(take, [one for one in contacts_of(take) if one not in meant], max_slide_cm=np.inf)
    return held.take, held.unreached


def _skids(source: Take, body: Body, leg: Limb, take: Take, twin: Limb) -> Iterator[Contact]:
    """The take's contacts of a leg during which the source's foot slides too far for it to be a fault."""
    usual = sole_of(source, leg).usual_cm * source.space.cm_per_unit
    for slide in slides(source, body, leg):
        hips = staged(source, np.array(slide.span), [body.hips]).points[::2, 0]
        if not slide.skids and slide.size > _SKID_CM * usual + _SKID_SHARE * vectors.length(np.diff(hips))[0]:
            own = (contact for contact in contacts_of(take) if _is_of(take, twin, contact))
            yield from (contact for contact in own if slide.span[0] <= contact.start <= slide.span[1])


def _while_heels_rest(contacts: tuple[Contact, ...]) -> tuple[Contact, ...]:
    """A foot that is all heel must be free to lift as the source's rolls onto its ball."""

    def trimmed(toe: Contact) -> Contact:
        heels = [c for c in contacts if c.point == (toe.joint, "heel") and c.start <= toe.end and toe.start <= c.end]
        return replace(toe, end=min(toe.end, max(c.end for c in heels))) if heels else toe

    return tuple(trimmed(contact) if contact.part == "toe" else contact for contact in contacts)


def _is_of(take: Take, leg: Limb, contact: Contact) -> bool:
    return contact.part != "joint" and contact.joint == take.skeleton.names[leg.end]


def _levels(source: Take, body: Body, stride: float) -> dict[Contact, tuple[float, float]]:
    """For each contact of a foot, in centimetres: its height in the source, and that of what the rig stands on."""
    contacts = [c for c in contacts_of(source) if any(_is_of(source, leg, c) for leg in body.legs)]
    if not contacts:
        return {}
    paths = {point: source.space.to_stage(contact_points(source, point))[1] for point in {c.point for c in contacts}}
    heights = np.array([np.median(paths[c.point][c.start : c.end + 1]) for c in contacts])
    usual = sole_of(source, body.legs[0]).usual_cm * source.space.cm_per_unit
    floor = np.median(heights[heights < np.percentile(heights, 10) + 2 * _UNEVEN_CM * usual])
    above = (heights - floor) * ease(np.abs(heights - floor) / (_UNEVEN_CM * usual) - 1)
    return dict(zip(contacts, zip(heights, (above + floor * (floor > _STAGE_CM * usual)) * stride)))


def _sole_path(
    source: Take, leg: Limb, foot: Foot, levels: dict[Contact, tuple[float, float]], scale: float, stump: bool
) -> tuple[Array, Array]:
    """The frames on which a foot rests, and how high the rig's sole must be to clear the ground as the source's does.

    stump: the rig's foot has no joint ahead of its ankle, so it is all heel.
    """
    grounds, frames = np.full((2, source.frames), np.nan), np.arange(source.frames)
    # The ball comes last and overrules the heel, which is an estimate.
    for contact in sorted((c for c in levels if _is_of(source, leg, c)), key=lambda c: c.part == "toe"):
        grounds[:, contact.start : contact.end + 1] = np.array(levels[contact])[:, None]
    if not (rests := np.isfinite(grounds[0])).any():
        return rests, np.zeros(source.frames)
    theirs, ours = (np.interp(frames, frames[rests], ground[rests]) for ground in grounds)
    return rests, ours + scale * (_lowest(source, foot._replace(toe=foot.heel) if stump else foot) - theirs)


def _lowest(take: Take, foot: Foot) -> Array:
    return np.minimum(foot.heel[take.space.up_index], foot.toe[take.space.up_index]) * take.space.cm_per_unit


def _from_the_hips(take: Take, body: Body, leg: Limb) -> Array:
    """To the ankle, along the floor of the stage."""
    left, right, ankle = staged(take, joints=[*(one.upper for one in body.legs), leg.end]).positions.swapaxes(0, 1)
    return (ankle - (left + right) / 2) * np.array([[1], [0], [1]])
