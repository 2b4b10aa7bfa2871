"""A binary FBX file with other takes: a copy, or the file itself. Only what holds or times motion changes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from mocap_studio.algorithms.space.space_change import in_space, with_axes
from mocap_studio.errors import FileError
from mocap_studio.formats.base import Clip, Output
from mocap_studio.formats.client_file.rig_fitting import warn_of_replacing
from mocap_studio.formats.fbx import binary
from mocap_studio.formats.fbx.merge_models import ClientModels
from mocap_studio.formats.fbx.nodes import Damaged, FbxFile, Node, block, leaf
from mocap_studio.formats.fbx.objects import Objects, entry, properties, take_node
from mocap_studio.formats.fbx.scene import FbxScene, Item
from mocap_studio.formats.fbx.settings import settings_of, time_mode
from mocap_studio.formats.fbx.writer import StackWriter, warn_of_rates
from mocap_studio.formats.rigs import clip_names
from mocap_studio.model.names import free_name
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, counted, part, silent

_ANIMATION = ("AnimationStack", "AnimationLayer", "AnimationCurveNode", "AnimationCurve")
_OLDEST = 7100


def check_client(path: Path) -> None:
    with path.open("rb") as stream:
        start = stream.read(len(binary.MAGIC) + 5)
    advice = "Save it as binary FBX 2011 or later, to write motion into it."
    if not start.startswith(binary.MAGIC):
        raise FileError(path, f"is not a binary FBX; an ASCII one cannot be copied faithfully. {advice}")
    if (version := int.from_bytes(start[-4:], "little")) < _OLDEST:
        raise FileError(path, f"is FBX version {version}, which is too old. {advice}")


def write_into(takes: Sequence[Take], client: Path, output: Output, progress: Progress, beside: bool = False) -> None:
    def edit(document: FbxFile, progress: Progress) -> None:
        root, scene, names = document.root, FbxScene(document), clip_names(takes)
        objects, stacks = _animated(scene, dict(zip(names, takes)), client, output, progress)
        old, spans = scene.all("AnimationStack"), {name: stack.span for name, stack in stacks.items()}
        if beside:
            warn_of_replacing([stack.name for stack in old if stack.name in names], client, output.warn)
        kept = {item for stack in old if beside and stack.name not in names for item in _parts_of(scene, stack)}
        gone = {item.node.values[0] for kind in _ANIMATION for item in scene.all(kind) if item not in kept}
        _swap_objects(root, gone, objects)
        if any(item.node.name == "AnimationCurve" for item in kept):  # they keep the file's rate
            _add_takes(root, spans)
        else:
            _list_takes(root, spans, takes[0])
        for take in takes:
            warn_of_rates(take, settings_of(root).rate or take.timebase.rate, output)
        if textures := list(dict.fromkeys(_outside_textures(root))):
            output.warn(f"{client.name} does not hold its textures, such as {textures[0]}. Send them with the copy.")

    _rewrite(client, edit, output, progress)


def write_over(clips: Sequence[Clip], output: Output, progress: Progress) -> None:
    """An edited stack keeps its name, and the curves that no take holds, such as a camera's."""

    def edit(document: FbxFile, progress: Progress) -> None:
        root, scene = document.root, FbxScene(document)
        items = scene.all("AnimationStack")
        read = [item for item, stack in zip(items, scene.stacks(silent)) if stack.keyed_curves]
        takes, replaced, names = dict[str, Take](), dict[str, Item](), {item.name for item in items}
        for take, index in clips:
            old = read[index] if index is not None and index < len(read) else None
            name = free_name(old.name, takes) if old else free_name(take.name, {*names, *takes})
            takes[name] = take
            replaced |= {name: old} if old else {}
        objects, stacks = _animated(scene, takes, output.path, output, progress, markers=True)
        gone = {key for name, old in replaced.items() for key in _superseded(scene, old, stacks[name])}
        _swap_objects(root, gone, objects, replaced={old.node.values[0]: stacks[n].id for n, old in replaced.items()})
        spans = {name: stack.span for name, stack in stacks.items()}
        _add_takes(root, spans)
        if len(root.child("Takes").all("Take")) == len(stacks):
            _list_takes(root, spans, clips[0].take)
        for take in takes.values():
            warn_of_rates(take, clips[0].take.timebase.rate, output)

    check_client(output.path)
    _rewrite(output.path, edit, output, progress)


def _rewrite(file: Path, edit: Callable[[FbxFile, Progress], None], output: Output, progress: Progress) -> None:
    data = file.read_bytes()
    try:
        document = binary.parse(data, part(progress, 0, 0.1))
        edit(document, part(progress, 0.1, 0.8))
    except Damaged as error:
        raise FileError(file, str(error)) from None
    try:
        pieces = binary.serialized(document, binary.footer_id(data, document.version))
    except OverflowError:
        raise FileError(output.path, "this version of FBX holds up to 4 GiB. Write fewer takes, or a range.") from None
    output.open().writelines(counted(pieces, part(progress, 0.8, 1)))


