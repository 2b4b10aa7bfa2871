"""The values that a take gives to properties, through all its animation layers."""

from __future__ import annotations

import numpy as np

from mocap_studio.formats.fbx.curves import Curve, Grid
from mocap_studio.formats.fbx.scene import ORDERS, ROTATION, SCALING, Item, Stack
from mocap_studio.maths import Array, euler, quaternions
from mocap_studio.maths.keys.hermite import Keys

Track = Keys | Array


def order_of(model: Item) -> str:
    number = int(model.number("RotationOrder")) if model.number("RotationActive") else 0
    return ORDERS[number if 0 <= number < len(ORDERS) else 0]


class StackEvaluator:
    def __init__(self, stack: Stack, grid: Grid) -> None:
        self.grid = grid
        # An empty or muted base layer keeps its place, or the next layer would replace the rest pose.
        self.layers = [(layer, {} if layer.number("Mute") else curves) for layer, curves in stack.layers]

    def curves(self, item: Item, name: str) -> list[Curve]:
        return [curve for _, layer in self.layers for curve in layer.get((item, name), {}).values()]

    def is_keyed(self, item: Item, name: str) -> bool:
        return any(len(curve.ticks) for curve in self.curves(item, name))

    def samples(self, track: Track) -> Array:
        return track.sampled(self.grid.frames) if isinstance(track, Keys) else track

    def table(self, tracks: list[Track]) -> Array:
        return np.array([self.samples(track) for track in tracks])

    def tracks(self, item: Item, name: str, size: int = 3) -> list[Track]:
        """One for each component."""
        rest = [Curve(item.number(name, float(name == SCALING), axis)) for axis in range(size)]
        base = self.layers[0][1].get((item, name), {}) if self.layers else {}
        tracks = [base.get(axis, rest[axis]).on(self.grid) for axis in range(size)]
        for layer, animation in self.layers[1:]:
            if self._changes(layer, name, curves := animation.get((item, name), {})):
                own = self.table(
                    [curves.get(axis, Curve(float(name == SCALING))).on(self.grid) for axis in range(size)]
                )
                tracks = list(self._blended(layer, item, name, self.table(tracks), own))
        return tracks

    def _changes(self, layer: Item, name: str, curves: dict[int, Curve]) -> bool:
        adds = not layer.number("BlendMode")
        return any(len(c.ticks) or (adds and c.default != (name == SCALING)) for c in curves.values())

    def _weight(self, layer: Item) -> Array:
        keyed = (animation[layer, "Weight"].get(0) for _, animation in self.layers if (layer, "Weight") in animation)
        return self.samples((next(keyed, None) or Curve(layer.number("Weight", 100))).on(self.grid)).clip(0, 100) / 100

    def _blended(self, layer: Item, item: Item, name: str, below: Array, own: Array) -> Array:
        weight, adds = self._weight(layer), not layer.number("BlendMode")
        if name == ROTATION and not layer.number("RotationAccumulationMode"):
            order = order_of(item)
            rows = ["XYZ".index(axis) for axis in order]
            a, b = (euler.to_quaternions(angles[rows], order) for angles in (below, own))
            turned = quaternions.slerp(a, quaternions.multiply(a, b) if adds else b, weight)
            return euler.nearest_curve(turned, order, below[rows])[np.argsort(rows)]
        if name == SCALING and not layer.number("ScaleAccumulationMode"):
            return (below if adds else _power(below, 1 - weight)) * _power(own, weight)
        return (below if adds else below * (1 - weight)) + own * weight


def _power(values: Array, exponent: Array) -> Array:
    return np.sign(values) * np.abs(values) ** exponent
