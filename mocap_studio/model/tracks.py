"""One joint's curves as vectors and quaternions, and the way back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from mocap_studio.maths import Array, euler, quaternions
from mocap_studio.model.skeleton import TRANSLATIONS, Channel, rotation_kinds
from mocap_studio.model.take import Take

Frames = slice | Array
ALL = slice(None)
SAME_ROTATION = 1e-10
"""Radians within which a rotation counts as unchanged, and keeps its angles bit for bit."""


def track(take: Take, joint: int, kinds: Sequence[str], frames: Frames = ALL) -> Array:
    """(kinds, frames); a fresh array."""
    name = take.skeleton[joint].name
    return np.array([take.samples(Channel(name, kind))[frames] for kind in kinds])


def translations(take: Take, joint: int, frames: Frames = ALL) -> Array:
    """(3, frames) in the parent's axes and the take's units."""
    return track(take, joint, TRANSLATIONS, frames)


def angles(take: Take, joint: int, frames: Frames = ALL) -> Array:
    """(3, frames) degrees, in the joint's order."""
    return track(take, joint, rotation_kinds(take.skeleton[joint].order), frames)


def rotations(take: Take, joint: int, frames: Frames = ALL) -> Array:
    """(4, frames): the Euler curves as quaternions, without pre- and post-rotation."""
    return euler.to_quaternions(angles(take, joint, frames), take.skeleton[joint].order)


def track_curves(take: Take, joint: int, kinds: Sequence[str], values: Array, start: int = 0) -> dict[Channel, Array]:
    """Whole curves for `Take.with_curves`, with values (kinds, n) written from frame `start`."""
    curves = {}
    for kind, row in zip(kinds, values):
        channel = Channel(take.skeleton[joint].name, kind)
        curves[channel] = np.array(take.samples(channel))
        curves[channel][start : start + len(row)] = row
    return curves


def rotation_curves(take: Take, joint: int, wanted: Array, start: int = 0) -> dict[Channel, Array]:
    """The one way from quaternions (4, n), written from frame `start`, back to a joint's Euler curves.

    Frames whose rotation stays keep their angles; the others are continuous, and join them.
    """
    order, stop = take.skeleton[joint].order, start + wanted.shape[1]
    around = slice(max(start - 1, 0), min(stop + 1, take.frames))
    existing = angles(take, joint, around)
    before = euler.to_quaternions(existing, order)
    after = before.copy()
    after[:, start - around.start : stop - around.start] = wanted
    changed = quaternions.angle(before, after) > SAME_ROTATION
    if not changed.any():
        return {}
    written = euler.nearest_curve(after, order, existing, changed)
    written = np.where(np.abs(written - existing) < 1e-9, existing, written)
    return track_curves(take, joint, rotation_kinds(order), written, around.start)


def with_tracks(
    take: Take,
    turned: Mapping[int, Array] | None = None,
    moved: Mapping[int, Array] | None = None,
    start: int = 0,
) -> Take:
    """With joints' rotations (4, n) and translations (3, n) replaced from frame `start`."""
    curves: dict[Channel, Array] = {}
    for joint, wanted in (turned or {}).items():
        curves |= rotation_curves(take, joint, wanted, start)
    for joint, wanted in (moved or {}).items():
        curves |= track_curves(take, joint, TRANSLATIONS, wanted, start)
    return take.with_curves(curves)
