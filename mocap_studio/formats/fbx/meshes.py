"""An FBX file's meshes, with their skins and materials."""

from __future__ import annotations

import base64
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from mocap_studio.algorithms.retarget.skin_binding import world_matrices
from mocap_studio.errors import FileError
from mocap_studio.formats.fbx.curves import Grid
from mocap_studio.formats.fbx.evaluation import StackEvaluator
from mocap_studio.formats.fbx.joints import joint_of, with_inherited_scale
from mocap_studio.formats.fbx.node_roles import cast_of, parents_first
from mocap_studio.formats.fbx.nodes import Damaged, Node, Packed, Spelt
from mocap_studio.formats.fbx.old_takes import old_stacks
from mocap_studio.formats.fbx.reader import document_of
from mocap_studio.formats.fbx.scene import ORDERS, VISIBILITY, FbxScene, Item, Stack
from mocap_studio.formats.fbx.settings import settings_of
from mocap_studio.formats.meshes.building import Builder, Material, fans, file_beside, picked, strongest
from mocap_studio.maths import Array, euler, quaternions
from mocap_studio.model.mesh import GREY, Model
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase, exact_rate
from mocap_studio.progress import Progress, counted, part, silent

_COLOUR_INPUTS = ("DiffuseColor", "|baseColor", "|base_color_map", "|TEX_color_map")
"""Of plain materials, and of Maya's and 3ds Max's physical ones."""


def read_fbx(path: Path, progress: Progress) -> Model:
    try:
        return _Reader(path, FbxScene(document_of(path, part(progress, 0, 0.5)))).model(part(progress, 0.5, 1))
    except Damaged as error:
        raise FileError(path, str(error)) from None


class _Reader:
    def __init__(self, path: Path, scene: FbxScene) -> None:
        self.path, self.scene, settings = path, scene, settings_of(scene.document.root)
        cast = cast_of(scene, scene.stacks(silent) if scene.document.version >= 7000 else old_stacks(scene, silent))
        models = parents_first(scene.all("Model"))
        whole = _at_rest(models)
        self.rests = dict(zip(models, world_matrices(whole, 0)))
        self.joints = {model: row for row, model in enumerate(m for m in models if m in cast.joints)}
        joints = (
            replace(joint, name=cast.names[model], parent=self.joints[model.parent] if model.parent else -1)
            for model, joint in zip(models, whole.skeleton.joints)
            if model in self.joints
        )
        rests = np.array([self.rests[model] for model in self.joints]).reshape(-1, 4, 4)
        to_stage = settings.space.stage_axes @ settings.turn * settings.space.cm_per_unit
        self.builder = Builder(path, Skeleton(tuple(joints)), rests, to_stage)
        self._image = cache(partial(_image, path, scene))

    def model(self, progress: Progress) -> Model:
        for model in counted(list(self.rests), progress):
            if model.kind == "Mesh" and model.number(VISIBILITY, 1) and model.number("Show", 1):
                # Before version 7 a model is its own geometry.
                self._add(model, next(iter(self._linked(model, "Geometry")), model))
        return self.builder.model()

    def _linked(self, target: Item, name: str) -> list[Item]:
        return [item for item, _ in self.scene.sources(target, name)]

    def _slot(self, model: Item, bind: Array) -> int:
        owner: Item | None = model
        while owner and owner not in self.joints:
            owner = owner.parent
        if owner is None:
            return self.builder.slot(-1, self.rests[model] @ bind)
        inside = np.eye(4) if owner is model else np.linalg.pinv(self.rests[owner]) @ self.rests[model]
        return self.builder.slot(self.joints[owner], inside @ bind)

    def _add(self, model: Item, geometry: Item) -> None:
        node = geometry.node
        positions, listed = _rows(node.child("Vertices"), 3), _whole(node.child("PolygonVertexIndex"))
        vertices = np.where(listed < 0, ~listed, listed)
        triangles, polygons = fans(np.diff(np.flatnonzero(listed < 0), prepend=-1))
        if not len(triangles):
            return
        corners = triangles.ravel()
        by = {"ByPolygonVertex": corners, "ByPolygon": polygons.repeat(3), "AllSame": corners * 0}
        by |= dict.fromkeys(("ByVertice", "ByVertex", "ByControlPoint"), vertices[corners])
        normals = _layer(node.child("LayerElementNormal"), "Normals", 3, by)
        uvs = _layer(node.child("LayerElementUV"), "UV", 2, by)
        chosen = _layer(node.child("LayerElementMaterial"), "Materials", 1, by)
        materials = [self._material(item) for item in self._linked(model, "Material")] or [Material()]
        numbers = (corners * 0 if chosen is None else np.nan_to_num(chosen[:, 0])).clip(0, len(materials) - 1)
        skin = self._skin(model, geometry, len(positions))
        for number in np.unique(numbers):
            own = numbers == number
            facings, on_image = (
                None if normals is None else normals[own],
                None if uvs is None else uvs[own] * (1, -1) + (0, 1),
            )
            self.builder.add(
                model.name, positions, vertices[corners[own]], skin, materials[int(number)], facings, on_image
            )

    def _skin(self, model: Item, geometry: Item, count: int) -> tuple[Array, Array] | int:
        inner = _geometric(model)
        loose, found = self._slot(model, inner), []
        skins = [item for item in self._linked(geometry, "Deformer") if item.kind == "Skin"]
        for cluster in self._linked(skins[0], "Deformer") if skins else ():
            vertices, weights = _whole(cluster.node.child("Indexes")), _rows(cluster.node.child("Weights"), 1)[:, 0]
            bones, bind = self._linked(cluster, "Model"), _rows(cluster.node.child("Transform"), 4).T
            if bones and len(vertices):
                if len(weights) != len(vertices) or bind.shape != (4, 4):
                    raise cluster.node.damaged("lacks weights or its bind matrix")
                slots = np.full(len(weights), self._slot(bones[0], bind @ inner))
                found.append((picked(self.path, model.name, np.arange(count), vertices), slots, weights))
        if not found:
            return loose
        vertices, slots, weights = map(np.concatenate, zip(*found))
        return strongest(count, vertices, slots, weights, loose)

    def _material(self, material: Item) -> Material:
        for texture, driven in self.scene.sources(material, "Texture"):
            if driven.endswith(_COLOUR_INPUTS) and (image := self._image(texture)):
                return Material((1, 1, 1), image)
        colour = material.vector("DiffuseColor")
        return Material(colour.tolist() if colour.any() else GREY)  # Black is mostly what a lost texture leaves.


