"""A root bone for a client's glTF file that has none."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mocap_studio.formats.gltf.accessors import Accessors
from mocap_studio.formats.gltf.container import Container
from mocap_studio.formats.gltf.items import ADDED_ROOT, OUR_EXTRAS, Item
from mocap_studio.formats.gltf.nodes import Tree, matrix_of
from mocap_studio.formats.gltf.repacking import Repacked
from mocap_studio.maths import Array


def add_root(container: Container, name: str, children: Sequence[int], binds: dict[int, Array]) -> None:
    """It is the last node and the last joint of its skins, so no number changes. binds: see `store_binds`."""
    root, tree = container.root, Tree(container.root)
    new, top = len(tree.nodes), children[0]
    root.values["nodes"].append({"name": name, "children": list(children), "extras": {OUR_EXTRAS: {ADDED_ROOT: True}}})
    owners = [(scene, "nodes") for scene in root.children("scenes")] + [(node, "children") for node in tree.nodes]
    for owner, key in owners:
        if not {*children}.isdisjoint(listed := owner.indices(key, new + 1)):
            owner.values[key] = list(dict.fromkeys(new if node in children else node for node in listed))
    for number, (skin, joints) in enumerate(zip(root.children("skins"), tree.skins)):
        if top not in joints:
            continue
        skin.values["joints"] = [*joints, new]
        if skin.values.get("skeleton") in children:
            skin.values["skeleton"] = new
        if "inverseBindMatrices" in skin:
            old = binds[number] if number in binds else _binds(container, skin, len(joints))
            own = matrix_of(tree.nodes[top]) @ old[joints.index(top)].reshape(4, 4).T
            binds[number] = np.vstack([old, own.T.ravel()])


def store_binds(root: Item, binds: dict[int, Array], data: Repacked) -> None:
    """binds: the inverse bind matrices (joints, 16) of the skins that have grown."""
    for number, matrices in binds.items():
        root.children("skins")[number].values["inverseBindMatrices"] = data.add(matrices)


def _binds(container: Container, skin: Item, count: int) -> Array:
    if len(matrices := Accessors(container).read(skin, "inverseBindMatrices", 16)) < count:
        raise skin.error("has fewer bind matrices than joints.")
    return matrices[:count]
