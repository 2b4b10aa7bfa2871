"""The pops and steps in a take's curves, each track by itself. The manual offers `find_pops` from here."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import degrees, radians

import numpy as np

from mocap_studio.algorithms.cleanup import pops
from mocap_studio.algorithms.cleanup.pop_search.faults import Fault
from mocap_studio.algorithms.cleanup.pop_search.geometry import POSITIONS, ROTATIONS
from mocap_studio.algorithms.cleanup.pop_search.search import Criteria
from mocap_studio.algorithms.cleanup.pops import PopLimits, batches, faults_in, jumps_of
from mocap_studio.algorithms.motion.breaks import is_most
from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.spans import Span
from mocap_studio.model import tracks
from mocap_studio.model.markers import joint_seen
from mocap_studio.model.segments import segments
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import TRANSLATIONS, Channel, rotation_kinds
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, counted, silent

_CUT_DEGREES = 1.0


@dataclass(frozen=True)
class Pop:
    joint: int
    """-1 for a marker or scalar channel."""
    turns: bool
    """It is in the joint's rotation, not its translation."""
    fault: Fault
    """Its kind, and first and last frame."""
    size: float
    """Degrees or centimetres."""
    cut: int | None = None
    """The frame that much of the body jumps to with it, if so: an edit or a calibration pose, not a joint's fault."""
    loose: tuple[Channel, ...] = ()
    """The curves of the marker or scalar channel that it is in."""

    def name(self, take: Take) -> str:
        return self.loose[0].target if self.loose else take.skeleton.names[self.joint]


def find_pops(
    take: Take, selection: Selection = Selection(), limits: PopLimits = PopLimits(), progress: Progress = silent
) -> list[Pop]:
    """All that touch the selection. Those of one track are in the order in which to mend them."""
    span, chosen, findings = selection.span(take), set(selection.channel_list(take)), []
    for turns, joints, frames in counted(list(_chunks(take, chosen, searched_frames(take, span))), progress):
        values = np.stack([_track(take, joint, turns, chosen, frames) for joint in joints], axis=1)
        geometry, criteria = ROTATIONS if turns else POSITIONS, criteria_of(take, limits, turns)
        for row, fault in faults_in(values, geometry, criteria, frames.start, span):
            size = degrees(fault.size) if turns else fault.size * take.space.cm_per_unit
            findings.append(Pop(joints[row], turns, fault, size))
    return _with_cuts(take, findings)


def searched_frames(take: Take, span: Span) -> slice:
    return pops.searched_frames(span, take.fps, take.frames)


def kinds_of(take: Take, joint: int, turns: bool) -> tuple[str, ...]:
    return rotation_kinds(take.skeleton[joint].order) if turns else TRANSLATIONS


def chosen_axes(take: Take, joint: int, turns: bool, chosen: set[Channel]) -> Array:
    """A mask (3, 1) of the selected curves of a track."""
    return np.array([[Channel(take.skeleton[joint].name, kind) in chosen] for kind in kinds_of(take, joint, turns)])


def criteria_of(take: Take, limits: PopLimits, turns: bool) -> Criteria:
    least = radians(limits.degrees) if turns else limits.centimetres / take.space.cm_per_unit
    return limits.criteria(take.fps, least)


def _chunks(take: Take, chosen: set[Channel], frames: slice) -> Iterator[tuple[bool, Sequence[int], slice]]:
    """The selected tracks that move, a few at a time, on each stretch of frames that they were seen."""
    moving = {channel for channel in chosen if np.ptp(take.curves[channel][frames]) > 0}
    for turns in (True, False):
        alike = defaultdict(list)
        for joint, name in enumerate(take.skeleton.names):
            if chosen_axes(take, joint, turns, moving).any():
                for stretch in segments(joint_seen(take, name), frames):
                    alike[stretch.start, stretch.stop].append(joint)
        for (start, stop), joints in alike.items():
            yield from ((turns, batch, slice(start, stop)) for batch in batches(joints, stop - start))


def _track(take: Take, joint: int, turns: bool, chosen: set[Channel], frames: slice) -> Array:
    if turns:
        return tracks.rotations(take, joint, frames)
    return tracks.translations(take, joint, frames) * chosen_axes(take, joint, turns, chosen)


def _with_cuts(take: Take, findings: list[Pop]) -> list[Pop]:
    """Each actor's whole body is consulted, whatever is selected. A body that jumps and jumps back was not cut."""
    jumps = [jumps_of(finding.fault, take.frames) for finding in findings]
    frames = np.array(sorted({frame for edges in jumps for frame in edges}), int)
    if not len(frames):
        return findings
    cuts = {root: frames[body_jumps(take, take.skeleton.branch(root), frames)] for root in take.skeleton.roots}
    marked = []
    for finding, edges in zip(findings, jumps):
        shared = [frame for frame in edges if frame in cuts[take.skeleton.lineage(finding.joint)[0]]]
        marked.append(replace(finding, cut=shared[0]) if len(shared) == 1 else finding)
    return marked


def body_jumps(take: Take, body: list[int], frames: Array) -> Array:
    """For each frame, whether many moving joints arrive there abruptly, or straight from an opening rest pose."""
    around = np.clip(frames[:, None] + np.arange(-2, 2), 0, take.frames - 1)
    turns = np.stack([tracks.rotations(take, joint, around) for joint in body], axis=1)
    before, jump, after = np.moveaxis(np.degrees(quaternions.angle(turns[..., :-1], turns[..., 1:])), -1, 0)
    moving = jump > 1e-6
    abrupt = jump > np.maximum(_CUT_DEGREES, 3 * np.maximum(before, after))
    from_rest = moving & (frames == 1) & (turns[0, ..., 1] == 1)
    return is_most(abrupt | from_rest, moving)
