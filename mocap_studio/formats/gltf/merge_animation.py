"""A glTF file with other animations: a copy, or the file itself."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats.base import Clip, Output
from mocap_studio.formats.client_file.missing_root import missing_root, tell_of
from mocap_studio.formats.client_file.rig_fitting import RigFit, check_driven, warn_of_replacing
from mocap_studio.formats.client_file.rig_nodes import Local, RigNode, in_file_space
from mocap_studio.formats.game_notes import shape_scalars
from mocap_studio.formats.gltf.clip_extras import extras_of
from mocap_studio.formats.gltf.container import Container, write_container
from mocap_studio.formats.gltf.items import ADDED_ROOT, OUR_EXTRAS, Item, printable
from mocap_studio.formats.gltf.merge_root import add_root, store_binds
from mocap_studio.formats.gltf.nodes import Tree, rest_of
from mocap_studio.formats.gltf.reader import target_of
from mocap_studio.formats.gltf.repacking import Repacked
from mocap_studio.formats.rigs import clip_names, weights
from mocap_studio.maths import Array, quaternions
from mocap_studio.model.names import free_name
from mocap_studio.model.space import Space
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, part

_Tracks = dict[tuple[int, str], Array]
"""Samples (components, frames) by node and path; one frame where nothing changes."""
_SAME = 1e-6


class _Fitted(NamedTuple):
    take: Take
    tracks: _Tracks
    still: set[int]
    """The nodes whose motion the clip leaves out."""


def write_into(takes: Sequence[Take], client: Path, output: Output, progress: Progress, beside: bool = False) -> None:
    container = Container(client)
    binds = _with_roots(container, takes, output)
    tree = Tree(container.root)
    names, old = clip_names(takes), container.root.children("animations")
    kept = [item for item in old if beside and item.name not in names]
    if beside:
        warn_of_replacing([item.name for item in old if item.name in names], client, output.warn)
    data = Repacked(container, output, _samplers(old), _samplers(kept))
    store_binds(container.root, binds, data)
    every = _fitted(takes, tree, client, output, progress)
    # All takes key the same things, so that a player that switches between them keeps nothing stale.
    resting = _resting(tree, (target for fitted in every for target in fitted.tracks))
    animations = [item.values for item in kept]
    animations += [_animation(name, fitted, resting, data, output) for name, fitted in zip(names, every)]
    write_container(container.root.values | data.lists() | {"animations": animations}, data.pieces, output)


def write_over(clips: Sequence[Clip], output: Output, progress: Progress) -> None:
    """An edited animation keeps its name, its start, and the channels that no take holds, such as a material's."""
    container = Container(output.path)
    tree, items = Tree(container.root), container.root.children("animations")
    read = [number for number, item in enumerate(items) if any(map(target_of, item.children("channels")))]
    numbers = [read[index] if index is not None and index < len(read) else None for _, index in clips]
    edited = [items[number] for number in numbers if number is not None]
    kept = _samplers(item for number, item in enumerate(items) if number not in numbers)
    kept += [sampler for item in edited for _, sampler in _foreign_channels(item)]
    data = Repacked(container, output, _samplers(edited), kept)
    animations = [item.values for item in items]
    for number, (take, _), fitted in zip(
        numbers, clips, _fitted([clip.take for clip in clips], tree, output.path, output, progress)
    ):
        if number is None:
            name = free_name(take.game.name or take.name, {str(other.get("name")) for other in animations})
            animations.append(_animation(name, fitted, _resting(tree, fitted.tracks), data, output))
            continue
        old = items[number]
        resting = _resting(tree, (*filter(None, map(target_of, old.children("channels"))), *fitted.tracks))
        new = _animation(
            take.game.name or old.name or take.name, fitted, resting, data, output, float(take.timebase.start)
        )
        for channel, sampler in _foreign_channels(old):
            new["channels"].append(channel.values | {"sampler": len(new["samplers"])})
            new["samplers"].append(sampler.values)
        animations[number] = old.values | new | {"extras": old.extras.values | new["extras"]}
    write_container(container.root.values | data.lists() | {"animations": animations}, data.pieces, output)


def _samplers(animations: Iterable[Item]) -> list[Item]:
    return [sampler for animation in animations for sampler in animation.children("samplers")]


def _foreign_channels(animation: Item) -> list[tuple[Item, Item]]:
    """Each with its sampler."""
    foreign = (channel for channel in animation.children("channels") if not target_of(channel))
    return [(channel, channel.pick("sampler", animation.children("samplers"))) for channel in foreign]


def _with_roots(container: Container, takes: Sequence[Take], output: Output) -> dict[int, Array]:
    binds: dict[int, Array] = {}
    while True:
        order, rig = _rig(Tree(container.root))
        if not (root := missing_root(takes, rig)):
            return binds
        tell_of(root, rig, container.path, output.warn)
        add_root(container, root.name, [order[row] for row in root.children], binds)


