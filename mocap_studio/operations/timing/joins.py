"""Hiding the jump where frames meet that were not neighbours."""

from __future__ import annotations

import numpy as np

from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.spans import ease
from mocap_studio.model import tracks
from mocap_studio.model.take import Take


def eased_join(take: Take, seam: int, source: Take, expected: int, seconds: float, carry_travel: bool) -> Take:
    """Meet halfway between frame `seam` and the frame of `source` that was due there, and fade that out both ways.

    The detail on either side survives. With `carry_travel`, all later frames move along the ground to where the
    body had got to, rather than being pulled back to where they were captured.
    """
    reach = seconds * take.fps
    offsets = np.arange(take.frames) - seam
    shares = np.where(offsets < 0, -0.5, 0.5) * ease(1 - np.abs(offsets) / reach) if reach else 0.0 * offsets
    near = slice(max(0, int(seam - reach)), int(seam + reach) + 1)
    here, due = np.array([seam]), np.array([expected])
    on_ground = (1 - take.space.up_vector)[:, None] * carry_travel
    trunks = {joint for root in take.skeleton.roots for joint in take.skeleton.trunk(root)}
    turned: dict[int, Array] = {}
    moved: dict[int, Array] = {}
    for index, joint in enumerate(take.skeleton.joints):
        if joint.rotates:
            gap = quaternions.between(tracks.rotations(take, index, here), tracks.rotations(source, index, due))
            turns = quaternions.exp(quaternions.log(gap) * shares[near])
            turned[index] = quaternions.multiply(tracks.rotations(take, index, near), turns)
        if joint.translates:
            gap = tracks.translations(source, index, due) - tracks.translations(take, index, here)
            carried = gap * on_ground * (index in trunks)
            moved[index] = tracks.translations(take, index) + carried * (offsets >= 0) + (gap - carried) * shares
    return tracks.with_tracks(tracks.with_tracks(take, turned, start=near.start), moved=moved)
