"""Weighted means of takes on one skeleton: their joints and their contacts. Layers must be flattened."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.contacts import Contact, Point
from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.spans import runs
from mocap_studio.maths.vectors import unit
from mocap_studio.model import tracks
from mocap_studio.model.skeleton import SCALES, TRANSLATIONS, Channel
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, counted, silent

_CONTACT_REACH = 0.15
"""Seconds within which the edges of two takes' contacts are those of one contact."""


def mean_rotations(rotations: Sequence[Array], weights: Array) -> Array:
    """Tracks (4, frames) mixed by weights (tracks, frames) that sum to one, whatever their order.

    Signs are chosen once for each track: frame by frame, they would pop where two tracks are half a turn apart.
    """
    steady = [quaternions.continuous(track) for track in rotations]
    heaviest = steady[weights.sum(axis=1).argmax()]
    steady = [track * np.copysign(1, (track * heaviest).sum()) for track in steady]
    mean = unit(np.sum([w * track for track, w in zip(steady, weights)], axis=0))
    for _ in range(1 if len(steady) == 2 else 3):
        pulls = sum(w * _turn_to(mean, track) for track, w in zip(steady, weights))
        mean = quaternions.multiply(mean, quaternions.exp(np.asarray(pulls)))
    return mean


def _turn_to(mean: Array, track: Array) -> Array:
    """Unlike `quaternions.log`, it keeps to the way round that the signs say."""
    gap = quaternions.between(mean, track)
    return 2 * np.arctan2(np.linalg.norm(gap[1:], axis=0), gap[0]) * unit(gap[1:])


def mean_values(values: Sequence[Array], weights: Array) -> Array:
    """Where all agree, the value stays exact."""
    return values[0] + sum(w * (own - values[0]) for own, w in zip(values[1:], weights[1:]))


def with_mixed_joints(
    take: Take,
    parts: Sequence[Take],
    weights: Array,
    joints: Sequence[int],
    progress: Progress = silent,
) -> Take:
    """With these joints the mix of equally long parts, in their parents' axes."""
    curves: dict[Channel, Array] = {}
    for joint in counted(joints, progress):
        owns = [part.skeleton[joint] for part in parts]
        if any(own.rotates for own in owns):
            mixed = mean_rotations([tracks.rotations(part, joint) for part in parts], weights)
            curves |= tracks.rotation_curves(take, joint, mixed)
        if kinds := [kind for kind in TRANSLATIONS + SCALES if any(kind in own.channels for own in owns)]:
            mixed = mean_values([tracks.track(part, joint, kinds) for part in parts], weights)
            curves |= tracks.track_curves(take, joint, kinds, mixed)
    return take.with_curves(curves)


def mixed_contacts(
    contacts: Sequence[Sequence[Contact]], sources: Array, weights: Array, lengths: Sequence[int], fps: float
) -> tuple[Contact, ...]:
    """Of takes that play at `sources` (takes, frames): contacts that overlap become one, with their edges mixed."""
    found = []
    for joint, part in {contact.point for own in contacts for contact in own}:
        depths = [_depth(own, (joint, part), length, _CONTACT_REACH * fps) for own, length in zip(contacts, lengths)]
        mixed = sum(w * np.interp(at, np.arange(len(d)), d) for d, at, w in zip(depths, sources, weights))
        found += [Contact(joint, start, end, part) for start, end in runs(np.asarray(mixed) > 0) if end > start]
    return tuple(sorted(found))


def _depth(contacts: Sequence[Contact], point: Point, frames: int, reach: float) -> Array:
    """For each frame, how far it lies inside a contact of the point; negative outside."""
    resting = np.zeros(frames, bool)
    for contact in contacts:
        if contact.point == point:
            resting[contact.start : contact.end + 1] = True
    edges = np.concatenate([[-np.inf], np.flatnonzero(np.diff(resting)) + 0.5, [np.inf]])
    numbers = np.arange(frames)
    after = np.searchsorted(edges, numbers)
    return np.where(resting, 1, -1) * np.minimum(np.minimum(edges[after] - numbers, numbers - edges[after - 1]), reach)


def sliced(take: Take, start: int, stop: int) -> Take:
    """Just the curves of some frames, to read from."""
    curves = {channel: samples[start:stop] for channel, samples in take.curves.items()}
    bare = replace(take, keys={}, ranges=(), notes=(), accepted=(), capture_frames=None, contacts=None)
    return replace(bare, frames=stop - start, curves=curves)
