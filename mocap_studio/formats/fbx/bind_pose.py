"""The pose in which a skin is bound: each model's matrix in the world."""

from __future__ import annotations

from collections.abc import Mapping

from mocap_studio.formats.fbx.nodes import Node, Packed, block, leaf
from mocap_studio.formats.fbx.objects import Objects
from mocap_studio.maths import Array

BIND_POSE = "BindPose"


def add_bind_pose(objects: Objects, matrices: Mapping[int, Array]) -> None:
    """matrices: by the id of their model."""
    head = [leaf("Type", "S", BIND_POSE), leaf("Version", "I", 100), leaf("NbPoseNodes", "I", len(matrices))]
    objects.add("Pose", BIND_POSE, BIND_POSE, [*head, *map(pose_node, matrices, matrices.values())])


def pose_node(model: int, matrix: Array) -> Node:
    return block("PoseNode", [leaf("Node", "L", model), leaf("Matrix", "d", Packed.of("d", matrix.T))])
