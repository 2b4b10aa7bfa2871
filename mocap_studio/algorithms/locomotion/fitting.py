"""Making a transition, which already fades from one lap and into another, meet both exactly."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.blend.mixing import with_mixed_joints
from mocap_studio.algorithms.contacts import contacts_of
from mocap_studio.algorithms.contacts.foot_lock import lock_feet
from mocap_studio.algorithms.contacts.skimming import with_skims
from mocap_studio.algorithms.locomotion.laps import Lap
from mocap_studio.algorithms.locomotion.root_track import RootTrack, carried, on_floor
from mocap_studio.algorithms.root_motion import trajectory
from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.signals import corrections
from mocap_studio.maths.spans import ease, falloff
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take

SHARED_FRAMES = 2
"""At each end that are the lap's own: one gives the pose, and two the speed of every joint."""
_PATH_SECONDS, _HEADING_SECONDS, _PIN_SECONDS, _LOCK_SECONDS = 0.2, 0.15, 0.1, 0.15
_FIXED = 1e12
_EIGHTH, _MOST_BEND, _MOST_DRIFT_CM = np.pi / 4, np.radians(15), 25.0
_TURN_RADIUS_CM = 30.0
"""How far a foot goes for a radian of turning."""


class End(NamedTuple):
    lap: Lap
    frame: int


def fitted(take: Take, opening: End, closing: End) -> tuple[Take, RootTrack]:
    """The body, and its root's path. The take begins on the opening's frame, at the origin."""
    last = take.frames - 1
    first_track, last_track = opening.lap.track(0, last), closing.lap.track(0, last)
    track = _root_path(take, first_track, last_track.laid_on(last, _arrival(take, closing)))
    bent, straight = _squared(track, first_track, last_track)
    take, last_track = carried(take, track, bent), last_track.laid_on(last, bent[[last]])
    before = opening.lap.played(opening.frame, opening.frame + last)
    after = carried(closing.lap.played(closing.frame - last, closing.frame), closing.lap.track(0, last), last_track)
    return _planted(_pinned(take, before, after)), straight


def _arrival(take: Take, closing: End) -> RootTrack:
    """Where the lap's root is, when its pose lies on the take's last frame."""
    hips, space = [trajectory.hips_of(take)], take.space
    ours = world_pose(take, slice(take.frames - 1, None), hips)
    theirs = world_pose(closing.lap.played(closing.frame, closing.frame), joints=hips)
    turn = quaternions.multiply(ours.rotations[:, 0], quaternions.inverse(theirs.rotations[:, 0]))
    yaw = quaternions.twist(turn, space.up_vector)
    headings = trajectory.headings(take, _HEADING_SECONDS * take.fps)
    yaw += 2 * np.pi * np.round((headings[-1] - headings[0] - yaw) / (2 * np.pi))
    return RootTrack(on_floor(space, ours.points[:, 0]) - on_floor(space, theirs.points[:, 0]) * np.exp(1j * yaw), yaw)


def _root_path(take: Take, first: RootTrack, last: RootTrack) -> RootTrack:
    """The smooth curve nearest to the hips that is each lap's own on the shared frames."""
    trust = np.ones(take.frames)
    trust[:SHARED_FRAMES] = trust[-SHARED_FRAMES:] = _FIXED

    def through(values: Array, opening: Array, closing: Array, seconds: float) -> Array:
        values = np.r_[opening[:SHARED_FRAMES], values[SHARED_FRAMES:-SHARED_FRAMES], closing[-SHARED_FRAMES:]]
        return corrections.smoothed(values, trust, seconds * take.fps)

    hips = on_floor(take.space, trajectory.hips_path(take))
    z = through(hips.real, first.places.real, last.places.real, _PATH_SECONDS)
    x = through(hips.imag, first.places.imag, last.places.imag, _PATH_SECONDS)
    facing = trajectory.bearings(take.space, trajectory.facing(take))
    return RootTrack(z + 1j * x, through(facing, first.yaws, last.yaws, _HEADING_SECONDS))


def _squared(track: RootTrack, first: RootTrack, last: RootTrack) -> tuple[RootTrack, RootTrack]:
    """A turn that is near a multiple of 45° becomes that, and a path that is nearly straight becomes straight.

    The first is the path for the body, which keeps its sway; the second is for the root.
    """
    turn = round(track.yaws[-1] / _EIGHTH) * _EIGHTH
    # On a figure of odd proportions, the fades alone can turn a straight start or stop by more than that.
    goes_straight = not turn and bool(first.places[-1]) != bool(last.places[-1])
    if abs(turn - track.yaws[-1]) > _MOST_BEND and not goes_straight:
        return track, track
    shares = _progress(track)
    bend = (turn - track.yaws[-1]) * shares
    places = np.r_[0, np.cumsum(np.diff(track.places) * np.exp(1j * bend[1:]))]
    bent, travel = RootTrack(places, track.yaws + bend), max(first.places[-1], last.places[-1], key=abs)
    if turn or not travel:
        return bent, bent
    way = travel / abs(travel)
    aside = (places / way).imag
    if (
        (places[-1] / way).real <= 0
        or np.abs(aside).max() > _MOST_DRIFT_CM
        or any(abs((own.places[-1] / way).imag) > 1e-6 for own in (first, last))
    ):
        return bent, bent
    body = replace(bent, places=places - 1j * way * aside[-1] * shares)
    # Distance matching needs a root that never backs up.
    ahead = np.maximum.accumulate(np.clip((places / way).real, 0, (places[-1] / way).real))
    return body, RootTrack(ahead * way, np.zeros(len(places)))


def _progress(track: RootTrack) -> Array:
    """0 to 1, rising as the feet move, so that no correction drags a body that stands."""
    moves = track.steps + _TURN_RADIUS_CM * np.abs(np.diff(track.yaws)) + 1e-9
    moves[: SHARED_FRAMES - 1] = moves[1 - SHARED_FRAMES :] = 0
    return ease(np.r_[0, np.cumsum(moves)] / moves.sum())


def _shares(take: Take, seconds: float) -> Array:
    """(2, frames): 1 on the shared frames of each end, easing to 0 over this time."""
    reach = min(seconds * take.fps, take.frames / 2 - SHARED_FRAMES - 1)
    opening = falloff(take.frames, (0, SHARED_FRAMES - 1), reach)
    return np.array([opening, opening[::-1]])


def _pinned(take: Take, before: Take, after: Take) -> Take:
    ends = _shares(take, _PIN_SECONDS)
    weights = np.array([1 - ends.sum(axis=0), *ends])
    return with_mixed_joints(take, [take, before, after], weights, range(len(take.skeleton)))


def _planted(take: Take) -> Take:
    return lock_feet(
        take, with_skims(take, contacts_of(take)), weights=1 - _shares(take, _LOCK_SECONDS).sum(axis=0)
    ).take
