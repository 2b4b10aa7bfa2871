"""The term that keeps capsules apart."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.spacetime.unknowns import Linearised
from mocap_studio.algorithms.volume.capsules import Capsule, nearest
from mocap_studio.maths import Array, vectors


class Apart(NamedTuple):
    """Arrays cover all frames of the motion."""

    mover: Capsule
    obstacle: Capsule
    allowed: Array
    """Centimetres of overlap."""
    path: Array | None = None
    """The obstacle's ends (3, 2, frames), where it is not on this body."""


@dataclass(frozen=True, eq=False)
class Separation:
    pairs: Sequence[Apart]
    tolerance_cm: float

    def residuals(self, body: Linearised) -> tuple[Array, Array]:
        depths, jacobians = _overlaps(body, self.pairs)
        gain = (depths > 0) / self.tolerance_cm
        return depths * gain, jacobians * gain[:, None]


@dataclass(frozen=True, eq=False)
class Touching:
    """Two capsules overlap by no less than is allowed."""

    pair: Apart
    weights: Array
    tolerance_cm: float

    def residuals(self, body: Linearised) -> tuple[Array, Array]:
        depths, jacobians = _overlaps(body, [self.pair])
        gain = (depths < 0) * self.weights[body.frames] / self.tolerance_cm
        return depths * gain, jacobians * gain[:, None]


def _overlaps(body: Linearised, pairs: Sequence[Apart]) -> tuple[Array, Array]:
    """(pairs, frames) beyond what is allowed, and their Jacobian."""

    @cache
    def ends(capsule: Capsule) -> tuple[Array, Array]:
        places, jacobians = zip(*(body.point(capsule.joint, end) for end in capsule.ends.T))
        return np.stack(places, axis=1), np.stack(jacobians, axis=1)

    def pull(normal: Array, jacobians: Array, share: Array) -> Array:
        along = np.einsum("af,aeuf->euf", normal, jacobians)
        return along[0] + share * (along[1] - along[0])

    depths, rows = [], []
    for pair in pairs:
        own, own_jacobians = ends(pair.mover)
        theirs = ends(pair.obstacle)[0] if pair.path is None else pair.path[..., body.frames]
        first, second, way = nearest(own, theirs)
        normal = vectors.unit(way)
        depth = pair.mover.radius(first) + pair.obstacle.radius(second) - vectors.length(way)
        depths.append(depth - pair.allowed[body.frames])
        row = -pull(normal, own_jacobians, first)
        rows.append(row + (pull(normal, ends(pair.obstacle)[1], second) if pair.path is None else 0))
    return np.array(depths), np.array(rows)


@dataclass(frozen=True, eq=False)
class Outside:
    """A point in a joint's axes stays in front of a plane of the set, which may be another on each frame."""

    joint: int
    offset: Array
    normals: Array
    levels: Array
    tolerance_cm: float

    def residuals(self, body: Linearised) -> tuple[Array, Array]:
        (place, jacobian), normals = body.point(self.joint, self.offset), self.normals[:, body.frames]
        clear = vectors.dot(normals, place) - self.levels[body.frames]
        gain = (clear < 0) / self.tolerance_cm
        return (clear * gain)[None], (vectors.dot(normals[:, None], jacobian) * gain)[None]
