"""Puts a character's meshes on a take's skeleton, whose names, units, axes and rest pose may have changed."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import permutations, product

import numpy as np

from mocap_studio.maths import Array, quaternions
from mocap_studio.model.mesh import Model
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import SCALES, Channel, Skeleton
from mocap_studio.model.take import Take

_AXIS_CHANGES = [np.eye(3)[list(o)] * signs for o in permutations(range(3)) for signs in product((1, -1), repeat=3)]
_SAME_AXES = 0.02
"""The mean distance between the directions of two skeletons' bones, within which their joints have the same axes."""
_LEAST_SHARE = 0.5


def world_matrices(take: Take, frame: int) -> Array:
    """(joints, 4, 4), with scale."""
    pose, scales = world_pose(take, np.array([frame])), np.ones((len(take.skeleton) + 1, 3))
    for index, joint in enumerate(take.skeleton.joints):
        own = [take.samples(Channel(joint.name, kind))[frame] for kind in SCALES] if joint.scales else 1
        scales[index] = scales[joint.parent] * own
    matrices = np.tile(np.eye(4), (len(take.skeleton), 1, 1))
    matrices[:, :3, :3] = quaternions.to_matrix(pose.rotations[..., 0]).transpose(2, 0, 1) * scales[:-1, None]
    matrices[:, :3, 3] = pose.positions[..., 0].T
    return matrices


@dataclass(frozen=True, eq=False)
class SkinBinding:
    joints: Array
    """For each of the model's slots, the take's joint."""
    binds: Array
    """(slots, 4, 4): from a vertex to that joint's frame."""
    covered: Array
    """A mask of the take's joints: those of the bodies that wear the mesh."""

    def matrices(self, take: Take, frame: int) -> Array:
        """(slots, 3, 4): from a vertex to the stage."""
        return _to_stage(take) @ (world_matrices(take, frame)[self.joints] @ self.binds)[:, :3]


def fit(model: Model, take: Take) -> SkinBinding | None:
    """None if the skeleton is another character's. A joint that the take lacks rides on the one above it."""
    pairs = _paired(model.skeleton, take.skeleton)
    carriers = _carriers(model.skeleton, pairs)
    used = set(model.owners.tolist()) - {-1}
    if not pairs or not model.worn or np.mean([carriers[joint] >= 0 for joint in used]) < _LEAST_SHARE:
        return None
    frames = _same_axes(model, take, pairs) or _other_axes(model, take, pairs)
    carried = np.array([*carriers, -1])[model.owners]
    carried[carried < 0] = min(pairs)
    rests = np.concatenate([model.rests, np.eye(4)[None]])
    to_carrier = np.linalg.pinv(rests[carried]) @ rests[model.owners]
    to_carrier[carried == model.owners] = np.eye(4)
    binds = np.array([frames[joint] for joint in carried]) @ to_carrier @ model.binds
    joints, skeleton = np.array([pairs[joint] for joint in carried]), take.skeleton
    roots = {skeleton.lineage(joint)[0] for joint in set(joints.tolist())}
    return SkinBinding(
        joints, binds, np.isin(np.arange(len(skeleton)), [j for root in roots for j in skeleton.branch(root)])
    )


def _to_stage(take: Take) -> Array:
    return take.space.stage_axes * take.space.cm_per_unit


def _paired(theirs: Skeleton, ours: Skeleton) -> dict[int, int]:
    """By name, then without namespaces, then by place if the hierarchies are alike."""
    pairs = {joint: ours.indices[name] for joint, name in enumerate(theirs.names) if name in ours.indices}
    taken = set(pairs.values())
    free = {_bare(name): joint for joint, name in reversed(list(enumerate(ours.names))) if joint not in taken}
    for joint, name in enumerate(theirs.names):
        if joint not in pairs and _bare(name) in free:
            pairs[joint] = free.pop(_bare(name))
    if theirs.parents == ours.parents and all(joint == own for joint, own in pairs.items()):
        return {joint: joint for joint in range(len(ours))}
    return dict(sorted(pairs.items()))