def _at_rest(models: list[Item]) -> Take:
    """With every model as a joint."""
    player, rows = (
        StackEvaluator(Stack("", (0, 0), []), Grid(0, 1.0, 1, 30.0)),
        {m: row for row, m in enumerate(models)},
    )
    made = [joint_of(m, str(rows[m]), rows[m.parent] if m.parent else -1, player) for m in models]
    curves = {channel: player.samples(track) for _, own in made for channel, track in own.items()}
    take = Take("", 1, Timebase(exact_rate(30)), Skeleton(tuple(joint for joint, _ in made)), curves)
    return with_inherited_scale(take, models)[0]


def _geometric(model: Item) -> Array:
    """What moves a model's mesh but not its children."""
    turn = quaternions.to_matrix(euler.to_quaternions(model.vector("GeometricRotation")[::-1], ORDERS[0]))
    matrix = np.eye(4)
    matrix[:3, :3] = turn * [model.number("GeometricScaling", 1, axis) for axis in range(3)]
    matrix[:3, 3] = model.vector("GeometricTranslation")
    return matrix


def _rows(node: Node, width: int) -> Array:
    """Before version 7 an array is a plain list of values."""
    if node.values and isinstance(node.values[0], Packed | Spelt):
        values = node.array()
    else:
        values = np.array([node.number(index) for index in range(len(node.values))])
    if len(values) % width:
        raise node.damaged("has a damaged array")
    return values.reshape(-1, width)


def _whole(node: Node) -> Array:
    return _rows(node, 1)[:, 0].astype(int)


def _layer(node: Node, name: str, width: int, by: dict[str, Array]) -> Array | None:
    """Its value at each corner. None if it is missing or does not suit the mesh, which can be drawn without."""
    values, at = _rows(node.child(name), width), by.get(node.child("MappingInformationType").text())
    indices = _whole(node.child(f"{name}Index"))
    if at is not None and len(indices) and node.child("ReferenceInformationType").text() != "Direct":
        at = indices[at].clip(0) if at.max() < len(indices) else None
    return values[at] if at is not None and at.max() < len(values) else None


def _image(path: Path, scene: FbxScene, texture: Item) -> bytes:
    for video, _ in scene.sources(texture, "Video"):
        content = video.node.child("Content").values
        if content and isinstance(content[0], bytes) and content[0]:
            return content[0]
        try:
            if spelt := base64.b64decode("".join(piece for piece in content if isinstance(piece, str))):
                return spelt
        except ValueError:
            continue
    names = (texture.node.child(key).text() for key in ("RelativeFilename", "FileName"))
    return next(filter(None, (file_beside(path, name) for name in names)), b"")
