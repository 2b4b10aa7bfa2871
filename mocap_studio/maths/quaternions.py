"""Unit quaternions, (4, ...) as w, x, y, z. A lone quaternion or vector combines with any array of them."""

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.vectors import cross, dot, length, unit


def identity(*shape: int) -> Array:
    quaternions = np.zeros((4, *shape))
    quaternions[0] = 1
    return quaternions


def multiply(a: Array, b: Array) -> Array:
    """The rotation b, then a."""
    aw, ax, ay, az = a
    bw, bx, by, bz = b
    return np.array(
        [
            aw * bw - ax * bx - ay * by - az * bz,
            aw * bx + ax * bw + ay * bz - az * by,
            aw * by - ax * bz + ay * bw + az * bx,
            aw * bz + ax * by - ay * bx + az * bw,
        ]
    )


def inverse(q: Array) -> Array:
    return np.array([q[0], -q[1], -q[2], -q[3]])


def between(a: Array, b: Array) -> Array:
    """The rotation that, applied in a's own axes, gives b."""
    return multiply(inverse(a), b)


def rotate(q: Array, vectors: Array) -> Array:
    twice = 2 * cross(q[1:], vectors)
    turned = q[0] * twice + cross(q[1:], twice)
    for axis in range(3):
        turned[axis] += vectors[axis]
    return turned


def exp(vectors: Array) -> Array:
    """From rotation vectors: the axis times the angle."""
    angles = length(vectors)
    return np.concatenate([np.cos(angles / 2)[None], vectors * (0.5 * np.sinc(angles / (2 * np.pi)))])


def log(q: Array) -> Array:
    """To rotation vectors, the short way round."""
    sine = length(q[1:])
    angles = 2 * np.arctan2(sine, np.abs(q[0]))
    return q[1:] * (np.where(q[0] < 0, -angles, angles) / np.maximum(sine, 1e-300))


def steps(q: Array) -> Array:
    """Of a track (4, frames): the rotation vector from each frame to the next, in that frame's own axes."""
    return log(between(q[:, :-1], q[:, 1:]))


def continuous_log(q: Array) -> Array:
    """Rotation vectors of a track (4, frames) that do not jump when its angle passes pi."""
    q = continuous(q if q[0, 0] >= 0 else -q)
    sine = length(q[1:])
    return q[1:] * (2 * np.arctan2(sine, q[0]) / np.maximum(sine, 1e-300))


def angle(a: Array, b: Array) -> Array:
    """The angle between two rotations, 0 to pi."""
    gap = between(a, b)
    return 2 * np.arctan2(length(gap[1:]), np.abs(gap[0]))


def slerp(a: Array, b: Array, share: Array | float) -> Array:
    """From a (share 0) to b (share 1), the short way."""
    return multiply(a, exp(log(between(a, b)) * share))


def continuous(q: Array) -> Array:
    """The same rotations, with signs chosen so that each frame lies near the one before."""
    signs = np.ones(q.shape[1:])
    if (opposed := dot(q[..., 1:], q[..., :-1]) < 0).any():
        signs[..., 1:] = np.cumprod(np.where(opposed, -1.0, 1.0), axis=-1)
    return q * signs


def shortest_arc(start: Array, end: Array) -> Array:
    """The least rotation that turns one direction into another; the identity if either is zero."""
    start, end = unit(start), unit(end)
    q = np.concatenate([(1 + dot(start, end))[None], cross(start, end)])
    opposed = q[0] < 1e-12
    if opposed.any():
        x, y, z = start
        zero = np.zeros_like(x)
        across = np.where(np.abs(x) > np.abs(z), [zero, -y, x, zero], [zero, zero, -z, y])
        q = np.where(opposed, across.reshape(across.shape + (1,) * (q.ndim - across.ndim)), q)
    return unit(q)


def twist(q: Array, axis: Array) -> Array:
    """The angle by which each rotation turns about a unit axis, -pi to pi."""
    return (2 * np.arctan2(dot(q[1:], axis), q[0]) + np.pi) % (2 * np.pi) - np.pi


def to_matrix(q: Array) -> Array:
    """(3, 3, ...) matrices for column vectors."""
    w, x, y, z = q
    return np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
            [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
            [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)],
        ]
    )


def from_matrix(m: Array) -> Array:
    """Of rotation matrices (3, 3, ...) for column vectors."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = m
    multiples = np.array(
        [
            [1 + xx + yy + zz, zy - yz, xz - zx, yx - xy],
            [zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx],
            [xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy],
            [yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz],
        ]
    )
    largest = np.einsum("aa...->a...", multiples).argmax(axis=0)
    q = np.take_along_axis(multiples, largest[None, None], axis=0)[0]
    return q / np.linalg.norm(q, axis=0)
