"""A glTF file's meshes, with their skins and materials."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats.gltf.accessors import WIDTHS, Accessors
from mocap_studio.formats.gltf.container import Container
from mocap_studio.formats.gltf.items import Item
from mocap_studio.formats.gltf.joints import joints_of
from mocap_studio.formats.gltf.nodes import Tree, matrix_of
from mocap_studio.formats.meshes.building import MAX_IMAGE_BYTES, Builder, Material, fans, picked, strongest
from mocap_studio.maths import Array
from mocap_studio.model.mesh import Model
from mocap_studio.progress import Progress, counted, silent

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_GAMMA = 1 / 2.2


def read_gltf(path: Path, progress: Progress) -> Model:
    return _Reader(path).model(progress)


class _Reader:
    def __init__(self, path: Path) -> None:
        self.path, self.container = path, Container(path)
        root, self.accessors = self.container.root, Accessors(self.container)
        self.lists = {
            key: root.children(key)
            for key in ("meshes", "skins", "materials", "textures", "images", "accessors", "bufferViews", "buffers")
        }
        tree = self.tree = Tree(root)
        targets = (
            c.child("target") for animation in root.children("animations") for c in animation.children("channels")
        )
        moved = {t.index("node", len(tree.nodes)) for t in targets if "node" in t and t.get("path", str) != "weights"}
        rig = tree.rig(set[int]().union(*tree.skins), moved)
        self.joints = {node: row for row, node in enumerate(rig.parents)}
        self.rests = {-1: np.diag([*[1 / rig.unit] * 3, 1])}
        for node in tree.depth_first([node for node, parent in enumerate(tree.parents) if parent < 0]):
            self.rests[node] = self.rests[tree.parents[node]] @ matrix_of(tree.nodes[node])
        rests = np.array([self.rests[node] for node in self.joints]).reshape(-1, 4, 4)
        self.builder = Builder(
            path, joints_of(tree.nodes, rig, set(), {}, 1, silent)[0], rests, np.eye(3) * 100 * rig.unit
        )
        self._images, self._skins = dict[str, bytes](), dict[str, Array]()

    def model(self, progress: Progress) -> Model:
        for node in counted([node for node in self.rests if node >= 0 and "mesh" in self.tree.nodes[node]], progress):
            item, loose = self.tree.nodes[node], self._slot(node, np.eye(4))
            slots = self._slots(item.pick("skin", self.lists["skins"])) if "skin" in item else None
            for primitive in item.pick("mesh", self.lists["meshes"]).children("primitives"):
                if primitive.get("mode", int, _TRIANGLES) in (_TRIANGLES, _STRIP, _FAN):
                    self._add(primitive, item.name, slots, loose)
        return self.builder.model()

    def _slot(self, node: int, bind: Array) -> int:
        owner = node
        while owner >= 0 and owner not in self.joints:
            owner = self.tree.parents[owner]
        if owner < 0:
            return self.builder.slot(-1, self.rests[node] @ bind)
        inside = np.eye(4) if owner == node else np.linalg.pinv(self.rests[owner]) @ self.rests[node]
        return self.builder.slot(self.joints[owner], inside @ bind)

    def _slots(self, skin: Item) -> Array:
        if skin.place not in self._skins:
            nodes = skin.indices("joints", len(self.tree.nodes))
            binds = np.tile(np.eye(4), (len(nodes), 1, 1))
            if "inverseBindMatrices" in skin:
                binds = self.accessors.read(skin, "inverseBindMatrices", 16).reshape(-1, 4, 4).swapaxes(1, 2)
            if len(binds) < len(nodes):
                raise skin.error("has fewer bind matrices than joints.")
            self._skins[skin.place] = np.array([self._slot(node, bind) for node, bind in zip(nodes, binds)], int)
        return self._skins[skin.place]

    def _add(self, primitive: Item, title: str, slots: Array | None, loose: int) -> None:
        if any("draco" in name for name in primitive.child("extensions").values):
            raise primitive.error("is compressed with Draco, which cannot be read. Export without compression.")
        attributes, name = primitive.child("attributes"), primitive.place
        positions = self.accessors.read(attributes, "POSITION", 3)
        listed = (
            self.accessors.read(primitive, "indices", 1)[:, 0] if "indices" in primitive else np.arange(len(positions))
        )
        corners = listed[_corners(len(listed), primitive.get("mode", int, _TRIANGLES))].astype(int)

        def by_corner(key: str, width: int) -> Array | None:
            return (
                picked(self.path, name, self.accessors.read(attributes, key, width), corners)
                if key in attributes
                else None
            )

        material, uv_set = self._material(primitive)
        tints = None
        if "COLOR_0" in attributes:
            kind = attributes.pick("COLOR_0", self.lists["accessors"]).get("type", str)
            tints = by_corner("COLOR_0", max(WIDTHS.get(kind, 3), 3))
        tints = None if tints is None else tints[:, :3].clip(0) ** _GAMMA
        skin = (
            self._skin(attributes, len(positions), slots, loose)
            if slots is not None and "JOINTS_0" in attributes
            else loose
        )
        self.builder.add(
            title or name,
            positions,
            corners,
            skin,
            material,
            by_corner("NORMAL", 3),
            by_corner(f"TEXCOORD_{uv_set}", 2),
            tints,
        )

    def _skin(self, attributes: Item, count: int, slots: Array, loose: int) -> tuple[Array, Array]:
        sets = [number for number in range(4) if f"JOINTS_{number}" in attributes]
        read = [
            self.accessors.read(attributes, f"{key}_{number}", 4) for key in ("JOINTS", "WEIGHTS") for number in sets
        ]
        if any(len(values) != count for values in read):
            raise attributes.error("need as many joints and weights as positions.")
        joints, weights = np.hstack(read[: len(sets)]), np.hstack(read[len(sets) :])
        vertices, columns = np.nonzero(weights)
        own = picked(self.path, attributes.place, slots, joints[vertices, columns])
        return strongest(count, vertices, own, weights[vertices, columns], loose)

    def _material(self, primitive: Item) -> tuple[Material, int]:
        """And which set of texture coordinates it uses."""
        if "material" not in primitive:
            return Material(), 0
        surface = primitive.pick("material", self.lists["materials"]).child("pbrMetallicRoughness")
        colour = (surface.numbers("baseColorFactor", (1, 1, 1, 1))[:3].clip(0) ** _GAMMA).tolist()
        used = surface.child("baseColorTexture")
        try:
            image = self._image(used.pick("index", self.lists["textures"]).pick("source", self.lists["images"]))
        except FileError:  # There is none, or it is lost: the colour will do.
            image = b""
        return Material(colour, image), used.get("texCoord", int, 0)

    def _image(self, image: Item) -> bytes:
        if image.place not in self._images:
            if "uri" in image:
                data = self.container.bytes_of(
                    Item(self.path, image.place, image.values | {"byteLength": MAX_IMAGE_BYTES})
                )
            else:
                view = image.pick("bufferView", self.lists["bufferViews"])
                data = self.container.bytes_of(view.pick("buffer", self.lists["buffers"]))
                data = data[view.get("byteOffset", int, 0) :][: view.get("byteLength", int)]
            self.accessors.spend(image, len(data), "an image")
            self._images[image.place] = bytes(data)
        return self._images[image.place]


def _corners(count: int, mode: int) -> Array:
    if mode == _FAN:
        return fans(np.array([count]))[0].ravel()
    if mode == _STRIP:
        first = np.arange(count - 2)
        return np.column_stack([first, first + 1 + first % 2, first + 2 - first % 2]).ravel()
    return np.arange(count - count % 3)
