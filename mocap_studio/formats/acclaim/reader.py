"""An AMC file and its skeleton as a take, whose curves are the AMC's own numbers."""

from __future__ import annotations

import re
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from mocap_studio.algorithms.space.space_guess import guess_space
from mocap_studio.formats.acclaim.amc import Motion, read_amc
from mocap_studio.formats.acclaim.asf import Asf, read_asf
from mocap_studio.formats.acclaim.bones import EXTRAS, ROOT, Bone
from mocap_studio.formats.base import MissingSkeleton, Reading, ReadOptions
from mocap_studio.formats.text.decoding import decoded
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.model.building import unique_names
from mocap_studio.model.pose import zero_pose
from mocap_studio.model.skeleton import NO_ROTATION, ROTATIONS, TRANSLATIONS, Channel, Joint, Skeleton, as_vector
from mocap_studio.model.space import Space
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase
from mocap_studio.progress import Progress

_SKELETON = re.compile(r"(^|\r)\s*:(bonedata|root)\b", re.IGNORECASE | re.MULTILINE)
_MOTION = re.compile(r"(^|\r)[ \t]*:(fully-specified|degrees|radians)\b", re.IGNORECASE | re.MULTILINE)
_USUAL_RATE = Fraction(120)
_BODY_BONES, _BODY_CM = 15, (50, 400)
"""A skeleton of so many bones is a body, and its size is believable within these."""


def sniff(start: bytes) -> bool:
    text = decoded(start)
    return text.lstrip().startswith(("#", ":")) and bool(_SKELETON.search(text) or _MOTION.search(text))


