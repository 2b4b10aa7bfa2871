"""The root bone that a take has gained, and that the client's file lacks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from mocap_studio.formats.client_file.rig_nodes import RigNode, matched
from mocap_studio.model.names import words
from mocap_studio.model.take import Take


class MissingRoot(NamedTuple):
    """It goes where its parent is, so that nothing below it moves: skins and other clips stay as they are."""

    name: str
    children: list[int]
    """Nodes of one parent, the first a bone."""


def missing_root(takes: Sequence[Take], nodes: Sequence[RigNode]) -> MissingRoot | None:
    """The first one: each actor of a file may lack its own."""
    for take in takes:
        joints = matched(take.skeleton, nodes)
        for index, joint in enumerate(take.skeleton.joints):
            if index in joints.values() or joint.is_group:
                continue
            if joint.name == take.root_bone or any(word.startswith("root") for word in words(joint.name)):
                below = [node for node, own in joints.items() if take.skeleton.parents[own] == index]
                if tops := [node for node in below if _is_top_bone(nodes, node)]:
                    beside = [node for node in below if nodes[node].parent == nodes[tops[0]].parent]
                    return MissingRoot(joint.name, list(dict.fromkeys([tops[0], *beside])))
    return None


def tell_of(root: MissingRoot, nodes: Sequence[RigNode], file: Path, warn: Callable[[str], None]) -> None:
    warn(f"{file.name} has no bone {root.name}, so the copy gets one above {nodes[root.children[0]].name}.")


def _is_top_bone(nodes: Sequence[RigNode], node: int) -> bool:
    above = nodes[node].parent
    while above >= 0 and not nodes[above].is_bone:
        above = nodes[above].parent
    return nodes[node].is_bone and above < 0
