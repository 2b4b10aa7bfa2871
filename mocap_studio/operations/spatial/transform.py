"""Moving, turning and scaling the whole body."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.algorithms.root_motion import placement
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, quaternions
from mocap_studio.model.channels import POSITIONS
from mocap_studio.model.fixed_points import fixed_points, with_fixed_points
from mocap_studio.model.offsets import OFFSETS
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import TRANSLATIONS, Skeleton, Vector
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress


def _scaled(take: Take, factor: float) -> Take:
    def grown(vector: Vector) -> Vector:
        return (vector[0] * factor, vector[1] * factor, vector[2] * factor)

    joints = (replace(j, offset=grown(j.offset), tips=tuple(map(grown, j.tips))) for j in take.skeleton.joints)
    curves = {
        channel: samples * factor
        for channel, samples in take.curves.items()
        if channel.kind in TRANSLATIONS + POSITIONS
    }
    layers = tuple(
        replace(
            layer,
            curves={c: k.scaled(factor) if c.kind in TRANSLATIONS + OFFSETS else k for c, k in layer.curves.items()},
        )
        for layer in take.layers
    )
    take = with_fixed_points(take, fixed_points(take) * factor)
    return replace(take, skeleton=Skeleton(tuple(joints)), layers=layers).with_curves(curves)


@dataclass(frozen=True)
class Transform(Operation):
    """Move, turn or scale the body; put it at the origin or onto the floor.

    All actors move together. The order is: scale, turn about where the hips start, to the origin, onto the floor, move.
    """

    name = "transform"
    label = "Transform"
    group = "Place"
    scope = Scope.RANGE | Scope.FEATHER
    shortcut = "G"
    icon = "cursor-move"
    remembered = False
    reframes = True

    x: float = parameter(0.0, "Move along the take's X axis.", unit="cm", slider=(-300, 300), label="Move X")
    y: float = parameter(0.0, "Move along the take's Y axis.", unit="cm", slider=(-300, 300), label="Move Y")
    z: float = parameter(0.0, "Move along the take's Z axis.", unit="cm", slider=(-300, 300), label="Move Z")
    turn: float = parameter(0.0, "Turn about the up axis, anticlockwise from above.", unit="°", slider=(-180, 180))
    scale: float = parameter(1.0, "Scale the skeleton and its travel.", low=1e-4, high=1e4, slider=(0.25, 4))
    to_origin: bool = parameter(False, "Start with the hips above the origin.", label="To the origin")
    onto_floor: bool = parameter(False, "Raise or lower the body until it stands on the floor.", label="Onto the floor")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        start, end = selection.span(take)
        if self.scale != 1 and (start, end) != (0, take.frames - 1):
            raise MocapError("A skeleton has one size, so only a whole take can be scaled. Clear the range.")
        if not (take.skeleton.joints or take.markers):
            return Result(take, "The take has no body or markers to move.")
        sized = take if self.scale == 1 else _scaled(take, self.scale)
        space, up = take.space, take.space.up_vector
        pivot = placement.centre(sized, start) * (1 - up)
        shift: Array = np.array([self.x, self.y, self.z]) / space.cm_per_unit
        if self.to_origin:
            shift -= pivot
        if self.onto_floor:
            shift -= up * placement.floor_height(sized, (start, end))
        weights = selection.weights(take)
        turns = quaternions.exp(up[:, None] * np.radians(self.turn) * weights) if self.turn else None
        placed = placement.placed(sized, shift[:, None] * weights, turns, pivot)
        moves = ", ".join(f"{round(value, 1) + 0:g}" for value in shift * space.cm_per_unit)
        return Result(placed, f"Moved by {moves} cm." if shift.any() else "")
