"""Turning, moving and reaching, as a key on a layer or spread over a range."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mocap_studio.algorithms.body import Body, Limb, body_of, limb_ik
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, quaternions, spans, vectors
from mocap_studio.model import layer_evaluation
from mocap_studio.model.annotations import Place
from mocap_studio.model.pose import world_pose
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress

_KEY_TOLERANCE = 0.04
"""Degrees and centimetres: about a millimetre at the end of a leg."""
_MISSED_CM = 0.1
_QUICK_FRAMES = 600
Change = tuple[dict[int, Array], dict[int, Array], dict[int, Array]]
"""By joint: rotations, translations, and how far it stays from its target."""


@dataclass(frozen=True)
class Adjustment(Operation):
    group = "Pose"
    scope = Scope.JOINTS | Scope.RANGE | Scope.LAYER
    moves_pose_off_markers = True

    at: int = parameter(0, "The frame to key, or to spread round if there is no range.", low=0, playhead=True)
    write: Literal["spread", "key"] = parameter("spread", "Ease the change in and out, or set one key.")
    falloff: float = parameter(
        0.5, "How long each ease takes.", unit="s", low=0, high=600, slider=(0, 2), when=("write", ("spread",))
    )
    dense: bool = parameter(False, "Spread with a key on every frame, not with few.", hidden=True)

    def is_quick(self, take: Take, selection: Selection) -> bool:
        return len(self._weighted(take, selection)[0]) <= _QUICK_FRAMES

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if not selection.joints:
            raise MocapError("Select the joint to pose, or name it with joints=NAME.")
        joints, (frames, weights) = selection.joint_indices(take), self._weighted(take, selection)
        turned, moved, missed = self._change(take, joints, frames, weights)
        layered, layer = layer_evaluation.posing_layer(take, selection.layer)
        if self.write == "key":
            posed, where = layer_evaluation.keyed(layered, turned, moved, self.at, layer), f"a key at frame {self.at}"
        else:
            posed, full = layered, frames[weights == 1][[0, -1]]
            tolerance = 0 if self.dense else _KEY_TOLERANCE
            pieces = [*(({j: v}, {}) for j, v in turned.items()), ({}, moved)]
            for done, (turns, moves) in enumerate(pieces):
                progress(done / len(pieces))
                posed = layer_evaluation.posed(posed, turns, moves, int(frames[0]), layer, full, tolerance)
            where = f"frames {frames[0]} to {frames[-1]}"
        if posed is layered:
            return Result(take, "Nothing changed.", *misses(take, frames, missed))
        who = take.skeleton.names[joints[0]] if len(joints) == 1 else f"{len(joints)} joints"
        return Result(posed, f"Posed {who} on {layer}: {where}.", *misses(take, frames, missed))

    def _weighted(self, take: Take, selection: Selection) -> tuple[Array, Array]:
        spread = self.write == "spread"
        span = (selection if spread and selection.has_range else Selection(start=self.at, end=self.at)).span(take)
        reach = round(self.falloff * take.fps) * spread
        first, stop = max(span[0] - reach - 1, 0), min(span[1] + reach + 2, take.frames)
        weights = spans.falloff(stop - first, (span[0] - first, span[1] - first), reach)
        return first + np.flatnonzero(weights), weights[weights > 0]

    @abstractmethod
    def _change(self, take: Take, joints: list[int], frames: Array, weights: Array) -> Change: ...


@dataclass(frozen=True)
class _AlongAxes(Adjustment):
    axes: Literal["world", "local"] = parameter("world", "The take's axes, or the joint's own.")

    def _in_world(self, take: Take, joint: int, frames: Array, amount: Array) -> Array:
        if self.axes == "world":
            return amount
        return quaternions.rotate(world_pose(take, frames, [joint]).rotations[:, 0], amount)


@dataclass(frozen=True)
class TurnJoint(_AlongAxes):
    """Turn the selected joints, on a layer. When the hips turn, pinned limbs stay in place."""

    name = "turn-joint"
    label = "Turn joint"

    x: float = parameter(0.0, "About X.", unit="°", low=-360, high=360, slider=(-90, 90))
    y: float = parameter(0.0, "About Y.", unit="°", low=-360, high=360, slider=(-90, 90))
    z: float = parameter(0.0, "About Z.", unit="°", low=-360, high=360, slider=(-90, 90))
    pin: tuple[str, ...] = parameter((), "What stays when the hips turn: feet, hands, or their joints' names.")

    def _change(self, take: Take, joints: list[int], frames: Array, weights: Array) -> Change:
        amount = np.outer(np.radians([self.x, self.y, self.z]), weights)
        turns = {j: quaternions.exp(self._in_world(take, j, frames, amount)) for j in joints}
        if self.pin and joints == [(body := body_of(take, joints[0])).hips]:
            return _carried(take, body, self.pin, frames, np.zeros_like(amount), turns[body.hips])
        return {j: limb_ik.turned_in_world(take, j, turn, frames) for j, turn in turns.items()}, {}, {}


@dataclass(frozen=True)
class MoveJoint(_AlongAxes):
    """Move the selected joints with all that hangs from them, on a layer. Below a root, this stretches a bone."""

    name = "move-joint"
    label = "Move joint"

    x: float = parameter(0.0, "Along X.", unit="cm", low=-1e6, high=1e6, slider=(-50, 50))
    y: float = parameter(0.0, "Along Y.", unit="cm", low=-1e6, high=1e6, slider=(-50, 50))
    z: float = parameter(0.0, "Along Z.", unit="cm", low=-1e6, high=1e6, slider=(-50, 50))

    def _shift(self, take: Take, joint: int, frames: Array, weights: Array) -> Array:
        return self._in_world(take, joint, frames, np.outer([self.x, self.y, self.z], weights / take.space.cm_per_unit))

    def _change(self, take: Take, joints: list[int], frames: Array, weights: Array) -> Change:
        shifts = {j: self._shift(take, j, frames, weights) for j in joints}
        return {}, {j: limb_ik.moved_in_world(take, j, shift, frames) for j, shift in shifts.items()}, {}


@dataclass(frozen=True)
class Reach(MoveJoint):
    """Move the selected hands or feet, or the hips, by IK, on a layer.

    Bones never stretch, and the hips go no further than the pinned limbs allow. What is out of reach is listed.
    """

    name = "reach"
    label = "Reach with IK"

    pin: tuple[str, ...] = parameter(("feet",), "What stays when the hips move: feet, hands, or their joints' names.")

    def _change(self, take: Take, joints: list[int], frames: Array, weights: Array) -> Change:
        if joints == [(body := body_of(take, joints[0])).hips]:
            return _carried(take, body, self.pin, frames, self._shift(take, body.hips, frames, weights), None)
        goals = [
            limb_ik.Goal(limb, place + self._shift(take, limb.end, frames, weights))
            for limb in limbs_of(take, joints)
            for place in [world_pose(take, frames, [limb.end]).points[:, 0]]
        ]
        reached = limb_ik.reach(take, goals, frames)
        return reached.turned, {}, {goal.limb.end: gaps for goal, gaps in zip(goals, reached.shortfall)}


@dataclass(frozen=True)
class Swivel(Adjustment):
    """Swing the selected knees or elbows round, while the foot or hand stays, on a layer."""

    name = "swivel"
    label = "Swivel knee or elbow"

    angle: float = parameter(0.0, "About the line down the limb.", unit="°", low=-360, high=360, slider=(-90, 90))

    def _change(self, take: Take, joints: list[int], frames: Array, weights: Array) -> Change:
        goals = [limb_ik.Goal(limb, swivel=np.radians(self.angle) * weights) for limb in limbs_of(take, joints)]
        return limb_ik.reach(take, goals, frames).turned, {}, {}


def limbs_of(take: Take, joints: list[int]) -> list[Limb]:
    limbs = []
    for joint in joints:
        if (limb := body_of(take, joint).limb_of(joint)) is None:
            raise MocapError(f"{take.skeleton.names[joint]} is not in an arm or leg. Select limbs, or the hips alone.")
        limbs.append(limb)
    return list(dict.fromkeys(limbs))


def _carried(take: Take, body: Body, pins: tuple[str, ...], frames: Array, shift: Array, turn: Array | None) -> Change:
    groups = {"feet": body.legs, "hands": body.arms, "none": ()}
    named = (groups[pin] if pin in groups else limbs_of(take, [take.skeleton.index(pin)]) for pin in pins)
    limbs = list(dict.fromkeys(limb for group in named for limb in group))
    allowed = limb_ik.shift_within_reach(take, body.hips, limbs, frames, shift, turn)
    reached = limb_ik.reach(take, [limb_ik.Goal(limb) for limb in limbs], frames, allowed, turn, body.hips)
    missed = {limb.end: gaps for limb, gaps in zip(limbs, reached.shortfall)}
    return reached.turned, reached.moved, missed | {body.hips: vectors.length(allowed - shift)}


def misses(take: Take, frames: Array, missed: dict[int, Array]) -> tuple[tuple[str, ...], tuple[Place, ...]]:
    warnings, places = [], []
    for joint, gaps in missed.items():
        name, cm = take.skeleton.names[joint], gaps * take.space.cm_per_unit
        for first, last in spans.runs(cm > _MISSED_CM):
            text = f"{centimetres(cm[first : last + 1].max())} short"
            places.append(Place(name, int(frames[first]), int(frames[last]), text))
        if cm.max() > _MISSED_CM:
            warnings.append(f"{name} stays up to {centimetres(cm.max())} from its target, which is out of reach.")
    return tuple(warnings), tuple(places)
