"""How bodies, and the places of markers on them, differ from the template. Every build is symmetric."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mocap_studio.algorithms.solver.attachment import usual_carriers
from mocap_studio.algorithms.solver.linkage.bundle_adjustment import Shapes
from mocap_studio.algorithms.solver.subject import Performer
from mocap_studio.algorithms.solver.template_skeleton import BONES, NAMES, PARENTS, sideless
from mocap_studio.maths import Array

_SIZE = 0.1
_LENGTH, _GIRTH, _BONE_GIRTH = 0.06, 0.14, 0.03
"""Standard deviations, as shares. A stout body has its markers further out, but hardly its joints."""
_JOINT_CM = {"UpLeg": (0.4, 1, 1), "Shoulder": (0.7, 1, 1), "Head": (0, 0.7, 0.7), "Spine": (0, 0.5, 0.7)}
_TRUNK = ("Hips", "Spine1", "Spine2", "Head")
_TRUNK_PAIR_CM, _LIMB_PAIR_CM = 1.5, 0.8
"""How far a landmark's left and right markers are off together."""
_MARKER_CM = 1.0
CLUSTER_CM = 8.0
_ONE_PIECE = {"Spine": "Spine1"}


def likely_builds(performer: Performer) -> Shapes:
    usual = performer.problem.shape
    ways = [usual * _SIZE, *_stretches(performer, usual), *_shifts(performer, usual)]
    return Shapes(usual, np.concatenate([np.stack(ways, axis=-1), marker_ways(performer, _MARKER_CM)], axis=2))


def marker_ways(performer: Performer, landmark_cm: float, loose: Array | None = None) -> Array:
    """Each marker moves by itself; or only those of the mask `loose`."""
    spread = np.where(performer.on_landmark, landmark_cm, CLUSTER_CM) * (1 if loose is None else loose)
    table = np.tile(np.concatenate([np.zeros(len(NAMES)), spread]), 3)
    return np.diag(table)[:, table > 0].reshape(3, len(table) // 3, -1)


def _stretches(performer: Performer, usual: Array) -> Iterator[Array]:
    """A segment grows along one axis with all that it carries, so straight limbs stay straight."""
    pieces = [_ONE_PIECE.get(name, sideless(name)) for name in NAMES]
    holders = np.array([pieces[joint] for joint in (*PARENTS, *performer.carriers)])
    girth = np.where(np.arange(len(holders)) < len(NAMES), _BONE_GIRTH, _GIRTH)
    for piece, along in {piece: bone.along for piece, bone in zip(pieces, BONES)}.items():
        for axis in range(3):
            yield usual * (holders == piece) * np.eye(3)[:, [axis]] * (_LENGTH if axis == along else girth)


def _shifts(performer: Performer, usual: Array) -> Iterator[Array]:
    """A joint or a landmark moves together with its mirror image."""
    names = [*NAMES, *performer.roles]
    kinds = np.array([sideless(name).removeprefix("left-").removeprefix("right-") for name in names])
    sides = np.array([name.lower().startswith("left") - name.lower().startswith("right") for name in names])
    spreads: dict[str, tuple[float, ...]] = dict(_JOINT_CM)
    for kind, joint, placed in zip(kinds[len(NAMES) :], usual_carriers(performer.roles), performer.on_landmark):
        if placed:
            spreads[kind] = (_TRUNK_PAIR_CM if NAMES[joint] in _TRUNK else _LIMB_PAIR_CM,) * 3
    for kind, spread in spreads.items():
        for axis in range(3):
            way = np.zeros(usual.shape)
            way[axis] = (kinds == kind) * spread[axis] * (sides if axis == 0 else 1)
            yield way