def read(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    if _is_skeleton(path):
        asf = read_asf(path)
        motion = Motion({name: np.zeros((len(bone.dofs), 1)) for name, bone in asf.bones.items()}, 1)
        notes = ["is a skeleton without motion, so the take is one frame of the rest pose."]
    else:
        found, notes = _skeleton_file(path, options.skeleton)
        asf = read_asf(found)
        motion = read_amc(path, asf, progress)
        if not (motion.rate or options.fps):
            notes.append(f"AMC states no frame rate, so {_USUAL_RATE} fps is assumed.")
    take = _take(path.stem, asf, motion)
    if take.space.guessed and asf.cm_per_unit and not options.cm_per_unit:
        notes.append(f"the skeleton's length unit gives no believable size, so {take.space.unit_name} is assumed.")
    return Reading((take,), (*asf.warnings, *motion.warnings, *(f"{path}: {note}" for note in notes)))


def reads_beside(path: Path, options: ReadOptions) -> list[Path]:
    try:
        return [_skeleton_file(path, options.skeleton)[0]]
    except (MissingSkeleton, OSError):
        return []


def _is_skeleton(path: Path) -> bool:
    with path.open("rb") as stream:
        text = decoded(stream.read(1 << 14))
    return bool(_SKELETON.search(text)) or (path.suffix.lower() == ".asf" and not _MOTION.search(text))


def _skeleton_file(path: Path, given: Path | None) -> tuple[Path, list[str]]:
    """With a note where the choice was not by name."""
    if given:
        if not given.is_file():
            raise MissingSkeleton(path, f"its skeleton {given} is not a file.")
        return given, []
    beside = sorted(
        other
        for other in path.parent.iterdir()
        if other.suffix.lower() == ".asf" and not other.name.startswith("._") and other.is_file()
    )
    named = [other for other in beside if re.match(re.escape(other.stem) + r"($|[\W_])", path.stem, re.IGNORECASE)]
    if named:
        return max(named, key=lambda other: (len(other.stem), other.stem == path.stem)), []
    if len(beside) == 1:
        return beside[0], [f"its skeleton is taken to be {beside[0].name}, the only one beside it."]
    there = f"none of the {len(beside)} beside it has its name" if beside else "there is none beside it"
    raise MissingSkeleton(path, f"needs its skeleton, an .asf file, and {there}.")


def _take(name: str, asf: Asf, motion: Motion) -> Take:
    skeleton, bones = _skeleton(asf)
    joints, curves = [], dict[Channel, Array]()
    for joint, bone in zip(skeleton.joints, bones):
        rows = _curves(joint, bone, motion)
        joints.append(replace(joint, channels=tuple(rows)))
        curves |= {Channel(joint.name, kind): row + 0.0 for kind, row in rows.items()}
    limits = {joint.name: bone.limits for joint, bone in zip(joints, bones) if bone.limits}
    timebase = Timebase(motion.rate or _USUAL_RATE).from_frame(motion.first_frame)
    extras = {EXTRAS: {"limits": limits}} if limits else {}
    take = Take(name, motion.frames, timebase, Skeleton(tuple(joints)), curves, extras=extras)
    return replace(take, space=_space(take, asf))


def _skeleton(asf: Asf) -> tuple[Skeleton, list[Bone]]:
    """A joint at the start of each bone but the links, in the bone's own axes; and each joint's bone."""
    bones = [bone for bone in asf.bones.values() if bone.joint is not None]
    names, forks = unique_names(bone.joint or "" for bone in bones), {bone.parent for bone in asf.bones.values()}
    joints: list[Joint] = []
    # For each bone: the joint that carries its end, and that end as seen from the joint, in the world at rest.
    ends: dict[str | None, tuple[int, Array]] = {None: (-1, asf.position)}
    for bone in asf.bones.values():
        owner, start = ends[bone.parent]
        if bone.joint is not None:
            back = quaternions.inverse(bones[owner].axis) if owner >= 0 else quaternions.identity()
            pre = quaternions.multiply(back, bone.axis)
            fixed = NO_ROTATION if np.abs(pre[1:]).max() < 1e-12 else tuple(pre.tolist())
            offset = as_vector(quaternions.rotate(back, start))
            joints.append(Joint(names[len(joints)], owner, offset, order=_order(bone.dofs), pre_rotation=fixed))
            owner, start = len(joints) - 1, np.zeros(3)
        ends[bone.name] = owner, start + bone.reach
        if bone.name not in forks and bone.reach.any() and owner >= 0:
            tip = as_vector(quaternions.rotate(quaternions.inverse(bones[owner].axis), start + bone.reach))
            joints[owner] = replace(joints[owner], tips=(*joints[owner].tips, tip))
    return Skeleton(tuple(joints)), bones


def _order(dofs: tuple[str, ...]) -> str:
    applied = [dof for dof in dofs if dof in ROTATIONS]
    whole = ROTATIONS if applied == sorted(applied) else dict.fromkeys([*applied, *ROTATIONS])
    return "".join(kind[1] for kind in whole).upper()[::-1]


def _curves(joint: Joint, bone: Bone, motion: Motion) -> dict[str, Array]:
    """By kind. A bone slides along its own axes, and the root along the world's."""
    rows = dict(zip(bone.dofs, motion.values.get(bone.name, ())))
    slides = [kind for kind in TRANSLATIONS if kind in rows]
    moves = np.array([rows.get(kind, np.zeros(motion.frames)) for kind in TRANSLATIONS])
    if slides and bone.name != ROOT and joint.pre_rotation != NO_ROTATION:
        slides, moves = list(TRANSLATIONS), quaternions.rotate(np.array(joint.pre_rotation), moves)
    places = {kind: row + rest for kind, row, rest in zip(TRANSLATIONS, moves, joint.offset) if kind in slides}
    return places | {kind: rows[kind] for kind in (f"r{axis}" for axis in joint.order.lower()) if kind in rows}


def _space(take: Take, asf: Asf) -> Space:
    """Some producers state a unit that they do not mean."""
    if asf.cm_per_unit is None:
        return guess_space(take)
    size = vectors.length(np.ptp(zero_pose(take).points, axis=1))[0] * asf.cm_per_unit
    believed = asf.is_ours or len(take.skeleton) < _BODY_BONES or _BODY_CM[0] <= size <= _BODY_CM[1]
    return Space("y", asf.cm_per_unit) if believed else guess_space(take)
