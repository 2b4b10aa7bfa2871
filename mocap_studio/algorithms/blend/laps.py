"""A take that is a loop, through edits that would otherwise see its seam as two ends."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.blend import loops
from mocap_studio.algorithms.blend.time_warp import anti_aliased
from mocap_studio.algorithms.contacts.steps import climb_in
from mocap_studio.algorithms.root_motion.root_joints import hips_joints, travellers, with_world_pose, yaw_turns
from mocap_studio.algorithms.root_motion.trajectory import GroundTransform, on_ground
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.model import tracks
from mocap_studio.model.channels import MASKS, POSITIONS, VALUE
from mocap_studio.model.pose import Pose, world_pose
from mocap_studio.model.skeleton import ROTATIONS, SCALES, Channel
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import is_on_or_off, retime
from mocap_studio.model.timebase import Timebase
from mocap_studio.progress import Progress, part, silent

_NO_TRAVEL = GroundTransform(quaternions.identity(1), np.zeros((3, 1)))
_FILTER_REACH = 16
"""New frames, after which the anti-alias filter has forgotten where it began."""
_SLACK_CM, _SLACK_YAW = 1.0, np.radians(1.5)
"""What the guess of an open loop's next frame may be off by."""


def period_of(take: Take) -> int:
    """The frames in a lap."""
    return take.frames - (take.loop == "closed")


class Laps(NamedTuple):
    """A loop between other laps of itself: curves alone."""

    take: Take
    own: slice
    """The loop's frames among them."""

    def put_back(self, edited: Take, loop: Take, spared: Container[Channel] = ()) -> Take:
        """The loop, with the curves that an edit of the laps has changed."""
        changed = (channel for channel in edited.changed_since(self.take) if channel not in spared)
        return loop.with_curves({channel: edited.curves[channel][self.own] for channel in changed})


def laps_around(take: Take, reach: float) -> Laps:
    """With so many frames of the laps before and after. A take that is no loop is itself."""
    if not take.loop or take.frames < 3:
        return Laps(take, slice(0, take.frames))
    lap, before = _bare_closed(take), int(np.ceil(reach))
    numbers, within = np.divmod(np.arange(-before, take.frames + before), lap.frames - 1)
    # What has not come back to its value in a lap, as travel and distance have not, goes on from there.
    curves = {
        channel: samples[within] + numbers * (channel.kind not in MASKS) * np.nan_to_num(samples[-1] - samples[0])
        for channel, samples in lap.curves.items()
    }
    tiled = replace(lap, frames=len(within), curves=curves, loop="")
    turned, moved = {}, {}
    for joint in travellers([lap]) if len(lap.skeleton) else ():
        turns, places = tracks.rotations(lap, joint), tracks.translations(lap, joint)
        pre = np.array(lap.skeleton[joint].pre_rotation)
        turn = quaternions.log(quaternions.multiply(turns[:, -1], quaternions.inverse(turns[:, 0])))
        if vectors.length(turn) > 1e-6:
            turned[joint] = quaternions.multiply(quaternions.exp(np.outer(turn, numbers)), turns[:, within])
            moved[joint] = _round_the_bend(places, quaternions.rotate(pre, turn), numbers, within)
    return Laps(tracks.with_tracks(tiled, turned, moved), slice(before, before + take.frames))


def _round_the_bend(places: Array, turn: Array, numbers: Array, within: Array) -> Array:
    """Each lap starts where the one before ends, turned by this rotation vector once more."""
    every = np.arange(numbers.min(), numbers.max() + 1)
    strides = quaternions.rotate(quaternions.exp(np.outer(turn, every)), places[:, -1:] - places[:, :1])
    starts = strides.cumsum(axis=1) - strides
    starts += places[:, :1] - starts[:, [-every[0]]]
    ways = quaternions.rotate(quaternions.exp(np.outer(turn, numbers)), places[:, within] - places[:, :1])
    return starts[:, numbers - every[0]] + ways


def with_period(
    take: Take, period: int, timebase: Timebase, anti_alias: bool = True, progress: Progress = silent
) -> tuple[Take, Array]:
    """The loop with so many frames in a lap, and for each of its frames the time in the old one."""
    step = period_of(take) / period
    sources = np.minimum(np.arange(period + (take.loop == "closed")) * step, period_of(take))
    source = with_closing_frame(take) if sources[-1] > take.frames - 1 else take
    if anti_alias and step > 1:
        around = laps_around(source, _FILTER_REACH * step)
        filtered = anti_aliased(around.take, step, part(progress, 0, 0.5))
        source = around.put_back(filtered, source, source.keys)
    retimed = retime(source, sources, timebase, part(progress, 0.5, 1))
    return replace(retimed, loop=take.loop), np.where(sources > take.frames - 1, np.nan, sources)


def with_closing_frame(take: Take) -> Take:
    """An open loop as a closed one. Its keyed curves are baked."""
    held = retime(take, np.minimum(np.arange(take.frames + 1.0), take.frames - 1))
    closed = _bare_closed(take)
    return replace(held.with_curves(dict(closed.curves)), loop="closed", events=take.events)


