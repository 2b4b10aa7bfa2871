"""The models of a new file, which all its takes share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from mocap_studio.formats.fbx.joints import AS_MATRIX, BY_COMPONENT
from mocap_studio.formats.fbx.nodes import Node, leaf
from mocap_studio.formats.fbx.objects import SCENE_ROOT, Objects, entry, properties
from mocap_studio.formats.fbx.scene import END_SITE, MARKER, ORDERS, ROTATION, SCALING, TRANSLATION, VISIBILITY
from mocap_studio.formats.fbx.shapes import add_shapes, is_weight
from mocap_studio.formats.groups import written_groups
from mocap_studio.maths import Array, euler, quaternions
from mocap_studio.model import tracks
from mocap_studio.model.building import unique_names
from mocap_studio.model.skeleton import NO_ROTATION, SCALES, Joint
from mocap_studio.model.take import Take

_BONE_SIZE_CM = 100 / 3
_RESERVED = (
    TRANSLATION,
    ROTATION,
    SCALING,
    VISIBILITY,
    END_SITE,
    "InheritType",
    "PreRotation",
    "PostRotation",
    "RotationOrder",
    "RotationActive",
    "Show",
    "Freeze",
)


class Models:
    """Adds them, and keeps their ids."""

    def __init__(self, objects: Objects, takes: Sequence[Take]) -> None:
        self._objects, self._first = objects, takes[0]
        self._inherit = BY_COMPONENT if any(map(_scales_unevenly, takes)) else AS_MATRIX
        scalars = list(dict.fromkeys(name for take in takes for name in take.scalars))
        self.scalars = dict(zip(scalars, unique_names([*_RESERVED, *scalars])[len(_RESERVED) :]))
        """The property of `holder` that each scalar channel is."""
        numbers = [entry(name, "Number", 0.0, flags="A+U") for name in self.scalars.values()]
        self.joints: list[int] = []
        groups = written_groups(takes[0].skeleton)
        for index, joint in enumerate(takes[0].skeleton.joints):
            self.joints.append(self._joint(joint, "Null" if index in groups else "LimbNode", [] if index else numbers))
        markers = dict.fromkeys(name for take in takes for name in take.markers)
        self.markers = {name: self._marker(name) for name in markers}
        self.holder = self.joints[0] if self.joints else self._model("Channels", "Null", numbers) if numbers else 0
        weights = [name for name in scalars if is_weight(name, takes)]
        shapes = add_shapes(objects, [self.scalars[name] for name in weights], self._first.space.cm_per_unit)
        self.shapes = dict(zip(weights, shapes))
        """The blend shape that a scalar channel is as well."""

    def _joint(self, joint: Joint, kind: str, numbers: Sequence[Node]) -> int:
        entries = [
            entry("RotationActive", "bool", 1),
            entry("RotationOrder", "enum", ORDERS.index(joint.order)),
            *_fixed_rotations(joint),
            entry(TRANSLATION, TRANSLATION, *joint.offset, flags="A+" if joint.translates else "A"),
            entry(ROTATION, ROTATION, *_rest_angles(self._first, joint), flags="A+"),
            entry(SCALING, SCALING, *joint.scale, flags="A+" if joint.scales else "A"),
            *numbers,
        ]
        parent = self.joints[joint.parent] if joint.parent >= 0 else SCENE_ROOT
        model = self._model(joint.file_name or joint.name, kind, entries, parent)
        for number, tip in enumerate(joint.tips, 1):
            end = [entry(TRANSLATION, TRANSLATION, *tip, flags="A"), entry(END_SITE, "bool", 1, flags="U")]
            self._model(f"{joint.name}_End{number if number > 1 else ''}", "LimbNode", end, model)
        return model

    def _marker(self, name: str) -> int:
        place = entry(TRANSLATION, TRANSLATION, 0.0, 0.0, 0.0, flags="A+")
        shown = entry(VISIBILITY, VISIBILITY, 1.0, flags="A+")
        return self._model(name, "Null", [place, shown, entry(MARKER, "bool", 1, flags="U")])

    def _model(self, name: str, kind: str, entries: Iterable[Node], parent: int = SCENE_ROOT) -> int:
        size = properties(entry("Size", "double", _BONE_SIZE_CM / self._first.space.cm_per_unit))
        flags = leaf("TypeFlags", "S", "Null" if kind == "Null" else "Skeleton")
        attribute = self._objects.add("NodeAttribute", name, kind, [size, flags])
        own = properties(
            entry("InheritType", "enum", self._inherit), entry("DefaultAttributeIndex", "int", 0), *entries
        )
        children = [leaf("Version", "I", 232), own, leaf("Shading", "C", 1), leaf("Culling", "S", "CullingOff")]
        model = self._objects.add("Model", name, kind, children)
        self._objects.connect(model, parent)
        self._objects.connect(attribute, model)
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


def _angles(rotation: Array) -> Array:
    return euler.from_quaternions(rotation[:, None], ORDERS[0])[::-1, 0].round(10) + 0.0


def _rest_angles(take: Take, joint: Joint) -> Sequence[float]:
    """Those of the FBX file that the take came from, while they still mean the same."""
    source = take.extras.get("fbx", {})
    order, *angles = source.get("rest", {}).get(joint.name, [""])
    return angles if (order, source.get("up")) == (joint.order, take.space.up) else (0.0, 0.0, 0.0)
