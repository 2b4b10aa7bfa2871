"""Where a take stands on the stage."""

from __future__ import annotations

import numpy as np

from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.spans import Span
from mocap_studio.model import tracks
from mocap_studio.model.fixed_points import fixed_points, with_fixed_points
from mocap_studio.model.layer_evaluation import relayered
from mocap_studio.model.markers import marker_curves, marker_positions
from mocap_studio.model.pose import pose_at, world_pose
from mocap_studio.model.take import Take


def floor_height(take: Take, span: Span) -> float:
    """The level that the body stands on, in the take's units: flight and a brief dip do not shift it."""
    skeleton = take.skeleton
    helpers = {joint for root in skeleton.roots for joint in skeleton.trunk(root)[:-1]}
    body = [point for point, joint in enumerate(skeleton.point_joints) if joint not in helpers]
    frames = np.unique(np.linspace(*span, 2000).round().astype(int))
    points = world_pose(take, frames).points[:, body] if body else marker_positions(take, frames)
    lowest = np.fmin.reduce(points[take.space.up_index], axis=0, initial=np.inf)
    return standing_level(lowest)


def standing_level(lowest: Array) -> float:
    """From the height of the lowest point on each frame."""
    return float(np.percentile(lowest[np.isfinite(lowest)], 20)) if np.isfinite(lowest).any() else 0.0


def centre(take: Take, frame: int) -> Array:
    """The first actor's hips; with no skeleton, the middle of the markers when some are first seen from this frame."""
    if len(take.skeleton):
        return pose_at(take, frame).positions[:, take.skeleton.trunk(0)[-1], 0]
    positions = marker_positions(take, slice(frame, None))
    seen = np.isfinite(positions[0])
    first = seen.any(axis=0).argmax()
    return positions[:, seen[:, first], first].mean(axis=1) if seen.any() else np.zeros(3)


def placed(
    take: Take, shift: Array, turn: Array | None = None, pivot: Array | None = None, only: int | None = None
) -> Take:
    """With all turned (4, frames or 1) in the world about the pivot (3,), then shifted (3, frames or 1).

    only: the root of the one actor to place, without the markers.
    """
    if take.layers:
        return relayered(take, lambda bare: placed(bare, shift, turn, pivot, only))
    turned, moved = {}, {}
    for root in take.skeleton.roots if only is None else [only]:
        places = tracks.translations(take, root)
        if turn is not None:
            arms = places if pivot is None else places - pivot[:, None]
            places = places + (quaternions.rotate(turn, arms) - arms)
            pre = np.array(take.skeleton[root].pre_rotation)
            local_turn = quaternions.between(pre, quaternions.multiply(turn, pre))
            turned[root] = quaternions.multiply(local_turn, tracks.rotations(take, root))
        moved[root] = places + shift
    if only is not None:
        return tracks.with_tracks(take, turned, moved)
    markers = marker_positions(take)
    if turn is not None and take.markers:
        arms = markers if pivot is None else markers - pivot[:, None, None]
        markers = markers + (quaternions.rotate(turn[:, None], arms) - arms)
    take = _with_landmarks_placed(take, shift, turn, pivot)
    return tracks.with_tracks(take, turned, moved).with_curves(marker_curves(take.markers, markers + shift[:, None]))


def _with_landmarks_placed(take: Take, shift: Array, turn: Array | None, pivot: Array | None) -> Take:
    """They cannot move over time, so they follow only a placement that is the same on every frame."""
    places = fixed_points(take)
    if not places.size or any(np.ptp(part, axis=1).any() for part in (shift, turn) if part is not None):
        return take
    if turn is not None:
        arms = places if pivot is None else places - pivot[:, None]
        places = places + (quaternions.rotate(turn[:, :1], arms) - arms)
    return with_fixed_points(take, places + shift[:, :1])
