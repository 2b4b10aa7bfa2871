"""Euler angles, (3, ..., frames) in degrees, listed in their order: "ZXY" is Rz·Rx·Ry, with the Z angle first."""

import numpy as np

from mocap_studio.maths import AXES, Array, quaternions

ORDERS = ("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")
LOCK_COSINE = 1e-6
"""Below this cosine of the middle angle, only the sum or difference of the outer angles is known."""
_SWEEPS = 4


def _axes(order: str) -> tuple[int, int, int, int]:
    """The order's three places in a quaternion, and its parity."""
    i, j, k = ("WXYZ".index(axis) for axis in order)
    return i, j, k, 1 if order in "XYZXY" else -1


def to_quaternions(angles: Array, order: str) -> Array:
    i, j, k, parity = _axes(order)
    # One tangent gives both the sine and the cosine of twice its angle, in a fraction of their time.
    sines = np.tan(angles * (np.pi / 720))
    cosines = 2 / (1 + sines * sines)
    sines *= cosines
    cosines -= 1
    (ca, cb, cc), (sa, sb, sc) = cosines, sines
    signed = parity * sc
    cacb, sasb, sacb, casb = ca * cb, sa * sb, sa * cb, ca * sb
    q = np.empty((4, *angles.shape[1:]))
    np.subtract(cacb * cc, sasb * signed, out=q[0, ...])
    np.add(sacb * cc, casb * signed, out=q[i, ...])
    np.subtract(casb * cc, sacb * signed, out=q[j, ...])
    np.add(cacb * sc, parity * sasb * cc, out=q[k, ...])
    return q


def from_quaternions(q: Array, order: str) -> Array:
    """The solution whose middle angle is within 90 degrees. Half sums keep it exact in gimbal lock too."""
    i, j, k, parity = _axes(order)
    sum_sine, sum_cosine = q[i] + parity * q[k], q[0] + q[j]
    gap_sine, gap_cosine = q[i] - parity * q[k], q[0] - q[j]
    half_sum, half_gap = np.arctan2(sum_sine, sum_cosine), np.arctan2(gap_sine, gap_cosine)
    middle = 2 * np.arctan2(np.sqrt(sum_sine**2 + sum_cosine**2), np.sqrt(gap_sine**2 + gap_cosine**2)) - np.pi / 2
    return wrap(np.array([half_sum + half_gap, middle, parity * (half_sum - half_gap)]) * (180 / np.pi))


def wrap(degrees: Array) -> Array:
    """Into -180 to 180."""
    return degrees - 360 * np.round(degrees / 360)


def twin(angles: Array) -> Array:
    """The other angles of the same rotation."""
    return np.array([angles[0] + 180, 180 - angles[1], angles[2] + 180])


def in_lock(angles: Array) -> Array:
    """A mask of the frames in gimbal lock."""
    return np.abs(np.abs(wrap(angles[1])) - 90) < np.degrees(LOCK_COSINE)


def steps(angles: Array) -> Array:
    """How far the curves of one track travel from each frame to the next, summed."""
    return np.abs(np.diff(angles)).sum(axis=0)


def _distance(a: Array, b: Array) -> Array:
    return np.abs(wrap(a - b)).sum(axis=0)


def unwrap(degrees: Array) -> Array:
    """Adds exact multiples of 360, so that a frame which needs none keeps its bits."""
    turns = np.zeros(degrees.shape)
    turns[..., 1:] = np.cumsum(np.round(np.diff(degrees) / 360), axis=-1)
    return degrees - 360 * turns


def _spelt_alike(a: Array, b: Array) -> bool:
    """Whether they are so close on every frame that neither a twin nor a whole turn could bring them closer."""
    return bool(np.abs(a - b).max(initial=0) < 60)


def _least_travel(angles: Array) -> Array:
    if _spelt_alike(angles[:, 1:], angles[:, :-1]):
        return angles.astype(float)
    switches = _distance(twin(angles[:, 1:]), angles[:, :-1]) < _distance(angles[:, 1:], angles[:, :-1])
    switched = np.cumsum(np.r_[False, switches]) % 2 == 1
    return unwrap(np.where(switched, twin(angles), angles))


def continuous(angles: Array, order: str) -> Array:
    """The Euler solution of one track (3, frames) that travels least: no flips, no wraps, and steady through lock."""
    locked = in_lock(angles)
    if not locked.any():
        return _least_travel(angles)
    free = np.flatnonzero(~locked)
    steady = angles.copy()
    last = np.full(locked.sum(), angles[2, 0])
    if len(free):
        steady[:, free] = _least_travel(angles[:, free])
        last = np.interp(np.flatnonzero(locked), free, steady[2, free])
    coupling = _axes(order)[3] * np.sign(np.sin(np.radians(angles[1, locked])))
    steady[0, locked] += coupling * (angles[2, locked] - last)
    steady[2, locked] = last
    return unwrap(steady)


def _respelling(angles: Array, like: Array) -> tuple[Array, Array]:
    """For each frame, whether the twin is the nearer to `like`, and the whole turns then to add."""
    other = twin(angles)
    twinned = _distance(other, like) < _distance(angles, like)
    return twinned, np.round((like - np.where(twinned, other, angles)) / 360)


def nearest_solution(track: Array, like: Array, anchors: Array | None = None) -> Array:
    """A continuous track (3, frames), moved by branch and whole turns to agree with another.

    anchors: a mask of frames that must agree; every other frame follows the anchor before it, or the first.
    With no anchor the whole track takes the solution that suits most frames.
    """
    if _spelt_alike(track, like):
        return track + 0.0
    twinned, turns = _respelling(track, like)
    frames = np.arange(track.shape[1])
    if anchors is not None and anchors.any():
        leaders = np.maximum.accumulate(np.where(anchors, frames, anchors.argmax()))
    else:
        solutions = twinned + 2 * (np.array([1, 4096, 4096**2]) @ turns)
        _, first, counts = np.unique(solutions, return_index=True, return_counts=True)
        leaders = np.full_like(frames, first[counts.argmax()])
    return np.where(twinned[leaders], twin(track), track) + 360 * turns[:, leaders]


def nearest_curve(q: Array, order: str, existing: Array, changed: Array | None = None) -> Array:
    """Rotations (4, frames) as continuous angles that join an existing curve (3, frames).

    changed: a mask of the frames to write; the others keep the existing angles bit for bit. Default: all.
    """
    angles = from_quaternions(q, order)
    if changed is None or changed.all():
        return nearest_solution(continuous(angles, order), existing)
    track = continuous(np.where(changed, angles, existing), order)
    return np.where(changed, nearest_solution(track, existing, ~changed), existing)


def constrained(q: Array, order: str, angles: Array, free: Array) -> Array:
    """Angles (3, frames) with the free ones (a mask of 3) changed, to come as near as they can to some rotations."""
    angles = angles.copy()
    for index in np.tile(np.flatnonzero(free), 1 if free.sum() == 1 else _SWEEPS):
        outer = to_quaternions(angles * (np.arange(3) <= index)[:, None], order)
        inner = to_quaternions(angles * (np.arange(3) > index)[:, None], order)
        left = quaternions.multiply(quaternions.between(outer, q), quaternions.inverse(inner))
        angles[index] += np.degrees(quaternions.twist(left, AXES["XYZ".index(order[index])]))
    return angles
