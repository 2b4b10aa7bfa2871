"""How far an edit moved the body: the one measure behind every report."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.body.followers import leaders
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.model.channels import POSITIONS, VALUE
from mocap_studio.model.layers import Layer
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.pose import Pose, chunks, world_pose
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, counted, silent

UNSEEN_CM = 0.0005
UNSEEN_DEGREES = 0.005
_UNSEEN_CHANGE = 1e-6


@dataclass(frozen=True)
class Movement:
    distance: float = 0.0
    """The furthest that any joint, end site or marker moved in the world, in centimetres."""
    joint: str = ""
    frame: int = 0
    turn: float = 0.0
    """Where no point moved: the furthest that any bone turned in the world, in degrees."""
    change: float = 0.0
    """Where nothing moved or turned: the most that a scalar channel changed. `joint` then names it."""
    gained: bool = False
    """There are new marker samples or a first skeleton, which have nothing to be compared with."""
    unrelated: bool = False
    """The two takes have no joint or marker in common."""

    def __str__(self) -> str:
        if self.unrelated:
            return "The skeletons are too unlike to compare."
        if self.distance >= UNSEEN_CM:
            return f"The body moved up to {centimetres(self.distance)}, at {self.joint} on frame {self.frame}."
        if self.turn >= UNSEEN_DEGREES:
            return f"No joint moved; bones turned up to {self.turn:.2f}°."
        if self.change:
            return f"{self.joint} changed by up to {self.change:.3g}, on frame {self.frame}."
        return "No measured marker moved." if self.gained else "The body did not move."


def centimetres(distance: float) -> str:
    return f"{distance:.{1 if distance >= 10 else 2 if distance >= 0.1 else 3}f} cm"


def changed_frames(before: Take, after: Take) -> Array:
    """A mask of the frames on which two takes of one length may differ in pose."""
    if before.skeleton != after.skeleton or before.space != after.space:
        return np.ones(after.frames, bool)
    changed = np.zeros(after.frames, bool)
    for channel, samples in after.curves.items():
        if samples is not (old := before.curves.get(channel, samples)):
            changed |= (samples != old) & ~(np.isnan(samples) & np.isnan(old))
    if before.playing != after.playing:
        changed |= _layers_differ(before, after)
    return changed


def _layers_differ(before: Take, after: Take) -> Array:
    """A mask of frames. An additive layer or curve that only one of them has is compared with zero."""
    changed, zero = np.zeros(after.frames, bool), Keys.constant(0.0)
    for old, new in zip_longest(before.playing, after.playing, fillvalue=Layer("")):
        alike = (old.mode == "override", old.mask) == (new.mode == "override", new.mask)
        if not alike or (new.mode == "override" and old.curves.keys() != new.curves.keys()):
            return ~np.zeros_like(changed)
        pairs = [(old.curves.get(c, zero), new.curves.get(c, zero)) for c in old.curves.keys() | new.curves.keys()]
        for a, b in [(old.weight, new.weight), *pairs]:
            if a is not b:
                changed |= a.sampled(after.frames) != b.sampled(after.frames)
    return changed


def _shared_points(before: Take, after: Take) -> tuple[list[int], list[int]]:
    """The joints and end sites that both takes have: by place in the same hierarchy, else by name, else by role."""

    def labels(take: Take) -> dict[tuple[str, int], int]:
        found: dict[tuple[str, int], int] = {}
        for point, joint in enumerate(take.skeleton.point_joints):
            name = take.skeleton.names[joint]
            found[name, next(n for n in range(point + 1) if (name, n) not in found)] = point
        return found

    old, new = before.skeleton, after.skeleton
    if (old.parents, old.point_joints) == (new.parents, new.point_joints):
        return list(range(len(old.point_joints))), list(range(len(old.point_joints)))
    first, second = labels(before), labels(after)
    shared = [label for label in second if label in first]
    if not shared and (was := bodies(before)) and (now := bodies(after)):
        roles = [role for role in now[0].roles if role in was[0].roles]
        return [was[0].roles[role] for role in roles], [now[0].roles[role] for role in roles]
    return [first[label] for label in shared], [second[label] for label in shared]


def _of_the_body(after: Take, old: list[int], new: list[int]) -> tuple[list[int], list[int]]:
    """A root above a humanoid's hips is no part of it, and may move while the body stays. So may IK bones."""
    helpers = {joint for body in bodies(after) for joint in after.skeleton.lineage(body.hips)[:-1]}
    for body in bodies(after) if leaders(after) else ():
        beside = set(after.skeleton.branch(body.root)) - set(after.skeleton.branch(body.hips))
        helpers |= {point for point, joint in enumerate(after.skeleton.point_joints) if joint in beside}
    return [a for a, b in zip(old, new) if b not in helpers], [b for b in new if b not in helpers]


