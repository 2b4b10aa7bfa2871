"""The models of a new file, which all its takes share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from mocap_studio.formats.fbx.bind_pose import add_bind_pose, step_aside
from mocap_studio.formats.fbx.joints import AS_MATRIX, BY_COMPONENT
from mocap_studio.formats.fbx.nodes import Node, leaf
from mocap_studio.formats.fbx.objects import SCENE_ROOT, Objects, entry, properties
from mocap_studio.formats.fbx.scene import END_SITE, MARKER, ORDERS, ROTATION, SCALING, TRANSLATION, VISIBILITY
from mocap_studio.formats.fbx.shapes import add_shapes, is_weight
from mocap_studio.formats.fbx.user_numbers import property_names, user_number
from mocap_studio.formats.groups import property_holder, written_groups
from mocap_studio.formats.rigs import rest_matrices
from mocap_studio.maths import Array, euler, quaternions
from mocap_studio.model import tracks
from mocap_studio.model.skeleton import NO_ROTATION, SCALES, Joint
from mocap_studio.model.space import Space
from mocap_studio.model.take import Take

_BONE_SIZE_CM = 100 / 3


class Models:
    """Adds them, and keeps their ids."""

    def __init__(self, objects: Objects, takes: Sequence[Take]) -> None:
        self._objects, self._first = objects, takes[0]
        self._inherit = BY_COMPONENT if any(map(_scales_unevenly, takes)) else AS_MATRIX
        self.scalars = property_names(name for take in takes for name in take.scalars)
        """The property of `holder` that each scalar channel is."""
        numbers = list(map(user_number, self.scalars.values()))
        self.joints: list[int] = []
        groups, holder = written_groups(takes[0].skeleton), property_holder(takes[0])
        self._bound: dict[int, Array] = {}
        worlds = rest_matrices(takes[0].skeleton)[1]
        for index, (joint, world) in enumerate(zip(takes[0].skeleton.joints, worlds)):
            if joint.parent >= 0 and any(take.skeleton[index].translates for take in takes):
                world = world + step_aside(worlds[joint.parent], world)
            kind = "Null" if index in groups else "LimbNode"
            self.joints.append(self._joint(joint, kind, world, numbers if index == holder else []))
        if self._bound:
            add_bind_pose(objects, self._bound)
        markers = dict.fromkeys(name for take in takes for name in take.markers)
        self.markers = {name: self._marker(name) for name in markers}
        self.holder = self.joints[holder] if self.joints else self._model("Channels", "Null", numbers) if numbers else 0
        curves = {name for take in takes for name in take.game.curves}
        weights = [name for name in self.scalars if name not in curves and is_weight(name, takes)]
        shapes = add_shapes(objects, [self.scalars[name] for name in weights], self._first.space.cm_per_unit)
        self.shapes = dict(zip(weights, shapes))
        """The blend shape that a scalar channel is as well."""

    def _joint(self, joint: Joint, kind: str, world: Array, numbers: Sequence[Node]) -> int:
        entries = [
            entry("RotationActive", "bool", 1),
            entry("RotationOrder", "enum", ORDERS.index(joint.order)),
            *_fixed_rotations(joint),
            entry(TRANSLATION, TRANSLATION, *joint.offset, flags="A+" if joint.translates else "A"),
            entry(ROTATION, ROTATION, *_angles(np.array(joint.rest_rotation), joint.order), flags="A+"),
            entry(SCALING, SCALING, *joint.scale, flags="A+" if joint.scales else "A"),
            *numbers,
        ]
        parent = self.joints[joint.parent] if joint.parent >= 0 else SCENE_ROOT
        model = self._model(joint.file_name or joint.name, kind, entries, parent)
        self._bound[model] = world
        for number, tip in enumerate(joint.tips, 1):
            end = [entry(TRANSLATION, TRANSLATION, *tip, flags="A"), entry(END_SITE, "bool", 1, flags="U")]
            site = self._model(f"{joint.name}_End{number if number > 1 else ''}", "LimbNode", end, model)
            self._bound[site] = np.column_stack([world[:, :3], world @ (*tip, 1)])
        return model

    def _marker(self, name: str) -> int:
        place = entry(TRANSLATION, TRANSLATION, 0.0, 0.0, 0.0, flags="A+")
        shown = entry(VISIBILITY, VISIBILITY, 1.0, flags="A+")
        return self._model(name, "Null", [place, shown, entry(MARKER, "bool", 1, flags="U")])

    def _model(self, name: str, kind: str, entries: Iterable[Node], parent: int = SCENE_ROOT) -> int:
        return add_model(self._objects, name, kind, entries, parent, self._inherit, self._first.space)


def add_model(
    objects: Objects, name: str, kind: str, entries: Iterable[Node], parent: int, inherit: int, space: Space
) -> int:
    """A bone or a null. Returns its id."""
    size = properties(entry("Size", "double", _BONE_SIZE_CM / space.cm_per_unit))
    flags = leaf("TypeFlags", "S", "Null" if kind == "Null" else "Skeleton")
    attribute = objects.add("NodeAttribute", name, kind, [size, flags])
    own = properties(entry("InheritType", "enum", inherit), entry("DefaultAttributeIndex", "int", 0), *entries)
    children = [leaf("Version", "I", 232), own, leaf("Shading", "C", 1), leaf("Culling", "S", "CullingOff")]
    model = objects.add("Model", name, kind, children)
    objects.connect(model, parent)
    objects.connect(attribute, model)
    return model


def _scales_unevenly(take: Take) -> bool:
    """Only then do the ways of inheriting differ, and the one that every program knows will not do."""
    scaled = (index for index, joint in enumerate(take.skeleton.joints) if joint.scales)
    return any(np.ptp(tracks.track(take, index, SCALES), axis=0).max() > 1e-5 for index in scaled)


def _fixed_rotations(joint: Joint) -> Iterable[Node]:
    if joint.pre_rotation != NO_ROTATION:
        yield entry("PreRotation", "Vector3D", *_angles(np.array(joint.pre_rotation)))
    if joint.post_rotation != NO_ROTATION:
        yield entry("PostRotation", "Vector3D", *_angles(quaternions.inverse(np.array(joint.post_rotation))))


def _angles(rotation: Array, order: str = ORDERS[0]) -> Array:
    """About X, Y and Z."""
    return euler.from_quaternions(rotation[:, None], order)[[order.index(axis) for axis in "XYZ"], 0].round(10) + 0.0