def _animated(
    scene: FbxScene, takes: Mapping[str, Take], client: Path, output: Output, progress: Progress, markers: bool = False
) -> tuple[Objects, dict[str, StackWriter]]:
    """A stack for each take, by name, on the scene's models."""
    root = scene.document.root
    settings, models, stacks = settings_of(root), ClientModels(scene, client), {}
    used = [*scene.items, *(node.number() for node in root.child("Documents").all("Document"))]
    objects = Objects(_free_ids({key for key in used if isinstance(key, int)}))
    for index, (name, take) in enumerate(takes.items()):
        take = in_space(take, settings.space)
        take = take if np.array_equal(settings.turn, np.eye(3)) else with_axes(take, settings.turn.T)
        stacks[name] = StackWriter(objects, name, take, settings.ticks_per_second)
        models.animate(stacks[name], output, part(progress, index / len(takes), (index + 1) / len(takes)), markers)
    return objects, stacks


def _parts_of(scene: FbxScene, stack: Item) -> list[Item]:
    """With its layers, their curve nodes, and their curves."""
    levels = [[stack]]
    for kind in _ANIMATION[1:]:
        levels.append([source for item in levels[-1] for source, _ in scene.sources(item, kind)])
    return [item for level in levels for item in level]


def _superseded(scene: FbxScene, old: Item, new: StackWriter) -> Iterator[object]:
    """The ids of the old stack's objects that the new one stands for. It takes over the others."""
    yield old.node.values[0]
    for number, (layer, _) in enumerate(scene.sources(old, "AnimationLayer")):
        kept = []
        for group, _ in scene.sources(layer, "AnimationCurveNode"):
            if any((target.node.values[0], name) in new.driven for target, name in scene.targets(group)):
                yield group.node.values[0]
                yield from (curve.node.values[0] for curve, _ in scene.sources(group, "AnimationCurve"))
            else:
                kept.append(group)
        if number and kept:
            new.objects.connect(layer.node.values[0], new.id)
            continue
        yield layer.node.values[0]
        for group in kept:
            new.objects.connect(group.node.values[0], new.layer)


def _free_ids(used: set[int]) -> int:
    """The start of the widest stretch of ids that the file leaves unused."""
    ids = sorted({1_000_000, (1 << 63) - 1, *(key for key in used if key > 1_000_000)})
    return max(pairwise(ids), key=lambda pair: pair[1] - pair[0])[0] + 1


def _swap_objects(root: Node, gone: set[object], new: Objects, replaced: Mapping[object, int] | None = None) -> None:
    """replaced: for some that go, the id of the new object that takes their place in the order."""
    objects, links, definitions = (_section(root, name) for name in ("Objects", "Connections", "Definitions"))
    added = {node.values[0]: node for node in new.nodes}
    heirs = {old: added.pop(key) for old, key in (replaced or {}).items()}
    placed = (heirs.get(node.values[0], node) if node.values else node for node in objects.children or ())
    objects.children = [*(node for node in placed if gone.isdisjoint(node.values[:1])), *added.values()]
    kept = (link for link in links.children or () if gone.isdisjoint(v for v in link.values if isinstance(v, int)))
    links.children = [*kept, *new.links]
    counts = Counter(node.name for node in objects.children)
    kinds = {node.text(): node for node in definitions.all("ObjectType")}
    for name in _ANIMATION:
        if name not in kinds:
            kinds[name] = block("ObjectType", [], "S", name)
            definitions.children = [*(definitions.children or ()), kinds[name]]
        _put(kinds[name], leaf("Count", "I", counts[name]))
    _put(definitions, leaf("Count", "I", sum(int(kind.child("Count").number()) for kind in kinds.values())))


def _add_takes(root: Node, spans: dict[str, tuple[int, int]]) -> None:
    listing = _section(root, "Takes")
    listed = {node.text(): node for node in listing.all("Take")}
    listed |= {name: take_node(name, span) for name, span in spans.items()}
    listing.children = [*(node for node in listing.children or () if node.name != "Take"), *listed.values()]


def _list_takes(root: Node, spans: dict[str, tuple[int, int]], first: Take) -> None:
    current = next(iter(spans))
    _section(root, "Takes").children = [leaf("Current", "S", current), *map(take_node, spans, spans.values())]
    for document in root.child("Documents").all("Document"):
        _state(document, entry("ActiveAnimStackName", "KString", current))
    _state(
        _section(root, "GlobalSettings"),
        entry("TimeMode", "enum", time_mode(first.timebase)),
        entry("TimeSpanStart", "KTime", spans[current][0]),
        entry("TimeSpanStop", "KTime", spans[current][1]),
        entry("CustomFrameRate", "double", first.fps),
    )


def _section(parent: Node, name: str) -> Node:
    if not parent.all(name):
        _put(parent, block(name, []))
    return parent.child(name)


def _put(parent: Node, new: Node) -> None:
    """In place of the child of its name, or last."""
    old, children = parent.all(new.name)[:1], parent.children or []
    parent.children = [new if child in old else child for child in children] + ([new] if not old else [])


def _state(owner: Node, *entries: Node) -> None:
    new = {one.text(): one for one in entries}
    kept = [new.pop(old.text(), old) for old in owner.child("Properties70").children or ()]
    _put(owner, properties(*kept, *new.values()))


def _outside_textures(root: Node) -> Iterator[str]:
    def name(video: Node) -> str:
        path = video.child("RelativeFilename").text() or video.child("Filename").text()
        return path.replace("\\", "/").rpartition("/")[2].encode("utf-8", "replace").decode()

    videos = root.child("Objects").all("Video")
    held = {name(video) for video in videos if any(video.child("Content").values)}
    return (name(video) for video in videos if name(video) and name(video) not in held)
