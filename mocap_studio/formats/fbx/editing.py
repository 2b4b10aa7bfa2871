"""Changes to the nodes of someone else's file, which leave all else as it is."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise

from mocap_studio.formats.fbx.nodes import Node, block, leaf
from mocap_studio.formats.fbx.objects import Objects, properties
from mocap_studio.formats.fbx.scene import FbxScene

ANIMATION = ("AnimationStack", "AnimationLayer", "AnimationCurveNode", "AnimationCurve")


def new_objects(scene: FbxScene) -> Objects:
    """Their ids start the widest stretch that the file leaves unused."""
    documents = scene.document.root.child("Documents").all("Document")
    used = {key for key in (*scene.items, *(node.number() for node in documents)) if isinstance(key, int)}
    ids = sorted({1_000_000, (1 << 63) - 1, *(key for key in used if key > 1_000_000)})
    return Objects(max(pairwise(ids), key=lambda pair: pair[1] - pair[0])[0] + 1)


def swap_objects(root: Node, gone: set[object], new: Objects, replaced: Mapping[object, int] | None = None) -> None:
    """replaced: for some that go, the id of the new object that takes their place in the order."""
    objects, links, definitions = (section(root, name) for name in ("Objects", "Connections", "Definitions"))
    added = {node.values[0]: node for node in new.nodes}
    heirs = {old: added.pop(key) for old, key in (replaced or {}).items()}
    placed = (heirs.get(node.values[0], node) if node.values else node for node in objects.children or ())
    objects.children = [*(node for node in placed if gone.isdisjoint(node.values[:1])), *added.values()]
    kept = (link for link in links.children or () if gone.isdisjoint(v for v in link.values if isinstance(v, int)))
    links.children = [*kept, *new.links]
    counts = Counter(node.name for node in objects.children)
    kinds = {node.text(): node for node in definitions.all("ObjectType")}
    for name in dict.fromkeys([*ANIMATION, *(node.name for node in new.nodes)]):
        if name not in kinds:
            kinds[name] = block("ObjectType", [], "S", name)
            definitions.children = [*(definitions.children or ()), kinds[name]]
        put(kinds[name], leaf("Count", "I", counts[name]))
    put(definitions, leaf("Count", "I", sum(int(kind.child("Count").number()) for kind in kinds.values())))


def section(parent: Node, name: str) -> Node:
    if not parent.all(name):
        put(parent, block(name, []))
    return parent.child(name)


def put(parent: Node, new: Node) -> None:
    """In place of the child of its name, or last."""
    old, children = parent.all(new.name)[:1], parent.children or []
    parent.children = [new if child in old else child for child in children] + ([new] if not old else [])


def state(owner: Node, *entries: Node) -> None:
    new = {one.text(): one for one in entries}
    kept = [new.pop(old.text(), old) for old in owner.child("Properties70").children or ()]
    put(owner, properties(*kept, *new.values()))
