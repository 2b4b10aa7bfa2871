"""The volume and weight of a take's bodies on one frame."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.measure.balance import beside, resting, support
from mocap_studio.algorithms.measure.mass import centre_of_mass
from mocap_studio.algorithms.motion.actor import Actor, actors_of
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.volume.capsules import Capsule
from mocap_studio.algorithms.volume.mannequin import mannequin
from mocap_studio.gui.viewport.scene.colouring import rgba
from mocap_studio.gui.viewport.scene.figure import Figure
from mocap_studio.gui.viewport.scene.skinned_mesh import Posed, SkinnedMesh, of_meshes
from mocap_studio.maths import Array
from mocap_studio.model.contact import Contact
from mocap_studio.model.pose import spread_frames
from mocap_studio.model.take import Take
from mocap_studio.operations.core.volumes import volume_of
from mocap_studio.review.findings import Finding

_CLAY, _SIDE_SHARE = np.array([0.8, 0.77, 0.72]), 0.3
_DOWN_CM = 12.0


class PosedCapsule(NamedTuple):
    ends: Array
    """(3, 2) on the stage."""
    radii: Array
    tone: str
    text: str = ""


class Weight(NamedTuple):
    """On the stage."""

    frames: Array
    path: Array
    """(3, frames) of the centre of mass."""
    support: Array | None
    """The corners (3, n) of the area that it stands on; None in the air."""
    is_over_it: bool


@dataclass(frozen=True, eq=False)
class Fleshed:
    """What stays the same while a take is played and posed."""

    actor: Actor
    capsules: tuple[Capsule, ...]
    pose: Motion

    @cached_property
    def mesh(self) -> SkinnedMesh:
        sides = {side: _CLAY + _SIDE_SHARE * (rgba(side)[:3] - _CLAY) for side in ("left", "right")}
        return of_meshes(mannequin(self.pose, self.capsules, sides | {"centre": _CLAY}), len(self.actor))

    def _matrices(self, figure: Figure) -> Array:
        joints = self.actor.joints
        return np.concatenate([figure.axes[..., joints], figure.joints[:, None, joints]], axis=1).transpose(2, 0, 1)

    def mannequin(self, figure: Figure) -> Posed:
        return Posed(self.mesh, self._matrices(figure))

    def outlines(
        self, figure: Figure, every: bool, chosen: Collection[str], faults: Sequence[Finding]
    ) -> list[PosedCapsule]:
        """Those that go through something, with the depth. every: and all others. chosen: joints or segments."""
        matrices, depths, found = self._matrices(figure), {one.target: one.size for one in faults}, []
        for one in self.capsules:
            name, ends = self.actor.names[one.joint], matrices[one.joint] @ np.vstack([one.ends, [1, 1]])
            if name in depths:
                found.append(PosedCapsule(ends, one.radii, "error", f"{depths[name]:.1f} cm deep"))
            elif every:
                tone = "selected" if name in chosen or one.segment in chosen else "accent"
                found.append(PosedCapsule(ends, one.radii, tone))
        return found


def fleshed(take: Take) -> list[Fleshed]:
    """Slow the first time, for a character."""
    found = []
    for actor in (actor for actor in actors_of(take) if actor.body):
        poses = Motion.on_frames(take, actor, spread_frames(take, 12))
        assert actor.body
        # The trunk is laid out on the pose whose head is straightest above its hips.
        top = actor.rows[actor.body.head or actor.body.hips]
        tallest = int((actor.up @ (poses.positions[:, top] - poses.positions[:, actor.hips])).argmax())
        found.append(Fleshed(actor, volume_of(take, actor).capsules, poses.part(slice(tallest, tallest + 1))))
    return found


def weight_of(take: Take, actor: Actor, contacts: Sequence[Contact], frames: Array, frame: int) -> Weight:
    motion, axes = Motion.on_frames(take, actor, frames, played=True), take.space.stage_axes
    centre, now = centre_of_mass(motion), frame - int(frames[0])
    rests = resting(actor, contacts, frame)
    corners = support(motion, now, rests)
    lowest = (actor.up @ motion.positions[:, actor.carries[actor.hips]].swapaxes(0, 1)).min(axis=0)
    if not rests.any() and lowest[now] > np.percentile(lowest, 30) + _DOWN_CM * actor.stature / 2:
        return Weight(frames, axes @ centre, None, False)
    return Weight(frames, axes @ centre, axes @ corners, not beside(corners, centre[:, now], actor.up))
