"""The animation of version 6, which is listed under Takes."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from mocap_studio.formats.fbx import curves
from mocap_studio.formats.fbx.curves import Curve
from mocap_studio.formats.fbx.extrapolation import extrapolations_of
from mocap_studio.formats.fbx.nodes import Node
from mocap_studio.formats.fbx.scene import (
    ROTATION,
    SCALING,
    TRANSLATION,
    Animation,
    FbxScene,
    Item,
    Stack,
    plain_name,
    span_of,
)
from mocap_studio.progress import Progress, counted, part

_TRANSFORM = {"T": TRANSLATION, "R": ROTATION, "S": SCALING}
_AUTOMATIC = curves.CUBIC | curves.TIME_INDEPENDENT | curves.NO_OVERSHOOT
_TANGENTS = {
    "s": (curves.CUBIC | curves.USER, 2),
    "b": (curves.CUBIC | curves.USER, 2),
    "a": (_AUTOMATIC, 0),
    "p": (_AUTOMATIC, 2),
    "q": (_AUTOMATIC, 2),
    "t": (curves.CUBIC | curves.TCB, 3),
}
"""The flags that a letter stands for, and how many numbers follow it."""
_WEIGHTS = {"n": (), "c": (), "a": (0, 1), "r": (0,), "l": (1,)}


def old_stacks(scene: FbxScene, progress: Progress) -> list[Stack]:
    found, takes = [], scene.document.root.child("Takes").all("Take")
    for index, take in enumerate(takes):
        animation: Animation = {}
        for model in counted(take.all("Model"), part(progress, index / len(takes), (index + 1) / len(takes))):
            if item := scene.items.get(model.text()):
                animation |= {(item, name): _components(channel) for name, channel in _channels(model)}
        found.append(Stack(plain_name(take.text()), span_of(take), [(Item(take), animation)]))
    return found


def _channels(model: Node) -> Iterator[tuple[str, Node]]:
    for channel in model.all("Channel"):
        if channel.text() == "Transform":
            yield from ((_TRANSFORM.get(inner.text(), ""), inner) for inner in channel.all("Channel"))
        else:
            yield channel.text(), channel


def _components(channel: Node) -> dict[int, Curve]:
    parts = enumerate(channel.all("Channel")[:3] or [channel])
    return {
        {"X": 0, "Y": 1, "Z": 2}.get(node.text(), index): _curve(node)
        for index, node in parts
        if node.all("Default") or node.all("Key")
    }


def _curve(channel: Node) -> Curve:
    default, listing = channel.child("Default").number(), channel.child("Key")
    words, version = iter(listing.values), channel.child("KeyVer").number(default=4005)
    if not listing.values:
        return Curve(default)
    try:
        table = np.array([(tick, next(words), *_tangent(words, version)) for tick in words], float).T
    except (KeyError, StopIteration, TypeError, ValueError):
        raise listing.damaged("has a key that is cut short or of an unknown kind") from None
    runs, flags, beyond = np.ones(table.shape[1], int), table[2].astype(int), extrapolations_of(channel)
    return Curve(default, table[0], table[1], runs, flags, table[3:6], table[6:], beyond).checked(listing)


def _letter(words: Iterator[Any]) -> str:
    word = next(words)
    return chr(word % 256) if isinstance(word, int) else word


def _tangent(words: Iterator[Any], version: float) -> list[float]:
    """Flags, three numbers for the slopes, and two weights."""
    kind, slopes, weights = _letter(words), [0.0] * 3, [1 / 3] * 2
    if kind == "C":
        flags = curves.STEPPED | curves.HOLDS_NEXT * (version >= 4004 and _letter(words) == "n")
    else:
        flags = {"L": curves.LINEAR, "U": curves.CUBIC}[kind]
    if kind == "U":
        flags, count = _TANGENTS[_letter(words)]
        slopes[:count] = islice(words, count)
        for side in _WEIGHTS[_letter(words)] if version >= 4004 and not flags & curves.TCB else ():
            weights[side] = next(words)
    return [flags, *slopes, *weights]
