"""The pops and steps of a take, found without changing it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil, degrees, radians

import numpy as np

from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.pops import faults
from mocap_studio.maths.pops.faults import Fault
from mocap_studio.maths.pops.geometry import POSITIONS, ROTATIONS
from mocap_studio.maths.pops.search import USUAL_SECONDS, Criteria
from mocap_studio.model import tracks
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import TRANSLATIONS, Channel, rotation_kinds
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, counted, silent

_THRESHOLD = 7.0
_CHUNK_SAMPLES = 120_000
_LONGEST_FRAMES = 60
"""The search grows with the cube of a pop's length. Longer faults are still found by their two jumps."""
_CUT_JOINTS, _CUT_SHARE, _CUT_DEGREES = 4, 1 / 3, 1.0


@dataclass(frozen=True)
class PopLimits:
    sensitivity: float = 1.0
    degrees: float = 2.0
    centimetres: float = 0.5
    seconds: float = 0.05
    steps: bool = True


@dataclass(frozen=True)
class Finding:
    joint: int
    turns: bool
    """It is in the joint's rotation, not its translation."""
    fault: Fault
    """Its kind, and first and last frame."""
    size: float
    """Degrees or centimetres."""
    cut: int | None = None
    """The frame that much of the body jumps to with it, if so: an edit or a calibration pose, not a joint's fault."""


def find_pops(
    take: Take, selection: Selection = Selection(), limits: PopLimits = PopLimits(), progress: Progress = silent
) -> list[Finding]:
    """All that touch the selection. Those of one track are in the order in which to mend them."""
    start, end = selection.span(take)
    margin = ceil((faults.RETURN_SECONDS + USUAL_SECONDS) * take.fps)
    frames = slice(max(start - margin, 0), min(end + margin + 1, take.frames))
    chosen, shift = set(selection.channel_list(take)), frames.start
    findings = []
    for turns, joints in counted(list(_chunks(take, chosen, frames)), progress):
        values = np.stack([_track(take, joint, turns, chosen, frames) for joint in joints], axis=1)
        geometry, criteria = ROTATIONS if turns else POSITIONS, _criteria(take, limits, turns)
        for joint, found in zip(joints, faults.find(values, geometry, criteria, (start - shift, end - shift))):
            for fault in (f for f in found if f.first + shift <= end and f.last + shift >= start):
                placed = replace(fault, first=fault.first + shift, last=fault.last + shift, start=fault.start + shift)
                size = degrees(fault.size) if turns else fault.size * take.space.cm_per_unit
                findings.append(Finding(joint, turns, placed, size))
    return _with_cuts(take, findings)


def kinds_of(take: Take, joint: int, turns: bool) -> tuple[str, ...]:
    return rotation_kinds(take.skeleton[joint].order) if turns else TRANSLATIONS


def chosen_axes(take: Take, joint: int, turns: bool, chosen: set[Channel]) -> Array:
    """A mask (3, 1) of the selected curves of a track."""
    return np.array([[Channel(take.skeleton[joint].name, kind) in chosen] for kind in kinds_of(take, joint, turns)])


def _criteria(take: Take, limits: PopLimits, turns: bool) -> Criteria:
    least = radians(limits.degrees) if turns else limits.centimetres / take.space.cm_per_unit
    longest = min(max(1, ceil(limits.seconds * take.fps - 0.05)), _LONGEST_FRAMES)
    return Criteria(take.fps, least, longest, _THRESHOLD / limits.sensitivity, limits.steps)


def _chunks(take: Take, chosen: set[Channel], frames: slice) -> Iterator[tuple[bool, list[int]]]:
    """The selected tracks that move, a few at a time."""
    moving = {channel for channel in chosen if np.ptp(take.curves[channel][frames]) > 0}
    size = max(1, _CHUNK_SAMPLES // (frames.stop - frames.start))
    for turns in (True, False):
        joints = [joint for joint in range(len(take.skeleton)) if chosen_axes(take, joint, turns, moving).any()]
        for first in range(0, len(joints), size):
            yield turns, joints[first : first + size]


def _track(take: Take, joint: int, turns: bool, chosen: set[Channel], frames: slice) -> Array:
    if turns:
        return tracks.rotations(take, joint, frames)
    return tracks.translations(take, joint, frames) * chosen_axes(take, joint, turns, chosen)


def _jumps(fault: Fault, frames: int) -> tuple[int, ...]:
    """The frames that a fault jumps to, unless it is a pop with good frames on both sides."""
    if fault.kind == "step":
        return (fault.last,)
    edges = tuple(frame for frame in (fault.first, fault.last + 1) if 0 < frame < frames)
    return () if fault.kind == "pop" and len(edges) == 2 else edges


def _with_cuts(take: Take, findings: list[Finding]) -> list[Finding]:
    """Each actor's whole body is consulted, whatever is selected. A body that jumps and jumps back was not cut."""
    jumps = [_jumps(finding.fault, take.frames) for finding in findings]
    frames = np.array(sorted({frame for edges in jumps for frame in edges}), int)
    if not len(frames):
        return findings
    cuts = {root: frames[_body_jumps(take, take.skeleton.branch(root), frames)] for root in take.skeleton.roots}
    marked = []
    for finding, edges in zip(findings, jumps):
        shared = [frame for frame in edges if frame in cuts[take.skeleton.lineage(finding.joint)[0]]]
        marked.append(replace(finding, cut=shared[0]) if len(shared) == 1 else finding)
    return marked


def _body_jumps(take: Take, body: list[int], frames: Array) -> Array:
    """For each frame, whether many moving joints arrive there abruptly, or straight from an opening rest pose."""
    around = np.clip(frames[:, None] + np.arange(-2, 2), 0, take.frames - 1)
    turns = np.stack([tracks.rotations(take, joint, around) for joint in body], axis=1)
    before, jump, after = np.moveaxis(np.degrees(quaternions.angle(turns[..., :-1], turns[..., 1:])), -1, 0)
    moving = jump > 1e-6
    abrupt = jump > np.maximum(_CUT_DEGREES, 3 * np.maximum(before, after))
    from_rest = moving & (frames == 1) & (turns[0, ..., 1] == 1)
    return (abrupt | from_rest).sum(axis=0) >= np.maximum(_CUT_JOINTS, _CUT_SHARE * moving.sum(axis=0))
