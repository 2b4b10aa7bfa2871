"""An actor's pose on consecutive frames, and the way back into the take."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mocap_studio.algorithms.motion.actor import Actor
from mocap_studio.maths import Array, euler, kinematics, quaternions, vectors
from mocap_studio.model import layer_evaluation, tracks
from mocap_studio.model.skeleton import TRANSLATIONS, Channel, rotation_kinds
from mocap_studio.model.take import Take

_CHUNK_SAMPLES = 16_000
"""Joints times frames worked on at once, so that the arrays stay in the cache."""
_SAME = 1e-9


@dataclass(frozen=True, eq=False)
class Motion:
    """In centimetres and the take's axes. Frames count from `start`. Its arrays are never written to."""

    actor: Actor
    fps: float
    start: int
    rotations: Array
    """(4, joints, frames) in the parents' axes, with pre- and post-rotation."""
    translations: Array
    """(3, joints, frames), with the parents' scale."""

    @classmethod
    def of(cls, take: Take, actor: Actor, frames: slice = slice(0, None), played: bool = False) -> Motion:
        """Of the capture, or as it plays through its layers."""
        return replace(cls.on_frames(take, actor, frames, played), start=frames.start)

    @classmethod
    def on_frames(cls, take: Take, actor: Actor, frames: Array | slice, played: bool = False) -> Motion:
        """Poses from anywhere in the take."""
        turn = layer_evaluation.local_rotations if played else tracks.rotations
        move = layer_evaluation.local_translations if played else tracks.translations
        turns = [bone.oriented(turn(take, joint, frames)) for joint, bone in zip(actor.joints, actor.bones)]
        moves = np.stack([move(take, joint, frames) for joint in actor.joints], axis=1)
        moves *= actor.scales(take, frames)[1] * actor.cm_per_unit
        return cls(actor, take.fps, 0, np.stack(turns, axis=1), moves)

    @property
    def frames(self) -> int:
        return self.rotations.shape[2]

    @property
    def positions(self) -> Array:
        """(3, joints, frames) in the world."""
        return self._world[0]

    @property
    def orientations(self) -> Array:
        """(4, joints, frames) in the world."""
        return self._world[1]

    @cached_property
    def _world(self) -> tuple[Array, Array]:
        positions, orientations = self.translations.copy(), self.rotations.copy()
        for chunk in self._chunks():
            kinematics.to_world(self.actor.tree, positions[..., chunk], orientations[..., chunk])
        return positions, orientations

    @cached_property
    def skin(self) -> Array:
        """(3, points, frames) in the world, as in `Actor.skin`. It is only measured, so single precision will do."""
        count, skin = len(self.actor), self.actor.skin
        joints, offsets = skin.joints[count:], skin.offsets[:, count:, None].astype(np.float32)
        points = np.empty((3, len(skin.joints), self.frames), np.float32)
        points[:, :count] = self.positions
        for chunk in self._chunks():
            turns = self.orientations[..., chunk].astype(np.float32)[:, joints]
            points[:, count:, chunk] = points[:, joints, chunk] + quaternions.rotate(turns, offsets)
        return points

    @cached_property
    def mean_steps(self) -> Array:
        """How far the joints and end sites travel to each next frame on average, in an adult's centimetres."""
        return vectors.length(np.diff(self.skin[:, : self.actor.skin.on_bones])).mean(axis=0) / self.actor.stature

    def _chunks(self) -> Iterator[slice]:
        size = max(256, _CHUNK_SAMPLES // len(self.actor))
        return (slice(start, start + size) for start in range(0, self.frames, size))

    def part(self, frames: slice) -> Motion:
        if range(self.frames)[frames] == range(self.frames):
            return self
        start = self.start + (frames.start or 0)
        part = Motion(self.actor, self.fps, start, self.rotations[..., frames], self.translations[..., frames])
        known = vars(self)
        if "_world" in known:
            vars(part)["_world"] = tuple(values[..., frames] for values in self._world)
        if "skin" in known:
            vars(part)["skin"] = self.skin[..., frames]
        return part

    def posed(self, rotations: Array | None = None, translations: Array | None = None) -> Motion:
        """With these instead; itself if they are the same. Only the frames that differ are posed again."""
        turns = self.rotations if rotations is None else rotations
        moves = self.translations if translations is None else translations
        posed = replace(self, rotations=turns, translations=moves)
        frames = np.flatnonzero(self.differs(posed).any(axis=0))
        if not len(frames):
            return self
        if "_world" in vars(self) and 2 * len(frames) < self.frames:
            fresh = replace(self, rotations=turns.take(frames, 2), translations=moves.take(frames, 2))
            vars(posed)["_world"] = tuple(_patched(old, new, frames) for old, new in zip(self._world, fresh._world))
            if "skin" in vars(self):
                vars(posed)["skin"] = _patched(self.skin, fresh.skin, frames)
        return posed

    def differs(self, other: Motion) -> Array:
        """A mask (joints, frames) of where the other's local pose is not this one."""
        differs = np.zeros(self.rotations.shape[1:], bool)
        for own, others in ((self.rotations, other.rotations), (self.translations, other.translations)):
            if own is not others:
                differs |= (own != others).any(axis=0)
        return differs

    def above(self, joint: int, frames: Array | slice = slice(None)) -> Array:
        """The world rotation of a joint's parent."""
        parent = self.actor.parents[joint]
        return self.orientations[:, parent, frames] if parent >= 0 else quaternions.identity(self.frames)[:, frames]


def _patched(values: Array, patch: Array, frames: Array) -> Array:
    values = values.copy()
    values[..., frames] = patch
    return values


def write_motion(take: Take, before: Motion, after: Motion, layer: str | None = None) -> Take:
    """With what differs between the two in its curves; or, for a motion as it plays, on a layer."""
    actor, curves = before.actor, dict[Channel, Array]()
    differs = before.differs(after)
    gains = actor.scales(take, slice(before.start, before.start + before.frames))[1] * actor.cm_per_unit
    for row in np.flatnonzero(differs.any(axis=1)).tolist():
        joint, bone = actor.joints[row], actor.bones[row]
        first, last = np.flatnonzero(differs[row])[[0, -1]].tolist()
        frames, start = slice(first, last + 1), before.start + first
        turns = {joint: bone.unoriented(vectors.unit(after.rotations[:, row, frames]))}
        if np.array_equal(after.rotations[:, row], before.rotations[:, row]):
            turns = {}
        shift = ((after.translations[:, row] - before.translations[:, row]) / gains[:, row])[:, frames]
        move = layer_evaluation.local_translations if layer else tracks.translations
        moves = {joint: move(take, joint, slice(start, start + last + 1 - first)) + shift * (np.abs(shift) > _SAME)}
        if layer:
            take = layer_evaluation.posed(take, turns, moves if shift.any() else {}, start, layer)
            continue
        own = _rotation_curves(take, joint, turns[joint], start) if turns else {}
        own |= tracks.track_curves(take, joint, TRANSLATIONS, moves[joint], start) if shift.any() else {}
        curves |= {channel: samples for channel, samples in own.items() if channel.kind in bone.channels}
    return take.with_curves(curves)


def _rotation_curves(take: Take, joint: int, wanted: Array, start: int) -> dict[Channel, Array]:
    """A hinge keeps to its own curves, also where other angles would give the same rotation."""
    bone = take.skeleton[joint]
    if not bone.is_hinge:
        return tracks.rotation_curves(take, joint, wanted, start)
    kinds, present = rotation_kinds(bone.order), tracks.angles(take, joint, slice(start, start + wanted.shape[1]))
    angles = euler.constrained(wanted, bone.order, present, np.isin(kinds, bone.channels))
    return tracks.track_curves(take, joint, kinds, np.where(np.abs(angles - present) < _SAME, present, angles), start)
