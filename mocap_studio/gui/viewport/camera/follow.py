"""The point that a following camera travels with."""

import numpy as np

from mocap_studio.gui.viewport.scene.bone_shapes import Anatomy
from mocap_studio.gui.viewport.scene.cloud import Cloud
from mocap_studio.maths import Array
from mocap_studio.model.pose import spread_frames, world_pose
from mocap_studio.model.take import Take

_REACH_SECONDS = 0.8
_MOST_FRAMES = 400
_LEVEL_FRAMES = 25
_FREE_RISE = 0.12
"""How far the hips may rise or sink before the camera goes along, in body heights."""


def anchor(take: Take, anatomy: Anatomy, frame: int) -> Array:
    """Where the hips are heading, without their sway and bob. It depends on the frame alone, so scrubbing is steady."""
    reach = min(max(round(_REACH_SECONDS * take.fps), 1), _MOST_FRAMES)
    frames = np.arange(max(frame - reach, 0), min(frame + reach + 1, take.frames))
    sampled = np.concatenate([frames, spread_frames(take, _LEVEL_FRAMES)])
    places = take.space.to_stage(world_pose(take, sampled, [anatomy.hips]).points[:, 0])
    path, level = places[:, : len(frames)], np.sort(places[1, len(frames) :])
    usual = level[len(level) // 2]
    x, y, z = _fitted(path, (frames - frame) / (reach + 1))
    rise, free = y - usual, _FREE_RISE * anatomy.height
    beyond = max(abs(rise) - free, 0.0)
    return np.array([x, usual + np.sign(rise) * beyond**2 / (beyond + free), z])


def cloud_anchor(cloud: Cloud, frame: int) -> Array | None:
    """The same on the floor, for the middle of markers and rigid bodies. None while nothing is seen."""
    reach = max(round(_REACH_SECONDS * cloud.take.fps), 1)
    step = max(reach // 16, 1)
    frames = np.arange(-(-max(frame - reach, 0) // step) * step, min(frame + reach + 1, cloud.take.frames), step)
    spots = cloud.spots(frames)
    counts = np.isfinite(spots[0]).sum(axis=0)
    if not counts.any():
        return None
    middles = np.sort(spots, axis=1)[:, np.maximum(counts - 1, 0) // 2, np.arange(len(frames))]
    times = (frames - frame) / (reach + 1)
    seen = counts > 0
    return _fitted(np.array([np.interp(times, times[seen], row[seen]) for row in middles]), times) * (1, 0, 1)


def _fitted(path: Array, times: Array) -> Array:
    """At time 0, from times between -1 and 1. A fitted line, unlike a mean, does not lag at the ends of the take."""
    weights = (1 - times**2) ** 2
    weights /= weights.sum()
    middle = weights @ times
    spread = weights @ (times - middle) ** 2
    return path @ (weights * (1 - middle * (times - middle) / max(float(spread), 1e-12)))
