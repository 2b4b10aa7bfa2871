"""Units and the up axis: saying what they are, and changing them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from mocap_studio.errors import MocapError
from mocap_studio.maths.hermite import Keys
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import KINDS, ROTATIONS, SCALES, TRANSLATIONS, Channel, Joint, Skeleton, Vector, as_vector
from mocap_studio.model.space import CM_PER_UNIT, Space
from mocap_studio.model.space_guess import NAMED_UNITS
from mocap_studio.model.take import Take
from mocap_studio.operations.base import Operation, Result, Scope
from mocap_studio.operations.parameters import parameter
from mocap_studio.progress import Progress, counted


@dataclass(frozen=True)
class SetSpace(Operation):
    """Say which units and up axis the take's numbers are in.

    Use it when the figure arrives lying down or at the wrong size. No number changes.
    """

    name = "set-space"
    label = "Set units and up axis"
    group = "Place"
    scope = Scope.NONE

    units: Literal["mm", "cm", "m", "in", "cmu"] | None = parameter(
        None, "The unit that the numbers are in; cmu is 5.6444 cm.", unset="keep"
    )
    size: float | None = parameter(
        None, "The length of any other unit.", unit="cm", low=1e-6, high=1e6, label="Unit length", unset="keep"
    )
    up: Literal["x", "y", "z"] | None = parameter(None, "The axis that points up.", label="Up axis", unset="keep")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if self.units and self.size:
            raise MocapError("Give either units or size, not both.")
        size = NAMED_UNITS[self.units] if self.units else self.size
        space = Space(self.up or take.space.up, size or take.space.cm_per_unit)
        if space == take.space or not (size or self.up):
            return Result(take, f"The take is in {take.space}.")
        return Result(replace(take, space=space), f"The take is now read as {space}, not {take.space}.")


@dataclass(frozen=True)
class ConvertSpace(Operation):
    """Rewrite the take in other units, or with another up axis.

    The motion stays the same. Curves only change places and signs, so none gains a flip; rotation orders follow
    their axes.
    """

    name = "convert-space"
    label = "Convert units and up axis"
    group = "Place"
    scope = Scope.NONE

    units: Literal["mm", "cm", "m", "in"] | None = parameter(None, "The unit to convert to.", unset="keep")
    up: Literal["y", "z"] | None = parameter(None, "The axis that is to point up.", label="Up axis", unset="keep")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        size = CM_PER_UNIT[self.units] if self.units else take.space.cm_per_unit
        space = replace(take.space, up=self.up or take.space.up, cm_per_unit=size)
        if space == take.space:
            return Result(take, f"The take is already in {space}.")
        change = _AxisChange(take.space, space)
        curves = {}
        for channel in counted(take.skeleton.channels, progress):
            factor, samples = change.factors[channel.kind], take.curves[channel]
            curves[Channel(channel.target, change.kinds[channel.kind])] = (
                samples if factor == 1 else samples * factor + 0.0
            )
        skeleton = Skeleton(tuple(map(change.joint, take.skeleton.joints)))
        layers = tuple(replace(layer, curves=change.keys(layer.curves)) for layer in take.layers)
        converted = take.with_skeleton(skeleton, {c: curves[c] for c in skeleton.channels})
        converted = replace(converted, space=space, layers=layers, keys={}).with_keys(change.keys(take.keys))
        return Result(converted, f"Converted from {take.space} to {replace(space, guessed=False)}.")


class _AxisChange:
    """A quarter turn of the axes takes each axis to another, so it takes each channel to another."""

    def __init__(self, old: Space, new: Space) -> None:
        self.turn = new.stage_axes.T @ old.stage_axes
        self.scale = old.cm_per_unit / new.cm_per_unit
        targets, signs = np.abs(self.turn).argmax(axis=0), self.turn.sum(axis=0)
        self.kinds = dict(zip(KINDS, (group[to] for group in (TRANSLATIONS, ROTATIONS, SCALES) for to in targets)))
        self.factors = dict(zip(KINDS, (*(signs * self.scale), *signs, 1, 1, 1)))

    def keys(self, curves: Mapping[Channel, Keys]) -> dict[Channel, Keys]:
        return {Channel(c.target, self.kinds[c.kind]): keys.scaled(self.factors[c.kind]) for c, keys in curves.items()}

    def joint(self, joint: Joint) -> Joint:
        return replace(
            joint,
            offset=self._turned(joint.offset, self.scale),
            tips=tuple(self._turned(tip, self.scale) for tip in joint.tips),
            channels=self._channels(joint.channels),
            order="".join(self.kinds["r" + axis][1] for axis in joint.order.lower()).upper(),
            pre_rotation=(joint.pre_rotation[0], *self._turned(joint.pre_rotation[1:])),
            post_rotation=(joint.post_rotation[0], *self._turned(joint.post_rotation[1:])),
            scale=tuple((np.abs(self.turn) @ joint.scale).tolist()),
        )

    def _turned(self, vector: Vector, scale: float = 1.0) -> Vector:
        return as_vector(self.turn @ vector * scale)

    def _channels(self, kinds: tuple[str, ...]) -> tuple[str, ...]:
        """Positions and scales that are complete stay listed as they were: many readers assume X, Y, Z."""
        kept = {kind for group in (TRANSLATIONS, SCALES) if set(group) <= set(kinds) for kind in group}
        return tuple(kind if kind in kept else self.kinds[kind] for kind in kinds)
