"""Which of a glTF file's nodes are joints, and their rest pose."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from mocap_studio.formats.client_file.rig_nodes import Local
from mocap_studio.formats.gltf.items import ADDED_ROOT, Item
from mocap_studio.formats.gltf.sampling import unit_rotations
from mocap_studio.formats.groups import groups_among
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.model.limits import MAX_DEPTH, MAX_JOINTS

_EVEN = 1e-4
"""Scales that differ by less than this share differ only by rounding: Blender leaves up to 6e-5."""


@dataclass(frozen=True)
class Transform(Local):
    def over(self, inner: Transform) -> Transform:
        """Exact if this one's scale is even."""
        return Transform(
            self.translation + quaternions.rotate(self.rotation, self.scale * inner.translation),
            quaternions.multiply(self.rotation, inner.rotation),
            self.scale * inner.scale,
        )


UNMOVED = Transform(np.zeros((3, 1)), quaternions.identity(1), np.ones((3, 1)))


def is_even(scale: Array) -> bool:
    """The same on all axes."""
    return bool((np.ptp(scale, axis=0) <= _EVEN * np.abs(scale[0])).all())


def without_noise(scale: Array) -> Array:
    return np.ones((3, 1)) if (np.abs(scale - 1) <= _EVEN).all() else scale


def rest_of(node: Item) -> Transform:
    if "matrix" in node:
        translation, rotation, scale = _decomposed(node.numbers("matrix", (0,) * 16).reshape(4, 4).T)
    else:
        translation, scale = node.numbers("translation", (0, 0, 0)), node.numbers("scale", (1, 1, 1))
        rotation = np.roll(node.numbers("rotation", (0, 0, 0, 1)), 1)
    return Transform(translation[:, None], unit_rotations(rotation[:, None]), without_noise(scale[:, None]))


def matrix_of(node: Item) -> Array:
    if "matrix" in node:
        return node.numbers("matrix", (0,) * 16).reshape(4, 4).T
    rest, matrix = rest_of(node), np.eye(4)
    matrix[:3, :3], matrix[:3, 3:] = quaternions.to_matrix(rest.rotation[:, 0]) * rest.scale[:, 0], rest.translation
    return matrix


def _decomposed(matrix: Array) -> tuple[Array, Array, Array]:
    scale = vectors.length(matrix[:3, :3]) * (-1 if np.linalg.det(matrix[:3, :3]) < 0 else 1)
    return matrix[:3, 3], quaternions.from_matrix(vectors.unit(matrix[:3, :3]) * np.sign(scale)), scale


@dataclass(frozen=True)
class Rig:
    parents: dict[int, int]
    """The node of each joint, depth first, and its parent's; -1 for a root."""
    above: dict[int, Transform]
    """For each root, all the still nodes above it as one. Their scale is `unit`."""
    unit: float
    """In metres."""


class Tree:
    def __init__(self, root: Item) -> None:
        self.root, self.nodes = root, root.children("nodes")
        self.children = [node.indices("children", len(self.nodes)) for node in self.nodes]
        self.parents = [-1] * len(self.nodes)
        for parent, children in enumerate(self.children):
            for child in children:
                if self.parents[child] >= 0:
                    raise self.nodes[child].error("has two parents.")
                self.parents[child] = parent
        self.skins = [skin.indices("joints", len(self.nodes)) for skin in root.children("skins")]

    def rig(self, skinned: Collection[int], animated: Collection[int]) -> Rig:
        """Of a skin's joints, whatever else moves, and the nodes between. Without a skin, all below what moves."""
        wanted = {*skinned, *animated}
        outer = {above for top in self._tops(wanted) for above in self._lineage(top)}
        wanted |= {
            node for node in outer if "channels" in self.nodes[node].ours
        }  # joints of ours that a clip leaves out
        if not skinned:
            wanted = {node for node in self.depth_first(self._tops(wanted)) if not self._is_mesh(node)} | wanted
        if len(wanted) > MAX_JOINTS:
            raise self.root.error(f"has more than {MAX_JOINTS:,} joints, which is the limit.")
        lines = [self._lineage(node) for node in wanted]
        tops = self._tops(wanted)
        above = {top: self._still_above(top) for top in tops}
        scales = np.array([still.scale for still in above.values() if still]).reshape(-1, 1)
        if not tops or (all(above.values()) and is_even(scales) and 1e-8 <= scales[0, 0] <= 1e4):
            unit = float(f"{scales[0, 0]:.6g}") if tops else 1.0
        else:  # no unit of length can stand for what is above, so those nodes are joints too
            tops, above, unit = sorted({line[0] for line in lines}), {}, 1.0
        members = {node for line in lines for node in line}
        parents = {n: -1 if n in tops else self.parents[n] for n in self.depth_first(tops) if n in members}
        return Rig(parents, {top: above.get(top) or UNMOVED for top in tops}, unit)

    def groups(self, moving: set[int]) -> set[int]:
        """We write no root outside the skin, so our own nodes are groups there even if they move."""
        order = self.depth_first([node for node, parent in enumerate(self.parents) if parent < 0])
        parents = {node: self.parents[node] if self.parents[node] >= 0 else None for node in order}
        foreign = {node for node in moving if "channels" not in self.nodes[node].ours}
        return groups_among(parents, set[int]().union(*self.skins), foreign, lambda node: self.nodes[node].name)

    def _is_mesh(self, node: int) -> bool:
        return "mesh" in self.nodes[node] and not self.children[node]

    def _tops(self, nodes: set[int]) -> list[int]:
        return sorted((node for node in nodes if nodes.isdisjoint(self._lineage(node)[:-1])), key=self._place)

    def _place(self, node: int) -> int:
        """An added root is the file's last node, but its actor keeps its place among the others."""
        return min(self.children[node], default=node) if ADDED_ROOT in self.nodes[node].ours else node

    def _lineage(self, node: int) -> list[int]:
        line = [node]
        while self.parents[line[-1]] >= 0:
            line.append(self.parents[line[-1]])
            if len(line) > MAX_DEPTH + 1:
                raise self.nodes[node].error(f"is its own ancestor, or more than {MAX_DEPTH} nodes deep.")
        return line[::-1]

    def depth_first(self, tops: list[int]) -> list[int]:
        found, waiting = [], tops[::-1]
        while waiting:
            found.append(waiting.pop())
            waiting += reversed(self.children[found[-1]])
        return found

    def _still_above(self, node: int) -> Transform | None:
        """None if one of them stretches or mirrors."""
        whole = UNMOVED
        for ancestor in self._lineage(node)[:-1]:
            whole = whole.over(rest_of(self.nodes[ancestor]))
            if not is_even(whole.scale):
                return None
        return whole
