"""The scalar channels of a stack: its blend shapes, and the numbers that users added."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mocap_studio.formats.fbx.evaluation import StackEvaluator, Track
from mocap_studio.formats.fbx.node_roles import Cast
from mocap_studio.formats.fbx.scene import PERCENT, Item
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.model.building import unique_names
from mocap_studio.model.channels import VALUE
from mocap_studio.model.names import words
from mocap_studio.model.skeleton import Channel

_BOOKKEEPING = ("lockInfluenceWeights", "filmboxTypeID", "currentUVSet", "MaxHandle")
_OF_A_FACE = {"brow", "cheek", "eye", "jaw", "mouth", "nose", "tongue", "viseme"}
"""Face captures come as properties of a bone too, and are meant for blend shapes."""


class _Scalar(NamedTuple):
    owner: Item
    name: str
    track: Track


def scalars_of(cast: Cast, player: StackEvaluator) -> tuple[dict[Channel, Track], tuple[str, ...]]:
    """With the names of those that look like a game's curves. A repeated name gets its owner's."""
    every = list(_animated(cast, player))
    found, shapes = _without_echoes(every, cast, player), {name for item, name, _ in every if item in cast.shapes}
    counts = Counter(name for _, name, _ in found)
    names = unique_names(
        (name if counts[name] == 1 or item.name.endswith(name) else f"{item.name}_{name}" for item, name, _ in found),
        "Channel",
    )
    curves = (
        name
        for name, (item, own, _) in zip(names, found)
        if item in cast.joints and own in item.properties and own not in shapes and _OF_A_FACE.isdisjoint(words(own))
    )
    return {Channel(name, VALUE): scalar.track for name, scalar in zip(names, found)}, tuple(curves)


def _animated(cast: Cast, player: StackEvaluator) -> Iterator[_Scalar]:
    """Blend shapes are weights from 0 to 1."""
    targets = {target: len(curves) for _, layer in player.layers for target, curves in layer.items()}
    for (item, name), size in targets.items():
        if not player.is_keyed(item, name):
            continue
        if name == PERCENT:
            percent = player.tracks(item, name, 1)[0]
            weight = percent.scaled(0.01) if isinstance(percent, Keys) else percent / 100
            yield _Scalar(item, cast.shapes.get(item, item.name.rpartition(".")[2]), weight)
        elif item.is_users(name) and name not in _BOOKKEEPING:
            label = name.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
            labels = [label] if size == 1 else [label + axis for axis in "XYZ"]
            yield from (_Scalar(item, *pair) for pair in zip(labels, player.tracks(item, name, len(labels))))


def _without_echoes(found: list[_Scalar], cast: Cast, player: StackEvaluator) -> list[_Scalar]:
    """A weight that is both a user property and a blend shape, as in our own files, is one channel."""
    numbers = {name: player.samples(track) for item, name, track in found if item not in cast.shapes}

    def is_echo(item: Item, name: str, track: Track) -> bool:
        return item in cast.shapes and name in numbers and np.allclose(player.samples(track), numbers[name], atol=1e-4)

    return [scalar for scalar in found if not is_echo(*scalar)]
