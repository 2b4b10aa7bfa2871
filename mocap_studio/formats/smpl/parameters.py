"""Poses and translations, under the names that the tools give them."""

from __future__ import annotations

import numpy as np

from mocap_studio.formats.arrays.record import Record
from mocap_studio.formats.smpl.model import BODY, JOINTS_BY_COUNT
from mocap_studio.maths import Array, quaternions

WHOLE = ("poses", "smpl_poses", "pose_world", "pose", "fullpose", "thetas")
ROOT, TRUNK = ("global_orient", "root_orient"), ("body_pose", "pose_body")
TRAVEL = ("trans_world", "trans", "smpl_trans", "transl", "root_translation")
_FACE = ((("jaw_pose", "pose_jaw"), 1), (("leye_pose",), 1), (("reye_pose",), 1))
_HANDS = ((("left_hand_pose",), 15), (("right_hand_pose",), 15))


def rotations_in(record: Record) -> Array:
    """Local ones (4, joints, frames), NaN where the file has no number."""
    if key := record.first(WHOLE):
        rotations = _rotations(record, key)
    else:
        key = record.first(TRUNK)
        rotations = _from_parts(record, _rotations(record, key))
    if rotations.shape[1] not in JOINTS_BY_COUNT:
        raise record.error(key, f"gives {rotations.shape[1]} joints; SMPL has 24, SMPL-H 52 and SMPL-X 55.")
    return rotations


def travel_in(record: Record, frames: int) -> Array | None:
    """(3, frames) in metres."""
    if not (key := record.first(TRAVEL)):
        return None
    table = record.numbers(key)
    if table.size != 3 * frames:
        raise record.error(key, f"has the shape {table.shape}, and {frames:,} poses need ({frames}, 3).")
    scaling = record.number("smpl_scaling") or 1.0  # AIST++ gives the body's size in the units of its cameras
    return table.reshape(frames, 3).T / scaling


def _rotations(record: Record, key: str, frames: int | None = None) -> Array:
    table = record.numbers(key)
    shape, table = table.shape, np.atleast_2d(table)
    if frames not in (None, len(table)):
        raise record.error(key, f"has {len(table):,} frames, and the body has {frames:,}.")
    if table.ndim > 2 and table.shape[-2:] == (3, 3):
        return quaternions.from_matrix(table.reshape(len(table), -1, 3, 3).transpose(2, 3, 1, 0))
    if table.ndim > 3 or table.shape[-1] % 3 or (table.ndim == 3 and table.shape[-1] != 3):
        raise record.error(key, f"has the shape {shape}, not a rotation vector or matrix for each frame and joint.")
    return quaternions.exp(table.reshape(len(table), -1, 3).T)


def _from_parts(record: Record, trunk: Array) -> Array:
    frames = trunk.shape[2]

    def part(keys: tuple[str, ...], joints: int) -> Array:
        if key := record.first(keys):
            if record.numbers(key).size in (frames * joints * 3, frames * joints * 9):
                return _rotations(record, key, frames)
            record.warn(f"its {key} is not a rotation for each joint, and needs the licensed model; it was left out.")
        return quaternions.identity(joints, frames)

    parts = [_rotations(record, record.first(ROOT), frames), trunk]
    has_face = any(record.first(keys) for keys, _ in _FACE)
    if trunk.shape[1] == len(BODY) - 1 and (has_face or record.first(["pose_hand", "left_hand_pose"])):
        face = [_FACE[0], (("pose_eye",), 2)] if record.first(["pose_eye"]) else _FACE
        hands = [(("pose_hand",), 30)] if record.first(["pose_hand"]) else _HANDS
        parts += [part(keys, joints) for keys, joints in (*(face if has_face else ()), *hands)]
    return np.concatenate(parts, axis=1)
