"""Generated markers, as a stage would record them on a take of the demo's skeleton."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from mocap_studio.algorithms.markers.marker_sets import SEGMENT_JOINTS, landmarks, subjects_among
from mocap_studio.maths import quaternions
from mocap_studio.model.markers import marker_curves
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.model.take import Take

_EACH_SIDE = "FHD BHD SHO UPA ELB FRM WRA WRB FIN FWT BWT THI KNE SHN ANK HEE TOE MT5"
CMU_NAMES = ("C7", "T10", "CLAV", "STRN", "RBAC", *(side + name for side in "LR" for name in _EACH_SIDE.split()))
_PLACING_CM = 0.5
"""How far from its landmark a marker is stuck."""
_PLATES = {"Arm": (15, 5, -2), "ForeArm": (11, 4, -2), "UpLeg": (7, -24, 5), "Leg": (2, -20, 6)}


def worn_markers(take: Take, roles: Mapping[str, str] | None = None, noise: float = 0.02, seed: int = 0) -> Take:
    """A take of markers alone. roles: by marker name; by default the CMU set. noise: centimetres, on each axis."""
    if roles is None:
        roles = subjects_among(CMU_NAMES, {})[0].roles
    random, pose = np.random.default_rng(seed), world_pose(take)
    positions = np.empty((3, len(roles), take.frames))
    for row, role in enumerate(roles.values()):
        landmark = landmarks()[role]
        name = SEGMENT_JOINTS[landmark.segment]
        if landmark.at is None:
            plate = _PLATES.get(name.removeprefix("Left").removeprefix("Right"), (0, 0, 0))
            offset = (plate + random.uniform(-3, 3, 3)) * (-1 if name.startswith("Right") else 1, 1, 1)
        else:
            offset = landmark.at + random.normal(0, _PLACING_CM, 3)
        joint = take.skeleton.index(name)
        positions[:, row] = pose.positions[:, joint] + quaternions.rotate(pose.rotations[:, joint], offset[:, None])
    curves = marker_curves(roles, positions + random.normal(0, noise, positions.shape))
    return Take(f"{take.name} markers", take.frames, take.timebase, Skeleton(()), curves, take.space)
