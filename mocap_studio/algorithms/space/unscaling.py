"""The same joint positions without scale, for formats that have none or mean something else by it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.model.skeleton import SCALES, TRANSLATIONS, Channel, Skeleton, as_vector
from mocap_studio.model.take import Take

SCALE_WARNING = "the joints' scale was worked into their offsets and positions."


def remove_scale(take: Take) -> Take:
    """Of a take without layers. End sites keep the size that they have on the first frame."""
    if not any(joint.scales for joint in take.skeleton.joints):
        return take
    sizes: dict[int, Array] = {-1: np.ones((3, 1))}
    joints, curves = [], dict(take.curves)
    for index, joint in enumerate(take.skeleton.joints):
        above = sizes[joint.parent]
        sizes[index] = above * [take.samples(Channel(joint.name, kind)) for kind in SCALES] if joint.scales else above
        plain = replace(
            joint,
            offset=as_vector(above[:, 0] * joint.offset),
            tips=tuple(as_vector(sizes[index][:, 0] * tip) for tip in joint.tips),
            channels=tuple(kind for kind in joint.channels if kind not in SCALES),
            scale=(1.0, 1.0, 1.0),
        ).with_channels(TRANSLATIONS if np.ptp(above, axis=1).any() else ())
        for kind, size in zip(TRANSLATIONS, above):
            curves[Channel(joint.name, kind)] = take.samples(Channel(joint.name, kind)) * size
        joints.append(plain)
    skeleton = Skeleton(tuple(joints))
    return take.with_skeleton(skeleton, {channel: curves[channel] for channel in skeleton.channels})


def without_fixed_scales(take: Take) -> Take:
    """The same, for scales that never change, such as the 100 on a rig from Blender; scale curves stay."""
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
