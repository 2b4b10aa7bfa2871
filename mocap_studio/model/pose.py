"""Where the body is in the world."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from mocap_studio.maths import Array, euler, kinematics, quaternions
from mocap_studio.model.layers import Layer
from mocap_studio.model.offsets import NO_OFFSET, solved_limbs
from mocap_studio.model.skeleton import NO_ROTATION, ROTATIONS, SCALES, TRANSLATIONS, Channel, Skeleton, rotation_kinds
from mocap_studio.model.take import Take
from mocap_studio.model.tracks import ALL, Frames

_CHUNK_SAMPLES = 60_000
"""Joints times frames worked on at once: the arrays stay in the cache, and other threads get their turn."""


@dataclass(frozen=True)
class Pose:
    """World space, in the take's units and axes; `Space.to_stage` gives centimetres with Y up."""

    points: Array
    """(3, points, frames): the joints, then their end sites, as in `Skeleton.point_joints`."""
    rotations: Array
    """(4, joints, frames)."""

    @property
    def positions(self) -> Array:
        """(3, joints, frames)."""
        return self.points[:, : self.rotations.shape[1]]


class _Rig:
    """The joints needed for a pose, laid out as arrays."""

    def __init__(self, skeleton: Skeleton, wanted: tuple[int, ...] | None, ends: tuple[int, ...] = ()) -> None:
        """ends: of the limbs that IK layers solve. A knee cannot be posed without its foot."""
        lines = (skeleton.lineage(joint) for joint in (*(wanted or ()), *ends))
        needed = range(len(skeleton)) if wanted is None else sorted({joint for line in lines for joint in line})
        place = {-1: -1} | {joint: row for row, joint in enumerate(needed)}
        joints = [skeleton[joint] for joint in needed]
        self.size = len(joints)
        self.row_of = {joint.name: row for row, joint in enumerate(joints)}
        self.rows = ALL if wanted is None else np.array([place[joint] for joint in wanted], int)
        self.count = len(skeleton if wanted is None else wanted)
        self.parents = np.array([place[joint.parent] for joint in joints], int)
        self.tree = kinematics.generations(self.parents.tolist())
        self.scaled = any(joint.scales for joint in joints)
        layouts = [TRANSLATIONS + rotation_kinds(joint.order) + (SCALES if self.scaled else ()) for joint in joints]
        self.rest = np.array([[joint.rest_value(kind) for kind in kinds] for joint, kinds in zip(joints, layouts)]).T
        self.cells = [
            (Channel(joint.name, kind), layouts[row].index(kind), row)
            for row, joint in enumerate(joints)
            for kind in joint.channels
        ]
        orders = np.array([joint.order for joint in joints])
        self.orders = [(str(order), np.flatnonzero(orders == order)) for order in np.unique(orders)]
        self.oriented = any({joint.pre_rotation, joint.post_rotation} != {NO_ROTATION} for joint in joints)
        self.pre = np.array([joint.pre_rotation for joint in joints]).T[..., None]
        self.post = np.array([joint.post_rotation for joint in joints]).T[..., None]
        tips = [(place[j], tip) for j in (needed if wanted is None else wanted) for tip in skeleton[j].tips]
        self.tip_rows = np.array([row for row, _ in tips], int)
        self.tip_offsets = np.array([tip for _, tip in tips], float).reshape(-1, 3).T[..., None]

    def local(self, take: Take, layers: Sequence[Layer], frames: Array) -> tuple[Array, Array]:
        """The joints' Euler rotations (4, rows, frames), and a table of their translations, angles and scales."""
        table = np.repeat(self.rest[..., None], len(frames), axis=2)
        picked = slice(frames[0], frames[-1] + 1) if (np.diff(frames) == 1).all() else frames
        for channel, column, row in self.cells:
            table[column, row] = take.curves[channel][picked]
        rotations = np.empty((4, self.size, len(frames)))
        for order, rows in self.orders:
            rotations[:, rows] = euler.to_quaternions(table[3:6, rows], order)
        for layer in layers:
            if layer.chains:
                self._solve(layer, rotations, table, frames)
                continue
            for name in layer.joints & self.row_of.keys():
                for values in (rotations[:, self.row_of[name]], table[:3, self.row_of[name]]):
                    values[:] = layer.over(values, name, frames)
        return rotations, table

    def _solve(self, layer: Layer, rotations: Array, table: Array, frames: Array) -> None:
        """Turns the limbs in place, all in one go, on the frames that have an offset."""
        if not (chains := [chain for chain in layer.solved if chain.end in self.row_of]):
            return
        offsets = np.stack([layer.offset(chain, frames) for chain in chains], axis=1)
        limbs, columns = np.nonzero(np.abs(offsets).max(axis=0) > NO_OFFSET)
        if not len(limbs):
            return
        posed, own = np.unique(columns, return_inverse=True)
        positions, world, _ = self._world(rotations[..., posed], table[..., posed])
        rows = np.array([[self.row_of[name] for name in chain.joints] for chain in chains]).T[:, limbs]
        hinges = np.array([chain.hinge for chain in chains]).T[:, limbs]
        hinges = quaternions.rotate(world[:, self.parents[rows[1]], own], hinges)
        turns, _ = solved_limbs(positions[:, rows, own], hinges, offsets[:, limbs, columns])
        to_own = quaternions.multiply(self.post[:, rows, 0], quaternions.inverse(world[:, rows, own]))
        turns[1:] = quaternions.rotate(to_own, turns[1:])
        rotations[:, rows, columns] = quaternions.multiply(rotations[:, rows, columns], turns)

    def _world(self, rotations: Array, table: Array) -> tuple[Array, Array, Array | None]:
        """Positions, rotations and scales. It overwrites what it is given."""
        if self.oriented:
            rotations = quaternions.multiply(quaternions.multiply(self.pre, rotations), self.post)
        positions, scales = table[:3], table[6:] if self.scaled else None
        kinematics.to_world(self.tree, positions, rotations, scales)
        return positions, rotations, scales

    def pose(self, take: Take, frames: Array) -> Pose:
        positions, rotations, scales = self._world(*self.local(take, take.playing, frames))
        offsets = self.tip_offsets if scales is None else self.tip_offsets * scales[:, self.tip_rows]
        tips = positions[:, self.tip_rows] + quaternions.rotate(rotations[:, self.tip_rows], offsets)
        return Pose(np.concatenate([positions[:, self.rows], tips], axis=1), rotations[:, self.rows])


