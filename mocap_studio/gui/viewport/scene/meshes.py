"""The shapes of a bone, a head and a box, as triangles: rows of position and normal."""

import numpy as np

from mocap_studio.maths import Array, vectors

BONE_PROFILE = ((0.0, 0.0), (0.2, 1.0), (1.0, 0.26))
"""Distance along the bone, and its girth there."""
_BEVEL = 0.62


def bone() -> Array:
    """A tapered octahedron with bevelled edges that catch the light, from the origin to (0, 1, 0)."""
    side = np.array([1 + 1j * _BEVEL, _BEVEL + 1j]) * 0.9
    ring = np.concatenate([side * 1j**turn for turn in range(5)])[:9]
    profile = [*BONE_PROFILE, (1.0, 0.0)]
    grid = np.array([[ring.real * girth, np.full(9, along), ring.imag * girth] for along, girth in profile])
    corners = _triangles(grid.swapaxes(0, 1))
    normals = vectors.cross(corners[..., 1] - corners[..., 0], corners[..., 2] - corners[..., 0])
    faces = np.concatenate([corners, np.repeat(vectors.unit(normals)[..., None], 3, axis=2)])
    return faces[:, vectors.length(normals) > 1e-9].reshape(6, -1).T


def box() -> Array:
    """The cube from -1 to 1."""
    square = np.array([[-1, -1], [1, -1], [1, 1], [-1, -1], [1, 1], [-1, 1]]).T
    faces = [
        np.vstack(
            [np.roll(rows, axis, axis=0) for rows in ([[side] * 6, *square * [[side], [1]]], [[side] * 6, *square * 0])]
        )
        for axis in range(3)
        for side in (1, -1)
    ]
    return np.hstack(faces).T.astype(float)


def head(rows: int = 14, columns: int = 22) -> Array:
    """An egg that narrows to a chin, facing +Z, about as large as the unit sphere."""
    rise, turn = np.meshgrid(np.linspace(-1, 1, rows + 1) * np.pi / 2, np.linspace(0, 2 * np.pi, columns + 1))

    def surface(rise: Array, turn: Array) -> Array:
        y, girth = np.sin(rise), np.cos(rise) ** 0.88
        jaw = np.minimum(y - 0.25, 0) ** 2
        return np.array(
            [girth * np.cos(turn) * (1 - 0.2 * jaw), y, girth * np.sin(turn) * (1 - 0.2 * jaw) + 0.24 * jaw]
        )

    step = 1e-3
    inside, turn = np.clip(rise.T, step * 2 - np.pi / 2, np.pi / 2 - step * 2), turn.T
    places = surface(inside, turn)
    normals = vectors.cross(surface(inside + step, turn) - places, surface(inside, turn + step) - places)
    return _triangles(np.concatenate([places, vectors.unit(normals)])).reshape(6, -1).T


def _triangles(grid: Array) -> Array:
    """(values, rings, around) as (values, triangles, 3), anticlockwise from outside."""
    a, b, c, d = grid[:, :-1, :-1], grid[:, 1:, :-1], grid[:, 1:, 1:], grid[:, :-1, 1:]
    return np.stack([a, b, c, a, c, d], axis=-1).reshape(len(grid), -1, 3)
