"""How alike the moments of takes are, in centimetres, wherever they stand and whichever way they face.

`pose_clouds` makes the clouds; `maths.clouds` compares them: `distances`, `distance_blocks` and `alignment`.
"""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.measure.point_clouds import Clouds
from mocap_studio.maths import Array
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take

WINDOW = 0.25
"""Seconds of motion in a cloud, so that poses match only if their velocities do."""
SEARCH_RATE = 30.0
FAR_APART = 12.0
"""Centimetres beyond which a blend of two moments shows."""
_WINDOW_SAMPLES = 5
_LEG_WEIGHT = 2.0


def joint_weights(take: Take) -> dict[int, float]:
    """The main joints of each body, legs counting double: no fingers, face or props. Without a body, all joints."""
    weights: dict[int, float] = {}
    for body in bodies(take):
        weights |= dict.fromkeys(body.roles.values(), 1.0)
        for leg in body.legs:
            weights |= {joint: _LEG_WEIGHT for joint in (leg.lower, leg.end, leg.toe) if joint is not None}
    skeleton = take.skeleton
    helpers = {joint for root in skeleton.roots for joint in skeleton.trunk(root)[:-1]}
    return weights or {joint: 1.0 for joint in range(len(skeleton)) if joint not in helpers}


def search_frames(take: Take, start: int = 0, end: int | None = None, rate: float = SEARCH_RATE) -> Array:
    """Evenly spaced frames from start to end (included), about `rate` a second."""
    return np.arange(start, take.frames if end is None else end + 1, max(1, round(take.fps / rate)))


def pose_clouds(
    take: Take,
    frames: Array,
    weights: Mapping[int, float] | None = None,
    window: float = WINDOW,
    climbing: bool = False,
) -> Clouds:
    """On the stage, a cloud of the motion around each frame. Takes to be compared need the same weights and rate."""
    weights = weights or joint_weights(take)
    offsets = np.unique(np.round(np.linspace(-0.5, 0.5, _WINDOW_SAMPLES) * window * take.fps)).astype(int)
    wanted = np.asarray(frames, int) + offsets[:, None]
    # Past an end, the motion carries on by point reflection: a held pose would look like a stop.
    ends = np.clip(wanted, 0, take.frames - 1)
    mirrored = np.clip(2 * ends - wanted, 0, take.frames - 1)
    posed = np.union1d(ends, mirrored)
    places = take.space.to_stage(world_pose(take, posed, list(weights)).positions)
    points = 2 * places[..., np.searchsorted(posed, ends)] - places[..., np.searchsorted(posed, mirrored)]
    shares = np.repeat(list(weights.values()), len(offsets))
    return Clouds.of(points.reshape(3, len(shares), len(frames)), shares, climbing)


def is_worth_offering(gap: float, best_gap: float) -> bool:
    """A runner-up whose seam would show is of use only if the best is hardly better."""
    return gap <= max(FAR_APART, 1.5 * best_gap)
