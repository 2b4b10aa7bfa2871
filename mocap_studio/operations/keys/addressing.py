"""Which keys a selection means, and how changed ones go back into the take."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace

from mocap_studio.errors import MocapError
from mocap_studio.maths import Array
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.maths.keys.key_edits import within
from mocap_studio.model.layers import WEIGHT
from mocap_studio.model.offsets import OFFSETS
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import KINDS, Channel
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.curves.common import unit_size
from mocap_studio.operations.curves.holding import holding, holds
from mocap_studio.progress import Progress, counted
from mocap_studio.wording import frames_text, plural

KEY_SCOPE = Scope.JOINTS | Scope.CHANNELS | Scope.RANGE | Scope.LAYER


def all_keys(take: Take, layer: str | None) -> Mapping[Channel, Keys]:
    return take.keys if layer is None else {**take.layer(layer).curves, WEIGHT: take.layer(layer).weight}


def keyed_curves(take: Take, selection: Selection) -> dict[Channel, Keys]:
    """Those that are selected. A layer's weight is among them when it is named, or when nothing is."""
    joints = {take.skeleton.names[index] for index in Selection(selection.joints).joint_indices(take)}
    kinds = set(selection.channels or KINDS + OFFSETS)
    single = {Channel.parse(text) for text in selection.channels}
    if not selection.joints and not selection.channels:
        single.add(WEIGHT)
    curves = all_keys(take, selection.layer).items()
    return {c: keys for c, keys in curves if c in single or (c.kind in kinds and c.target in joints)}


def chosen_curves(take: Take, selection: Selection) -> dict[Channel, Keys]:
    if curves := keyed_curves(take, selection):
        return curves
    if selection.layer is not None:
        raise MocapError(f"The layer {selection.layer} has no such curves. Pose or key a joint on it first.")
    if str(WEIGHT) in selection.channels:
        raise MocapError("Only a layer has a weight. Name one with layer=.")
    selection.channel_list(take)
    raise MocapError("The selected curves have samples, not keys. Reduce makes keys of them.")


def written(take: Take, layer: str | None, changed: Mapping[Channel, Keys]) -> Take:
    if layer is None:
        return take.with_keys(changed)
    old = all_keys(take, layer)
    if all(channel in old and keys.same_as(old[channel]) for channel, keys in changed.items()):
        return take
    curves = {**old, **changed}
    weight = curves.pop(WEIGHT)
    return take.with_layer(replace(take.layer(layer), curves=curves, weight=weight))


def told(before: Take, after: Take, verb: str, count: int, curves: Mapping[Channel, object]) -> Result:
    if after is before:
        return Result(before, "No key changed.")
    what = str(next(iter(curves))) if len(curves) == 1 else f"{len(curves)} curves"
    return Result(after, f"{verb} {plural(count, 'key', commas=True)} on {what}.")


def chosen_keys(take: Take, selection: Selection) -> dict[Channel, tuple[Keys, Array]]:
    """Each curve that has keys in the range, and a mask of them."""
    start, end = selection.span(take)
    curves = chosen_curves(take, selection).items()
    masks = {channel: (keys, within(keys, selection.start, selection.end)) for channel, keys in curves}
    if found := {channel: pair for channel, pair in masks.items() if pair[1].any()}:
        return found
    raise MocapError(f"The selected curves have no key on {frames_text(start, end)}.")


@dataclass(frozen=True)
class Chosen:
    """The selected keys of one curve."""

    keys: Keys
    mask: Array
    unit: float
    """Centimetres or degrees for one unit of the curve."""
    fps: float
    first: float
    """The time of the earliest selected key of all curves."""

    @property
    def times(self) -> Array:
        return self.keys.times[self.mask]

    @property
    def values(self) -> Array:
        return self.keys.values[self.mask]


@dataclass(frozen=True)
class KeyEdit(Operation):
    """Changes the selected keys, curve by curve."""

    group = "Keys"
    scope = KEY_SCOPE
    moves_pose_off_markers = True
    verb = "Changed"

    @abstractmethod
    def edited(self, chosen: Chosen) -> Keys:
        """The whole curve."""

    def is_quick(self, take: Take, selection: Selection) -> bool:
        return not holds(self)

    @holding
    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        found = chosen_keys(take, selection)
        first = min(float(keys.times[mask.argmax()]) for keys, mask in found.values())
        after = take
        for channel in counted(list(found), progress):
            keys = self.edited(Chosen(*found[channel], unit_size(take, channel), take.fps, first))
            after = written(after, selection.layer, {channel: keys})
        return told(take, after, self.verb, sum(int(mask.sum()) for _, mask in found.values()), found)
