"""Scales that never change, such as the 100 on a rig from Blender."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from mocap_studio.model.skeleton import SCALES, TRANSLATIONS, Channel, Skeleton, as_vector
from mocap_studio.model.take import Take


def without_fixed_scales(take: Take) -> Take:
    """The same poses, with those scales in the lengths of the bones below them. For a take without layers."""
    if all(joint.scale == (1, 1, 1) for joint in take.skeleton.joints):
        return take
    sizes, joints, curves = {-1: np.ones(3)}, [], dict(take.curves)
    for index, joint in enumerate(take.skeleton.joints):
        above, fixed = sizes[joint.parent], np.array([kind not in joint.channels for kind in SCALES])
        sizes[index] = above * np.where(fixed, joint.scale, 1)
        tips = tuple(as_vector(sizes[index] * tip) for tip in joint.tips)
        joints.append(replace(joint, offset=as_vector(above * joint.offset), tips=tips, scale=(1.0, 1.0, 1.0)))
        moved = ((Channel(joint.name, kind), size) for kind, size in zip(TRANSLATIONS, above) if kind in joint.channels)
        curves |= {channel: curves[channel] * size for channel, size in moved}
    return take.with_skeleton(Skeleton(tuple(joints)), curves)
