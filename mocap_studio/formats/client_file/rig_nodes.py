"""The nodes of someone else's file: where they rest, and which joint of a take each one is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from mocap_studio.algorithms.space.space_change import in_space, stood_in
from mocap_studio.formats.naming import letters, own_letters
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.model.space import Space
from mocap_studio.model.take import Take

Inheritance = Literal["by component", "as matrix", "without parent"]


@dataclass(frozen=True)
class Local:
    """Each (components, frames), with one frame where it does not change."""

    translation: Array
    rotation: Array
    scale: Array

    def stays_at(self, rest: Local) -> bool:
        """But for the noise of single precision."""
        pairs = (self.translation, rest.translation), (self.scale, rest.scale)
        unturned = quaternions.angle(self.rotation, rest.rotation).max() < 1e-6
        return bool(unturned) and all(np.allclose(own, stated, rtol=1e-6, atol=1e-7) for own, stated in pairs)


@dataclass(frozen=True)
class RigNode:
    name: str
    parent: int
    """An earlier node, or -1."""
    rest: Local
    zero: Array
    """Its rotation (4, 1) while its curves are zero."""
    is_bone: bool
    inheritance: Inheritance = "as matrix"
    is_added: bool = False
    """A root bone of ours, which has its parent's place and axes."""


@dataclass(frozen=True)
class World:
    """Where a node is, and the axes and scale in which its children move."""

    position: Array
    rotation: Array
    axes: Array
    scale: Array
    passed: Array
    """The scale that reaches a child which ignores this node's own."""

    def below(self, local: Local, inheritance: Inheritance) -> World:
        axes, passed = self.axes, self.scale if inheritance == "by component" else self.passed
        if inheritance == "as matrix":
            axes, passed = axes * self.scale[None], np.ones((3, 1))
        return World(
            self.position + np.einsum("ab...,b...->a...", self.axes, local.translation * self.scale),
            quaternions.multiply(self.rotation, local.rotation),
            np.einsum("ab...,bc...->ac...", axes, quaternions.to_matrix(local.rotation)),
            local.scale * passed,
            passed,
        )

    def translation_to(self, position: Array) -> Array:
        x, y, z = (self.axes * self.scale[None]).swapaxes(0, 1)
        rows = [vectors.cross(y, z), vectors.cross(z, x), vectors.cross(x, y)]
        volume, reach = (rows[0] * x).sum(axis=0), position - self.position
        return np.array([(row * reach).sum(axis=0) for row in rows]) / np.where(volume == 0, np.inf, volume)


ORIGIN = World(np.zeros((3, 1)), quaternions.identity(1), np.eye(3)[..., None], np.ones((3, 1)), np.ones((3, 1)))


def in_file_space(take: Take, space: Space, nodes: Sequence[RigNode]) -> Take:
    """Another up axis may have come with other joint axes, as from BVH, or without. The file's bones tell which."""
    if space.up == take.space.up:
        return in_space(take, space)

    def misfit(converted: Take) -> tuple[float, float]:
        pairs = [(converted.skeleton[joint], nodes[node]) for node, joint in matched(converted.skeleton, nodes).items()]
        ways = (
            vectors.unit(np.array(joint.offset)) @ vectors.unit(node.rest.translation[:, 0]) for joint, node in pairs
        )
        turns = (quaternions.angle(joint.oriented(quaternions.identity()), node.zero[:, 0]) for joint, node in pairs)
        return -round(float(sum(ways)), 3), float(sum(turns))

    return min(stood_in(take, space), in_space(take, space), key=misfit)


def world_rests(nodes: Sequence[RigNode]) -> Array:
    """(nodes, 4, 4)."""
    matrices = np.tile(np.eye(4), (len(nodes), 1, 1))
    for matrix, world in zip(matrices, rest_worlds(nodes, zero=False)):
        matrix[:3, :3], matrix[:3, 3] = (world.axes * world.scale[None])[..., 0], world.position[:, 0]
    return matrices


def rest_worlds(nodes: Sequence[RigNode], zero: bool) -> list[World]:
    worlds: list[World] = []
    for node in nodes:
        local = replace(node.rest, rotation=node.zero) if zero else node.rest
        worlds.append((worlds[node.parent] if node.parent >= 0 else ORIGIN).below(local, node.inheritance))
    return worlds


def matched(skeleton: Skeleton, nodes: Sequence[RigNode]) -> dict[int, int]:
    """By name; then without the signs that formats replace; then without namespaces."""
    found: dict[int, int] = {}
    for key in (str, letters, own_letters):
        free, taken = defaultdict[str, list[int]](list), set(found.values())
        for index, node in enumerate(nodes):
            if index not in taken:
                free[key(node.name)].append(index)
        for index, joint in enumerate(skeleton.joints):
            named = free[key(joint.name)] or free[key(joint.file_name or joint.name)]
            if named and index not in found and key(joint.name):
                parent = found.get(joint.parent)
                found[index] = min(named, key=lambda n: (not nodes[n].is_bone, nodes[n].parent != parent))
                named.remove(found[index])
    return {node: joint for joint, node in found.items()}
