"""The points that make contact. Few rigs have a heel joint, so the heel is found from how the foot stands."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, Protocol
from weakref import WeakKeyDictionary

import numpy as np

from mocap_studio.algorithms.body import Body, Limb, bodies
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.model.caching import per_take
from mocap_studio.model.contact import Contact, Point
from mocap_studio.model.pose import Pose, spread_frames, world_pose
from mocap_studio.model.take import Take
from mocap_studio.model.tracks import ALL, Frames

USUAL_LEG_CM = 85.0
_SAMPLED_FRAMES = 400
_last_poses: WeakKeyDictionary[Take, dict[Limb, Pose]] = WeakKeyDictionary()
"""Of one take only: detecting and locking read the same limbs many times."""


class Scenery(Protocol):
    """On the stage, in centimetres: `volume.scenery.Surface`."""

    def nearest(self, points: Array, within: float) -> tuple[Array, Array]: ...

    def height_beneath(self, points: Array, overhead: float) -> Array: ...


class Sole(NamedTuple):
    heel: Array
    """(3) from the ankle, in its axes: beneath it and level with the ball when the foot stands."""
    usual_cm: float
    """In the take's units, what a centimetre is to an adult. Thresholds are in these, so they suit any size."""


class Foot(NamedTuple):
    """In the world, over frames."""

    ankle: Array
    heel: Array
    toe: Array
    """The ball; on a rig without toes the foot's end site, or failing that the ankle."""
    rotations: Array


def limb_ending_in(take: Take, joint: int) -> Limb | None:
    return next((limb for body in bodies(take) for limb in body.limbs if limb.end == joint), None)


def limb_pose(take: Take, limb: Limb, frames: Frames = ALL) -> Pose:
    """Of the upper, lower and end joints and any toe, then their end sites. Do not write to it."""
    joints = [joint for joint in (limb.upper, limb.lower, limb.end, limb.toe) if joint is not None]
    if frames is not ALL:
        return world_pose(take, frames, joints)
    if take not in _last_poses:
        _last_poses.clear()
    known = _last_poses.setdefault(take, {})
    if limb not in known:
        known[limb] = world_pose(take, ALL, joints)
    return known[limb]


def foot_of(take: Take, leg: Limb, frames: Frames = ALL) -> Foot:
    ankle, toe, rotations = ankle_and_toe(take, leg, frames)
    return Foot(ankle, ankle + quaternions.rotate(rotations, sole_of(take, leg).heel[:, None]), toe, rotations)


def contact_points(take: Take, contact: Contact | Point, frames: Frames = ALL) -> Array:
    """(3, frames) in the world, in the take's units and axes."""
    name, part = contact.point if isinstance(contact, Contact) else contact
    joint = take.skeleton.index(name)
    if part == "joint" or (limb := limb_ending_in(take, joint)) is None or limb.kind != "leg":
        return world_pose(take, frames, [joint]).points[:, 0]
    foot = foot_of(take, limb, frames)
    return foot.heel if part == "heel" else foot.toe.copy()


def mask(take: Take, contacts: Iterable[Contact]) -> dict[Point, Array]:
    """For each point that has a contact, whether it rests on each frame."""
    resting: dict[Point, Array] = {}
    for contact in contacts:
        if contact.point not in resting:
            resting[contact.point] = np.zeros(take.frames, bool)
        resting[contact.point][contact.start : contact.end + 1] = True
    return resting


def ankle_and_toe(take: Take, leg: Limb, frames: Frames = ALL) -> tuple[Array, Array, Array]:
    pose = limb_pose(take, leg, frames)
    toe = 3 if leg.toe is not None else -1 if take.skeleton[leg.end].tips else 2
    return pose.points[:, 2], pose.points[:, toe], pose.rotations[:, 2]


@per_take
def sole_of(take: Take, leg: Limb) -> Sole:
    frames, up = spread_frames(take, _SAMPLED_FRAMES), take.space.up_index
    hip, knee = world_pose(take, frames, [leg.upper, leg.lower]).positions.swapaxes(0, 1)
    ankle, toe, rotations = ankle_and_toe(take, leg, frames)
    size = float(np.median(vectors.length(knee - hip) + vectors.length(ankle - knee))) or 1.0
    later = np.minimum(frames + max(1, round(take.fps / 30)), take.frames - 1)
    moved, _, turned = ankle_and_toe(take, leg, later)
    # A foot that stands neither turns nor rises, also on a treadmill, and is well below its hip.
    unrest = quaternions.angle(rotations, turned) + 8 * np.abs(moved[up] - ankle[up]) / size
    unrest += np.maximum(0.75 - (hip[up] - ankle[up]) / size, 0) + (later == frames)
    standing = unrest <= np.percentile(unrest, 20)
    to_own = quaternions.inverse(rotations[:, standing])
    down = vectors.unit(np.median(quaternions.rotate(to_own, -take.space.up_vector[:, None]), axis=1))
    ball = np.median(quaternions.rotate(to_own, (toe - ankle)[:, standing]), axis=1)
    size += _back(take, leg)
    return Sole(down * np.clip(ball @ down, 0, 0.12 * size), size / USUAL_LEG_CM)


def adult_scale(take: Take, body: Body) -> float:
    """From the stage's centimetres to an adult's."""
    return 1 / (sole_of(take, body.legs[0]).usual_cm * take.space.cm_per_unit)


def _back(take: Take, leg: Limb) -> float:
    """A quadruped's, from hips to shoulders. Its legs alone would make it much smaller than it moves."""
    body = next((body for body in bodies(take) if leg in body.limbs and body.is_quadruped), None)
    if body is None:
        return 0.0
    places = world_pose(take, spread_frames(take, 12), [body.legs[0].upper, body.legs[2].upper]).positions
    return float(np.median(vectors.length(places[:, 0] - places[:, 1])))
