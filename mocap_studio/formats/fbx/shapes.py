"""Scalar channels as blend shapes. FBX has none without a mesh, so they are on a tiny triangle."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from mocap_studio.formats.fbx.nodes import Node, Packed, block, leaf
from mocap_studio.formats.fbx.objects import SCENE_ROOT, Objects, entry, properties
from mocap_studio.formats.fbx.scene import PERCENT
from mocap_studio.model.channels import VALUE
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take

_MESH, _SIZE_CM = "Shapes", 0.1
_LARGEST_WEIGHT = 2.0


def is_weight(name: str, takes: Iterable[Take]) -> bool:
    """Rather than an angle, a force or the like."""
    curves = (take.curves.get(Channel(name, VALUE), ()) for take in takes)
    return not any((np.abs(samples) > _LARGEST_WEIGHT).any() for samples in curves)


def add_shapes(objects: Objects, names: Sequence[str], cm_per_unit: float) -> list[int]:
    """Returns the id of each one's channel."""
    if not names:
        return []
    corners = leaf("Vertices", "d", Packed.of("d", np.eye(3) * _SIZE_CM / cm_per_unit))
    polygon = leaf("PolygonVertexIndex", "i", Packed.of("i", [0, 1, ~2]))
    layer = block("Layer", [_version(100)], "I", 0)
    mesh = objects.add("Geometry", _MESH, "Mesh", [leaf("GeometryVersion", "I", 124), corners, polygon, layer])
    own = properties(entry("DefaultAttributeIndex", "int", 0))
    model = objects.add("Model", _MESH, "Mesh", [_version(232), own, leaf("Culling", "S", "CullingOff")])
    deformer = objects.add("Deformer", _MESH, "BlendShape", [_version(100)])
    for source, target in ((model, SCENE_ROOT), (mesh, model), (deformer, mesh)):
        objects.connect(source, target)
    moved = [
        _version(100),
        leaf("Indexes", "i", Packed.of("i", [0, 1, 2])),
        corners,
        leaf("Normals", "d", Packed.of("d", np.zeros(9))),
    ]
    weight = [
        _version(100),
        properties(entry(PERCENT, "Number", 0.0, flags="A+")),
        leaf(PERCENT, "D", 0.0),
        leaf("FullWeights", "d", Packed.of("d", [100.0])),
    ]
    channels = []
    for name in names:
        channels.append(objects.add("Deformer", name, "BlendShapeChannel", weight))
        objects.connect(channels[-1], deformer)
        objects.connect(objects.add("Geometry", name, "Shape", moved), channels[-1])
    return channels


def _version(number: int) -> Node:
    return leaf("Version", "I", number)
