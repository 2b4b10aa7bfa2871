"""A take as HTR version 1, with the header's keys in the order that position-based readers need."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats import segments
from mocap_studio.formats.base import Output
from mocap_studio.formats.htr.header import GAP, NO_PARENT, SECTIONS, stretch_name
from mocap_studio.formats.text.digits import table_text
from mocap_studio.formats.text.sections import rate_word
from mocap_studio.maths import AXES, Array, quaternions, vectors
from mocap_studio.model import tracks
from mocap_studio.model.channels import VALUE
from mocap_studio.model.markers import joint_seen
from mocap_studio.model.skeleton import ROTATIONS, Channel
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, counted, silent
from mocap_studio.wording import listed


@dataclass(frozen=True)
class _Bone:
    turn: Array
    """(4, 1): from the joint's axes to the segment's, in which the bone lies along the bone axis."""
    length: float


def write(takes: Sequence[Take], output: Output, progress: Progress) -> None:
    take = segments.in_named_unit(takes[0])
    if not len(take.skeleton):
        raise FileError(output.path, f"HTR can hold nothing of {take.name}, which has no skeleton.")
    _warn_of_losses(take, output)
    names = [re.sub(r"[\s#\[\]\x00-\x1f]", "_", name) for name in take.skeleton.names]
    names = segments.distinct(names, (NO_PARENT, *SECTIONS))
    segments.warn_of_renaming(take, names, output)
    order = Counter(joint.order for joint in take.skeleton.joints).most_common(1)[0][0]
    own_axis = _own_bone_axis(take)
    bones = [_bone(take, index, own_axis) for index in range(len(names))]
    lines = [*_header(take, order, own_axis or "Y"), f"[{SECTIONS[1]}]", "#CHILD\tPARENT"]
    lines += [f"{name}\t{names[up] if up >= 0 else NO_PARENT}" for name, up in zip(names, take.skeleton.parents)]
    lines += [f"[{SECTIONS[2]}]", "#SegmentName\tTx\tTy\tTz\tRx\tRy\tRz\tBoneLength"]
    for index, name in enumerate(names):
        base = (np.format_float_positional(round(v, 9) + 0.0, min_digits=6) for v in _base(take, index, bones, order))
        lines.append("\t".join([name, *base]))
    stream = output.open()
    stream.write("\n".join([*lines, ""]).encode("utf-8", "replace"))
    for index in counted(range(len(names)), progress):
        stream.write(f"[{names[index]}]\n#Fr\tTx\tTy\tTz\tRx\tRy\tRz\tSF\n".encode("utf-8", "replace"))
        stream.writelines(_rows(take, _motion(take, index, bones, order)))
    stream.write(f"[{SECTIONS[3]}]\n".encode())


def _warn_of_losses(take: Take, output: Output) -> None:
    if others := set(take.scalars) - {*map(stretch_name, take.skeleton.names), *take.game.curves}:
        output.warn(f"HTR cannot hold scalar channels ({len(others)}).")
    if scaled := [joint.name for joint in take.skeleton.joints if joint.scales]:
        output.warn(f"HTR cannot hold the scale of {listed(scaled)}; the joints keep their places.")


def _own_bone_axis(take: Take) -> str | None:
    """Of a take that came from HTR, and still has the axes that it came with."""
    source = take.extras.get("htr", {})
    return source["bone_axis"] if source.get("up") == take.space.up else None


def _header(take: Take, order: str, bone_axis: str) -> Iterator[str]:
    unit = take.space.unit_name
    keys = {
        "FileType": "htr",
        "DataType": "HTRS",
        "FileVersion": 1,
        "NumSegments": len(take.skeleton),
        "NumFrames": take.frames,
        "DataFrameRate": rate_word(take.timebase.rate),
        "EulerRotationOrder": order,
        "CalibrationUnits": "inches" if unit == "in" else unit,
        "RotationUnits": "Degrees",
        "GlobalAxisofGravity": take.space.up.upper(),
        "BoneLengthAxis": bone_axis,
        "ScaleFactor": "1.0",
    }
    yield f"[{SECTIONS[0]}]"
    yield from (f"{key}\t{value}" for key, value in keys.items())


def _bone(take: Take, index: int, own_axis: str | None) -> _Bone:
    """A joint with one child or end site is turned to point at it, unless its axes are HTR's already."""
    skeleton, axis = take.skeleton, AXES["XYZ".index(own_axis or "Y")]
    ends = [skeleton[child].offset for child in skeleton.children[index]] or list(skeleton[index].tips)
    reaches = np.array(ends, float).reshape(-1, 3).T * segments.world_scale(take, index)[:, :1]
    if len(ends) == 1 and not own_axis:
        return _Bone(quaternions.shortest_arc(axis[:, None], reaches), float(vectors.length(reaches)[0]))
    return _Bone(quaternions.identity(1), float(max(axis @ reaches, default=0.0)))


def _into_parent(take: Take, index: int, bones: list[_Bone]) -> Array:
    parent = take.skeleton[index].parent
    return quaternions.inverse(bones[parent].turn) if parent >= 0 else quaternions.identity(1)


def _base_offset(take: Take, index: int) -> Array:
    joint = take.skeleton[index]
    return np.array(joint.offset)[:, None] * segments.world_scale(take, joint.parent)[:, :1]


def _base(take: Take, index: int, bones: list[_Bone], order: str) -> list[float]:
    into_parent, bone = _into_parent(take, index, bones), bones[index]
    rest = take.skeleton[index].oriented(quaternions.identity(1))
    angles = segments.xyz_angles(quaternions.multiply(quaternions.multiply(into_parent, rest), bone.turn), order)
    return [*quaternions.rotate(into_parent, _base_offset(take, index))[:, 0], *angles[:, 0], bone.length]


def _motion(take: Take, index: int, bones: list[_Bone], order: str) -> Array:
    """(7, frames), away from the base position."""
    joint = take.skeleton[index]
    moves = tracks.translations(take, index) * segments.world_scale(take, joint.parent) - _base_offset(take, index)
    after = quaternions.multiply(np.array(joint.post_rotation)[:, None], bones[index].turn)
    if joint.order == order and np.abs(after[1:]).max() < 1e-12:
        angles = tracks.track(take, index, ROTATIONS)
    else:
        turned = quaternions.between(after, quaternions.multiply(tracks.rotations(take, index), after))
        angles = segments.xyz_angles(turned, order)
    stretch = np.nan_to_num(take.curves.get(Channel(stretch_name(joint.name), VALUE), np.ones(take.frames)), nan=1.0)
    motion = np.vstack([quaternions.rotate(_into_parent(take, index, bones), moves), angles, stretch])
    return np.where(joint_seen(take, joint.name), motion.round(12), GAP)


def _rows(take: Take, motion: Array) -> Iterator[bytes]:
    numbers = count(1)
    for piece in table_text(list(motion), segments.decimals_for(motion, take.space), silent):
        rows = piece.replace(b" ", b"\t").splitlines(keepends=True)
        yield b"".join(b"%d\t%b" % (number, row) for row, number in zip(rows, numbers))
