"""Corrections to the capsules that stand for a body."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from mocap_studio.algorithms.body import body_of
from mocap_studio.algorithms.motion.actor import actors_of
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.retarget.flesh import is_left_out
from mocap_studio.algorithms.volume.capsules import TRUNK
from mocap_studio.algorithms.volume.segments import Trunk
from mocap_studio.errors import MocapError, did_you_mean
from mocap_studio.maths import quaternions, vectors
from mocap_studio.model.body_shape import CapsuleEdit
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import as_vector
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.core.steps import from_values
from mocap_studio.operations.core.volumes import mesh_names, meshes_left_out, volume_of
from mocap_studio.progress import Progress
from mocap_studio.wording import listed, plural

_OF_LIMBS = ("upper-arm", "forearm", "hand", "thigh", "shin", "foot")


@dataclass(frozen=True)
class AdjustCapsules(Operation):
    """Make a part of the body wider or narrower, or move it, for Penetration, the mannequin and retargeting.

    The settings replace that part's earlier ones, and count from its fitted capsules. No motion changes.
    """

    name = "adjust-capsules"
    label = "Adjust capsules"
    group = "Skeleton"
    scope = Scope.NONE
    keeps_capture = True
    remembered = False
    shows_capsules = True

    part: Literal[
        "trunk", "pelvis", "belly", "waist", "ribs", "chest", "neck", "head",
        "upper-arm", "forearm", "hand", "thigh", "shin", "foot", "all",
    ] = parameter("trunk", "The trunk is the five from pelvis to chest.")  # fmt: skip
    side: Literal["both", "left", "right"] = parameter("both", "Of a limb.", when=("part", (*_OF_LIMBS, "all")))
    width: float = parameter(1.0, "Times its fitted radius.", unit="×", low=0.1, high=10, slider=(0.5, 2))
    forward: float = parameter(
        0.0, "As the trunk faces on the first frame.", unit="cm", low=-200, high=200, slider=(-15, 15)
    )
    up: float = parameter(0.0, "Along the trunk on that frame.", unit="cm", low=-200, high=200, slider=(-15, 15))

    @classmethod
    def opening_on(cls, take: Take) -> Operation:
        """The take's last adjustment, so that opening the panel takes none back."""
        last = next((step for step in reversed(take.history) if step.operation == cls.name and step.on), None)
        return from_values(cls.name, last.parameters)[0] if last else cls()

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        actor = actors_of(take)[take.skeleton.roots.index(body_of(take).root)]
        pose = Motion.of(take, actor, slice(0, 1))
        trunk, parts = Trunk(pose), TRUNK if self.part == "trunk" else (self.part,)
        up = vectors.unit(trunk.high - trunk.low)
        shift = self.up * up + self.forward * vectors.cross(trunk.at(0.5)[2], up)
        edits = {
            one.segment: CapsuleEdit(
                one.segment,
                self.width,
                as_vector(quaternions.rotate(quaternions.inverse(pose.orientations[:, one.joint]), shift)[:, 0]),
            )
            for one in volume_of(take, actor).capsules
            if (self.part == "all" or one.part in parts)
            and (self.side == "both" or one.segment.startswith((self.side, one.part)))
        }
        if not edits:
            raise MocapError(f"The body of {take.name} has no {self.part}.")
        every = {edit.segment: edit for edit in take.shape.edits} | edits
        kept = tuple(edit for edit in every.values() if edit.width != 1 or np.any(edit.shift))
        edited = take if kept == take.shape.edits else replace(take, shape=replace(take.shape, edits=kept))
        return Result(edited, self._told([edit for edit in take.shape.edits if edit not in kept]))

    def _told(self, replaced: list[CapsuleEdit]) -> str:
        part = "body" if self.part == "all" else self.part.replace("-", " ")
        part = f"{self.side} {part}" if self.side != "both" and self.part in _OF_LIMBS else part
        changes = [f"{self.width:g} times as wide as fitted"] * (self.width != 1)
        for way, ahead, behind in ((self.forward, "forward", "back"), (self.up, "up", "down")):
            changes += [f"{abs(way):g} cm {ahead if way > 0 else behind}"] * bool(way)
        told = f"The {part} is {', '.join(changes) or 'as fitted'}."
        earlier = list(dict.fromkeys(f"{edit.width:g}× width" + ", moved" * any(edit.shift) for edit in replaced))
        return f"{told} This replaces: {'; '.join(earlier)}." if earlier else told


@dataclass(frozen=True)
class LeaveOut(Operation):
    """Say which of a character's meshes and joints are no flesh, such as hair, a cape or a weapon.

    Capsules are fitted without them, and they may go through the floor. Those whose names say so are left out anyway.
    """

    name = "leave-out"
    label = "Leave out of the body"
    group = "Skeleton"
    scope = Scope.NONE
    keeps_capture = True
    remembered = False
    shows_capsules = True

    names: tuple[str, ...] = parameter(
        (), "Meshes, or joints with all that is below them.", label="Leave out", meshes=True
    )
    keep: tuple[str, ...] = parameter((), "Those that are flesh after all.", meshes=True)

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if not take.media.character:
            raise MocapError(f"{take.name} has no character, so its capsules are an adult's.")
        meshes = mesh_names(take)
        known = [*meshes, *take.skeleton.names]
        for name in (name for name in (*self.names, *self.keep) if name not in known):
            raise MocapError(f"The character has no mesh or joint named {name}.{did_you_mean(name, known)}")
        left_out = tuple(dict.fromkeys(name for name in (*take.shape.left_out, *self.names) if name not in self.keep))
        kept = tuple(dict.fromkeys(name for name in (*take.shape.kept, *self.keep) if name not in self.names))
        shape = replace(take.shape, left_out=left_out, kept=kept)
        edited = take if shape == take.shape else replace(take, shape=shape)
        out = [*meshes_left_out(edited), *(name for name in take.skeleton.names if is_left_out(name, shape))]
        flesh = [name for name in meshes if name not in out]
        return Result(
            edited,
            f"The body is made of {len(flesh)} of {plural(len(meshes), 'mesh')}. "
            f"Left out: {listed(out, 20) or 'nothing'}. Flesh: {listed(flesh, 20) or 'nothing'}.",
        )