def _bare_closed(take: Take) -> Take:
    """Curves alone, up to the frame that begins the next lap."""
    bare = Take(take.name, take.frames, take.timebase, take.skeleton, take.curves, take.space, id=take.id)
    bare = replace(bare, roles=take.roles, follows=take.follows, loop="closed", game=take.game)
    if take.loop == "closed":
        return bare
    curves = {c: np.append(s, s[0] if is_on_or_off(take, c) else _next(c.kind, s)) for c, s in take.curves.items()}
    closed = replace(bare, frames=take.frames + 1, curves=curves)
    if not len(take.skeleton):
        return closed
    joints, travel = travellers([bare]), {-1: _NO_TRAVEL}
    pose = world_pose(bare, np.array([0, 1, take.frames - 2, take.frames - 1]), joints)
    for row, joint in enumerate(joints):
        above = travel.get(take.skeleton.parents[joint], _NO_TRAVEL)
        travel[joint] = _travel(take, pose.points[:, row], pose.rotations[:, row], above)
    places = np.stack([travel[j].of_points(pose.points[:, row, :1]) for row, j in enumerate(joints)], axis=1)
    turns = np.stack(
        [quaternions.multiply(travel[j].turn, pose.rotations[:, row, :1]) for row, j in enumerate(joints)], 1
    )
    return with_world_pose(closed, joints, Pose(places, turns), take.frames)


def _next(kind: str, samples: Array) -> float:
    """The first value again, but for whole turns and for what keeps growing."""
    ahead = samples[-1] + (samples[-1] - samples[-2] + samples[1] - samples[0]) / 2
    if kind in ROTATIONS:
        return float(samples[0] + 360 * np.round((ahead - samples[0]) / 360))
    grows = kind == VALUE and (np.diff(samples) > 0).all()
    return float(ahead if grows or kind in POSITIONS else samples[0])


def _travel(take: Take, places: Array, turns: Array, above: GroundTransform) -> GroundTransform:
    """Of a joint in a lap, from its first two and last two frames. It is its parent's, if that is as likely."""
    space = take.space

    def yaw(later: int, earlier: int) -> float:
        turn = quaternions.multiply(turns[:, [later]], quaternions.inverse(turns[:, [earlier]]))
        return float(quaternions.twist(turn, space.up_vector)[0])

    angle = yaw(3, 0) + (yaw(3, 2) + yaw(1, 0)) / 2
    turn = yaw_turns(space, angle)
    turn = above.turn if quaternions.angle(turn, above.turn)[0] < _SLACK_YAW else turn
    step = (places[:, [3]] - places[:, [2]] + quaternions.rotate(turn, places[:, [1]] - places[:, [0]])) / 2
    start, end = on_ground(space, places[:, :1]), on_ground(space, places[:, [3]] + step)
    end = end + space.up_vector[:, None] * _climb(take, places[:, 0], places[:, 3] + step[:, 0])
    near = vectors.length(above.of_points(start) - end)[0] * space.cm_per_unit < _SLACK_CM
    return above if near and turn is above.turn else GroundTransform.between(start, end, turn)


def _climb(take: Take, start: Array, end: Array) -> float:
    """From one place (3) to the other, in the take's units; 0 but on steps."""
    return climb_in(take, float(take.space.to_stage(end - start)[1])) / take.space.cm_per_unit


def close_again(take: Take) -> Take:
    """A closed loop without layers, whose last pose an edit has taken a little off its first."""
    lines = {joint for hips in hips_joints(take) for joint in take.skeleton.lineage(hips)}
    turned, moved = {}, {}
    for index, joint in enumerate(take.skeleton.joints):
        if index not in lines and joint.rotates:
            turned[index] = loops.closed_rotations(tracks.rotations(take, index), take.fps, velocity=False)
        if index not in lines and joint.translates and set(take.skeleton.lineage(index)) & set(hips_joints(take)):
            moved[index] = loops.closed(tracks.translations(take, index), take.fps, velocity=False)
    scales = {c: loops.closed(v[None], take.fps, velocity=False)[0] for c, v in take.curves.items() if c.kind in SCALES}
    take = tracks.with_tracks(take, turned, moved).with_curves(scales)
    return _with_hips_closed(take, hips_joints(take)[0])


def _with_hips_closed(take: Take, hips: int) -> Take:
    """They end as tilted as they began, and as high but for steps. A turn that is only an error goes too."""
    pose, up = world_pose(take, joints=[hips]), take.space.up_vector
    places, turns = pose.points[:, 0], pose.rotations[:, 0]
    whole = quaternions.multiply(turns[:, -1:], quaternions.inverse(turns[:, :1]))
    yaw = quaternions.twist(whole, up)
    error = quaternions.multiply(whole, yaw_turns(take.space, -yaw * (np.abs(yaw) > _SLACK_YAW)))
    shares = np.linspace(0, 1, take.frames)
    turns = quaternions.multiply(quaternions.exp(-quaternions.log(error) * shares), turns)
    rise = up @ (places[:, -1] - places[:, 0]) - _climb(take, places[:, 0], places[:, -1])
    places = places - np.outer(up, rise * (shares - 0.5))
    return with_world_pose(take, [hips], Pose(places[:, None], turns[:, None]))
