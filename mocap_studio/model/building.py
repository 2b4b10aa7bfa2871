"""Takes from what readers find in files."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np

from mocap_studio.maths import Array, euler, gaps, quaternions, vectors
from mocap_studio.model.channels import SEEN
from mocap_studio.model.skeleton import TRANSLATIONS, Channel, Joint, Skeleton, rotation_kinds


def unique_names(names: Iterable[str], stem: str = "Unnamed") -> list[str]:
    """A blank name gets the stem and its number, and a repeated one `#2`, `#3` and so on."""
    given = [name.strip() or f"{stem}{number}" for number, name in enumerate(names, 1)]
    reserved, found = set(given), dict[str, None]()
    for name in given:
        others = (f"{name}#{number}" for number in count(2))
        found[next(n for n in others if n not in found and n not in reserved) if name in found else name] = None
    return list(found)


def euler_curves(name: str, order: str, rotations: Array) -> dict[Channel, Array]:
    """Continuous curves, with angles near zero, for rotations (4, frames)."""
    angles = euler.nearest_curve(rotations, order, np.zeros((3, rotations.shape[1])))
    return {Channel(name, kind): row.copy() for kind, row in zip(rotation_kinds(order), angles)}


def bridged_pose(name: str, positions: Array, rotations: Array) -> tuple[Array, Array, dict[Channel, Array]]:
    """Positions (3, frames) and rotations (4, frames) without their NaN, and the curve that says where those were."""
    seen = gaps.seen(positions) & gaps.seen(rotations) & (vectors.length(np.nan_to_num(rotations)) > 1e-6)
    steady = np.full(rotations.shape, np.nan)
    steady[:, seen] = quaternions.continuous(vectors.unit(rotations[:, seen]))
    whole = gaps.bridged(np.where(seen, positions, np.nan)), vectors.unit(gaps.bridged(steady, quaternions.identity()))
    return *whole, {} if seen.all() else {Channel(name, SEEN): seen.astype(float)}


def free_segments(
    names: Sequence[str], positions: Array, rotations: Array, order: str = "ZXY"
) -> tuple[Skeleton, dict[Channel, Array]]:
    """Rigid bodies, each a root, from world positions (3, bodies, frames) and rotations (4, ...) with NaN in gaps."""
    curves: dict[Channel, Array] = {}
    for row, name in enumerate(names):
        places, turns, seen = bridged_pose(name, positions[:, row], rotations[:, row])
        curves |= {Channel(name, kind): np.array(values) for kind, values in zip(TRANSLATIONS, places)}
        curves |= euler_curves(name, order, turns) | seen
    channels = TRANSLATIONS + rotation_kinds(order)
    return Skeleton(tuple(Joint(name, -1, channels=channels, order=order) for name in names)), curves
