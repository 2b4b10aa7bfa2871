"""Which of a scene's models are joints, end sites and markers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mocap_studio.formats.fbx.objects import CREATOR
from mocap_studio.formats.fbx.scene import END_SITE, MARKER, ROTATION, TRANSLATION, FbxScene, Item, Stack
from mocap_studio.formats.groups import groups_among
from mocap_studio.model import limits
from mocap_studio.model.building import unique_names

_BONES = ("LimbNode", "Limb", "Root")
_POINTS = ("Null", "Marker", "OpticalMarker")


@dataclass(frozen=True)
class Cast:
    """The same for all takes of a file."""

    names: dict[Item, str]
    """Of all the models needed, parents first: the joints, the markers, and the groups that carry markers."""
    joints: set[Item]
    groups: set[Item]
    """Those of the joints that are above the bones."""
    markers: list[Item]
    tips: dict[Item | None, list[Item]]
    shapes: dict[Item, str]
    """The name of each blend shape's channel."""
    is_ours: bool
    """We wrote the whole file."""


def cast_of(scene: FbxScene, stacks: Sequence[Stack]) -> Cast:
    models = parents_first(scene.all("Model"))
    parents = {model.parent for model in models}
    turning, travelling = (_moving(stacks, name) for name in (ROTATION, TRANSLATION))
    ends = {model for model in models if model.number(END_SITE) and model.parent} - parents - travelling
    bones = {model for model in models if model.kind in _BONES}
    on_bones = _with_descendants(models, bones)
    carried = _with_descendants(models, turning | travelling)

    def is_joint(model: Item) -> bool:
        if model.kind == "Mesh":
            return model in turning or model in travelling
        if model.kind in (*_BONES, "Null") and model in on_bones:
            return model not in ends
        return model.kind in _POINTS and model in turning and not scene.is_looked_at(model)

    def is_marker(model: Item) -> bool:
        if model.kind == "Null":
            return bool(model.number(MARKER)) or (model in carried and not scene.is_looked_at(model))
        return model.kind in _POINTS

    joints = _with_ancestors(model for model in models if is_joint(model))
    others = joints | parents | ends
    markers = [model for model in models if is_marker(model) and model not in others]
    needed, tips = joints | _with_ancestors(markers), defaultdict[Item | None, list[Item]](list)
    for end in filter(ends.__contains__, models):
        tips[end.parent].append(end)
    models = [model for model in models if model in needed]
    shapes = {channel: _shape_name(scene, channel) for channel in scene.all("Deformer")}
    is_ours = scene.document.root.child("Creator").text() == CREATOR  # we write no root as a null
    moving = set() if is_ours else turning | travelling
    groups = groups_among({model: model.parent for model in models}, bones, moving, lambda model: model.name)
    names = dict(zip(models, unique_names(model.name for model in models)))
    return Cast(names, joints, groups, markers, dict(tips), shapes, is_ours)


def _shape_name(scene: FbxScene, channel: Item) -> str:
    """Maya puts the deformer's name and a dot in front, but in Blender's `smile.L` the dot is the shape's own."""
    is_whole = any(shape.name == channel.name for shape, _ in scene.sources(channel, "Geometry"))
    return channel.name if is_whole else channel.name.rpartition(".")[2]


def parents_first(models: Sequence[Item]) -> list[Item]:
    """Depth first, in the file's order."""
    children = defaultdict[Item | None, list[Item]](list)
    for model in reversed(models):
        children[model.parent].append(model)
    found, waiting = dict[Item, None](), [(model, 1) for model in children[None]]
    while waiting:
        model, depth = waiting.pop()
        if depth > limits.MAX_DEPTH:
            raise model.node.damaged(f"is nested deeper than the limit of {limits.MAX_DEPTH}")
        found[model] = None
        waiting += [(child, depth + 1) for child in children[model]]
    if lost := next((model for model in models if model not in found), None):
        raise lost.node.damaged(f"{lost.name} is in a hierarchy that goes round in a circle")
    return list(found)


def _with_ancestors(models: Iterable[Item | None]) -> set[Item]:
    found: set[Item] = set()
    for model in models:
        while model and model not in found:
            found.add(model)
            model = model.parent
    return found


def _with_descendants(models: Sequence[Item], chosen: set[Item]) -> set[Item]:
    """models: all, parents first."""
    found = set(chosen)
    for model in models:
        if model.parent in found:
            found.add(model)
    return found


def _moving(stacks: Sequence[Stack], name: str) -> set[Item]:
    """The objects whose property of this name changes in some take."""
    animated = (entry for stack in stacks for _, layer in stack.layers for entry in layer.items())
    return {item for (item, own), curves in animated if own == name and any(c.moves for c in curves.values())}
