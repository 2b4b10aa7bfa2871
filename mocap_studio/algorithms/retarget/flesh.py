"""A character's meshes as the flesh of an actor."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.motion.actor import Actor
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.retarget.skin_binding import fit
from mocap_studio.algorithms.volume.skin import Flesh
from mocap_studio.maths import Array
from mocap_studio.model.body_shape import BodyShape
from mocap_studio.model.mesh import Mesh, Model
from mocap_studio.model.names import words
from mocap_studio.model.take import Take

_NO_FLESH = frozenset(
    [
        "hair",
        "ponytail",
        "braid",
        "cape",
        "cloak",
        "scarf",
        "skirt",
        "tail",
        "wing",
        "wings",
        "hat",
        "weapon",
        "prop",
        "handslot",
        "sword",
        "axe",
        "shield",
        "bow",
        "staff",
        "gun",
    ]
)
_INFLUENCES = 4


def is_left_out(name: str, shape: BodyShape) -> bool:
    """Of a mesh or a joint."""
    return name in shape.left_out or (name not in shape.kept and not _NO_FLESH.isdisjoint(words(name)))


def flesh_of(model: Model, take: Take, actor: Actor) -> Flesh | None:
    """None where the actor does not wear the model."""
    if (binding := fit(model, take)) is None:
        return None
    rows = np.array([actor.rows.get(joint, -1) for joint in binding.joints.tolist()])
    out = np.array([is_left_out(name, take.shape) for name in actor.names]) & actor.carries[actor.hips]
    counts = (rows >= 0) & actor.carries[actor.hips, rows] & ~actor.carries[out].any(axis=0)[rows]
    scales = actor.scales(take, slice(1))[0][..., 0].T[rows] * actor.cm_per_unit
    binds, pieces, start = binding.binds[:, :3] * scales[..., None], [], 0
    for mesh in (mesh for mesh in model.worn if not is_left_out(mesh.name, take.shape)):
        kept = counts[mesh.slots[:, 0]]
        slots, weights = _influences(mesh, kept, rows)
        offsets = np.einsum("viab,vb->avi", binds[slots], np.c_[mesh.positions[kept], np.ones(kept.sum())])
        triangles = (kept.cumsum() - 1 + start)[mesh.triangles[kept[mesh.triangles].all(axis=1)]]
        pieces.append((np.maximum(rows[slots], 0), weights, offsets.transpose(1, 2, 0), triangles))
        start += int(kept.sum())
    if not any(len(piece[3]) for piece in pieces):
        return None
    joints, weights, offsets, triangles = (np.concatenate(parts) for parts in zip(*pieces))
    return Flesh(joints, weights, offsets.transpose(2, 0, 1), triangles)


def _influences(mesh: Mesh, kept: Array, rows: Array) -> tuple[Array, Array]:
    lack = ((0, 0), (0, max(_INFLUENCES - mesh.slots.shape[1], 0)))
    slots, weights = np.pad(mesh.slots[kept], lack, "edge"), np.pad(mesh.weights[kept], lack)
    slots = slots[:, :_INFLUENCES].astype(int)
    weights = weights[:, :_INFLUENCES] * (rows[slots] >= 0)
    return slots, weights / weights.sum(axis=1, keepdims=True)


def at_rest(take: Take, actor: Actor) -> Motion:
    """One frame, in the pose that the character's file shows without animation."""
    turns = np.array([bone.at_rest() for bone in actor.bones]).T[..., None]
    moves = np.array([bone.offset for bone in actor.bones]).T[..., None]
    return Motion(actor, take.fps, 0, turns, moves * actor.scales(take, slice(1))[1] * actor.cm_per_unit)
