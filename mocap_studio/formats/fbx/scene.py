"""The objects of a file, their properties, and the curves that animate them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from mocap_studio.formats.fbx.curves import Curve, curve_of
from mocap_studio.formats.fbx.nodes import FbxFile, Node, Packed
from mocap_studio.formats.text.decoding import decoded
from mocap_studio.maths import Array
from mocap_studio.progress import Progress, counted

TRANSLATION, ROTATION, SCALING = "Lcl Translation", "Lcl Rotation", "Lcl Scaling"
VISIBILITY = "Visibility"
PERCENT = "DeformPercent"
"""A blend shape's weight, from 0 to 100."""
END_SITE = "EndSite"
"""A user property of ours, on a bone that only marks where its parent ends."""
MARKER = "Marker"
"""Another, which tells a marker that never moves from a light or a camera's target."""
ADDED_ROOT = "AddedRoot"
"""Another, on the root bone that we have given to a client's rig."""
TIMECODE_RATE, DROP_FRAME = "TimecodeRate", "TimecodeDropFrame"
"""Ours, on a take: the scene's one rate cannot tell of a timecode that counts at another."""
NOTE = "MocapStudioClip"
"""Ours, on a take: see `game_notes`."""
ORDERS = ("ZYX", "YZX", "XZY", "ZXY", "YXZ", "XYZ")
"""The product order for each RotationOrder, which FBX names in order of application."""


@dataclass(eq=False)
class Item:
    """One object."""

    node: Node
    name: str = ""
    kind: str = ""
    """Such as LimbNode, for a Model."""
    properties: Mapping[str, Node] = field(default_factory=dict)
    parent: Item | None = None
    """Of a Model."""

    def _first_value(self, name: str) -> int:
        return 4 if self.properties[name].name == "P" else 3

    def number(self, name: str, default: float = 0, index: int = 0) -> float:
        if name not in self.properties:
            return default
        return self.properties[name].number(self._first_value(name) + index, default)

    def vector(self, name: str) -> Array:
        return np.array([self.number(name, float(name == SCALING), axis) for axis in range(3)], float)

    def is_users(self, name: str) -> bool:
        return name in self.properties and "U" in self.properties[name].text(self._first_value(name) - 1)


Animation = dict[tuple[Item, str], dict[int, Curve]]
"""For an object's property, a curve for each component."""


@dataclass(frozen=True)
class Stack:
    """A take."""

    name: str
    span: tuple[int, int]
    layers: list[tuple[Item, Animation]]
    timecode_fps: float = 0
    drop_frame: bool = False
    note: str = ""

    @property
    def keyed_curves(self) -> list[Curve]:
        every = (curve for _, layer in self.layers for curves in layer.values() for curve in curves.values())
        return [curve for curve in every if len(curve.ticks)]


def properties_of(node: Node) -> dict[str, Node]:
    listed = node.child("Properties70").all("P") + node.child("Properties60").all("Property")
    return {entry.text(): entry for entry in listed}


@lru_cache(4096)  # most objects are curves, which share a few names
def plain_name(text: str) -> str:
    """Without the class, which binary files put after the name and ASCII files before it."""
    name = text.partition("\0\1")[0] if "\0\1" in text else text.split("::", 1)[-1]
    return decoded(name.encode("utf-8", "surrogateescape"))


class FbxScene:
    def __init__(self, document: FbxFile) -> None:
        self.document, root = document, document.root
        for name in ("Objects", "Connections"):
            if not root.all(name):
                raise root.damaged(f"begins, but it has no {name}: it is cut off or damaged")
        self.items = dict(self._items())
        """By id; before version 7, by full name."""
        self._sources: dict[Item, list[tuple[Item, str]]] = defaultdict(list)
        self._targets: dict[Item, list[tuple[Item, str]]] = defaultdict(list)
        self._ticks: dict[Packed, Array] = {}
        for link in root.child("Connections").children or ():
            self._connect(link)

    def _items(self) -> Iterator[tuple[object, Item]]:
        kinds = self.document.root.child("Definitions").all("ObjectType")
        templates = {kind.text(): properties_of(kind.child("PropertyTemplate")) for kind in kinds}
        named_at = int(self.document.version >= 7000)
        for node in self.document.root.child("Objects").children or ():
            if node.values:
                properties = templates.get(node.name, {}) | properties_of(node)
                yield node.values[0], Item(node, plain_name(node.text(named_at)), node.text(named_at + 1), properties)

    def _connect(self, link: Node) -> None:
        if link.text() not in ("OO", "OP") or len(link.values) < 3:
            return
        source, target = (self.items.get(key) for key in link.values[1:3])
        if source and target:
            self._sources[target].append((source, link.text(3)))
            self._targets[source].append((target, link.text(3)))
            if link.text() == "OO" and source.node.name == target.node.name == "Model":
                source.parent = target

    def all(self, name: str) -> list[Item]:
        return [item for item in self.items.values() if item.node.name == name]

    def sources(self, target: Item, name: str) -> list[tuple[Item, str]]:
        """The objects of one class that are connected to this one, each with the property that it drives."""
        return [(item, driven) for item, driven in self._sources[target] if item.node.name == name]

    def targets(self, source: Item) -> list[tuple[Item, str]]:
        return self._targets[source]

    def is_looked_at(self, item: Item) -> bool:
        return any(driven == "LookAtProperty" for _, driven in self._targets[item])

    def stacks(self, progress: Progress) -> list[Stack]:
        """From version 7 on."""
        spans = {take.text(): span_of(take) for take in self.document.root.child("Takes").all("Take")}
        curves = {item: self._curve(item.node) for item in counted(self.all("AnimationCurve"), progress)}
        found = []
        for stack in self.all("AnimationStack"):
            span = int(stack.number("LocalStart")), int(stack.number("LocalStop"))
            layers = [(layer, self._animation(layer, curves)) for layer, _ in self.sources(stack, "AnimationLayer")]
            span = span if any(span) else spans.get(stack.name, span)
            timecode = stack.number(TIMECODE_RATE), bool(stack.number(DROP_FRAME))
            note = stack.properties[NOTE].text(4).replace("&quot;", '"') if NOTE in stack.properties else ""
            found.append(Stack(stack.name, span, layers, *timecode, note))
        return found

    def _animation(self, layer: Item, curves: Mapping[Item, Curve]) -> Animation:
        animation: Animation = {}
        for group, _ in self.sources(layer, "AnimationCurveNode"):
            parts = {_component(n): Curve(group.number(n)) for n in ("d|X", "d|Y", "d|Z") if n in group.properties}
            for curve, name in self.sources(group, "AnimationCurve"):
                if len(curves[curve].ticks):
                    parts[_component(name)] = curves[curve]
            animation |= {(target, name): parts for target, name in self._targets[group] if name}
        return animation

    def _curve(self, node: Node) -> Curve:
        times = node.child("KeyTime")
        stored = times.values[0] if times.values else None
        if not isinstance(stored, Packed):
            return curve_of(node, times.array(), self.document.is_text and self.document.version >= 7200)
        # Baked curves all have the same times.
        if stored not in self._ticks:
            self._ticks[stored] = times.array()
        return curve_of(node, self._ticks[stored], spelt_as_bits=False)


def _component(name: str) -> int:
    return {"d|Y": 1, "d|Z": 2}.get(name, 0)


def span_of(take: Node) -> tuple[int, int]:
    return int(take.child("LocalTime").number(0)), int(take.child("LocalTime").number(1))
