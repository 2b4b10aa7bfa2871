"""Keys that fence an edit on a layer, and the layer's weight."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.model import layer_evaluation
from mocap_studio.model.layers import Layer
from mocap_studio.model.offsets import Chain
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.layers.stack import current_layer
from mocap_studio.progress import Progress
from mocap_studio.wording import plural


def _chains_to_key(take: Take, selection: Selection) -> list[Chain]:
    named = {take.skeleton.names[joint] for joint in selection.joint_indices(take)}
    layer = next((own for own in reversed(take.layers) if selection.layer in (None, own.name)), Layer(""))
    return [chain for chain in layer.chains if named.intersection(chain.joints)]


@dataclass(frozen=True)
class KeyPose(Operation):
    """Key the pose as it plays on one frame, on the current layer.

    It keys the selected joints, with the limb above each that an IK drag would move. With none selected it keys the
    joints that are on the layer, or on an empty layer all joints. On an IK layer it keys the limbs' offsets.
    """

    name = "key-pose"
    label = "Key pose"
    group = "Layers"
    scope = Scope.JOINTS | Scope.LAYER
    moves_pose_off_markers = True
    shortcut = "K"
    immediate = True

    at: int = parameter(0, "The frame to key.", low=0, playhead=True)

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        frames = Selection(start=self.at, end=self.at).frames(take)
        if take.layers and (chains := _chains_to_key(take, selection)):
            return self._keyed_offsets(take, current_layer(take, selection), chains)
        take, name = layer_evaluation.posing_layer(take, selection.layer)
        layer, skeleton = take.layer(name), take.skeleton
        joints = selection.joint_indices(take)
        if selection.joints:
            above = {j for joint in joints for j in skeleton.lineage(joint)[-3:-1] if skeleton.names[j] in layer.joints}
            joints = sorted({*joints, *above})
        elif layer.joints:
            joints = sorted(map(skeleton.index, layer.joints))
        elif layer.mask is not None:
            joints = sorted(map(skeleton.index, layer.mask))
        source = self._source(take, name)
        turned = {j: layer_evaluation.local_rotations(source, j, frames) for j in joints if skeleton[j].rotates}
        moving = [j for j in joints if skeleton[j].translates or (skeleton.names[j], "tx") in layer.curves]
        moved = {j: layer_evaluation.local_translations(source, j, frames) for j in moving}
        summary = f"Keyed {plural(len(joints), 'joint')} on {name} at frame {self.at}."
        return Result(layer_evaluation.keyed(take, turned, moved, self.at, name), summary)

    def _keyed_offsets(self, take: Take, layer: Layer, chains: list[Chain]) -> Result:
        source, frame = self._source(take, layer.name).layer(layer.name).curves, np.array([self.at])
        values = {c: source[c].at(frame)[0] if c in source else 0.0 for chain in chains for c in chain.channels}
        curves = {c: layer_evaluation.with_key(layer.curves[c], self.at, value) for c, value in values.items()}
        summary = f"Keyed {plural(len(chains), 'offset')} on {layer.name} at frame {self.at}."
        return Result(take.with_layer(replace(layer, curves={**layer.curves, **curves})), summary)

    def _source(self, take: Take, layer: str) -> Take:
        """The take whose pose is keyed."""
        return take


@dataclass(frozen=True)
class ZeroKey(KeyPose):
    """Key "no change" on one frame of the current layer, to fence an edit in.

    It keys the same joints as key-pose.
    """

    name = "zero-key"
    label = "Zero key"
    shortcut = "Z"

    def _source(self, take: Take, layer: str) -> Take:
        return take.with_layer(replace(take.layer(layer), curves={}))


@dataclass(frozen=True)
class LayerWeight(Operation):
    """Set how much of a layer plays, on all frames or as a key; by default of the top layer."""

    name = "layer-weight"
    label = "Layer weight"
    group = "Layers"
    scope = Scope.LAYER
    moves_pose_off_markers = True
    by_hand = True

    weight: float = parameter(1.0, "0 is none of it, and 1 all.", low=0, high=1)
    at: int | None = parameter(
        None, "The frame to key. Without it, any weight keys are dropped.", low=0, unset="all", frames=True
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        layer = current_layer(take, selection)
        if self.at is None:
            weight, where = Keys.constant(self.weight), ""
        else:
            take.check_frame(self.at)
            weight, where = layer_evaluation.with_key(layer.weight, self.at, self.weight), f" on frame {self.at}"
        changed = take if weight.same_as(layer.weight) else take.with_layer(replace(layer, weight=weight))
        return Result(changed, f"{layer.name} plays at {self.weight:.0%}{where}.")


@dataclass(frozen=True)
class FadeLayer(Operation):
    """Let a layer play in the range only, fading in before it and out after it. This replaces its weight keys."""

    name = "fade-layer"
    label = "Fade layer to range"
    group = "Layers"
    scope = Scope.RANGE | Scope.LAYER
    moves_pose_off_markers = True

    fade: float = parameter(0.4, "How long each fade takes.", unit="s", low=0, high=600, slider=(0, 2))

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        layer, (start, end) = current_layer(take, selection), selection.span(take)
        reach, last = max(round(self.fade * take.fps), 1), take.frames - 1
        weights = {start: 1.0, end: 1.0}
        weights |= {max(start - reach, 0): 0.0} if start > 0 else {}
        weights |= {min(end + reach, last): 0.0} if end < last else {}
        faded = replace(layer, weight=Keys.of(list(weights), list(weights.values())))
        return Result(take.with_layer(faded), f"{layer.name} plays in full on frames {start} to {end}.")
