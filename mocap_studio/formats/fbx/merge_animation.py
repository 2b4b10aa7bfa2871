"""A binary FBX file with other takes: a copy, or the file itself. Only what holds or times motion changes."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path

from mocap_studio.errors import FileError
from mocap_studio.formats.base import Clip, Output
from mocap_studio.formats.client_file.rig_fitting import warn_of_replacing
from mocap_studio.formats.fbx import binary
from mocap_studio.formats.fbx.editing import ANIMATION, new_objects, section, state, swap_objects
from mocap_studio.formats.fbx.merge_models import ClientModels
from mocap_studio.formats.fbx.merge_root import rooted_scene
from mocap_studio.formats.fbx.nodes import Damaged, FbxFile, Node, leaf
from mocap_studio.formats.fbx.objects import Objects, entry, take_node
from mocap_studio.formats.fbx.scene import FbxScene, Item
from mocap_studio.formats.fbx.settings import settings_of, time_mode
from mocap_studio.formats.fbx.writer import StackWriter, warn_of_rates
from mocap_studio.formats.rigs import clip_names
from mocap_studio.model.names import free_name
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, counted, part, silent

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
        root, scene, names = document.root, rooted_scene(document, takes, client, output), clip_names(takes)
        objects, stacks = _animated(scene, dict(zip(names, takes)), client, output, progress)
        old, spans = scene.all("AnimationStack"), {name: stack.span for name, stack in stacks.items()}
        if beside:
            warn_of_replacing([stack.name for stack in old if stack.name in names], client, output.warn)
        kept = {item for stack in old if beside and stack.name not in names for item in _parts_of(scene, stack)}
        gone = {item.node.values[0] for kind in ANIMATION for item in scene.all(kind) if item not in kept}
        swap_objects(root, gone, objects)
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
            wanted = take.game.name or (old.name if old else take.name)
            name = free_name(wanted, {*names - {old.name if old else None}, *takes})
            takes[name] = take
            replaced |= {name: old} if old else {}
        objects, stacks = _animated(scene, takes, output.path, output, progress, markers=True)
        gone = {key for name, old in replaced.items() for key in _superseded(scene, old, stacks[name])}
        swap_objects(root, gone, objects, replaced={old.node.values[0]: stacks[n].id for n, old in replaced.items()})
        spans = {name: stack.span for name, stack in stacks.items()}
        _add_takes(root, spans, {old.name for old in replaced.values()})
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
    objects = new_objects(scene)
    for index, (name, take) in enumerate(takes.items()):
        stacks[name] = StackWriter(objects, name, models.in_file_axes(take), settings.ticks_per_second)
        models.animate(stacks[name], output, part(progress, index / len(takes), (index + 1) / len(takes)), markers)
    return objects, stacks


def _parts_of(scene: FbxScene, stack: Item) -> list[Item]:
    """With its layers, their curve nodes, and their curves."""
    levels = [[stack]]
    for kind in ANIMATION[1:]:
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


def _add_takes(root: Node, spans: dict[str, tuple[int, int]], gone: Collection[str] = ()) -> None:
    listing = section(root, "Takes")
    listed = {node.text(): node for node in listing.all("Take") if node.text() in spans or node.text() not in gone}
    listed |= {name: take_node(name, span) for name, span in spans.items()}
    listing.children = [*(node for node in listing.children or () if node.name != "Take"), *listed.values()]


def _list_takes(root: Node, spans: dict[str, tuple[int, int]], first: Take) -> None:
    current = next(iter(spans))
    section(root, "Takes").children = [leaf("Current", "S", current), *map(take_node, spans, spans.values())]
    for document in root.child("Documents").all("Document"):
        state(document, entry("ActiveAnimStackName", "KString", current))
    state(
        section(root, "GlobalSettings"),
        entry("TimeMode", "enum", time_mode(first.timebase)),
        entry("TimeSpanStart", "KTime", spans[current][0]),
        entry("TimeSpanStop", "KTime", spans[current][1]),
        entry("CustomFrameRate", "double", first.fps),
    )


def _outside_textures(root: Node) -> Iterator[str]:
    def name(video: Node) -> str:
        path = video.child("RelativeFilename").text() or video.child("Filename").text()
        return path.replace("\\", "/").rpartition("/")[2].encode("utf-8", "replace").decode()

    videos = root.child("Objects").all("Video")
    held = {name(video) for video in videos if any(video.child("Content").values)}
    return (name(video) for video in videos if name(video) and name(video) not in held)
