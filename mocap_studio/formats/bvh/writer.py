"""A take as a BVH file, laid out as line-based readers such as Blender's need it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from mocap_studio.algorithms.space.unscaling import without_fixed_scales
from mocap_studio.formats.base import Output
from mocap_studio.formats.bvh.header import CHANNEL_WORDS
from mocap_studio.formats.text.digits import decimals_needed, table_text
from mocap_studio.formats.text.frame_time import frame_time_of
from mocap_studio.maths import Array, euler, quaternions
from mocap_studio.model import tracks
from mocap_studio.model.skeleton import NO_ROTATION, ROTATIONS, Channel, Skeleton, Vector, rotation_kinds
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, counted, part

_LARGE_UNIT_CM = 20
"""Above this, six decimals of a unit are too coarse."""


def write(takes: Sequence[Take], output: Output, progress: Progress) -> None:
    take, stream = without_fixed_scales(takes[0]), output.open()
    skeleton = take.skeleton
    curves = {index: _joint_curves(take, index) for root in skeleton.roots for index in skeleton.branch(root)}
    lines = ["HIERARCHY", *_hierarchy(skeleton, curves), "MOTION", f"Frames: {take.frames}"]
    lines.append(f"Frame Time: {frame_time_of(take.timebase.rate)}\n")
    stream.write("\n".join(lines).encode("utf-8", "replace"))
    if columns := [samples for by_kind in curves.values() for samples in by_kind.values()]:
        least = 9 if take.space.cm_per_unit > _LARGE_UNIT_CM else 6
        decimals = decimals_needed(counted(columns, part(progress, 0, 0.1)), least)
        stream.writelines(table_text(columns, decimals, part(progress, 0.1, 1)))


def _joint_curves(take: Take, index: int) -> dict[str, Array]:
    """By kind, in the order of the columns. Fixed rotations, which BVH lacks, go into the curves."""
    joint = take.skeleton[index]
    oriented = {joint.pre_rotation, joint.post_rotation} != {NO_ROTATION}
    joint = joint.with_channels(ROTATIONS if oriented else ())
    in_order = (kind for kind in rotation_kinds(joint.order) if kind in joint.channels)
    kinds = [next(in_order) if kind in ROTATIONS else kind for kind in joint.channels]
    curves = {kind: take.samples(Channel(joint.name, kind)) for kind in kinds}
    if oriented:
        pre, post = (np.array(fixed)[:, None] for fixed in (joint.pre_rotation, joint.post_rotation))
        turned = quaternions.multiply(quaternions.multiply(pre, tracks.rotations(take, index)), post)
        angles = euler.continuous(euler.from_quaternions(turned, joint.order), joint.order)
        curves.update(zip(rotation_kinds(joint.order), angles))
    return curves


def _hierarchy(skeleton: Skeleton, curves: dict[int, dict[str, Array]]) -> Iterator[str]:
    """curves: of every joint, depth first."""
    opened: list[int] = []

    def closed_down_to(parent: int) -> Iterator[str]:
        while opened and opened[-1] != parent:
            pad = "\t" * len(opened)
            for tip in skeleton[opened.pop()].tips:
                yield from (f"{pad}End Site", pad + "{", f"{pad}\t{_offset(tip)}", pad + "}")
            yield pad[1:] + "}"

    for index, kinds in curves.items():
        joint = skeleton[index]
        yield from closed_down_to(joint.parent)
        pad = "\t" * len(opened)
        name = " ".join((joint.file_name or joint.name).splitlines())
        yield from (f"{pad}{'JOINT' if opened else 'ROOT'} {name}", pad + "{", f"{pad}\t{_offset(joint.offset)}")
        yield " ".join([f"{pad}\tCHANNELS {len(kinds)}", *(CHANNEL_WORDS[kind] for kind in kinds)])
        opened.append(index)
    yield from closed_down_to(-1)


def _offset(vector: Vector) -> str:
    return "OFFSET " + " ".join(np.format_float_positional(round(value, 12) + 0.0, min_digits=6) for value in vector)
