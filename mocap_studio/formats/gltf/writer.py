"""Takes as the animations of a glTF file. Those with the same hierarchy share one skin."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from mocap_studio.algorithms.space.space_change import stood_in
from mocap_studio.algorithms.space.unscaling import SCALE_WARNING, remove_scale
from mocap_studio.errors import FileError
from mocap_studio.formats.base import Output
from mocap_studio.formats.game_notes import is_written, shape_scalars
from mocap_studio.formats.gltf.accessors import FLOAT, WIDTHS
from mocap_studio.formats.gltf.clip_extras import extras_of
from mocap_studio.formats.gltf.container import GENERATOR, write_container
from mocap_studio.formats.gltf.items import OUR_EXTRAS
from mocap_studio.formats.gltf.nodes import is_even
from mocap_studio.formats.groups import written_groups
from mocap_studio.formats.rigs import clip_names, rest_matrices, weights
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.model.layer_evaluation import full_rotations, local_translations
from mocap_studio.model.skeleton import NO_ROTATION, SCALES, Channel, Joint, Skeleton
from mocap_studio.model.space import Space
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, counted, part

Track = tuple[int, str, Array]
"""A node, a path and samples (components, frames)."""
_TYPES = {width: name for name, width in WIDTHS.items()}
_VERTEX_DATA = 34962
_TRIANGLE = np.eye(3) * 0.001


def write(takes: Sequence[Take], output: Output, progress: Progress) -> None:
    takes = [_fitted(take, output) for take in takes]
    kin = defaultdict(list)
    for take in takes:
        kin[_shape(take.skeleton)].append(take.skeleton)
    document = Document()
    for index, (name, take) in enumerate(zip(clip_names(takes), takes)):
        share = part(progress, index / len(takes), (index + 1) / len(takes))
        tracks = _joint_tracks(document, take, kin[_shape(take.skeleton)], share)
        if names := tuple(shape_scalars(take)):
            output.warn("glTF has scalar channels only as morph weights, so they are on a 1 mm triangle, Shapes.")
        elif not len(take.skeleton):
            raise FileError(output.path, f"glTF holds a game's curves only beside joints, and {take.name} has none.")
        shapes = [(document.shapes(names), "weights", weights(take, output, names))] if names else []
        document.animate(name, take, (track for group in (tracks, shapes) for track in group), extras_of(take, output))
    write_container(document.json(), document.pieces, output)


def _shape(skeleton: Skeleton) -> object:
    return skeleton.names, skeleton.parents


def _scales(take: Take, joint: Joint) -> Array:
    return np.array([take.samples(Channel(joint.name, kind)) for kind in SCALES])


def _fitted(take: Take, output: Output) -> Take:
    """In metres with Y up, and without a scale that would shear the joints below it in glTF."""
    joints = zip(take.skeleton.joints, take.skeleton.children)
    if any(joint.scales and below and not is_even(_scales(take, joint)) for joint, below in joints):
        take = remove_scale(take)
        output.warn(SCALE_WARNING)
    return stood_in(take, Space("y", 100.0))


def _joint_tracks(document: Document, take: Take, kin: list[Skeleton], progress: Progress) -> Iterator[Track]:
    """All takes of a skin key the same things, so that a player that switches between them keeps nothing stale."""
    for index, joint in enumerate(counted(take.skeleton.joints, progress)):
        if not is_written(take, index):
            continue
        node = document.first_node(take) + index
        turns = quaternions.continuous(vectors.unit(full_rotations(take, index)))
        yield node, "rotation", np.roll(turns, -1, axis=0)
        if any(other[index].translates or other[index].offset != joint.offset for other in kin):
            yield node, "translation", local_translations(take, index)
        if any(other[index].scales for other in kin):
            yield node, "scale", _scales(take, joint)


def _node(joint: Joint, children: list[int]) -> dict[str, Any]:
    ours = {
        "order": joint.order,
        "channels": joint.channels,
        "endSites": [{"translation": tip} for tip in joint.tips],
    }
    if joint.post_rotation != NO_ROTATION:
        ours["postRotation"] = np.roll(joint.post_rotation, -1).tolist()
    if joint.rest_rotation != NO_ROTATION:
        ours["restRotation"] = np.roll(joint.rest_rotation, -1).tolist()
    node = {
        "name": joint.file_name or joint.name,
        "children": children,
        "translation": joint.offset,
        "rotation": np.roll(vectors.unit(joint.at_rest()), -1).clip(-1, 1).tolist(),
        "scale": joint.scale if joint.scales else None,
        "extras": {OUR_EXTRAS: ours},
    }
    return {key: value for key, value in node.items() if value}


class Document:
    def __init__(self) -> None:
        self.pieces: list[bytes] = []
        self.lists: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
        self._skins, self._shapes = dict[object, int](), dict[tuple[str, ...], int]()
        self._first_nodes: dict[int, int] = {}
        self._scene, self._size = list[int](), 0

    def json(self) -> dict[str, Any]:
        asset = {"version": "2.0", "generator": GENERATOR}
        return {"asset": asset, "scene": 0, "scenes": [{"nodes": self._scene}], **self.lists}

    def skin(self, take: Take) -> int:
        """A skin without a mesh is what makes importers build a skeleton. Its joints need one node above them all."""
        skeleton = take.skeleton
        if _shape(skeleton) not in self._skins:
            first = len(self.lists["nodes"])
            nodes = [
                self._add("nodes", _node(joint, [first + child for child in children]))
                for joint, children in zip(skeleton.joints, skeleton.children)
            ]
            self._scene.append(self._add("nodes", {"name": "Armature", "children": [nodes[r] for r in skeleton.roots]}))
            bones = sorted({*range(len(skeleton))} - written_groups(skeleton))
            unbound = np.linalg.pinv(rest_matrices(skeleton)[1][bones])
            unbound[:, 3] = 0, 0, 0, 1
            matrices = self._accessor(unbound.transpose(0, 2, 1).reshape(-1, 16))
            skin = self._add("skins", {"joints": [nodes[bone] for bone in bones], "inverseBindMatrices": matrices})
            self._skins[_shape(skeleton)], self._first_nodes[skin] = skin, first
        return self._skins[_shape(skeleton)]

    def first_node(self, take: Take) -> int:
        """That of the take's first joint. The others follow it."""
        return self._first_nodes[self.skin(take)]

    def shapes(self, names: tuple[str, ...]) -> int:
        """The node of a mesh with a morph target of each name."""
        if names not in self._shapes:
            corners = {"POSITION": self._accessor(_TRIANGLE, bounded=True, target=_VERTEX_DATA)}
            primitive = {"attributes": corners, "targets": [corners] * len(names)}
            mesh = self._add("meshes", {"name": "Shapes", "primitives": [primitive], "extras": {"targetNames": names}})
            self._shapes[names] = self._add("nodes", {"name": "Shapes", "mesh": mesh})
            self._scene.append(self._shapes[names])
        return self._shapes[names]

    def animate(self, name: str, take: Take, tracks: Iterator[Track], ours: dict[str, Any]) -> None:
        self.animate_nodes(name, take, tracks, ours | {"skins": [self.skin(take)] if len(take.skeleton) else []})

    def animate_nodes(self, name: str, take: Take, tracks: Iterable[Track], ours: dict[str, Any]) -> None:
        times = self._accessor(np.arange(take.frames)[:, None] / take.fps, bounded=True)
        samplers, channels = [], list[dict[str, Any]]()
        for node, path, samples in tracks:
            values = self._accessor(samples.T.reshape(-1, 1) if path == "weights" else samples.T)
            samplers.append({"input": times, "output": values, "interpolation": "LINEAR"})
            channels.append({"sampler": len(channels), "target": {"node": node, "path": path}})
        self._add(
            "animations", {"name": name, "samplers": samplers, "channels": channels, "extras": {OUR_EXTRAS: ours}}
        )

    def add_node(self, node: dict[str, Any], in_scene: bool) -> int:
        index = self._add("nodes", node)
        if in_scene:
            self._scene.append(index)
        return index

    def _add(self, kind: str, item: dict[str, Any]) -> int:
        self.lists[kind].append(item)
        return len(self.lists[kind]) - 1

    def _accessor(self, entries: Array, bounded: bool = False, **view: int) -> int:
        entries = entries.astype("<f4")
        self.pieces.append(entries.tobytes())
        place = self._add("bufferViews", {"buffer": 0, "byteOffset": self._size, "byteLength": entries.nbytes, **view})
        self._size += entries.nbytes
        bounds = {"min": entries.min(axis=0).tolist(), "max": entries.max(axis=0).tolist()} if bounded else {}
        kind = {"componentType": FLOAT, "count": len(entries), "type": _TYPES[entries.shape[1]]}
        return self._add("accessors", {"bufferView": place, **kind, **bounds})
