"""Values between frames."""

import numpy as np

from mocap_studio.maths import Array, euler, quaternions
from mocap_studio.maths.vectors import unit


def cubic(signal: Array, times: Array) -> Array:
    """A cubic spline through the samples on the last axis, at times in frames. Constants stay exact."""
    from scipy.interpolate import CubicSpline

    if (signal == signal[..., :1]).all():
        return np.repeat(signal[..., :1], len(times), axis=-1)
    return np.ascontiguousarray(CubicSpline(np.arange(signal.shape[-1]), signal, axis=-1)(times))


def euler_angles(angles: Array, order: str, times: Array) -> Array:
    """Euler curves (3, frames) at other times, interpolated as rotations and kept in their Euler solution."""
    nearest = angles[:, np.round(times).astype(int)]
    if (angles == angles[:, :1]).all():
        return nearest
    rotations = unit(cubic(quaternions.continuous(euler.to_quaternions(angles, order)), times))
    written = euler.nearest_curve(rotations, order, nearest)
    return np.where(np.abs(written - nearest) < 1e-9, nearest, written)


def bezier(a: Array | float, b: Array, c: Array, d: Array | float, share: Array) -> Array:
    """The cubic from `a` to `d` with the handles `b` and `c`."""
    rest = 1 - share
    return rest**3 * a + 3 * rest * share * (rest * b + share * c) + share**3 * d
