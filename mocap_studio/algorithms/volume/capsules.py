"""Capsules on an actor's joints, and how far they are from one another."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.model.body_shape import CapsuleEdit

TRUNK = ("pelvis", "belly", "waist", "ribs", "chest")
"""From the hips up. Each lies across the body, which is wider than deep."""


@dataclass(frozen=True, eq=False)
class Capsule:
    segment: str
    """One of `TRUNK`, `neck` or `head`, or a limb's role such as `left-forearm`."""
    joint: int
    """In the actor's count."""
    ends: Array
    """(3, 2): the centres of its two spheres, in the joint's axes."""
    radii: Array
    """(2)."""

    @property
    def part(self) -> str:
        """Without its side."""
        return self.segment.removeprefix("left-").removeprefix("right-")

    def posed(self, motion: Motion, frames: Array | slice = slice(None)) -> Array:
        """Its ends (3, 2, frames) in the world."""
        turns = motion.orientations[:, self.joint, frames][:, None]
        return motion.positions[:, self.joint, frames][:, None] + quaternions.rotate(turns, self.ends[..., None])

    def point(self, share: Array) -> Array:
        """(3, n) on its axis, in the joint's axes."""
        return self.ends[:, :1] + np.diff(self.ends) * share

    def radius(self, share: Array) -> Array:
        return self.radii[0] + (self.radii[1] - self.radii[0]) * share


def edited(capsules: Iterable[Capsule], edits: Iterable[CapsuleEdit]) -> tuple[Capsule, ...]:
    by_segment = {edit.segment: edit for edit in edits}
    return tuple(
        replace(one, ends=one.ends + np.array(edit.shift)[:, None], radii=one.radii * edit.width)
        if (edit := by_segment.get(one.segment))
        else one
        for one in capsules
    )


class Nearest(NamedTuple):
    """Of two segments, on each frame."""

    first: Array
    second: Array
    """How far along each the nearest points are, from 0 to 1."""
    way: Array
    """(3, frames): from the second's point to the first's."""


def nearest(one: Array, other: Array) -> Nearest:
    """Each is the ends (3, 2, frames) of a segment."""
    u, v, r = one[:, 1] - one[:, 0], other[:, 1] - other[:, 0], one[:, 0] - other[:, 0]
    a, b, c, e, f = (vectors.dot(*pair) for pair in ((u, u), (u, v), (u, r), (v, v), (v, r)))
    a, e = a + 1e-9, e + 1e-9
    # A little pull to the middle keeps the point from leaping along segments that are parallel.
    slack = 1e-3 * a * e
    s = np.clip((b * f - c * e + slack / 2) / (a * e - b * b + slack), 0, 1)
    t = np.clip((b * s + f) / e, 0, 1)
    s = np.clip((b * t - c) / a, 0, 1)
    return Nearest(s, t, r + s * u - t * v)


def overlap(one: Capsule, its_ends: Array, other: Capsule, their_ends: Array) -> Array:
    """(frames): negative where they are apart."""
    found = nearest(its_ends, their_ends)
    return one.radius(found.first) + other.radius(found.second) - vectors.length(found.way)
