"""The meshes of a character or a set. Unlike motion, vertices are rows, as graphics cards and files have them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.model.skeleton import Skeleton

MAX_INFLUENCES = 8
GREY = (0.72, 0.72, 0.72)


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles of one material."""

    positions: Array
    normals: Array
    uvs: Array
    """From the image's top left."""
    colours: Array
    """sRGB. The image multiplies them."""
    slots: Array
    """(vertices, influences), strongest first: which of the model's `binds` move each vertex."""
    weights: Array
    triangles: Array
    image: bytes = b""
    """As in its file."""
    name: str = ""

    def skinned(self, matrices: Array, every: int = 1) -> tuple[Array, Array]:
        """Positions and normals, from (slots, 3, 4). The normals are not of unit length."""
        blended = np.einsum("vi,viab->vab", self.weights[::every], matrices[self.slots[::every]])
        positions, normals = (
            np.einsum("vab,vb->va", blended[..., :3], v[::every]) for v in (self.positions, self.normals)
        )
        return positions + blended[..., 3], normals


@dataclass(frozen=True, eq=False)
class Model:
    """All that a file shows, in its own units and axes."""

    meshes: tuple[Mesh, ...]
    owners: Array
    """For each slot, its joint, or -1 for the world."""
    binds: Array
    """(slots, 4, 4): from a vertex to its owner's frame."""
    skeleton: Skeleton
    """As the file's takes have it."""
    rests: Array
    """(joints, 4, 4): in the world, as the file was saved."""
    to_stage: Array
    """(3, 3)."""

    @cached_property
    def standing(self) -> Array:
        """(slots, 3, 4): from a vertex to the stage, as the file was saved."""
        return self.to_stage @ (np.concatenate([self.rests, np.eye(4)[None]])[self.owners] @ self.binds)[:, :3]

    @cached_property
    def worn(self) -> tuple[Mesh, ...]:
        """The meshes that joints move."""
        return tuple(mesh for mesh in self.meshes if (self.owners[mesh.slots[:, 0]] >= 0).any())

    @cached_property
    def boxes(self) -> Array:
        """(slots, 4, 8): the corners of a box round each slot's vertices; NaN where it has none."""
        ends = np.full((2, len(self.owners), 3), np.nan, np.float32)
        for mesh in self.meshes:
            vertices, columns = np.nonzero(mesh.weights)
            for end, keep in zip(ends, (np.fmin, np.fmax)):
                keep.at(end, mesh.slots[vertices, columns], mesh.positions[vertices])
        corners = np.where(np.indices((2, 2, 2)).reshape(3, 8), ends[1, ..., None], ends[0, ..., None])
        return np.concatenate([corners, np.ones((len(corners), 1, 8))], axis=1)
