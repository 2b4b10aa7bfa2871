"""Which of a scene's models are joints, end sites and markers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mocap_studio.formats.fbx.scene import END_SITE, ROTATION, TRANSLATION, Item, Scene, Stack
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
    markers: list[Item]
    tips: dict[Item | None, list[Item]]


def cast_of(scene: Scene, stacks: Sequence[Stack]) -> Cast:
    models = _parents_first(scene.all("Model"))
    parents = {model.parent for model in models}
    animated = [entry for stack in stacks for _, layer in stack.layers for entry in layer.items()]
    keyed = {target for target, curves in animated if any(len(curve.ticks) for curve in curves.values())}
    moving = {target for target, curves in animated if any(curve.moves for curve in curves.values())}
    ends = {
        m for m in models if m.number(END_SITE) and m.parent and m not in parents and (m, TRANSLATION) not in moving
    }

    def is_joint(model: Item) -> bool:
        if model.kind == "Mesh":
            return (model, ROTATION) in moving or (model, TRANSLATION) in moving
        return model.kind in _BONES or (model.kind in _POINTS and (model, ROTATION) in moving)

    joints = _with_ancestors(model for model in models if is_joint(model) and model not in ends)
    mere_holders = {item for item, name in keyed if item.is_users(name) and (item, TRANSLATION) not in keyed}
    others = joints | parents | ends | mere_holders
    markers = [model for model in models if model.kind in _POINTS and model not in others]
    needed, tips = joints | _with_ancestors(markers), defaultdict[Item | None, list[Item]](list)
    for end in filter(ends.__contains__, models):
        tips[end.parent].append(end)
    models = [model for model in models if model in needed]
    return Cast(dict(zip(models, unique_names(model.name for model in models))), joints, markers, dict(tips))


def _parents_first(models: Sequence[Item]) -> list[Item]:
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
