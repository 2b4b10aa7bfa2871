"""Vectors with their components on the first axis."""

import numpy as np

from mocap_studio.maths import Array


def dot(a: Array, b: Array) -> Array:
    return np.einsum("i...,i...->...", a, b)


def length(vectors: Array) -> Array:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Array) -> Array:
    """Scaled to length one; a zero vector stays zero."""
    return vectors / np.maximum(length(vectors), 1e-300)


def cross(a: Array, b: Array) -> Array:
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def picked(tracks: Array, rows: Array, frames: Array) -> Array:
    """`tracks[:, rows[:, None], frames]` of contiguous tracks, with each component in one piece, which is quicker."""
    return tracks.reshape(len(tracks), -1).take(rows[:, None] * tracks.shape[2] + frames, axis=1)
