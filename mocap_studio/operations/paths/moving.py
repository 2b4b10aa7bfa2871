"""Moves, sets and scales a stretch of a path."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.spans import falloff
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.curves.values import LARGEST, falloff_parameter
from mocap_studio.operations.paths.base import AXES_HELP, Axes, PathOperation, on_axes, with_context

_FALLOFF_HELP = "Time outside the range over which the change fades away."


def _centimetres(help: str) -> Any:
    return parameter(0.0, help, unit="cm", low=-LARGEST, high=LARGEST, slider=(-50, 50))


@dataclass(frozen=True)
class MovePath(PathOperation):
    """Move a stretch of a hand's, a foot's or the hips' path. The limbs follow, and the detail of the motion stays.

    Dragging a trail in the viewport, or a world path in the curve editor, does the same. When the hips move, the feet
    stay where they were.
    """

    name = "move-path"
    label = "Move path"
    verb = "Moved"

    x: float = _centimetres("Along the world's X axis.")
    y: float = _centimetres("Upwards.")
    z: float = _centimetres("Along the world's Z axis, with Y up.")
    falloff: float = falloff_parameter(0.25, _FALLOFF_HELP)

    def window(self, take: Take, selection: Selection) -> slice:
        return with_context(take, selection.span(take), self.falloff)

    def shift(self, path: Array, take: Take, selection: Selection, window: slice) -> Array:
        weights = falloff(take.frames, selection.span(take), self.falloff * take.fps)[window]
        return np.outer([self.x, self.y, self.z], weights)


@dataclass(frozen=True)
class SetPath(PathOperation):
    """Hold a hand, a foot or the hips at one world coordinate over the range, such as a height. The limbs follow."""

    name = "set-path"
    label = "Set path"
    verb = "Set"

    value: float = _centimetres("The coordinate.")
    axes: Axes = parameter("y", "The world axes that get the value. Y is up.")
    falloff: float = falloff_parameter(0.0, _FALLOFF_HELP)

    def window(self, take: Take, selection: Selection) -> slice:
        return with_context(take, selection.span(take), self.falloff)

    def shift(self, path: Array, take: Take, selection: Selection, window: slice) -> Array:
        span = selection.span(take)
        nearest = np.arange(window.start, window.stop).clip(*span) - window.start
        weights = falloff(take.frames, span, self.falloff * take.fps)[window]
        return on_axes(self.value - path[:, nearest], self.axes) * weights


@dataclass(frozen=True)
class ScalePath(PathOperation):
    """Make a hand's, a foot's or the hips' path larger or smaller about its middle. The limbs follow."""

    name = "scale-path"
    label = "Scale path"
    scope = PathOperation.scope | Scope.FEATHER
    verb = "Scaled"

    factor: float = parameter(1.0, "1 changes nothing, and 0 holds it still.", low=-1e4, high=1e4, slider=(0, 2))
    axes: Axes = parameter("xyz", AXES_HELP)

    def window(self, take: Take, selection: Selection) -> slice:
        return selection.frames(take)

    def shift(self, path: Array, take: Take, selection: Selection, window: slice) -> Array:
        gains = (self.factor - 1) * selection.weights(take)[window]
        return on_axes(path - path.mean(axis=1, keepdims=True), self.axes) * gains
