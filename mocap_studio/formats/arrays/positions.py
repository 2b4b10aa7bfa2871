"""Arrays of joint positions, as takes of named keypoints."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from mocap_studio.algorithms.keypoints.layouts import Layout, layouts
from mocap_studio.formats.arrays import humanml3d, layout_guess
from mocap_studio.formats.arrays.axis_order import as_samples
from mocap_studio.formats.arrays.record import MOST_TAKES, Record
from mocap_studio.formats.guessed_space import in_guessed_space
from mocap_studio.formats.smpl.parameters import TRAVEL
from mocap_studio.maths import Array
from mocap_studio.model import limits
from mocap_studio.model.building import unique_names
from mocap_studio.model.markers import marker_curves, with_confidences
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.model.space import CM_PER_UNIT, Space
from mocap_studio.model.take import Take

_KEYS = (
    *("motion", "posed_joints", "joints", "joints3d", "joints_3d", "keypoints3d_optim", "keypoints3d", "keypoints_3d"),
    *("positions", "positions_3d", "reconstruction", "pred_xyz_jts", "keypoints"),
)
_JUDGED_FRAMES, _USUAL_RATE, _MOST_TRACKS = 300, 30, 100_000


def key_in(record: Record) -> str:
    """Poses that come with a translation are SMPL's rotations."""
    return record.first(_KEYS) or ("" if record.first(TRAVEL) else record.first(("poses", "pose")))


def looks_like_motion(value: object) -> bool:
    """For an array under a name that says nothing: cameras, boxes and matrices lie beside the motion."""
    shape = value.shape if isinstance(value, np.ndarray) else ()
    counts = {len(layout.names) for layout in layouts().values()}
    return (len(shape) in (3, 4) and 3 in shape and not counts.isdisjoint(shape)) or shape[-1:] == (humanml3d.FEATURES,)


def takes_of(record: Record, key: str) -> Iterator[Take]:
    table = record.numbers(key)
    are_features = table.ndim in (2, 3) and table.shape[-1] == humanml3d.FEATURES and table.shape[-2] != 3
    samples = _from_features(record, key, table) if are_features else _from_positions(record, key, table)
    if samples.shape[2] > limits.MAX_JOINTS or len(samples) * samples.shape[2] > _MOST_TRACKS:
        raise record.error(
            key, f"has {len(samples):,} samples of {samples.shape[2]:,} points, which is over the limit."
        )
    samples, scores = samples[:, :3], samples[:, 3:]
    lengths = _lengths(record, len(samples), samples.shape[3])
    judged = np.concatenate([sample[..., :frames] for sample, frames in zip(samples, lengths)], axis=2)
    judged = judged[..., :: 1 + judged.shape[2] // _JUDGED_FRAMES]
    if not np.isfinite(judged).any():
        raise record.error(key, "has no point with a position.")
    layout, names = (known := layouts()["smpl_22"], known.names) if are_features else _named(record, key, judged)
    generated = layout is layouts()["smpl_22"] and len(names) == len(layout.names)
    timebase = record.timebase(humanml3d.RATE, "HumanML3D") if generated else record.timebase(_USUAL_RATE)
    unit = record.options.cm_per_unit or layout_guess.guess_unit(judged, layout)
    up, texts = layout_guess.guess_up(judged, layout, unit), record.texts("text")
    for index, (sample, frames) in enumerate(zip(samples, lengths)):
        name = texts[index] if len(texts) == len(samples) else record.name
        curves = marker_curves(names, sample[..., :frames])
        take = Take(name, frames, timebase, Skeleton(), curves, Space("y", CM_PER_UNIT["m"]))
        if scores.size:
            take = with_confidences(take, names, scores[index, 0, :, :frames])
        yield take if are_features else in_guessed_space(take, up, unit, record.options, record.warn)


def _from_features(record: Record, key: str, table: Array) -> Array:
    table = table.reshape(-1, *table.shape[-2:])
    if len(table) > MOST_TAKES:
        raise record.error(key, f"has more than {MOST_TAKES:,} samples, which is the limit.")
    if humanml3d.seem_normalised(table):
        record.warn(
            "its HumanML3D features seem normalised. Multiply them by the model's Std.npy and add its Mean.npy."
        )
    return np.array([humanml3d.joint_positions(sample) for sample in table])


def _from_positions(record: Record, key: str, table: Array) -> Array:
    """(samples, 3, points, frames), or 4 with a confidence from 0 to 1."""
    if (samples := as_samples(table)) is None:
        raise record.error(key, f"has the shape {table.shape}, not frames, points and 3 coordinates in any order.")
    spread = np.nan_to_num(np.abs(samples)).max(axis=(0, 2, 3))
    if len(spread) == 2 or (0 < spread[2] <= 1.01 and spread[:2].min() > 50 and not (samples[:, 2] < 0).any()):
        raise record.error(key, "holds image coordinates, without depth. Lift or triangulate them to 3D first.")
    if len(spread) == 4:
        record.warn("its fourth number of each point was taken for a confidence; where that is 0, the point is a gap.")
        scores = np.nan_to_num(samples[:, 3:], posinf=0).clip(0)
        best = max(1.0, scores.max())  # some give percent
        return np.concatenate([np.where(scores > 0, samples[:, :3], np.nan), scores / best], axis=1)
    return samples


def _lengths(record: Record, samples: int, frames: int) -> list[int]:
    """Generators pad their samples to one length."""
    stated = record.numbers("lengths").ravel() if record.first(["lengths"]) else np.zeros(0)
    usable = len(stated) == samples and ((stated >= 1) & (stated <= frames)).all()
    return [int(length) for length in stated] if usable else [frames] * samples


def _named(record: Record, key: str, points: Array) -> tuple[Layout | None, Sequence[str]]:
    count, told = points.shape[1], record.options.layout
    numbered = [f"Point{number}" for number in range(1, count + 1)]
    if not told and len(own := record.texts("joint_names") or record.texts("names")) == count:
        return layout_guess.guess_layout(points), unique_names(own, "Point")
    layout = layouts().get(told) if told else layout_guess.guess_layout(points)
    if layout is None:
        if not told:
            record.warn(f"its {count} points fit no known layout, so they are only numbered (--in-layout names one).")
        return None, numbered
    if len(layout.names) > count:
        raise record.error(key, f"has {count} points, and the layout {layout.id} has {len(layout.names)}.")
    if not told:
        which = "" if count == len(layout.names) else f"first {len(layout.names)} "
        record.warn(f"names no points; its {which}points were taken for {layout.title} (--in-layout sets it).")
    names, twins = [*layout_guess.names_of(points, layout), *numbered[len(layout.names) :]], layout_guess.twins(layout)
    for limbs, members in layout_guess.crossed_limbs(points, layout).items():
        if told:
            record.warn(f"as {layout.title}, its {limbs} seem to have left and right exchanged.")
            continue
        record.warn(f"its {limbs} had left and right exchanged, and were put back (--in-layout {layout.id} does not).")
        for point in members:
            names[point] = layout.names[twins[point]]
    return layout, names
