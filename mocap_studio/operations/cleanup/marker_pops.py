"""The pops of markers and scalar channels, found in each stretch between gaps by itself."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.cleanup.pops import PopLimits, batches
from mocap_studio.algorithms.motion.breaks import is_most
from mocap_studio.maths import Array, vectors
from mocap_studio.maths.pops.faults import mend
from mocap_studio.maths.pops.geometry import POSITIONS
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.recordings import VALUE
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.stretches import full_scale, loose_tracks, measured, stretches
from mocap_studio.model.take import Take
from mocap_studio.operations.cleanup import pop_finding
from mocap_studio.operations.cleanup.pop_finding import Finding
from mocap_studio.progress import Progress, counted

Track = tuple[Channel, ...]
_FULL_SCALE_CM = 20.0
"""What all of a scalar channel counts as, against the least distance."""
_CUT_CM = 1.0


def find_marker_pops(take: Take, selection: Selection, limits: PopLimits, progress: Progress) -> list[Finding]:
    """A scalar channel may switch on and stay so: its steps are no faults."""
    span = selection.span(take)
    alike, around = defaultdict(list), pop_finding.searched_frames(take, span)
    for track in loose_tracks(selection.loose_channels(take)):
        for frames in stretches(measured(take, track[0]), around):
            alike[track[0].kind == VALUE, frames.start, frames.stop].append(track)
    batches = [
        (scalar, slice(start, stop), batch)
        for (scalar, start, stop), tracks in alike.items()
        for batch in batches(tracks, stop - start)
    ]
    findings, usual = [], pop_finding.criteria_of(take, limits, turns=False)
    for scalar, frames, tracks in counted(batches, progress):
        values = np.stack([_values(take, track, frames) for track in tracks], axis=1)
        criteria = replace(usual, steps=limits.steps and not scalar)
        for row, fault in pop_finding.faults_in(values, POSITIONS, criteria, frames.start, span):
            size = fault.size * take.space.cm_per_unit
            findings.append(Finding(-1, False, fault, size, loose=tracks[row]))
    return _with_cuts(take, findings)


def mended_markers(take: Take, members: list[Finding]) -> dict[Channel, Array]:
    """The curves of one track without these faults."""
    track = members[0].loose
    before = _values(take, track, slice(None))
    change = (mend(before, [finding.fault for finding in members], POSITIONS) - before) / _gain(take, track)
    return {c: np.where(row == 0, take.curves[c], take.curves[c] + row) for c, row in zip(track, change)}


def scalar_size(take: Take, finding: Finding) -> float:
    """In the channel's own numbers."""
    return finding.fault.size / _gain(take, finding.loose)


def _gain(take: Take, track: Track) -> float:
    if track[0].kind != VALUE:
        return 1.0
    return _FULL_SCALE_CM / take.space.cm_per_unit / full_scale(take.curves[track[0]])


def _values(take: Take, track: Track, frames: slice) -> Array:
    """(3, frames), with zeros for the curves that it lacks."""
    rows = np.array([take.curves[channel][frames] for channel in track]) * _gain(take, track)
    return np.pad(rows, ((0, 3 - len(track)), (0, 0)))


def _with_cuts(take: Take, findings: list[Finding]) -> list[Finding]:
    """All markers are consulted, whichever are selected."""
    jumps = [pop_finding.jumps_of(finding.fault, take.frames) for finding in findings]
    frames = np.array(sorted({frame for edges in jumps for frame in edges}), int)
    if not len(frames) or not take.markers:
        return findings
    around = np.clip(frames[:, None] + np.arange(-2, 2), 0, take.frames - 1)
    places = marker_positions(take, around.ravel()).reshape(3, -1, *around.shape)
    before, jump, after = np.moveaxis(vectors.length(np.diff(places)) * take.space.cm_per_unit, -1, 0)
    abrupt = jump > np.fmax(_CUT_CM, 3 * np.fmax(before, after))
    cuts = set(frames[is_most(abrupt, jump > 0)].tolist())
    shared = ([frame for frame in edges if frame in cuts] for edges in jumps)
    return [replace(finding, cut=at[0]) if len(at) == 1 else finding for finding, at in zip(findings, shared)]
