"""SMPL parameters as a take on our own figure."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, cast

import numpy as np

from mocap_studio.algorithms.space.space_change import stood_in, turned_over
from mocap_studio.formats.arrays.layout_guess import guess_layout
from mocap_studio.formats.arrays.record import Record
from mocap_studio.formats.guessed_space import likeliest_up
from mocap_studio.formats.smpl import model, parameters
from mocap_studio.maths import AXES, Array, quaternions
from mocap_studio.model.building import bridged_pose, euler_curves
from mocap_studio.model.pose import spread_frames, world_pose
from mocap_studio.model.skeleton import TRANSLATIONS, Channel
from mocap_studio.model.space import CM_PER_UNIT, SignedAxis, Space, UpAxis
from mocap_studio.model.take import Take

METRES = Space("y", CM_PER_UNIT["m"])
_AMASS_KEYS = {"dmpls", "surface_model_type", "marker_labels"}
_SURFACE_KEYS = ("dmpls", "expression")
_MOST_BETAS, _ON_THE_FLOOR = 300, 0.1


def is_in(record: Record) -> bool:
    """Trackers call an array of positions poses too."""
    if not (key := record.first(parameters.WHOLE)):
        return bool(record.first(parameters.ROOT) and record.first(parameters.TRUNK))
    table = record.numbers(key)
    if table.ndim != 3 or table.shape[2] != 3 or record.first(("betas", *parameters.TRAVEL)):
        return True
    return table.shape[1] in model.JOINTS_BY_COUNT and not _are_positions(table)


def are_bare_poses(table: Array) -> bool:
    if table.ndim != 2 or table.shape[1] not in (3 * len(joints) for joints in model.MODELS.values()):
        return False
    return not _are_positions(table.reshape(len(table), -1, 3))


def _are_positions(table: Array) -> bool:
    """(frames, joints, 3). Positions keep their distances, and rotation vectors do not."""
    return guess_layout(table[:: 1 + len(table) // 300].T) is not None


def take_of(record: Record) -> Take:
    rotations = parameters.rotations_in(record)
    frames, joints = rotations.shape[2], model.JOINTS_BY_COUNT[rotations.shape[1]]
    if (travel := parameters.travel_in(record, frames)) is None:
        record.warn("has no translations, so the body stays on the spot; fix-drift finds its travel from the feet.")
        travel = np.zeros((3, frames))
    travel = travel * (record.options.cm_per_unit or METRES.cm_per_unit) / METRES.cm_per_unit
    up = _up(record, rotations[:, 0])
    space = replace(METRES, up=cast(UpAxis, up[-1]))
    # Built with Y up and stood in the file's axes afterwards, so that the rest pose stands too.
    rotations[:, 0] = quaternions.multiply(quaternions.from_matrix(space.stage_axes)[:, None], rotations[:, 0])
    curves = _curves(record, joints, space.stage_axes @ travel, rotations)
    timebase = record.timebase(60, "AIST++") if "smpl_scaling" in record.fields else record.timebase(30)
    take = Take(record.name, frames, timebase, model.skeleton_of(joints), curves, METRES, roles=model.ROLES)
    upside_down = up != space.up
    lift = _lift(take, -1 if upside_down else 1)
    height = Channel("pelvis", "ty")
    take = take.with_curves({height: take.curves[height] + (-lift if upside_down else lift)})
    take = replace(take, extras={"smpl": {"lift": lift, **_shape(record)}})
    for key in _SURFACE_KEYS:
        if record.first([key]) and np.nan_to_num(record.numbers(key)).any():
            record.warn(f"its {key} move only the licensed model's surface, and were left out.")
    take = stood_in(take, replace(space, cm_per_unit=record.options.cm_per_unit or space.cm_per_unit))
    return turned_over(take, space.up) if upside_down and not record.options.up else take


def _up(record: Record, root: Array) -> SignedAxis:
    if record.options.up:
        return record.options.up
    if (stated := record.texts("up_axis")) in (["x"], ["y"], ["z"]):
        return cast(SignedAxis, stated[0])
    upright = quaternions.rotate(root, AXES[1][:, None])
    up = likeliest_up(upright, {} if _AMASS_KEYS.isdisjoint(record.fields) else {"z": 1.1})
    way = f"{up[1].upper()} down, and turned over" if up.startswith("-") else f"{up.upper()} up"
    record.warn(f"states no up axis; read as {way} (--in-up sets it).")
    return up


def _curves(record: Record, joints: tuple[str, ...], travel: Array, rotations: Array) -> dict[Channel, Array]:
    curves: dict[Channel, Array] = {}
    lost = np.zeros(travel.shape[1], bool)
    for row, name in enumerate(joints):
        places, turns, seen = bridged_pose(name, np.zeros_like(travel) if row else travel, rotations[:, row])
        curves |= {Channel(name, kind): values.copy() for kind, values in zip(TRANSLATIONS, places) if not row}
        curves |= euler_curves(name, model.ORDER, turns)
        for mask in seen.values():
            lost |= mask < 0.5
    if lost.any():
        record.warn(f"numbers are missing on {lost.sum():,} of its frames, first on frame {lost.argmax()}; bridged.")
    return curves


def _lift(take: Take, upward: int) -> float:
    """Metres that put the feet on the floor: the pelvis of the true model is at an unknown height above `trans`."""
    feet = [take.skeleton.index(f"{side}_{joint}") for side in ("left", "right") for joint in ("ankle", "foot")]
    heights = upward * world_pose(take, spread_frames(take, 2000), feet).positions[1]
    soles = heights - np.array([model.ANKLE, model.SOLE] * 2)[:, None]
    return -float(np.quantile(soles.min(axis=0), _ON_THE_FLOOR))


def _shape(record: Record) -> dict[str, Any]:
    """What only the licensed model can use, to be written back. A tracker's shape for each frame is averaged."""
    shape: dict[str, Any] = {}
    if record.first(["betas"]):
        betas = np.atleast_2d(np.nan_to_num(record.numbers("betas")))
        shape["betas"] = betas.reshape(-1, betas.shape[-1]).mean(axis=0)[:_MOST_BETAS].tolist()
    if genders := record.texts("gender"):
        shape["gender"] = genders[0]
    return shape
