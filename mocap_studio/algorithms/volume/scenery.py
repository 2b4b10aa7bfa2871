"""The surface of a set, on the stage: centimetres, Y up. Sets are seldom closed, so a face's normal tells the side."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.vectors import cross, dot, length
from mocap_studio.model.mesh import Model

if TYPE_CHECKING:
    from scipy.spatial import KDTree

OVERHEAD_CM = 20.0
"""What is further above a point is a ceiling, not what it has sunk into."""
_SPACING_CM, _MOST_SAMPLES, _CANDIDATES, _BATCH = 8.0, 60_000, 12, 4096
_STEEPEST = np.cos(np.radians(50))
_TIE_CM = 1e-4


class Surface:
    def __init__(self, corners: Array) -> None:
        """corners: (3, 3 corners, triangles), anticlockwise from outside. Some must have an area."""
        normals = _areas(corners)
        sizes = length(normals)
        self.corners, self.normals = corners[..., sizes > 0], normals[:, sizes > 0] / sizes[sizes > 0]
        self._samples, self._owners, self._spacing = _sampled(self.corners)

    @classmethod
    def of(cls, models: Iterable[Model]) -> Surface | None:
        """None where they have no face."""
        parts = [np.zeros((3, 3, 0))]
        for model in models:
            mirrored = np.linalg.det(model.standing[..., :3]) < 0
            for mesh in model.meshes:
                corners = mesh.skinned(model.standing)[0][mesh.triangles].T.astype(float)
                parts.append(np.where(mirrored[mesh.slots[mesh.triangles[:, 0], 0]], corners[:, ::-1], corners))
        corners = np.concatenate(parts, axis=-1)
        return cls(corners) if _areas(corners).any() else None

    def nearest(self, points: Array, within: float = np.inf) -> tuple[Array, Array]:
        """For points (3, ...): the distance (...), negative behind the surface, and the way out of it (3, ...).

        A point that is further than `within` from it, on either side, or is NaN, has infinity and no way.
        """
        flat = points.reshape(3, -1)
        distances, ways = np.full(flat.shape[1], np.inf), np.zeros(flat.shape)
        for batch in _batches(flat):
            found = self._tree.query(flat[:, batch].T, _CANDIDATES, distance_upper_bound=within + self._spacing)
            gaps, samples = map(np.asarray, found)
            near = np.isfinite(gaps[:, 0])
            faces = self._owners[np.where(np.isfinite(gaps), samples, samples[:, :1])[near]]
            distances[batch[near]], ways[:, batch[near]] = self._to_faces(flat[:, batch[near]], faces)
        far = np.abs(distances) > within
        distances[far], ways[:, far] = np.inf, 0
        return distances.reshape(points.shape[1:]), ways.reshape(points.shape)

    def height_beneath(self, points: Array, overhead: float = OVERHEAD_CM) -> Array:
        """(...): of the highest face that could be stood on, up to `overhead` above each point; else -infinity."""
        from scipy.spatial import KDTree

        flat, (tree, owners) = points.reshape(3, -1), self._treads
        heights = np.full(flat.shape[1], -np.inf)
        for batch in _batches(flat):
            pairs = KDTree(flat[::2, batch].T).sparse_distance_matrix(tree, self._spacing, output_type="ndarray")
            asked, faces = np.divmod(np.unique(pairs["i"] * len(self._owners) + owners[pairs["j"]]), len(self._owners))
            corners, normals, places = self.corners[..., faces], self.normals[:, faces], flat[:, batch[asked]]
            rise = dot(corners[:, 0] - places, normals) / normals[1]
            places[1] += rise
            hit = _over_face(places, corners, normals) & (rise <= overhead)
            np.maximum.at(heights, batch[asked[hit]], places[1, hit])
        return heights.reshape(points.shape[1:])

    def _to_faces(self, points: Array, faces: Array) -> tuple[Array, Array]:
        """faces: (points, candidates)."""
        normals = self.normals[:, faces]
        away = _from_triangles(points[..., None], self.corners[..., faces], normals)
        gaps, sides = length(away), dot(away, normals)
        # Of faces that meet in the nearest edge, only the one that most faces the point tells the side.
        best = np.where(gaps <= gaps.min(axis=1, keepdims=True) + _TIE_CM, np.abs(sides), -1).argmax(axis=1)
        rows = np.arange(len(best))
        signed = np.where(sides[rows, best] < -_TIE_CM, -1, 1) * gaps[rows, best]
        off = np.abs(signed) > _TIE_CM
        return signed, np.where(off, away[:, rows, best] / np.where(off, signed, 1), normals[:, rows, best])

    @cached_property
    def _tree(self) -> KDTree:
        from scipy.spatial import KDTree

        return KDTree(self._samples.T)

    @cached_property
    def _treads(self) -> tuple[KDTree, Array]:
        """The samples of faces that look up, as seen from above, and their faces."""
        from scipy.spatial import KDTree

        level = self.normals[1, self._owners] > _STEEPEST
        return KDTree(self._samples[::2, level].T), self._owners[level]


def _batches(points: Array) -> list[Array]:
    known = np.flatnonzero(np.isfinite(points).all(axis=0))
    return [known[first : first + _BATCH] for first in range(0, len(known), _BATCH)]


def _areas(corners: Array) -> Array:
    return cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2


def _edges(corners: Array) -> Array:
    return np.roll(corners, -1, axis=1) - corners


def _sampled(corners: Array) -> tuple[Array, Array, float]:
    """The middles of small pieces of the triangles, whose they are, and how far a face can be from its nearest."""
    owners, most = np.arange(corners.shape[-1]), corners.shape[-1] + _MOST_SAMPLES
    while (longest := (sides := length(_edges(corners))).max()) > _SPACING_CM and len(owners) < most:
        split = sides.max(axis=0) > max(_SPACING_CM, 0.7 * longest)
        order = (sides[:, split].argmax(axis=0) + np.arange(3)[:, None]) % 3
        start, end, apex = np.take_along_axis(corners[..., split], order[None], axis=1).swapaxes(0, 1)
        halves = [np.stack([tip, (start + end) / 2, apex], axis=1) for tip in (start, end)]
        corners = np.concatenate([corners[..., ~split], *halves], axis=-1)
        owners = np.concatenate([owners[~split], owners[split], owners[split]])
    return corners.mean(axis=1), owners, float(longest) * 2 / 3 + _TIE_CM


def _over_face(points: Array, corners: Array, normals: Array) -> Array:
    return np.asarray((dot(cross(_edges(corners), points[:, None] - corners), normals[:, None]) >= -1e-6).all(axis=0))


def _from_triangles(points: Array, corners: Array, normals: Array) -> Array:
    """To each point from the nearest place on its triangle."""
    edges, offsets = _edges(corners), points[:, None] - corners
    away = offsets - edges * np.clip(dot(offsets, edges) / dot(edges, edges), 0, 1)
    from_edge = np.take_along_axis(away, length(away).argmin(axis=0)[None, None], axis=1)[:, 0]
    return np.where(_over_face(points, corners, normals), normals * dot(offsets[:, 0], normals), from_edge)
