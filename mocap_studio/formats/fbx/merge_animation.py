"""A copy of a binary FBX file with other takes. Only the animation, and what lists and times it, changes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from mocap_studio.algorithms.space.space_change import in_space, with_axes
from mocap_studio.errors import FileError
from mocap_studio.formats.base import Output
from mocap_studio.formats.fbx import binary
from mocap_studio.formats.fbx.merge_models import ClientModels
from mocap_studio.formats.fbx.nodes import Damaged, FbxFile, Node, block, leaf
from mocap_studio.formats.fbx.objects import Objects, entry, properties, take_node
from mocap_studio.formats.fbx.scene import FbxScene
from mocap_studio.formats.fbx.settings import settings_of, time_mode
from mocap_studio.formats.fbx.writer import StackWriter, warn_of_rates
from mocap_studio.model.building import unique_names
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, counted, part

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


def write_into(takes: Sequence[Take], client: Path, output: Output, progress: Progress) -> None:
    data = client.read_bytes()
    try:
        document = binary.parse(data, part(progress, 0, 0.1))
        _replace_takes(document, takes, client, output, part(progress, 0.1, 0.8))
    except Damaged as error:
        raise FileError(client, str(error)) from None
    if textures := list(dict.fromkeys(_outside_textures(document.root))):
        output.warn(f"{client.name} does not hold its textures, such as {textures[0]}. Send them with the copy.")
    try:
        pieces = binary.serialized(document, binary.footer_id(data, document.version))
    except OverflowError:
        raise FileError(output.path, "this version of FBX holds up to 4 GiB. Write fewer takes, or a range.") from None
    output.open().writelines(counted(pieces, part(progress, 0.8, 1)))


def _replace_takes(document: FbxFile, takes: Sequence[Take], client: Path, output: Output, progress: Progress) -> None:
    root, scene = document.root, FbxScene(document)
    settings, models, spans = settings_of(root), ClientModels(scene, client), {}
    used = [*scene.items, *(node.number() for node in root.child("Documents").all("Document"))]
    objects = Objects(_free_ids({key for key in used if isinstance(key, int)}))
    for index, (name, take) in enumerate(zip(unique_names((take.name for take in takes), "Take"), takes)):
        warn_of_rates(take, takes[0], output)
        take = in_space(take, settings.space)
        take = take if np.array_equal(settings.turn, np.eye(3)) else with_axes(take, settings.turn.T)
        stack = StackWriter(objects, name, take, settings.ticks_per_second)
        spans[name] = stack.span
        models.animate(stack, output, part(progress, index / len(takes), (index + 1) / len(takes)))
    _swap_objects(root, objects)
    _list_takes(root, spans, takes[0])


def _free_ids(used: set[int]) -> int:
    """The start of the widest stretch of ids that the file leaves unused."""
    ids = sorted({1_000_000, (1 << 63) - 1, *(key for key in used if key > 1_000_000)})
    return max(pairwise(ids), key=lambda pair: pair[1] - pair[0])[0] + 1


def _swap_objects(root: Node, new: Objects) -> None:
    objects, links, definitions = (_section(root, name) for name in ("Objects", "Connections", "Definitions"))
    old = [node for node in objects.children or () if node.name in _ANIMATION]
    gone = {node.values[0] for node in old if node.values}
    objects.children = [node for node in objects.children or () if node.name not in _ANIMATION] + new.nodes
    kept = (link for link in links.children or () if gone.isdisjoint(v for v in link.values if isinstance(v, int)))
    links.children = [*kept, *new.links]
    counts, kinds = Counter(node.name for node in new.nodes), {n.text(): n for n in definitions.all("ObjectType")}
    for name in _ANIMATION:
        if name not in kinds:
            kinds[name] = block("ObjectType", [], "S", name)
            definitions.children = [*(definitions.children or ()), kinds[name]]
        _put(kinds[name], leaf("Count", "I", counts[name]))
    _put(definitions, leaf("Count", "I", sum(int(kind.child("Count").number()) for kind in kinds.values())))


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
