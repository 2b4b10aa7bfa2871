"""Where a take stands on the stage."""

from __future__ import annotations

import numpy as np

from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.spans import Span
from mocap_studio.model import tracks
from mocap_studio.model.layering import relayered
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take


def floor_height(take: Take, span: Span) -> float:
    """The level that the body stands on, in the take's units: flight and a brief dip do not shift it."""
    skeleton = take.skeleton
    helpers = {joint for root in skeleton.roots for joint in skeleton.trunk(root)[:-1]}
    body = [point for point, joint in enumerate(skeleton.point_joints) if joint not in helpers]
    frames = np.unique(np.linspace(*span, 2000).round().astype(int))
    return float(np.percentile(world_pose(take, frames).points[take.space.up_index, body].min(axis=0), 20))


def placed(take: Take, shift: Array, turn: Array | None = None, pivot: Array | None = None) -> Take:
    """With every root turned in the world about the pivot (3,), then shifted; (4 or 3, frames or 1), in take units."""
    if take.layers:
        return relayered(take, lambda bare: placed(bare, shift, turn, pivot))
    turned, moved = {}, {}
    for root in take.skeleton.roots:
        places = tracks.translations(take, root)
        if turn is not None:
            arms = places if pivot is None else places - pivot[:, None]
            places = places + (quaternions.rotate(turn, arms) - arms)
            pre = np.array(take.skeleton[root].pre_rotation)
            local_turn = quaternions.between(pre, quaternions.multiply(turn, pre))
            turned[root] = quaternions.multiply(local_turn, tracks.rotations(take, root))
        moved[root] = places + shift
    return tracks.with_tracks(take, turned, moved)
