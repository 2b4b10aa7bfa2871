"""Moving nodes as joints with Euler curves."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from mocap_studio.formats.gltf.items import Item
from mocap_studio.formats.gltf.nodes import Rig, Transform, is_even, rest_of, without_noise
from mocap_studio.formats.gltf.sampling import unit_rotations
from mocap_studio.maths import Array, euler, quaternions
from mocap_studio.model.building import euler_curves, unique_names
from mocap_studio.model.skeleton import (
    KINDS,
    ROTATIONS,
    SCALES,
    TRANSLATIONS,
    Channel,
    Joint,
    Skeleton,
    as_quaternion,
    as_vector,
)
from mocap_studio.progress import Progress, counted

_STILL_METRES, _STILL_DEGREES = 1e-6, 1e-4
"""Less movement than this is the noise of single precision."""


def joints_of(
    nodes: list[Item],
    rig: Rig,
    groups: set[int],
    motion: Mapping[int, Mapping[str, Array]],
    frames: int,
    progress: Progress,
) -> tuple[Skeleton, dict[Channel, Array], bool]:
    """motion: samples by node and path. Also says whether an uneven scale had to be made up for."""
    rests = {node: rest_of(nodes[node]) for node in rig.parents}
    poses = {node: replace(rest, **motion.get(node, {})) for node, rest in rests.items()}
    for top, above in rig.above.items():
        in_units = Transform(above.translation / rig.unit, above.rotation, np.ones((3, 1)))
        rests[top], poses[top] = in_units.over(rests[top]), in_units.over(poses[top])
    sheared = any(parent >= 0 and not is_even(poses[parent].scale) for parent in rig.parents.values())
    if sheared:
        rests, poses = _unsheared(rig, rests), _unsheared(rig, poses)
    names = unique_names([nodes[node].name or f"Node{node}" for node in rig.parents])
    places = {-1: -1} | {node: index for index, node in enumerate(rig.parents)}
    joints, curves = [], dict[Channel, Array]()
    for node, name in counted(list(zip(rig.parents, names)), progress):
        joint = _joint(nodes[node], name, places[rig.parents[node]], rests[node])
        joint, own = _animated(joint, poses[node], frames, _STILL_METRES / rig.unit)
        joints.append(replace(joint, is_group=node in groups))
        curves |= own
    return Skeleton(tuple(joints)), curves, sheared


def _joint(node: Item, name: str, parent: int, rest: Transform) -> Joint:
    """The rest rotation is the pre-rotation, so that curves of zero give the rest pose, unless we noted another."""
    ours = node.ours
    order, listed = ours.get("order", str, "ZXY"), ours.get("channels", list, [])
    if order not in euler.ORDERS or not all(kind in KINDS for kind in listed):
        raise ours.error("has an unknown rotation order or channel.")
    post, own = (
        unit_rotations(np.roll(ours.numbers(key, (0, 0, 0, 1)), 1)) for key in ("postRotation", "restRotation")
    )
    joint = Joint(
        name,
        parent,
        as_vector(rest.translation[:, 0]),
        tuple(dict.fromkeys(listed)),
        order,
        tuple(as_vector(site.numbers("translation", (0, 0, 0))) for site in ours.children("endSites")),
        as_quaternion(quaternions.multiply(rest.rotation[:, 0], quaternions.inverse(quaternions.multiply(own, post)))),
        as_quaternion(post),
        as_vector(rest.scale[:, 0]),
        node.name if node.name not in ("", name) else None,
        rest_rotation=as_quaternion(own),
    )
    return joint if "channels" in ours else joint.with_channels(ROTATIONS + (TRANSLATIONS if parent < 0 else ()))


def _animated(joint: Joint, pose: Transform, frames: int, still: float) -> tuple[Joint, dict[Channel, Array]]:
    """With a channel for all that leaves its rest value."""
    turns = euler_curves(joint.name, joint.order, joint.unoriented(pose.rotation))
    rows = {channel.kind: row for channel, row in turns.items()}
    rows |= dict(zip(TRANSLATIONS + SCALES, (*pose.translation, *without_noise(pose.scale))))
    for kinds, noise in ((TRANSLATIONS, still), (ROTATIONS, _STILL_DEGREES), (SCALES, 1e-5)):
        if any(k not in joint.channels and np.abs(rows[k] - joint.rest_value(k)).max() > noise for k in kinds):
            joint = joint.with_channels(kinds)
    return joint, {Channel(joint.name, kind): np.broadcast_to(rows[kind], frames) + 0.0 for kind in joint.channels}


def _unsheared(rig: Rig, poses: dict[int, Transform]) -> dict[int, Transform]:
    """In glTF an uneven scale shears all below it. A take has no shear, so translations put the joints in place."""
    true, turns, sizes = {-1: np.eye(3)[..., None]}, {-1: quaternions.identity(1)}, {-1: np.ones((3, 1))}
    placed = {}
    for node, parent in rig.parents.items():
        pose = poses[node]
        reach = quaternions.rotate(
            quaternions.inverse(turns[parent]), np.einsum("ab...,b...->a...", true[parent], pose.translation)
        )
        placed[node] = replace(pose, translation=reach / np.where(sizes[parent] == 0, 1, sizes[parent]))
        true[node] = np.einsum("ab...,bc...->ac...", true[parent], quaternions.to_matrix(pose.rotation) * pose.scale)
        turns[node], sizes[node] = quaternions.multiply(turns[parent], pose.rotation), sizes[parent] * pose.scale
    return placed
