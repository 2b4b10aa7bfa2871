"""A hand's or foot's offset, kept as a few keys on an IK layer and solved as the take plays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from mocap_studio.algorithms.body import limb_ik
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.model.layer_evaluation import check_poses
from mocap_studio.model.layers import Layer
from mocap_studio.model.offsets import Chain, combined, key_times, solved_limbs
from mocap_studio.model.pose import world_pose
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.posing.adjusting import limbs_of, misses
from mocap_studio.progress import Progress
from mocap_studio.wording import frames_text, listed

_CHECKED_FRAMES = 600
_FAINT = 0.1
"""A layer with less weight is passed over."""


def _along(axis: str) -> Any:
    return parameter(0.0, f"Along {axis}.", unit="cm", low=-1e6, high=1e6, slider=(-50, 50))


@dataclass(frozen=True)
class _OffsetEdit(Operation):
    group = "Pose"
    scope = Scope.JOINTS | Scope.LAYER
    moves_pose_off_markers = True


@dataclass(frozen=True)
class OffsetLimb(_OffsetEdit):
    """Move the selected hands or feet by IK, as a few keys of their offset that stay editable.

    The keys go on an IK layer, as the curves ox, oy and oz. The limb is solved as the take plays, so it follows later
    changes of the motion beneath. Bones never stretch: what is out of reach is listed.
    """

    name = "offset-limb"
    label = "Offset hand or foot"
    scope = _OffsetEdit.scope | Scope.RANGE

    x: float = _along("X")
    y: float = _along("Y")
    z: float = _along("Z")
    at: int = parameter(0, "The frame to spread round, if there is no range.", low=-1e6, playhead=True)
    falloff: float = parameter(0.5, "How long each ease takes.", unit="s", low=0, high=600, slider=(0, 2))
    axes: Literal["world", "local"] = parameter("world", "The take's axes, or the joint's own on that frame.")
    draft: bool = parameter(False, "Leave out the search for what is out of reach, as during a drag.", hidden=True)

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        limbs = limbs_of(take, _named_joints(take, selection))
        start, end = selection.span(take) if selection.has_range else (self.at, self.at)
        if not -self.falloff * take.fps <= start < take.frames + self.falloff * take.fps:  # its ease may reach in
            take.check_frame(start)
        if not (self.x or self.y or self.z):
            return Result(take, "Nothing changed.")
        chains, reach = [limb_ik.chain_of(take, limb) for limb in limbs], round(self.falloff * take.fps) + 1
        frame = np.array([min(max(self.at, start), end)]).clip(0, take.frames - 1)
        layer = _layer_for(take, selection.layer, chains, frame)
        swell = Keys.of([start - reach, start, end, end + reach], [0.0, 1.0, 1.0, 0.0])
        if start < reach or end + reach >= take.frames:
            swell = swell.remapped(np.arange(float(take.frames))) or swell
        for limb, chain in zip(limbs, chains):
            shift = np.array([self.x, self.y, self.z]) / take.space.cm_per_unit
            if self.axes == "local":
                shift = quaternions.rotate(world_pose(take, frame, [limb.end]).rotations[:, 0, 0], shift)
            shift = _through_weight(layer, shift, frame)
            if old := layer.chain(chain.end):
                sums = combined([*layer.offset_keys(old), swell], np.column_stack([np.eye(3), shift]))
                layer = layer.with_offset(old, sums)
            else:
                layer = layer.with_offset(chain, [swell.scaled(amount) for amount in shift])
        first, last = max(start - reach + 1, 0), min(end + reach - 1, take.frames - 1)
        summary = f"Offset {listed([chain.end for chain in chains])} on {layer.name}: {frames_text(first, last)}."
        return _checked(take.with_layer(layer), layer, [] if self.draft else chains, first, last, summary)


@dataclass(frozen=True)
class MoveOffsetKey(_OffsetEdit):
    """Change one key of a hand's or foot's offset, or move it in time. Dragging its handle on the trail does this."""

    name = "move-offset-key"
    label = "Move offset key"
    by_hand = True

    at: int = parameter(0, "The key's frame.", low=0, frames=True)
    x: float = _along("X")
    y: float = _along("Y")
    z: float = _along("Z")
    to: int | None = parameter(None, "Its new frame. It stops beside its neighbours.", low=0, unset="same", frames=True)
    draft: bool = parameter(False, "Leave out the search for what is out of reach, as during a drag.", hidden=True)

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        layer, chain, time = _key_at(take, selection, self.at)
        old, shift = layer.offset_keys(chain), np.array([self.x, self.y, self.z]) / take.space.cm_per_unit
        times, shift = key_times(old), _through_weight(layer, shift, np.array([time])) if shift.any() else shift
        first, last = times[times < time].max(initial=-1), times[times > time].min(initial=take.frames)
        earliest, latest = min(np.floor(first) + 1, time), max(np.ceil(last) - 1, time)
        to = time if self.to is None else float(np.clip(self.to, earliest, latest))
        if to == time and not shift.any():
            return Result(take, "Nothing changed.")
        layer = layer.with_offset(chain, [_moved(keys, time, to, amount) for keys, amount in zip(old, shift)])
        summary = f"Moved the offset key of {chain.end} {'on' if to == time else 'to'} frame {round(to)}."
        return _checked(
            take.with_layer(layer), layer, [] if self.draft else [chain], max(int(first), 0), int(last), summary
        )


@dataclass(frozen=True)
class DeleteOffsetKey(_OffsetEdit):
    """Delete one key of a hand's or foot's offset. An offset that then moves nothing leaves its layer."""

    name = "delete-offset-key"
    label = "Delete offset key"
    by_hand = True

    at: int = parameter(0, "The key's frame.", low=0, frames=True)

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        layer, chain, time = _key_at(take, selection, self.at)
        kept = ((keys, np.abs(keys.times - time) > 1e-5) for keys in layer.offset_keys(chain))
        layer = layer.with_offset(chain, [keys.only(mask) if mask.any() else Keys.constant(0.0) for keys, mask in kept])
        return Result(take.with_layer(layer), f"Deleted the offset key of {chain.end} on frame {self.at}.")


def _named_joints(take: Take, selection: Selection) -> list[int]:
    if not selection.joints:
        raise MocapError("Select a hand or a foot first.")
    return selection.joint_indices(take)


def _layer_for(take: Take, name: str | None, chains: Sequence[Chain], frame: Array) -> Layer:
    """The named one if it can hold offsets; else the top IK layer, unless one above it poses these limbs."""
    named = next((layer for layer in take.layers if layer.name == name), None)
    if named and (named.mode == "offset" or (named.mode == "additive" and not named.curves)):
        check_poses(take, named, [chain.end for chain in chains])
        return replace(named, mode="offset")
    skeleton, solo = take.skeleton, any(layer.solo for layer in take.playing)
    above = {skeleton.names[j] for chain in chains for j in skeleton.lineage(skeleton.index(chain.end))[:-1]}
    for layer in reversed(take.playing) if named or not name else ():
        if layer.mode == "offset" and layer.mask is None and layer.weights(frame)[0] >= _FAINT:
            return layer
        if above & layer.joints:
            break
    return Layer(name if name and not named else take.free_layer_name("IK"), "offset", solo=solo)


def _through_weight(layer: Layer, shift: Array, frame: Array) -> Array:
    """What the keys need, for the end to move by this on the frame."""
    return layer.values_for(np.zeros((3, 1)), shift[:, None], frame)[:, 0]


def _key_at(take: Take, selection: Selection, frame: int) -> tuple[Layer, Chain, float]:
    """On the named layer, or else the highest that has one. After a change of rate, a key lies between frames."""
    end = take.skeleton.names[limbs_of(take, _named_joints(take, selection))[0].end]
    for layer in reversed(take.layers) if selection.layer is None else [take.layer(selection.layer)]:
        if chain := layer.chain(end):
            times = key_times(layer.offset_keys(chain))
            if abs((time := float(times[np.abs(times - frame).argmin()])) - frame) <= 0.5:
                return layer, chain, time
    raise MocapError(f"{end} has no offset key on frame {frame}.")


def _moved(keys: Keys, time: float, to: float, amount: float) -> Keys:
    if not (np.abs(keys.times - time) < 1e-5).any():
        keys = keys.inserted([time])
    here = np.abs(keys.times - time) < 1e-5
    return Keys.of(np.where(here, to, keys.times), keys.values + amount * here, keys.modes, keys.arriving, keys.leaving)


def _checked(take: Take, layer: Layer, chains: Sequence[Chain], first: int, last: int, summary: str) -> Result:
    """With a warning for each end that cannot reach its place on these frames."""
    if layer not in take.playing:
        return Result(take, summary)
    frames = np.arange(first, min(last + 1, take.frames), 1 + (last - first) // _CHECKED_FRAMES)
    below, missed = replace(take, layers=take.playing[: take.playing.index(layer)]), {}
    for chain in (own for own in layer.solved if any(own.end == chain.end for chain in chains)):
        joints = [take.skeleton.index(name) for name in chain.joints]
        pose = world_pose(below, frames, [*joints, take.skeleton.parents[joints[1]]])
        hinges = quaternions.rotate(pose.rotations[:, 3], np.array(chain.hinge)[:, None])
        missed[joints[2]] = solved_limbs(pose.points[:, :3], hinges, layer.offset(chain, frames))[1]
    return Result(take, summary, *misses(take, frames, missed))
