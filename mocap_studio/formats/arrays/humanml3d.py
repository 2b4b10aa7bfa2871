"""HumanML3D's 263 features a frame, which hold 22 joints about a root that is given by its steps."""

from __future__ import annotations

import numpy as np

from mocap_studio.maths import AXES, Array, quaternions

FEATURES, RATE = 263, 20
_LOCAL, _CONTACTS = slice(4, 67), slice(259, 263)


def joint_positions(features: Array) -> Array:
    """From (frames, 263) to (3, 22, frames), in metres with Y up."""
    steps = np.vstack([np.zeros(3), np.nan_to_num(features[:-1, :3])]).T
    heading = quaternions.exp(AXES[1][:, None] * -2 * steps[0].cumsum())  # the feature is of a half angle
    ground = quaternions.rotate(heading, np.array([steps[1], 0 * steps[1], steps[2]])).cumsum(axis=1)
    local = features[:, _LOCAL].reshape(len(features), -1, 3).T
    pelvis = AXES[1][:, None, None] * features[:, 3]
    return np.concatenate([pelvis, quaternions.rotate(heading[:, None], local)], axis=1) + ground[:, None]


def seem_normalised(features: Array) -> bool:
    """Contacts are 0 or 1, and joints above the floor, until a model's mean and deviation are taken out."""
    return bool(
        (features[..., _CONTACTS] < -0.5).mean() > 0.05 or (features[..., _LOCAL][..., 1::3] < -0.3).mean() > 0.1
    )