class Apart(NamedTuple):
    """Two takes on some frames."""

    frames: Array
    names: list[str]
    gaps: Array
    """(names, frames) centimetres."""
    old: Pose
    new: Pose


def joint_gaps(before: Take, after: Take, sources: Array, frames: Array, progress: Progress) -> Iterator[Apart]:
    """Between the joints and end sites that both have, a few frames at a time. sources: the frames of `before`."""
    old_points, new_points = _of_the_body(after, *_shared_points(before, after))
    names = [after.skeleton.names[after.skeleton.point_joints[point]] for point in new_points]
    for chunk in counted(list(chunks(after, frames)) if new_points else [], progress):
        old, new = world_pose(before, sources[chunk]), world_pose(after, frames[chunk])
        gaps = vectors.length(
            after.space.to_stage(new.points[:, new_points]) - before.space.to_stage(old.points[:, old_points])
        )
        yield Apart(frames[chunk], names, gaps, old, new)


def marker_gaps(before: Take, after: Take, sources: Array, frames: Array) -> Iterator[tuple[str, Array]]:
    """For each marker that both have, centimetres on these frames; NaN where either did not see it."""
    for marker in (marker for marker in after.markers if Channel(marker, POSITIONS[0]) in before.curves):
        was, now = (
            t.space.to_stage(marker_positions(t, f, [marker])[:, 0]) for t, f in ((before, sources), (after, frames))
        )
        yield marker, vectors.length(now - was)


def measure(before: Take, after: Take, source_frames: Array | None = None, progress: Progress = silent) -> Movement:
    """source_frames: for each frame of `after`, the frame of `before` that it came from, if time changed.

    Frames that came from between two frames, or from none (NaN), have nothing to be compared with.
    """
    if source_frames is None:
        frames = sources = np.flatnonzero(changed_frames(before, after))
    else:
        frames = np.flatnonzero(np.abs(source_frames - np.round(source_frames)) < 1e-6)
        sources = np.round(source_frames[frames]).astype(int)
    same_bones = [(j.parent, j.offset) for j in before.skeleton.joints] == [
        (j.parent, j.offset) for j in after.skeleton.joints
    ]
    distance, name, frame, turn = 0.0, "", 0, 0.0
    for apart in joint_gaps(before, after, sources, frames, progress):
        point, column = np.unravel_index(apart.gaps.argmax(), apart.gaps.shape)
        if apart.gaps[point, column] > distance:
            distance, name, frame = float(apart.gaps[point, column]), apart.names[point], int(apart.frames[column])
        if same_bones and distance < UNSEEN_CM:
            turn = max(turn, float(np.degrees(quaternions.angle(apart.old.rotations, apart.new.rotations).max())))
    for marker, lengths in marker_gaps(before, after, sources, frames):
        gaps = np.nan_to_num(lengths)
        if gaps.max(initial=0) > distance:
            distance, name, frame = float(gaps.max()), marker, int(frames[gaps.argmax()])
    if distance < UNSEEN_CM and turn < UNSEEN_DEGREES and (changed := _of_scalars(before, after, sources, frames)):
        return changed
    if len(before.skeleton) and len(after.skeleton) and not name and not _shared_points(before, after)[0]:
        return Movement(unrelated=True)
    gained = source_frames is None and _marker_samples(after) > _marker_samples(before)
    gained |= bool(len(after.skeleton)) and not len(before.skeleton)
    return Movement(distance, name, frame, turn if distance < UNSEEN_CM else 0.0, gained=gained)


def _marker_samples(take: Take) -> int:
    return sum(int(np.isfinite(take.curves[Channel(name, POSITIONS[0])]).sum()) for name in take.markers)


def _of_scalars(before: Take, after: Take, sources: Array, frames: Array) -> Movement | None:
    found = []
    for channel in (Channel(name, VALUE) for name in after.scalars):
        if channel in before.curves:
            changes = np.nan_to_num(np.abs(after.curves[channel][frames] - before.curves[channel][sources]))
            if changes.max(initial=0) > _UNSEEN_CHANGE:
                found.append(Movement(0, channel.target, int(frames[changes.argmax()]), change=float(changes.max())))
    return max(found, key=lambda movement: movement.change, default=None)
