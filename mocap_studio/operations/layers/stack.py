"""Adding, ordering, masking and merging layers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from mocap_studio.errors import MocapError
from mocap_studio.model import layer_evaluation
from mocap_studio.model.layers import Layer
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress


def current_layer(take: Take, selection: Selection) -> Layer:
    """The selection's, or else the top one."""
    if not take.layers:
        raise MocapError(f"{take.name} has no layers. Add one, or pose the body, which makes one.")
    return take.layers[-1] if selection.layer is None else take.layer(selection.layer)


def _free_name(take: Take, name: str) -> str:
    if not name.strip() or name.strip().lower() in ("none", "capture"):
        raise MocapError(f"A layer cannot be named “{name}”.")
    if any(layer.name == name.strip() for layer in take.layers):
        raise MocapError(f"{take.name} already has a layer named {name}.")
    return name.strip()


@dataclass(frozen=True)
class AddLayer(Operation):
    """Add an empty layer on top.

    An additive layer adds its changes to the motion below. An override layer replaces the joints that are keyed on it.
    """

    name = "add-layer"
    label = "Add layer"
    group = "Layers"
    scope = Scope.NONE
    moves_pose_off_markers = True
    by_hand = True

    name_: str = parameter("", "The layer's name. Default: Layer, Layer 2 and so on.")
    mode: Literal["additive", "override"] = parameter("additive", "How it combines with the motion below.")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        stem = "Layer" if self.mode == "additive" else "Override"
        name = _free_name(take, self.name_ or take.free_layer_name(stem))
        added = take.with_layer(Layer(name, self.mode))
        return Result(added, f"Added the {self.mode} layer {name}.", resolved=replace(self, name_=name))


@dataclass(frozen=True)
class EditLayer(Operation):
    """Rename, mute, solo, mask or move a layer; by default the top one."""

    name = "edit-layer"
    label = "Edit layer"
    group = "Layers"
    scope = Scope.LAYER
    moves_pose_off_markers = True
    by_hand = True

    name_: str | None = parameter(None, "A new name.", unset="keep")
    mute: bool | None = parameter(None, "Whether it is silent.", unset="keep")
    solo: bool | None = parameter(None, "Whether it silences the layers that are not solo.", unset="keep")
    mask: tuple[str, ...] | None = parameter(None, "The joints that it may change; * for all.", unset="keep")
    position: int | None = parameter(None, "Its place in the stack, from 1 at the bottom.", low=1, unset="keep")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        layer = current_layer(take, selection)
        place, others, said = take.layers.index(layer), [own for own in take.layers if own is not layer], []
        if self.name_ not in (None, layer.name):
            said.append(f"was {layer.name}")
            layer = replace(layer, name=_free_name(take, self.name_ or ""))
        if self.mute not in (None, layer.muted):
            layer = replace(layer, muted=bool(self.mute))
            said.append("is muted" if self.mute else "plays")
        if self.solo not in (None, layer.solo):
            layer = replace(layer, solo=bool(self.solo))
            said.append("is solo" if self.solo else "is no longer solo")
        if self.mask is not None:
            names = tuple(take.skeleton.names[joint] for joint in Selection(self.mask).joint_indices(take))
            layer = replace(layer, mask=None if len(names) == len(take.skeleton) else names)
            said.append(f"may change {'all' if layer.mask is None else len(names)} of the joints")
        if self.position is not None and min(self.position - 1, len(others)) != place:
            place = min(self.position - 1, len(others))
            said.append(f"is number {place + 1} from the bottom")
        if not said:
            return Result(take, "The layer is unchanged.")
        layers = (*others[:place], layer, *others[place:])
        return Result(replace(take, layers=layers), f"{layer.name} {' and '.join(said)}.")


@dataclass(frozen=True)
class RemoveLayer(Operation):
    """Remove a layer and its changes; by default the top one."""

    name = "remove-layer"
    label = "Remove layer"
    group = "Layers"
    scope = Scope.LAYER
    moves_pose_off_markers = True
    by_hand = True

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        layer = current_layer(take, selection)
        return Result(
            replace(take, layers=tuple(own for own in take.layers if own is not layer)), f"Removed {layer.name}."
        )


@dataclass(frozen=True)
class MergeLayer(Operation):
    """Merge a layer into the one below it, or the lowest into the capture, keeping the motion.

    Two layers become one additive layer at full weight.
    """

    name = "merge-layer"
    label = "Merge layer down"
    group = "Layers"
    scope = Scope.LAYER
    moves_pose_off_markers = True

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        layer = current_layer(take, selection)
        place = take.layers.index(layer)
        pair, above = take.layers[max(place - 1, 0) : place + 1], take.layers[place + 1 :]
        if silent := [own.name for own in pair if own not in take.playing]:
            raise MocapError(
                f"{silent[0]} does not play now, so merging would change the motion. Let it play, or remove it."
            )
        wanted = replace(take, layers=take.layers[: place + 1])
        if place == 0:
            return Result(
                replace(layer_evaluation.flatten(wanted), layers=above), f"Merged {layer.name} into the capture."
            )
        turning, moving = layer_evaluation.changed_joints(take, pair)
        merged = layer_evaluation.posed(
            replace(take, layers=(*take.layers[: place - 1], Layer(pair[0].name, solo=layer.solo))),
            {joint: layer_evaluation.local_rotations(wanted, joint) for joint in turning},
            {joint: layer_evaluation.local_translations(wanted, joint) for joint in moving},
            layer=pair[0].name,
            pinned=sorted({time for own in pair for keys in own.curves.values() for time in keys.times}),
        )
        return Result(replace(merged, layers=(*merged.layers, *above)), f"Merged {layer.name} into {pair[0].name}.")


@dataclass(frozen=True)
class Flatten(Operation):
    """Merge all layers that play into the capture, and drop the others. An export does this to its copy anyway."""

    name = "flatten"
    label = "Flatten layers"
    group = "Layers"
    scope = Scope.NONE
    moves_pose_off_markers = True

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        silent = tuple(
            f"{layer.name} does not play, and is dropped." for layer in take.layers if layer not in take.playing
        )
        summary = (
            f"Flattened {len(take.playing)} of {len(take.layers)} layers." if take.layers else "There are no layers."
        )
        return Result(layer_evaluation.flatten(take), summary, silent)
