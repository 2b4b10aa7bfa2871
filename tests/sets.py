"""Sets made of boxes, in centimetres with Y up."""

import numpy as np

_QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def boxes(*extents):
    """The corners (3, 3, triangles) of boxes, each given by its lowest and highest corner."""
    faces = [(a, b, c) for a, *rest in _QUADS for b, c in (rest[:2], rest[1:])]
    vertices = [np.where(np.indices((2, 2, 2)).reshape(3, 8).T, high, low) for low, high in extents]
    return np.concatenate([one[faces].T for one in vertices], axis=-1).astype(float)


def write_set(path, *extents):
    vertices = boxes(*extents).T.reshape(-1, 3)
    lines = [f"v {x} {y} {z}" for x, y, z in vertices]
    path.write_text("\n".join(lines + [f"f {n} {n + 1} {n + 2}" for n in range(1, len(vertices), 3)]) + "\n")
    return str(path)
