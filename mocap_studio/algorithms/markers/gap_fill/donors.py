"""Which markers move with a marker, and the moving axes that three of them give."""

from __future__ import annotations

from itertools import combinations
from typing import NamedTuple

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.rigid import LEAST_WIDTH

_COMPARED_FRAMES = 300
_PER_CM_APART = 0.025


def looseness(points: Array, marker: int, frames: Array) -> Array:
    """For each marker, how much its distance to this one varies over the frames, plus a little for being far."""
    frames = frames[:: -(-len(frames) // _COMPARED_FRAMES)]
    near = points[:, :, frames]
    distances = np.sqrt(((near - near[:, marker, None]) ** 2).sum(axis=0))
    together = np.isfinite(distances)
    counts = np.maximum(together.sum(axis=1), 1)
    mean = np.nansum(distances, axis=1) / counts
    spread = np.sqrt(np.nansum((distances - mean[:, None]) ** 2, axis=1) / counts)
    loose = np.where(counts >= max(2, len(frames) // 10), spread + _PER_CM_APART * mean + 0.01, np.inf)
    loose[marker] = np.inf
    return loose


class Axes(NamedTuple):
    origin: Array
    """(3, frames)"""
    turns: Array | None = None
    """(axis, 3, frames), or None for the world's."""

    def local(self, points: Array) -> Array:
        """Of points (3, frames) or (3, n, frames)."""
        moved = points - (self.origin if points.ndim == 2 else self.origin[:, None])
        return moved if self.turns is None else np.einsum("abf,b...f->a...f", self.turns, moved)

    def world(self, local: Array, columns: Array) -> Array:
        turned = local if self.turns is None else np.einsum("abf,af->bf", self.turns[..., columns], local)
        return np.asarray(turned + self.origin[:, columns])


def triads(donors: Array, most: int) -> list[tuple[tuple[int, ...], Axes]]:
    """Axes from the first threes of the donors (3, n, frames) that do not lie on a line."""
    found = list[tuple[tuple[int, ...], Axes]]()
    for three in sorted(combinations(range(min(donors.shape[1], 7)), 3), key=lambda three: three[::-1]):
        origin, second, third = (donors[:, index] for index in three)
        along, reach = _unit(second - origin)
        side, width = _unit(third - origin - along * ((third - origin) * along).sum(axis=0))
        if not (np.minimum(reach, width) < 2 * LEAST_WIDTH).any():
            found.append((three, Axes(origin, np.array([along, side, np.cross(along, side, axis=0)]))))
        if len(found) == most:
            break
    return found


def _unit(vectors: Array) -> tuple[Array, Array]:
    lengths = np.sqrt((vectors**2).sum(axis=0))
    return vectors / np.maximum(lengths, 1e-12), lengths
