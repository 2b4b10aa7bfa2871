"""Inserts, deletes and pastes keys."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.errors import MocapError
from mocap_studio.maths.keys.hermite import Keys, Tangent
from mocap_studio.maths.keys.key_edits import within
from mocap_studio.model.layers import WEIGHT
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.curves.common import unit_size
from mocap_studio.operations.curves.values import LARGEST
from mocap_studio.operations.keys.addressing import KEY_SCOPE, chosen_curves, chosen_keys, told, written
from mocap_studio.progress import Progress, counted


@dataclass(frozen=True)
class InsertKeys(Operation):
    """Add a key to the selected curves without changing their shape."""

    name = "insert-keys"
    label = "Insert keys"
    group = "Keys"
    scope = KEY_SCOPE & ~Scope.RANGE
    moves_pose_off_markers = True

    at: int = parameter(0, "The frame.", low=0, playhead=True)

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        take.check_frame(self.at)
        old = chosen_curves(take, selection)
        new = {c: keys for c in counted(list(old), progress) if (keys := old[c].inserted([self.at])) is not old[c]}
        return told(take, written(take, selection.layer, new), "Inserted", len(new), new)


@dataclass(frozen=True)
class DeleteKeys(Operation):
    """Delete the selected keys.

    A curve that loses them all holds its first value; on an additive layer it holds 0, and a weight holds 1. A joint's
    rotation or translation leaves a layer when all three of its curves lose all their keys.
    """

    name = "delete-keys"
    label = "Delete keys"
    group = "Keys"
    scope = KEY_SCOPE
    moves_pose_off_markers = True

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        found, name = chosen_keys(take, selection), selection.layer
        additive = name is not None and take.layer(name).mode != "override"
        emptied, new = {channel for channel, (_, mask) in found.items() if mask.all()}, {}
        for channel in counted(list(found), progress):
            keys, mask = found[channel]
            held = 1.0 if channel == WEIGHT else 0.0 if additive else keys.values[0]
            new[channel] = Keys.constant(held) if channel in emptied else keys.only(~mask)
        after = written(take, name, new)
        gone = {c for c in emptied if all(Channel(c.target, c.kind[0] + axis) in emptied for axis in "xyz")}
        if name is not None and gone:
            layer = after.layer(name)
            after = after.with_layer(replace(layer, curves={c: k for c, k in layer.curves.items() if c not in gone}))
        return told(take, after, "Deleted", sum(int(mask.sum()) for _, mask in found.values()), found)


@dataclass(frozen=True)
class PasteKeys(Operation):
    """Put keys with their tangents on keyed curves, in place of those that lie between the first and the last."""

    name = "paste-keys"
    label = "Paste keys"
    group = "Keys"
    scope = Scope.LAYER
    moves_pose_off_markers = True
    by_hand = True

    curves: tuple[str, ...] = parameter((), "The curves to write, such as Hips.ty.")
    counts: tuple[int, ...] = parameter((), "How many of the keys each curve gets.", low=1)
    keys: tuple[float, ...] = parameter(
        (),
        "Five numbers a key: frames after `at`, value, arriving and leaving slope per frame, and tangent (0 automatic, "
        "1 smooth, 2 broken, 3 linear, 4 flat, 5 stepped). In degrees or centimetres.",
        low=-LARGEST,
        high=LARGEST,
    )
    at: int = parameter(0, "The frame.", low=0, playhead=True)
    join: bool = parameter(False, "Shift the values so that each curve's first key lies on the old curve.")
    whole: bool = parameter(False, "Replace all of each curve, even one of samples.")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if not self.curves or len(self.counts) != len(self.curves) or len(self.keys) != 5 * sum(self.counts):
            raise MocapError("paste-keys needs curves, a count for each, and five numbers for each key.")
        table = np.reshape(self.keys, (-1, 5))
        if not np.isin(table[:, 4], list(Tangent)).all():
            raise MocapError("A key's fifth number is its tangent, from 0 to 5.")
        new = {}
        for text, rows in zip(counted(self.curves, progress), np.split(table, np.cumsum(self.counts)[:-1])):
            channel = Channel.parse(text)
            if self.whole and selection.layer is None and channel in take.skeleton.channels:
                old: Keys | None = Keys.constant(take.curves[channel][self.at if self.at < take.frames else -1])
            else:
                old = chosen_curves(take, Selection(channels=(text,), layer=selection.layer)).get(channel)
            if old is None:
                raise MocapError(f"Name each curve in full, like Hips.ty, not {text}.")
            times, (values, arriving, leaving) = rows[:, 0] + self.at, rows[:, 1:4].T / unit_size(take, channel)
            if self.join:
                values = values + old.at(times[:1]) - values[0]
            kept = ~within(old, times.min(), times.max()) & (not self.whole)
            pasted = times, values, arriving, leaving, rows[:, 4]
            t, v, a, b, modes = (np.r_[column[kept], own] for column, own in zip(old.columns, pasted))
            new[channel] = Keys.of(t, v, modes, a, b)
        return told(take, written(take, selection.layer, new), "Pasted", len(table), new)
