"""The pose in which a skin is bound: each model's matrix in the world."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from mocap_studio.formats.fbx.nodes import Node, Packed, block, leaf
from mocap_studio.formats.fbx.objects import Objects
from mocap_studio.maths import Array, vectors

BIND_POSE = "BindPose"
_ASIDE = 1e-5
"""Of a bone's length."""


def add_bind_pose(objects: Objects, matrices: Mapping[int, Array]) -> None:
    """matrices: by the id of their model."""
    head = [leaf("Type", "S", BIND_POSE), leaf("Version", "I", 100), leaf("NbPoseNodes", "I", len(matrices))]
    objects.add("Pose", BIND_POSE, BIND_POSE, [*head, *map(pose_node, matrices, matrices.values())])


def bound_in(pose: Node) -> dict[float, Array]:
    """The matrices, by the id of their model."""
    stated = {one.child("Node").number(): one.child("Matrix").array() for one in pose.all("PoseNode")}
    return {model: numbers.reshape(4, 4).T for model, numbers in stated.items() if len(numbers) == 16}


def step_aside(parent: Array, child: Array) -> Array:
    """What to add to a sliding child's matrix.

    Blender welds a bone that is bound exactly on its parent's Y axis, as hips above a root are, and drops its slide.
    """
    step, way = np.zeros((4, 4)), child[:3, 3] - parent[:3, 3]
    if vectors.length(vectors.unit(way) - vectors.unit(parent[:3, 1])) < _ASIDE:
        step[:3, 3] = vectors.unit(parent[:3, 0]) * vectors.length(way) * _ASIDE
    return step


def pose_node(model: int, matrix: Array) -> Node:
    return block("PoseNode", [leaf("Node", "L", model), leaf("Matrix", "d", Packed.of("d", matrix.T))])
