"""An IK layer through an edit that turns or mirrors the body: its offsets turn too."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.maths.keys.key_fitting import fit_keys
from mocap_studio.model import tracks
from mocap_studio.model.layers import Layer
from mocap_studio.model.offsets import Chain, combined, key_times
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Channel, as_vector
from mocap_studio.model.take import Take

OFFSET_TOLERANCE = 0.05
"""Centimetres, within which keys follow an offset that was worked out on every frame."""


def nudged_takes(bare: Take, edit: Callable[[Take], Take]) -> list[Take]:
    """The edit of the take moved by one unit along each axis, which shows where the edit takes that axis."""
    places = {root: tracks.translations(bare, root) for root in bare.skeleton.roots}
    return [
        edit(tracks.with_tracks(bare, moved={root: own + axis[:, None] for root, own in places.items()}))
        for axis in np.eye(3)
    ]


def carried_offsets(layer: Layer, before: Take, after: Take, nudged: Sequence[Take]) -> Layer:
    """Both takes are without layers. nudged: from `nudged_takes`."""
    curves, chains = dict[Channel, Keys](), []
    for chain in (own for own in layer.chains if after.skeleton.indices.keys() >= set(own.joints)):
        still, *moved = (
            world_pose(one, joints=[one.skeleton.index(chain.end)]).points[:, 0] for one in (after, *nudged)
        )
        axes = (np.stack(moved, axis=1) - still[:, None]).round(9)
        old = [layer.curves[channel] for channel in chain.channels]
        curves.update(zip(chain.channels, _turned(old, axes, OFFSET_TOLERANCE / after.space.cm_per_unit)))
        hinge = axes[..., 0] @ quaternions.rotate(_carrier(before, chain), np.array(chain.hinge))
        hinge = quaternions.rotate(quaternions.inverse(_carrier(after, chain)), hinge)
        chains.append(replace(chain, hinge=as_vector(vectors.unit(hinge))))
    return replace(layer, curves=curves, chains=tuple(chains))


def _carrier(take: Take, chain: Chain) -> Array:
    return world_pose(take, slice(1), [take.skeleton.parents[take.skeleton.index(chain.lower)]]).rotations[:, 0, 0]


def _turned(curves: Sequence[Keys], axes: Array, tolerance: float) -> Sequence[Keys]:
    """axes: (3, 3, frames). Only a turn that changes under an offset needs more keys."""
    if np.abs(axes - np.eye(3)[..., None]).max() < 1e-7:
        return curves
    frames, times = axes.shape[2], key_times(curves)
    wanted = np.einsum("ijf,jf->if", axes, [keys.sampled(frames) for keys in curves])
    return or_fitted(combined(curves, axes[..., times.round().astype(int).clip(0, frames - 1)]), wanted, tolerance)


def or_fitted(curves: Sequence[Keys], wanted: Array, tolerance: float) -> Sequence[Keys]:
    """These curves if they follow the samples (curves, frames); else new ones, keyed at their times and as needed."""
    if np.abs([keys.sampled(wanted.shape[1]) for keys in curves] - wanted).max() <= tolerance:
        return curves
    idle = np.abs(np.diff(wanted)).max(axis=0, initial=0) < 1e-12
    pinned = np.r_[key_times(curves), np.flatnonzero(np.diff(idle)) + 1]  # so that no change stays no change
    return [keys.without_idle_ends() for keys in fit_keys(wanted, tolerance, pinned)]