def _rig(tree: Tree) -> tuple[list[int], list[RigNode]]:
    """With the number of each node."""
    order = tree.depth_first([node for node, parent in enumerate(tree.parents) if parent < 0])
    rows, skinned = {node: row for row, node in enumerate(order)}, set[int]().union(*tree.skins)
    return order, [_rig_node(tree.nodes[n], n, rows.get(tree.parents[n], -1), n in skinned) for n in order]


def _fitted(takes: Sequence[Take], tree: Tree, client: Path, output: Output, progress: Progress) -> list[_Fitted]:
    (order, rig), every = _rig(tree), []
    for index, take in enumerate(takes):
        fit = RigFit(in_file_space(take, Space("y", 100.0), rig), rig, client, output.warn)
        tracks = dict(_weight_tracks(take, tree, client, output))
        for row, local in fit.motion(part(progress, index / len(takes), (index + 1) / len(takes))):
            tracks |= _joint_tracks(order[row], local, rig[row].rest)
        every.append(_Fitted(take, tracks, {order[row] for row in fit.still}))
    return every


def _resting(tree: Tree, targets: Iterable[tuple[int, str]]) -> _Tracks:
    """Their values at rest. A node that is animated may not have a matrix, so that is taken apart."""
    resting = {target: _rest_value(tree, *target) for target in targets}
    for node in {node for node, _ in resting if "matrix" in tree.nodes[node]}:
        stated = {path: _rest_value(tree, node, path)[:, 0].tolist() for path in ("translation", "rotation", "scale")}
        tree.nodes[node].values.pop("matrix")
        tree.nodes[node].values.update(stated)
    return resting


def _rig_node(node: Item, number: int, parent: int, is_bone: bool) -> RigNode:
    rest = rest_of(node)
    return RigNode(node.name or f"Node{number}", parent, rest, rest.rotation, is_bone, is_added=ADDED_ROOT in node.ours)


def _joint_tracks(node: int, local: Local, rest: Local) -> _Tracks:
    tracks = {(node, "rotation"): np.roll(quaternions.continuous(local.rotation), -1, axis=0)}
    for path in ("translation", "scale"):
        values, stated = getattr(local, path), getattr(rest, path)
        if np.abs(values - stated).max() > _SAME * max(np.abs(stated).max(), 0.01):
            tracks[node, path] = values
    return tracks


def _mesh(tree: Tree, node: int) -> Item:
    return tree.nodes[node].pick("mesh", tree.root.children("meshes"))


def _shape_count(mesh: Item) -> int:
    return max((len(primitive.get("targets", list, [])) for primitive in mesh.children("primitives")), default=0)


def _rest_value(tree: Tree, node: int, path: str) -> Array:
    if path == "weights":
        mesh = _mesh(tree, node)
        usual = mesh.numbers("weights", (0,) * _shape_count(mesh))
        return tree.nodes[node].numbers("weights", tuple(usual.tolist()))[:, None]
    values: Array = getattr(rest_of(tree.nodes[node]), path)
    return np.roll(values, -1, axis=0).clip(-1, 1) if path == "rotation" else values


def _weight_tracks(take: Take, tree: Tree, client: Path, output: Output) -> Iterator[tuple[tuple[int, str], Array]]:
    """A shape is found under the names that it is read with. A mesh's other shapes keep the file's weights."""
    curves, driven = dict(zip(shape_scalars(take), weights(take, output, shape_scalars(take)))), set[str]()
    for node in (node for node, item in enumerate(tree.nodes) if curves and "mesh" in item):
        mesh, owner, found = _mesh(tree, node), tree.nodes[node].name or f"Node{node}", {}
        names = mesh.extras.get("targetNames", list, [])
        for number in range(_shape_count(mesh)):
            name = (printable(str(names[number])) if number < len(names) else "") or f"{owner}:Shape{number + 1}"
            spellings = (f"{owner}:{name}#{node}-{number}", f"{owner}:{name}", name)
            if scalar := next(filter(curves.__contains__, spellings), None):
                found[number] = curves[scalar]
                driven.add(scalar)
        if found:
            table = np.repeat(_rest_value(tree, node, "weights"), take.frames, axis=1)
            table[list(found)] = list(found.values())
            yield (node, "weights"), table
    check_driven(take, driven, client, output.warn)


def _animation(
    name: str, fitted: _Fitted, resting: _Tracks, data: Repacked, output: Output, start: float = 0
) -> dict[str, Any]:
    take = fitted.take
    tracks = {target: rest for target, rest in resting.items() if target[0] not in fitted.still} | fitted.tracks
    if not tracks:
        raise FileError(output.path, f"{take.name} would move none of the file's joints or shapes.")
    times = data.add(start + np.arange(take.frames)[:, None] / take.fps, bounded=True)
    samplers, channels = [], list[dict[str, Any]]()
    for (node, path), samples in tracks.items():
        entries = np.broadcast_to(samples, (len(samples), take.frames)).T
        values = data.add(entries.reshape(-1, 1) if path == "weights" else entries)
        samplers.append({"input": times, "output": values, "interpolation": "LINEAR"})
        channels.append({"sampler": len(channels), "target": {"node": node, "path": path}})
    return {"name": name, "samplers": samplers, "channels": channels, "extras": {OUR_EXTRAS: extras_of(take, output)}}
