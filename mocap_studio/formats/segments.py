"""What formats share that give each segment a table of its own.

A table is (9, frames): position, angles in degrees and scale, each as x, y, z. A gap is NaN.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from mocap_studio.algorithms.space.space_change import in_space
from mocap_studio.errors import FileError
from mocap_studio.formats.base import Output
from mocap_studio.formats.text.digits import decimals_needed
from mocap_studio.maths import Array, euler, gaps
from mocap_studio.model import limits, tracks
from mocap_studio.model.building import euler_curves, free_segments, unique_names
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import NO_ROTATION, ROTATIONS, SCALES, Channel, Joint, Skeleton, rotation_kinds
from mocap_studio.model.space import CM_PER_UNIT, Space
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase
from mocap_studio.progress import Progress, counted
from mocap_studio.wording import listed

UNIT_WORDS = {"mm": "millimeters", "cm": "centimeters", "m": "meters", "in": "inches"}
_UNIT_STEMS = {"millimet": 0.1, "centimet": 1.0, "decimet": 10.0, "met": 100.0, "inch": 2.54, "feet": 30.48}
_MOST_INVENTED_ROWS = 1_000_000


def unit_size(word: str) -> float | None:
    """In centimetres, for `mm`, `INCHES`, `metres` and the like."""
    word = word.lower()
    return CM_PER_UNIT.get(word) or next((size for stem, size in _UNIT_STEMS.items() if word.startswith(stem)), None)


def in_named_unit(take: Take) -> Take:
    """In centimetres, if the take's unit is not one that a file can name."""
    return take if take.space.unit_name in UNIT_WORDS else in_space(take, Space(take.space.up))


def check_room(path: Path, segments: int, frames: float, rows_present: int) -> None:
    """Refuses a take that would be far larger than what its file holds."""
    if segments > limits.MAX_JOINTS:
        raise FileError(path, f"has more than {limits.MAX_JOINTS:,} segments, which is the limit.")
    if segments * frames > 4 * rows_present + _MOST_INVENTED_ROWS:
        raise FileError(path, f"spans {frames:,.0f} frames, but holds motion for few of them. It may be damaged.")


def lengthened(table: Array, frames: int) -> Array:
    return np.pad(table, ((0, 0), (0, frames - table.shape[1])), constant_values=np.nan)


def frame_count(path: Path, lengths: Sequence[tuple[str, int]], stated: float | None) -> tuple[int, list[str]]:
    """The longest of the segments' lengths, and warnings where the file disagrees with itself."""
    frames = max((length for _, length in lengths), default=0)
    if not frames:
        raise FileError(path, "has no frames. It may have been cut off.")
    check_room(path, len(lengths), frames, sum(length for _, length in lengths))
    warnings = []
    if stated not in (None, frames):
        warnings.append(f"{path}: the header says {stated:.0f} frames, but {frames} follow; all were read.")
    if short := [name for name, length in lengths if length < frames]:
        warnings.append(f"{path}: frames are missing from {listed(short)}, and are gaps. It may have been cut off.")
    return frames, warnings


def free_segment(name: str, table: Array, order: str) -> tuple[Joint, dict[Channel, Array]]:
    """A root with its gaps bridged. Measured frames keep the table's own angles."""
    kinds = rotation_kinds(order)
    angles = table[[3 + ROTATIONS.index(kind) for kind in kinds]]
    skeleton, curves = free_segments([name], table[:3, None], euler.to_quaternions(angles, order)[:, None], order)
    if (lost := ~gaps.seen(table[:6])).any():
        bridging = euler.to_quaternions(np.array([curves[Channel(name, kind)] for kind in kinds]), order)
        angles = euler.nearest_curve(bridging, order, gaps.bridged(np.where(lost, np.nan, angles)), lost)
    curves |= {Channel(name, kind): row.copy() for kind, row in zip(kinds, angles)}
    scales: Array = gaps.bridged(table[6:], 1.0) if len(table) > 6 else np.ones((3, 1))
    if (scales == 1).all():
        return skeleton[0], curves
    curves |= {Channel(name, kind): row.copy() for kind, row in zip(SCALES, scales)}
    return replace(skeleton[0], channels=skeleton[0].channels + SCALES), curves


def free_take(
    names: Sequence[str], tables: Sequence[Array], order: str, timebase: Timebase, space: Space, progress: Progress
) -> Take:
    """From world-space tables; a short one ends in a gap."""
    frames = max(table.shape[1] for table in tables)
    named = list(zip(unique_names(names, "Segment"), tables))
    built = [free_segment(name, lengthened(table, frames), order) for name, table in counted(named, progress)]
    curves = {channel: samples for _, own in built for channel, samples in own.items()}
    return Take("", frames, timebase, Skeleton(tuple(joint for joint, _ in built)), curves, space)


def world_scale(take: Take, joint: int) -> Array:
    """(3, frames); one for the joint -1."""
    scale = np.ones((3, take.frames))
    for above in take.skeleton.lineage(joint) if joint >= 0 else ():
        if take.skeleton[above].scales:
            scale *= tracks.track(take, above, SCALES)
    return scale


def xyz_angles(rotations: Array, order: str) -> Array:
    """Continuous angles (3, frames) of that order, listed as x, y, z."""
    curves = euler_curves("", order, rotations)
    return np.array([curves[Channel("", kind)] for kind in ROTATIONS])


def world_tables(take: Take, order: str, progress: Progress) -> Iterator[Array]:
    """Each joint's table in world space, with gaps bridged. A free segment of that order keeps its own angles."""
    pose = world_pose(take)
    for index in counted(range(len(take.skeleton)), progress):
        joint = take.skeleton[index]
        plain = joint.parent < 0 and joint.order == order and joint.pre_rotation == joint.post_rotation == NO_ROTATION
        angles = tracks.track(take, index, ROTATIONS) if plain else xyz_angles(pose.rotations[:, index], order)
        yield np.concatenate([pose.points[:, index], angles, world_scale(take, index)])


def decimals_for(table: Array, space: Space) -> int:
    """Six decimals of a metre are too coarse."""
    return decimals_needed(table, 9 if space.cm_per_unit > 20 else 6)


def distinct(names: Sequence[str], reserved: Sequence[str] = ()) -> list[str]:
    """With `_2`, `_3` and so on for a name that is taken, in any letter case."""
    taken, found = {name.casefold() for name in reserved}, []
    for name in names:
        spellings = (f"{name}_{number}" if number > 1 else name for number in count(1))
        found.append(next(spelling for spelling in spellings if spelling.casefold() not in taken))
        taken.add(found[-1].casefold())
    return found


def printable_names(take: Take, output: Output) -> list[str]:
    names = ["".join(letter if letter.isprintable() else "_" for letter in name) for name in take.skeleton.names]
    warn_of_renaming(take, names, output)
    return names


def warn_of_renaming(take: Take, names: Sequence[str], output: Output) -> None:
    if changed := [f"{old!r} as {new}" for old, new in zip(take.skeleton.names, names) if old != new]:
        output.warn(f"names that the format does not allow were written otherwise: {listed(changed)}.")
