"""The joints, channels and frames of a motion that a repair may change."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.maths import Array, euler
from mocap_studio.maths.spans import Span
from mocap_studio.model import tracks
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import TRANSLATIONS, Channel, rotation_kinds
from mocap_studio.model.take import Take


@dataclass(frozen=True, eq=False)
class Region:
    span: Span
    """In the motion's frames."""
    chosen: Array
    """A mask of the joints whose faults are wanted."""
    turns: Array
    """A mask of the joints that may turn: the chosen ones, and those below, which may have made up for their faults."""
    moves: Array
    """A mask (3, joints) of the translations that may change."""
    partial: dict[int, tuple[Array, Array]] = field(default_factory=dict)
    """For joints with only some rotation curves to write: a mask (3) of those, and the angles (3, frames)."""

    @classmethod
    def of(cls, take: Take, motion: Motion, selection: Selection = Selection(), still: bool = False) -> Region:
        """still: whether joints that never move may change too."""
        actor, selected = motion.actor, set(selection.channel_list(take))
        chosen = np.array([any(Channel(b.name, kind) in selected for kind in b.channels) for b in actor.bones])
        if not selection.channels:
            below = (actor.bones[joint] for joint in np.flatnonzero(actor.carries[chosen].any(axis=0)))
            selected |= {Channel(bone.name, kind) for bone in below for kind in bone.channels}
        axes = np.array([[Channel(b.name, kind) in selected for kind in rotation_kinds(b.order)] for b in actor.bones])
        moves = np.array([[Channel(name, kind) in selected for name in actor.names] for kind in TRANSLATIONS])
        turns = np.any(axes, axis=1)
        if not still:
            turns &= np.ptp(motion.rotations, axis=2).any(axis=0)
            moves &= np.ptp(motion.translations, axis=2) > 0
        frames = slice(motion.start, motion.start + motion.frames)
        partial = {
            joint: (axes[joint], tracks.angles(take, actor.joints[joint], frames))
            for joint in np.flatnonzero(turns & ~axes.all(axis=1)).tolist()
        }
        first, last = selection.span(take)
        span = max(first - motion.start, 0), min(last - motion.start, motion.frames - 1)
        return cls(span, chosen, turns, moves, partial)

    def holds(self, span: Span) -> bool:
        return self.span[0] <= span[0] and span[1] <= self.span[1]

    def touches(self, span: Span) -> bool:
        return span[0] <= self.span[1] and span[1] >= self.span[0]

    def mask(self, frames: int) -> Array:
        return (np.arange(frames) >= self.span[0]) & (np.arange(frames) <= self.span[1])

    def confined(self, motion: Motion, joint: int, wanted: Array, frames: Array | slice) -> Array:
        """The local rotations nearest to the wanted ones (4, frames) that the joint's writable curves can give."""
        if joint not in self.partial:
            return wanted
        bone, (axes, angles) = motion.actor.bones[joint], self.partial[joint]
        written = euler.constrained(bone.unoriented(wanted), bone.order, angles[:, frames], axes)
        return bone.oriented(euler.to_quaternions(written, bone.order))
