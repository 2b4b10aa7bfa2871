"""The meshes of a file, made ready to draw."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from mocap_studio.formats.meshes.reading import model_of
from mocap_studio.maths import Array
from mocap_studio.model.mesh import Mesh, Model
from mocap_studio.model.skeleton import Skeleton

SUNK_CM = 0.5
"""A character is tinted where it is further below the floor than this."""
_LARGEST_IMAGE = 2048
_KEPT_FILES = 8
_OUTLINE_POINTS = 2000


@dataclass(frozen=True, eq=False)
class MeshPart:
    """All meshes that share an image, as one."""

    mesh: Mesh
    pixels: Array | None
    """(height, width, RGBA) bytes."""


@dataclass(frozen=True, eq=False)
class SkinnedMesh:
    model: Model
    pieces: tuple[MeshPart, ...]
    boxes: Array
    """As `Model.boxes`."""


@dataclass(frozen=True, eq=False)
class Posed:
    skinned_mesh: SkinnedMesh
    matrices: Array
    """(slots, 3, 4): to the stage."""
    is_set: bool = False

    @property
    def corners(self) -> Array:
        """(3, n): points whose hull holds it."""
        points = (self.matrices @ self.skinned_mesh.boxes).swapaxes(0, 1).reshape(3, -1)
        return points[:, np.isfinite(points[0])]

    @property
    def outline(self) -> Array:
        """(3, n): a sample of its vertices, for the camera to frame."""
        meshes = (piece.mesh for piece in self.skinned_mesh.pieces)
        return np.vstack([m.skinned(self.matrices, len(m.positions) // _OUTLINE_POINTS + 1)[0] for m in meshes]).T


def load_skinned_mesh(path: str, is_set: bool) -> SkinnedMesh:
    """Slow, unless the file is as it was when last read."""
    return _drawn(model_of(path), is_set)


def undressed(character: SkinnedMesh, without: tuple[str, ...]) -> SkinnedMesh:
    """without: the names of meshes. It stays whole if they are all that it has."""
    some_stay = without and any(mesh.name not in without for mesh in character.model.worn)
    return _drawn(character.model, False, without) if some_stay else character


@lru_cache(maxsize=_KEPT_FILES)
def _drawn(model: Model, is_set: bool, without: tuple[str, ...] = ()) -> SkinnedMesh:
    by_image = defaultdict[bytes, list[Mesh]](list)
    for mesh in [_standing(mesh, model) for mesh in model.meshes] if is_set else model.worn:
        if mesh.name not in without:
            by_image[mesh.image].append(mesh)
    pieces = tuple(MeshPart(_joined(meshes), _pixels(image)) for image, meshes in by_image.items())
    drawn = replace(model, meshes=tuple(piece.mesh for piece in pieces))
    return SkinnedMesh(model, pieces, drawn.boxes[:1] if is_set else drawn.boxes)


def of_meshes(meshes: Sequence[Mesh], joints: int) -> SkinnedMesh:
    """Of meshes without images, whose slots are so many joints."""
    whole, still = _joined(meshes), np.tile(np.eye(4), (joints, 1, 1))
    model = Model((whole,), np.arange(joints), still, Skeleton(), still, np.eye(3))
    return SkinnedMesh(model, (MeshPart(whole, None),), model.boxes)


def _standing(mesh: Mesh, model: Model) -> Mesh:
    """On the stage, with its front faces still in front where it is mirrored."""
    (positions, normals), first = mesh.skinned(model.standing), model.standing[mesh.slots[0, 0], :, :3]
    if mesh.slots.shape[1] == 1 and np.ptp(mesh.slots) == 0:
        normals = mesh.normals @ np.linalg.pinv(first)
    triangles, ones = mesh.triangles[:, :: -1 if np.linalg.det(first) < 0 else 1], np.ones((len(positions), 1))
    return replace(
        mesh, positions=positions, normals=normals, slots=(ones * 0).astype(int), weights=ones, triangles=triangles
    )


def _joined(meshes: Sequence[Mesh]) -> Mesh:
    width, starts = max(mesh.slots.shape[1] for mesh in meshes), np.cumsum([0, *(len(m.positions) for m in meshes)])

    def widened(values: Array) -> Array:
        return np.pad(values, ((0, 0), (0, width - values.shape[1])))

    columns = [
        (m.positions, m.normals, m.uvs, m.colours, widened(m.slots), widened(m.weights), m.triangles + start)
        for m, start in zip(meshes, starts)
    ]
    positions, normals, uvs, colours, slots, weights, triangles = map(np.concatenate, zip(*columns))
    return Mesh(positions, normals, uvs, colours, slots, weights, triangles)


def _pixels(data: bytes) -> Array | None:
    image = QImage.fromData(data) if data else QImage()
    if image.isNull():
        return None
    if max(image.width(), image.height()) > _LARGEST_IMAGE:
        size = (min(side, _LARGEST_IMAGE) for side in (image.width(), image.height()))
        image = image.scaled(next(size), next(size), mode=Qt.TransformationMode.SmoothTransformation)
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)
