"""Capsules that fit a character's skin, in its rest pose."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.volume.adult import adult_capsules
from mocap_studio.algorithms.volume.capsules import TRUNK, Capsule
from mocap_studio.algorithms.volume.segments import Bone, Trunk, bones, in_axes_of, owners
from mocap_studio.algorithms.volume.skin import Flesh
from mocap_studio.maths import Array, vectors

_SAMPLES, _FEWEST, _SLICES = 12_000, 30, 5
_SURE_WEIGHT, _EDGE_PERCENT = 0.5, 3


def fitted_capsules(rest: Motion, flesh: Flesh) -> tuple[Capsule, ...]:
    """rest: one frame. A part that has next to no skin gets an adult's."""
    points, owner = _samples(rest, flesh)
    found = {one.segment: one for one in adult_capsules(rest)}
    for bone in bones(rest.actor):
        if (own := points[:, owner == bone.joint]).shape[1] >= _FEWEST:
            found[bone.segment] = _of_bone(rest, bone, in_axes_of(rest, bone.joint, own[..., None]))
    if (own := points[:, owner == rest.actor.hips]).shape[1] >= _SLICES * _FEWEST:
        found |= {one.segment: one for one in _of_trunk(rest, own)}
    return tuple(found.values())


def _samples(rest: Motion, flesh: Flesh) -> tuple[Array, Array]:
    """Points (3, n) evenly over the skin, and the joint of the bone that has most of each one's weight, or -1."""
    samples = flesh.sampled(rest, _SAMPLES)
    bone = owners(rest.actor)[samples.joints]
    summed = ((bone[:, :, None] == bone[:, None]) * samples.weights[:, None]).sum(axis=2)
    owner = np.where(summed.max(axis=1) >= _SURE_WEIGHT, bone[np.arange(_SAMPLES), summed.argmax(axis=1)], -1)
    return samples.posed(rest)[..., 0].astype(float), owner


def _middle_and_half(values: Array) -> tuple[Array, Array]:
    low, high = np.percentile(values, [_EDGE_PERCENT, 100 - _EDGE_PERCENT], axis=-1)
    return (low + high) / 2, (high - low) / 2


def _of_bone(rest: Motion, bone: Bone, points: Array) -> Capsule:
    """A limb's lies along its bone; a head's, hand's or foot's along its longest way."""
    axes = np.linalg.svd(points.T - points.mean(axis=1), full_matrices=False)[2]
    if bone.to is not None:
        way = in_axes_of(rest, bone.joint, rest.positions[:, bone.to])
        axes = np.linalg.svd(way[None])[2]
    axes[0] *= 1 if axes[0] @ (points.mean(axis=1) if bone.to is None else way) >= 0 else -1
    own = axes @ points
    slices = np.array_split(own[:, own[0].argsort()], _SLICES, axis=1)
    along = np.array([np.median(one[0]) for one in slices])
    centres = np.array([_middle_and_half(one[1:])[0] for one in slices])
    radii = np.array([np.median(vectors.length(one[1:] - centre[:, None])) for one, centre in zip(slices, centres)])
    middle, half = _middle_and_half(own[0])
    if bone.to is None:  # its ends are round, so only the middle slices show its girth
        radii[[0, -1]] = radii[[1, -2]]
        reach = max(half - np.median(radii), 0)
        ends = middle + np.array([-reach, reach])
    else:
        ends = np.clip([0, vectors.length(way)], middle - half, middle + half)
        if bone.segment.endswith(("forearm", "shin")):  # its round end would stand out behind the elbow or knee
            ends[0] = min(ends[0] + radii[0], ends.mean())
    *centre, radius = (np.polyval(np.polyfit(along, values, 1), ends) for values in (*centres.T, radii))
    return Capsule(
        bone.segment, bone.joint, axes.T @ np.array([ends, *centre]), np.clip(radius, radii.min(), radii.max())
    )


def _of_trunk(rest: Motion, points: Array) -> list[Capsule]:
    trunk, found = Trunk(rest), []
    up = vectors.unit(trunk.high - trunk.low)[:, 0]
    heights = up @ (points - trunk.low)
    middle, half = _middle_and_half(heights)
    depth = float(_middle_and_half(np.cross(trunk.at(0.5)[2][:, 0], up) @ points)[1])
    # Each is round above and below, so the outer ones keep that far from the trunk's ends.
    inset = min(0.7 * depth, 0.8 * half)
    for segment, height in zip(TRUNK, middle + np.linspace(-1, 1, len(TRUNK)) * (half - inset)):
        joint, centre, left = trunk.at(height / trunk.length)
        axes = np.array([left[:, 0], vectors.unit(np.cross(left[:, 0], up))])
        near = np.abs(heights - height).argsort()[: len(heights) // _SLICES]
        shift, (width, depth) = _middle_and_half(axes @ (points[:, near] - centre))
        radius = min(depth, (width + depth) / 2)
        ends = centre + axes[1:].T * shift[1] + np.outer(axes[0], [-1, 1]) * max(width - radius, 0)
        found.append(Capsule(segment, joint, in_axes_of(rest, joint, ends[..., None]), np.full(2, radius)))
    return found
