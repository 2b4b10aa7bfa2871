"""Standing the rig's feet on the floor, and holding them where the source's rest."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from mocap_studio.maths import Array, filters
from mocap_studio.maths.spans import ease
from mocap_studio.model import tracks
from mocap_studio.model.body import Body, Limb
from mocap_studio.model.contacts import Contact, contact_points, contacts_of
from mocap_studio.model.contacts.points import foot_of, sole_of
from mocap_studio.model.foot_locking import Miss, locked
from mocap_studio.model.foot_locking.solving import Hold, solved
from mocap_studio.model.pose import spread_frames
from mocap_studio.model.reaching import moved_in_world
from mocap_studio.model.retargeting.reference import Reference, ball_point, foot_points, staged
from mocap_studio.model.skeleton import TRANSLATIONS, Channel
from mocap_studio.model.take import Take

_ANKLE_CM, _THICKEST_SOLE_CM, _UNEVEN_CM, _STAGE_CM = 8.0, 6.0, 3.0, 15.0
"""On an adult. Contacts within _UNEVEN_CM of the floor are on it, and a floor within _STAGE_CM of zero is the stage."""
_HIPS_SETTLING, _FEET_SETTLING = 0.25, 0.06
"""Seconds."""


def standing_heights(take: Take, body: Body, pose: Reference) -> tuple[float, float]:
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


def planted(
    take: Take, ours: Body, source: Take, theirs: Body, ball_cm: float, scale: float, stride: float
) -> tuple[Take, tuple[Miss, ...]]:
    """take: has its contacts. scale: of the legs. stride: of the travel, and of the heights of steps."""
    levels = _levels(source, theirs, stride)
    legs = list(zip(ours.legs, theirs.legs))
    rises = [
        _rise(take, own, {c: cm + ball_cm for c, cm in levels.items() if _is_of(source, other, c)})
        for own, other in legs
    ]
    known = np.isfinite(rises)
    if known.any():
        up, frames = take.space.up_vector[:, None], np.arange(take.frames)
        down = np.flatnonzero(known.any(axis=0))
        shared = np.interp(frames, down, np.nanmean(np.array(rises)[:, down], axis=0))
        shared = filters.gaussian(shared, _HIPS_SETTLING * take.fps)
        mover = next(j for j in reversed(take.skeleton.lineage(ours.hips)) if take.skeleton[j].translates)
        take = tracks.with_tracks(take, moved={mover: moved_in_world(take, mover, up * shared)})
        holds = []
        for (own, other), rise, firm in zip(legs, rises, known):
            left = np.interp(frames, frames[firm], (rise - shared)[firm]) if firm.any() else np.zeros(take.frames)
            shift = up * filters.gaussian(left, _FEET_SETTLING * take.fps)
            if stride != scale:
                shift = shift + take.space.from_stage(_from_the_hips(source, theirs, other)) * (stride - scale)
            foot = foot_of(take, own)
            holds.append(Hold(own, foot.ankle + shift, foot.rotations, firm))
        reached, _ = solved(take, ours, holds, np.ones(take.frames))
        take = tracks.with_tracks(take, reached.turned, reached.moved)
    held = locked(take)
    return held.take, held.unreached


def _is_of(take: Take, leg: Limb, contact: Contact) -> bool:
    return contact.part != "joint" and contact.joint == take.skeleton.names[leg.end]


def _levels(source: Take, body: Body, stride: float) -> dict[Contact, float]:
    """For each contact of a foot, the height in centimetres of what the rig stands on."""
    contacts = [c for c in contacts_of(source) if any(_is_of(source, leg, c) for leg in body.legs)]
    if not contacts:
        return {}
    heights = _heights(source, contacts)
    usual = sole_of(source, body.legs[0]).usual_cm * source.space.cm_per_unit
    floor = np.median(heights[heights < np.percentile(heights, 10) + 2 * _UNEVEN_CM * usual])
    above = (heights - floor) * ease(np.abs(heights - floor) / (_UNEVEN_CM * usual) - 1)
    return dict(zip(contacts, (above + floor * (abs(floor) > _STAGE_CM * usual)) * stride))


def _heights(take: Take, contacts: list[Contact]) -> Array:
    paths = {point: take.space.to_stage(contact_points(take, point))[1] for point in {c.point for c in contacts}}
    return np.array([np.median(paths[c.point][c.start : c.end + 1]) for c in contacts])


def _rise(take: Take, leg: Limb, wanted: dict[Contact, float]) -> Array:
    """How far the foot must rise on each frame, in the take's units; NaN where it does not rest."""
    rise = np.full(take.frames, np.nan)
    # The ball comes last and overrules the heel, which is an estimate.
    ordered = sorted(wanted, key=lambda contact: contact.part == "toe")
    heights = _heights(take, [replace(contact, joint=take.skeleton.names[leg.end]) for contact in ordered])
    for contact, height in zip(ordered, heights):
        rise[contact.start : contact.end + 1] = (wanted[contact] - height) / take.space.cm_per_unit
    return rise


def _from_the_hips(take: Take, body: Body, leg: Limb) -> Array:
    """To the ankle, along the floor of the stage."""
    left, right, ankle = staged(take, joints=[*(one.upper for one in body.legs), leg.end]).positions.swapaxes(0, 1)
    return (ankle - (left + right) / 2) * np.array([[1], [0], [1]])
