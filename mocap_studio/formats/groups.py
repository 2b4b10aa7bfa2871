"""Which of a scene's nodes are groups: above a rig, and no bones of it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Mapping
from typing import TypeVar

from mocap_studio.model.names import words
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.model.take import Take

_Node = TypeVar("_Node", bound=Hashable)


def groups_among(
    parents: Mapping[_Node, _Node | None],
    bones: Collection[_Node],
    moving: Collection[_Node],
    name: Callable[[_Node], str],
) -> set[_Node]:
    """parents: parents first. One that moves is the rig's root, unless a bone is there for that job."""
    in_rig: set[_Node | None] = set()
    above, spare = set[_Node](), set[_Node]()
    for node, parent in parents.items():
        if node in bones or parent in in_rig:
            in_rig.add(node)
        if node in bones and parent not in in_rig:
            is_root = node not in moving or "root" in words(name(node).rpartition(":")[2])
            while parent is not None:
                above.add(parent)
                spare |= {parent} if is_root else set()
                parent = parents[parent]
    return {node for node in above if node in spare or node not in moving}


def property_holder(take: Take) -> int:
    """The joint that scalar channels are properties of: engines read those of bones only."""
    groups = written_groups(take.skeleton)
    first = next((joint for joint in range(len(take.skeleton)) if joint not in groups), 0)
    return take.skeleton.indices.get(take.root_bone, first)


def written_groups(skeleton: Skeleton) -> set[int]:
    """The joints that are written as groups. One that an edit has left below a bone, or empty, is a bone now."""
    found: set[int] = set()
    for index, joint in enumerate(skeleton.joints):
        if joint.is_group and skeleton.children[index] and (joint.parent < 0 or joint.parent in found):
            found.add(index)
    return found