def _bare(name: str) -> str:
    return name.rpartition(":")[2].casefold()


def _carriers(skeleton: Skeleton, pairs: dict[int, int]) -> list[int]:
    carriers: list[int] = []
    for joint, parent in enumerate(skeleton.parents):
        carriers.append(joint if joint in pairs else carriers[parent] if parent >= 0 else -1)
    return carriers


def _affine(linear: Array) -> Array:
    matrix = np.eye(4)
    matrix[:3, :3] = linear
    return matrix


def _directions(theirs: Array, ours: Array) -> tuple[Array, Array, Array]:
    """Of the rows that have a length in both, and how many times as long ours are."""
    a, b = (np.linalg.norm(rows.reshape(-1, 3), axis=1, keepdims=True) for rows in (theirs, ours))
    long = ((a > 1e-4 * a.max(initial=0)) & (b > 1e-4 * b.max(initial=0)))[:, 0]
    return theirs.reshape(-1, 3)[long] / a[long], ours.reshape(-1, 3)[long] / b[long], b[long] / a[long]


def _same_axes(model: Model, take: Take, pairs: dict[int, int]) -> dict[int, Array] | None:
    """From each joint's frame in the file to its frame in the take, if one change of units and axes does it.

    The bones tell which: converting a take changes its numbers, and merely declaring its space does not.
    """
    linked = [(j, own) for j, own in pairs.items() if pairs.get(model.skeleton[j].parent) == take.skeleton[own].parent]
    theirs, ours, ratios = _directions(
        np.array([model.skeleton[joint].offset for joint, _ in linked]),
        np.array([take.skeleton[own].offset for _, own in linked]),
    )
    converted = np.linalg.inv(_to_stage(take)) @ model.to_stage
    if not len(ratios):
        return dict.fromkeys(pairs, _affine(converted))
    turns = [converted / np.abs(converted).max(), *(turn for turn in _AXIS_CHANGES if np.linalg.det(turn) > 0)]
    misfits = np.array([np.linalg.norm(theirs @ turn.T - ours, axis=1).mean() for turn in turns])
    if misfits.min() > _SAME_AXES:
        return None
    return dict.fromkeys(pairs, _affine(turns[(misfits < misfits.min() + 1e-4).argmax()] * np.median(ratios)))


def _other_axes(model: Model, take: Take, pairs: dict[int, int]) -> dict[int, Array]:
    """Likewise for another rest pose: each part of the mesh is turned as little as lays it along the take's bones."""
    curves = {
        c: np.array([take.skeleton[take.skeleton.indices[c.target]].rest_value(c.kind)]) for c in take.skeleton.channels
    }
    rests = world_matrices(Take("", 1, take.timebase, take.skeleton, curves), 0)
    carriers = _carriers(model.skeleton, pairs)
    above = {joint: carriers[parent] for joint in pairs if (parent := model.skeleton[joint].parent) >= 0}
    links = np.array([(joint, top) for joint, top in above.items() if top >= 0])
    own = np.vectorize(pairs.get)(links)
    bones = [
        matrices[at[:, 0], :3, 3] - matrices[at[:, 1], :3, 3] for matrices, at in ((model.rests, links), (rests, own))
    ]
    ratios = _directions(*bones)[2]
    scale, upright = np.median(ratios) if len(ratios) else 1.0, np.linalg.inv(_to_stage(take)) @ model.to_stage
    turns, frames = {-1: upright / np.abs(upright).max()}, {}
    for joint in pairs:
        theirs, ours, _ = _directions(*(rows[links[:, 1] == joint] for rows in bones))
        before = turns[above.get(joint, -1)]
        left, _, right = np.linalg.svd(ours.T @ theirs + 1e-3 * before)
        turns[joint] = left * (1, 1, np.linalg.det(left @ right @ before)) @ right
        laid = _affine(turns[joint] * scale)
        laid[:3, 3] = rests[pairs[joint], :3, 3] - laid[:3, :3] @ model.rests[joint, :3, 3]
        frames[joint] = np.linalg.pinv(rests[pairs[joint]]) @ laid @ model.rests[joint]
    return frames