_laid_out = lru_cache(maxsize=128)(_Rig)


def _rig(skeleton: Skeleton, layers: Sequence[Layer], joints: Sequence[int] | None) -> _Rig:
    if joints is None:
        return _laid_out(skeleton, None)
    chains = [chain for layer in layers for chain in layer.solved]
    above = {skeleton.names[j] for joint in joints for j in skeleton.lineage(joint)} if chains else ()
    ends = {skeleton.index(chain.end) for chain in chains if chain.upper in above}
    return _laid_out(skeleton, tuple(joints), tuple(sorted(ends)))


def solved_rotations(take: Take, layers: Sequence[Layer], joint: int, frames: Array) -> Array:
    """A joint's Euler rotations (4, frames) through these layers, where one of them solves its limb."""
    rig, rotations = _rig(take.skeleton, layers, [joint]), np.empty((4, len(frames)))
    for chunk in chunks(take, frames):
        rotations[:, chunk] = rig.local(take, layers, frames[chunk])[0][:, rig.row_of[take.skeleton.names[joint]]]
    return rotations


def frame_numbers(take: Take, frames: Frames) -> Array:
    return np.arange(*frames.indices(take.frames)) if isinstance(frames, slice) else np.asarray(frames, int)


def chunks(take: Take, frames: Array) -> Iterator[slice]:
    """Slices of a list of frames, each small enough to pose at once."""
    size = max(16, _CHUNK_SAMPLES // max(1, len(take.skeleton)))
    return (slice(start, start + size) for start in range(0, len(frames), size))


def world_pose(take: Take, frames: Frames = ALL, joints: Sequence[int] | None = None) -> Pose:
    """As it plays, layers included: of all joints, or of the listed ones in that order, then their end sites."""
    rig = _rig(take.skeleton, take.playing, joints)
    numbers = frame_numbers(take, frames)
    pose = Pose(np.empty((3, rig.count + len(rig.tip_rows), len(numbers))), np.empty((4, rig.count, len(numbers))))
    for chunk in chunks(take, numbers) if rig.size else ():
        piece = rig.pose(take, numbers[chunk])
        pose.points[..., chunk], pose.rotations[..., chunk] = piece.points, piece.rotations
    return pose


def pose_at(take: Take, frame: int) -> Pose:
    """One frame, clamped to the take; the arrays keep a frame axis of length one."""
    return world_pose(take, np.array([min(max(frame, 0), take.frames - 1)]))


def spread_frames(take: Take, count: int) -> Array:
    """Up to `count` frames, evenly over the take."""
    return np.unique(np.linspace(0, take.frames - 1, count).round().astype(int))


def zero_pose(take: Take) -> Pose:
    """With no joint turned, and the translations of the capture's first frame."""
    unturned = {c: np.zeros(1) if c.kind in ROTATIONS else values[:1] for c, values in take.curves.items()}
    return world_pose(replace(take, frames=1, curves=unturned, keys={}, layers=()))
