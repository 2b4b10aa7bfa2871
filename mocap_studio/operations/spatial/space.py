"""Units and the up axis: saying what they are, and changing them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal, cast

from mocap_studio.algorithms.space.space_change import in_space, stood_in, turned_over
from mocap_studio.algorithms.space.space_guess import NAMED_UNITS
from mocap_studio.errors import MocapError
from mocap_studio.model.selection import Selection
from mocap_studio.model.space import CM_PER_UNIT, SignedAxis, Space, UpAxis
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress


@dataclass(frozen=True)
class SetSpace(Operation):
    """Say which units and up axis the take's numbers are in.

    Use it when the figure arrives lying down or at the wrong size. No number changes, but that a take with -y up is
    turned over: use that for one that stands on its head.
    """

    name = "set-space"
    label = "Set units and up axis"
    group = "Place"
    scope = Scope.NONE
    reframes = True
    keeps_capture = True

    units: Literal["mm", "cm", "m", "in", "cmu"] | None = parameter(
        None, "The unit that the numbers are in; cmu is 5.6444 cm.", unset="keep"
    )
    size: float | None = parameter(
        None, "The length of any other unit.", unit="cm", low=1e-6, high=1e6, label="Unit length", unset="keep"
    )
    up: SignedAxis | None = parameter(None, "The axis that points up.", label="Up axis", unset="keep")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if self.units and self.size:
            raise MocapError("Give either units or size, not both.")
        size = NAMED_UNITS[self.units] if self.units else self.size
        space = Space(cast(UpAxis, self.up[-1]) if self.up else take.space.up, size or take.space.cm_per_unit)
        if self.up and self.up != space.up:
            return Result(
                turned_over(replace(take, space=space), space.up), f"The take is turned over, and read as {space}."
            )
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
    reframes = True

    units: Literal["mm", "cm", "m", "in"] | None = parameter(None, "The unit to convert to.", unset="keep")
    up: Literal["y", "z"] | None = parameter(None, "The axis that is to point up.", label="Up axis", unset="keep")
    keep_joint_axes: bool = parameter(
        False, "Turn only the top joints, so that the take still fits its character.", when=("up", ("y", "z"))
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        size = CM_PER_UNIT[self.units] if self.units else take.space.cm_per_unit
        space = replace(take.space, up=self.up or take.space.up, cm_per_unit=size)
        if space == take.space:
            return Result(take, f"The take is already in {space}.")
        converted = (stood_in if self.keep_joint_axes else in_space)(take, space)
        return Result(converted, f"Converted from {take.space} to {replace(space, guessed=False)}.")
