"""What the readers of meshes share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats.base import LARGEST_VALUE
from mocap_studio.maths import Array
from mocap_studio.model.mesh import GREY, MAX_INFLUENCES, Mesh, Model
from mocap_studio.model.skeleton import Skeleton

MAX_TRIANGLES, MAX_SLOTS, MAX_IMAGE_BYTES = 3_000_000, 200_000, 100_000_000


@dataclass(frozen=True)
class Material:
    colour: Sequence[float] = GREY
    """sRGB."""
    image: bytes = b""


class Builder:
    def __init__(self, path: Path, skeleton: Skeleton, rests: Array, to_stage: Array) -> None:
        self.path, self._rig = path, (skeleton, rests, to_stage)
        self._meshes, self._owners, self._binds, self._triangles = list[Mesh](), list[int](), list[Array](), 0

    def slot(self, owner: int, bind: Array) -> int:
        if len(self._owners) >= MAX_SLOTS:
            raise FileError(self.path, f"has more than {MAX_SLOTS:,} parts and skin joints, which is the limit.")
        self._owners.append(owner)
        self._binds.append(bind)
        return len(self._owners) - 1

    def add(
        self,
        name: str,
        positions: Array,
        corners: Array,
        skin: tuple[Array, Array] | int,
        material: Material,
        normals: Array | None = None,
        uvs: Array | None = None,
        tints: Array | None = None,
    ) -> None:
        """corners: three vertices for each triangle. skin: slots and weights by vertex, or the one slot of all.

        Normals, uvs and tints are by corner. Without normals the faces are flat.
        """
        self._triangles += len(corners) // 3
        if self._triangles > MAX_TRIANGLES:
            raise FileError(self.path, f"has more than {MAX_TRIANGLES:,} triangles, which is the limit.")
        if not len(corners):
            return
        if normals is None:
            a, b, c = picked(self.path, name, positions, corners).reshape(-1, 3, 3).swapaxes(0, 1)
            normals = np.cross(b - a, c - a).repeat(3, axis=0)
        table = np.zeros((len(corners), 12), np.float32)
        table[:, :3], table[:, 11] = picked(self.path, name, positions, corners), corners
        table[:, 3:6] = normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
        table[:, 6:8] = 0 if uvs is None else uvs
        table[:, 8:11] = np.clip(np.multiply(material.colour, 1 if tints is None else tints), 0, 1)
        if not (np.abs(table) < LARGEST_VALUE).all():
            raise FileError(self.path, f"the mesh {name} has a number that is not usable.")
        _, first, triangles = np.unique(table.view("V48")[:, 0], return_index=True, return_inverse=True)
        if isinstance(skin, int):
            slots, weights = np.full((len(first), 1), skin), np.ones((len(first), 1), np.float32)
        else:
            slots, weights = (values[corners[first]] for values in skin)
        places, facings, on_image, colours, _ = np.split(table[first], [3, 6, 8, 11], axis=1)
        faces = triangles.reshape(-1, 3).astype(np.uint32)
        self._meshes.append(Mesh(places, facings, on_image, colours, slots, weights, faces, material.image, name))

    def model(self) -> Model:
        if not self._meshes:
            raise FileError(self.path, "has no mesh.")
        binds = np.array(self._binds)
        if not all((np.abs(matrices) < LARGEST_VALUE).all() for matrices in (binds, self._rig[1])):
            raise FileError(self.path, "places a mesh with a number that is not usable.")
        return Model(tuple(self._meshes), np.array(self._owners), binds, *self._rig)


def picked(path: Path, name: str, values: Array, indices: Array) -> Array:
    if indices.size and not 0 <= indices.min() <= indices.max() < len(values):
        raise FileError(path, f"the mesh {name} refers to a vertex, normal or joint that does not exist.")
    return values[indices.astype(int)]


def strongest(count: int, vertices: Array, slots: Array, weights: Array, loose: int) -> tuple[Array, Array]:
    """Slots and weights by vertex, from a list of influences. loose: the slot of vertices that have none."""
    order = np.lexsort((-weights, vertices))
    order = order[(weights[order] > 0) & np.isfinite(weights[order])]
    vertices, slots, weights = vertices[order], slots[order], weights[order]
    ranks = np.arange(len(vertices)) - np.searchsorted(vertices, vertices)
    kept, shape = ranks < MAX_INFLUENCES, (count, min(ranks.max(initial=0) + 1, MAX_INFLUENCES))
    table, shares = np.full(shape, loose), np.zeros(shape)
    table[vertices[kept], ranks[kept]], shares[vertices[kept], ranks[kept]] = slots[kept], weights[kept]
    shares[shares[:, 0] == 0, 0] = 1
    return table, (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)


def fans(sizes: Array) -> tuple[Array, Array]:
    """For polygons of these sizes, listed corner after corner: three corners for each triangle, and its polygon."""
    counts = np.maximum(sizes - 2, 0)
    polygons = np.repeat(np.arange(len(sizes)), counts)
    starts, steps = (sizes.cumsum() - sizes)[polygons], np.arange(len(polygons)) - (counts.cumsum() - counts)[polygons]
    return np.column_stack([starts, starts + steps + 1, starts + steps + 2]), polygons


def file_beside(path: Path, stated: str) -> bytes:
    """A texture or material file, looked for only in and below the model's folder. Empty if it is not there."""
    parts = [part for part in stated.replace("\\", "/").split("/") if part not in ("", ".", "..") and ":" not in part]
    folder = path.parent.resolve()
    for start in range(max(len(parts) - 4, 0), len(parts)):
        try:
            found = folder.joinpath(*parts[start:]).resolve()
            if found.is_relative_to(folder) and found.is_file() and found.stat().st_size <= MAX_IMAGE_BYTES:
                return found.read_bytes()
        except (OSError, ValueError, RuntimeError):
            continue
    return b""
