"""A hand's or foot's offset on an IK layer: three curves in world axes, and the limb that follows them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.maths import Array, ik, quaternions
from mocap_studio.maths.keys.hermite import Keys, shaped
from mocap_studio.model.skeleton import Channel, Vector

OFFSETS = ("ox", "oy", "oz")
"""The kinds of an offset's curves, in the take's units."""
NO_OFFSET = 1e-9


@dataclass(frozen=True)
class Chain:
    """The joints of a limb, by name."""

    upper: str
    lower: str
    end: str
    hinge: Vector
    """The axis that it usually bends about, in the axes of the lower joint's parent.

    It is kept, not measured anew, so that a trim cannot change how a straight limb bends.
    """

    @property
    def joints(self) -> tuple[str, str, str]:
        return self.upper, self.lower, self.end

    @property
    def channels(self) -> list[Channel]:
        return [Channel(self.end, kind) for kind in OFFSETS]

    def renamed(self, name: Callable[[str], str]) -> Chain:
        return replace(self, upper=name(self.upper), lower=name(self.lower), end=name(self.end))


def solved_limbs(points: Array, hinges: Array, offsets: Array) -> tuple[Array, Array]:
    """So that each end moves by its offset and faces as it did. All is in the world; points are (3, joints, n).

    It gives the joints' turns (4, joints, n), and how far each end falls short.
    """
    root, middle, end = points.swapaxes(0, 1)
    bend, swing, shortfall = ik.two_bone(root, middle, end, end + offsets, hinges)
    return np.stack([swing, bend, quaternions.inverse(quaternions.multiply(swing, bend))], axis=1), shortfall


def key_times(curves: Sequence[Keys]) -> Array:
    return np.unique(np.concatenate([keys.times for keys in curves]).round(6))


def combined(curves: Sequence[Keys], factors: Array) -> list[Keys]:
    """Exact weighted sums, keyed wherever one of the curves is. factors: (sums, curves), or (sums, curves, keys)."""
    times = key_times(curves)
    columns = np.array([(keys.at(times), *keys.slopes_at(times)) for keys in curves])
    factors = factors if factors.ndim == 3 else factors[..., None]
    modes = np.max([keys.inserted(times).modes[: len(times)] for keys in curves], axis=0)
    return [shaped(times, *(row[:, None] * columns).sum(axis=0) + 0.0, modes) for row in factors]  # type: ignore[call-arg]
