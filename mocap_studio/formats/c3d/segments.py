"""The ROTATION group of markerless systems: a world matrix for each segment on each frame."""

from __future__ import annotations

from collections.abc import Collection, Iterator

import numpy as np

from mocap_studio.formats.base import LARGEST_VALUE, Output
from mocap_studio.formats.c3d.layout import MATRIX, PIECE_BYTES
from mocap_studio.formats.c3d.parameters import FLOAT, INTEGER, Parameters
from mocap_studio.formats.c3d.points import labels, safe_labels
from mocap_studio.maths import Array, quaternions
from mocap_studio.model.markers import joint_seen
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take


def poses(rows: Array, segments: int) -> Array:
    """(7, segments, frames): positions, then quaternions, of each frame's first subsample; NaN in gaps."""
    samples = rows[:, : MATRIX * segments].reshape(len(rows), segments, MATRIX).T.astype(float, order="C")
    matrices = samples[:16].reshape(4, 4, segments, -1).swapaxes(0, 1)
    axes = matrices[:3, :3] / np.linalg.norm(matrices[:3, :3], axis=0)
    seen = (samples[16] >= 0) & (np.abs(matrices[:3]) < LARGEST_VALUE).all(axis=(0, 1)) & np.isfinite(axes).all((0, 1))
    turns = quaternions.from_matrix(np.where(seen, axes, np.eye(3)[:, :, None, None]))
    return np.where(seen, np.concatenate([matrices[:3, 3], turns]), np.nan)


def has_segments(take: Take) -> bool:
    return 0 < len(take.skeleton) == len(take.skeleton.roots)


def put_segments(take: Take, point_names: Collection[str], parameters: Parameters, output: Output) -> None:
    """All but where their data starts."""
    if not has_segments(take):
        parameters.remove_group("ROTATION")
        parameters.remove("DATA_BLOCKS:ROTATION")
        return
    earlier = parameters.texts("ROTATION:DESCRIPTIONS")
    described = dict(zip(labels(parameters, "ROTATION", len(earlier), "Segment"), earlier))
    names = [f"{name}_4X4" if name in point_names else name for name in take.skeleton.names]
    parameters.put_numbers("ROTATION:USED", INTEGER, len(names))
    parameters.put_numbers("ROTATION:RATIO", INTEGER, 1)
    parameters.put_numbers("ROTATION:RATE", FLOAT, take.fps)
    parameters.put_texts("ROTATION:LABELS", safe_labels(names, output))
    parameters.put_texts("ROTATION:DESCRIPTIONS", [described.get(name, "") for name in names])


def segment_pieces(take: Take) -> Iterator[bytes]:
    count = len(take.skeleton)
    step = max(1, PIECE_BYTES // (4 * MATRIX * count))
    for first in range(0, take.frames, step):
        frames = slice(first, first + step)
        pose = world_pose(take, frames)
        matrices = np.zeros((4, 4, *pose.rotations.shape[1:]))
        matrices[:3, :3], matrices[:3, 3], matrices[3, 3] = quaternions.to_matrix(pose.rotations), pose.positions, 1
        seen = np.array([joint_seen(take, name, frames) for name in take.skeleton.names])
        matrices[:3, :, ~seen] = np.nan
        columns = matrices.swapaxes(0, 1).reshape(16, count, -1)
        yield np.concatenate([columns, np.where(seen, 1.0, -1.0)[None]]).T.astype("<f4").tobytes()
