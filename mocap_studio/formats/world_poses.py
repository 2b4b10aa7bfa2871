"""A skeleton and its contacts, from a file that gives every joint's pose in the world."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from mocap_studio.maths import Array, quaternions, spans
from mocap_studio.model.building import bridged_pose, euler_curves
from mocap_studio.model.contact import Contact, Point
from mocap_studio.model.skeleton import TRANSLATIONS, Channel, Joint, Skeleton, as_vector, rotation_kinds

_ORDER = "ZXY"
_RIGID_METRES = 0.001


def skeleton_from_world(
    parents: Mapping[str, str], positions: Array, rotations: Array, tips: Mapping[str, Array] | None = None
) -> tuple[Skeleton, dict[Channel, Array]]:
    """parents: by name, parents first, "" above a root. positions: (3, joints, frames) in metres. rotations: (4, ...).

    A joint that does not keep its place in its parent gets translation channels.
    """
    rows = {"": -1} | {name: row for row, name in enumerate(parents)}
    poses, joints, curves = dict[str, tuple[Array, Array]](), [], dict[Channel, Array]()
    for name, parent in parents.items():
        places, turns, seen = bridged_pose(name, positions[:, rows[name]], rotations[:, rows[name]])
        poses[name] = places, turns
        if parent:
            origins, axes = poses[parent]
            places = quaternions.rotate(quaternions.inverse(axes), places - origins)
            turns = quaternions.between(axes, turns)
        offset = np.median(places, axis=1) if parent else np.zeros(3)
        moves = not parent or np.abs(places - offset[:, None]).max() > _RIGID_METRES
        channels = TRANSLATIONS * bool(moves) + rotation_kinds(_ORDER)
        ends = (as_vector(tips[name]),) if tips and name in tips else ()
        joints.append(Joint(name, rows[parent], as_vector(offset.round(6)), channels, _ORDER, ends))
        curves |= {Channel(name, kind): row.copy() for kind, row in zip(TRANSLATIONS, places) if moves}
        curves |= euler_curves(name, _ORDER, turns) | seen
    return Skeleton(tuple(joints)), curves


def contacts_from(masks: Mapping[Point, Array]) -> tuple[Contact, ...]:
    found = (Contact(joint, *span, part) for (joint, part), mask in masks.items() for span in spans.runs(mask))
    return tuple(sorted(found))
