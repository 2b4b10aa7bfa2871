"""Fingers, from the 21 points of a hand."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mocap_studio.algorithms.keypoints.figure import Figure, usual
from mocap_studio.algorithms.solver.template_skeleton import NAMES
from mocap_studio.maths import Array, gaps, quaternions, vectors

_FINGERS = ("thumb", "index", "middle", "ring", "pinky")
_THUMB_AT_REST = np.array([0.75, -0.25, 0.6])
_LOW, _HIGH = np.radians([[(-35, -100), (0, -115), (0, -90)], [(35, 35), (0, 10), (0, 20)]])
"""For each joint of a left finger: about Y, which spreads it, and about Z, which lifts it."""


@dataclass(frozen=True, eq=False)
class Finger:
    names: tuple[str, ...]
    """Of its three joints."""
    hand: int
    offsets: Array
    """(3, 4): of the joints, and of the tip."""
    rotations: Array
    """Local, (4, 3, frames)."""


def solve_fingers(paths: Figure, turns: Array, limits: bool) -> Iterator[Finger]:
    """turns: the body's joints in the world, (4, joints, frames). Gaps are bridged in the hand's own axes."""
    for side, sign in (("left", 1), ("right", -1)):
        hand = NAMES.index(f"{side.title()}Hand")
        back, wrist = quaternions.inverse(turns[:, hand]), paths.at(f"{side}-palm", f"{side}-wrist")
        for finger in _FINGERS:
            points = [quaternions.rotate(back, paths.at(f"{side}-{finger}-{n}") - wrist) for n in (1, 2, 3, 4)]
            bones = [end - start for start, end in pairwise(points)]
            lengths = np.array([usual(vectors.length(bone)) for bone in bones])
            if not (lengths > 0).all():
                continue
            along = vectors.unit(_THUMB_AT_REST if finger == "thumb" else np.array([1.0, 0, 0])) * (sign, 1, 1)
            offsets = np.column_stack([[usual(axis) for axis in points[0]], along[:, None] * lengths])
            rotations, above = [], quaternions.identity(turns.shape[2])
            for index, bone in enumerate(bones):
                way = vectors.unit(quaternions.rotate(quaternions.inverse(above), gaps.bridged(bone)))
                if finger == "thumb":
                    rotations.append(quaternions.shortest_arc(np.broadcast_to(along[:, None], way.shape), way))
                else:
                    rotations.append(_bent(way, sign, index, limits))
                above = quaternions.multiply(above, rotations[-1])
            names = tuple(f"{NAMES[hand]}{finger.title()}{n}" for n in (1, 2, 3))
            yield Finger(names, hand, offsets, np.stack(rotations, axis=1))


def _bent(way: Array, sign: int, index: int, limits: bool) -> Array:
    """The rotation that points a joint this way: it curls, and only a knuckle also spreads."""
    x, y, z = way[0] * sign, way[1], way[2]
    # No finger bends back by a right angle, so beyond that it has curled right in.
    curl = (np.arctan2(y, x) - np.pi / 2) % (2 * np.pi) - 1.5 * np.pi
    angles = np.array([-np.arcsin(z.clip(-1, 1)), curl])
    spread, curl = sign * (angles.clip(_LOW[index, :, None], _HIGH[index, :, None]) if limits else angles)
    zero = np.zeros_like(curl)
    return quaternions.multiply(*(quaternions.exp(np.array(v)) for v in ((zero, zero, curl), (zero, spread, zero))))
