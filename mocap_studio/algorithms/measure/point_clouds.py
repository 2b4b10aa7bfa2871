"""The distance between poses as point clouds, after the best turn and shift on the ground (Kovar et al. 2002)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mocap_studio.maths import Array

_BLOCK_CELLS = 250_000


@dataclass(frozen=True)
class Clouds:
    """Y is up. Indexing picks clouds."""

    points: Array
    """(3, points, clouds): centred on the ground, and scaled by the roots of weights that sum to one."""
    centres: Array
    """(3, clouds), at height zero unless they climb."""

    @classmethod
    def of(cls, points: Array, weights: Array, climbing: bool = False) -> Clouds:
        """From points (3, points, clouds) and a weight for each. climbing: they are centred in height too."""
        shares = weights / weights.sum()
        centres = np.einsum("apn,p->an", points, shares) * [[1], [climbing], [1]]
        return cls((points - centres[:, None]) * np.sqrt(shares)[:, None], centres)

    def __len__(self) -> int:
        return self.points.shape[2]

    def __getitem__(self, picked: slice | Array) -> Clouds:
        return Clouds(self.points[..., picked], self.centres[:, picked])


def distance_blocks(a: Clouds, b: Clouds) -> Iterator[tuple[slice, Array]]:
    """The table of `distances`, a few rows at a time, for takes whose whole table would not fit in memory."""
    ground = np.concatenate([b.points[0], b.points[2]])
    sizes = np.einsum("apn,apn->n", b.points, b.points)
    step = max(1, _BLOCK_CELLS // max(1, len(b)))
    for start in range(0, len(a), step):
        rows = slice(start, min(start + step, len(a)))
        x, y, z = own = a.points[..., rows]
        cosines, sines = np.concatenate([x, z]).T @ ground, np.concatenate([-z, x]).T @ ground
        agreement = np.sqrt(cosines**2 + sines**2) + y.T @ b.points[1]
        yield rows, np.sqrt(np.maximum(np.einsum("apn,apn->n", own, own)[:, None] + sizes - 2 * agreement, 0))


def distances(a: Clouds, b: Clouds) -> Array:
    """(a, b) float32: the RMS distance of every pair."""
    table = np.empty((len(a), len(b)), np.float32)
    for rows, block in distance_blocks(a, b):
        table[rows] = block
    return table


def alignment(a: Clouds, b: Clouds) -> tuple[Array, Array, Array]:
    """Pair by pair: the distance, and the yaw about the origin (radians) and then shift (3, n) that lay b on a."""
    (x, _, z), (u, _, w) = a.points, b.points
    yaws = np.arctan2((x * w - z * u).sum(axis=0), (x * u + z * w).sum(axis=0))
    left = np.sqrt(((a.points - yawed(b.points, yaws)) ** 2).sum(axis=(0, 1)))
    return left, yaws, a.centres - yawed(b.centres, yaws)


def yawed(points: Array, yaws: Array | float) -> Array:
    """Points (3, ..., n) turned about Y."""
    (x, y, z), cos, sin = points, np.cos(yaws), np.sin(yaws)
    return np.array(np.broadcast_arrays(x * cos + z * sin, y, z * cos - x * sin))
