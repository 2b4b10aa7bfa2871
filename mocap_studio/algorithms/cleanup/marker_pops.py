"""The pops of markers and scalar channels, found in each stretch between gaps by itself."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.algorithms.cleanup.pop_search.faults import Fault, mend
from mocap_studio.algorithms.cleanup.pop_search.geometry import POSITIONS
from mocap_studio.algorithms.cleanup.pops import PopLimits, batches, faults_in, jumps_of, searched_frames
from mocap_studio.algorithms.motion.breaks import is_most
from mocap_studio.maths import Array, vectors
from mocap_studio.maths.spans import Span
from mocap_studio.model.channels import VALUE
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.segments import full_scale, measured, non_joint_tracks, segments
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, counted

Track = tuple[Channel, ...]
_FULL_SCALE_CM = 20.0
"""What all of a scalar channel counts as, against the least distance."""
_CUT_CM = 1.0


@dataclass(frozen=True)
class MarkerPop:
    track: Track
    """The curves of the marker or scalar channel."""
    fault: Fault
    size: float
    """Centimetres."""
    cut: int | None = None
    """The frame that most markers jump to with it, if so: an edit, and no fault of this one."""

    @property
    def name(self) -> str:
        return self.track[0].target

    @property
    def span(self) -> Span:
        return self.fault.first, self.fault.last


def find_marker_pops(take: Take, selection: Selection, limits: PopLimits, progress: Progress) -> list[MarkerPop]:
    """All that touch the selection. A scalar channel may switch on and stay so: its steps are no faults."""
    first, last = selection.span(take)
    alike, around = defaultdict(list), searched_frames((first, last), take.fps, take.frames)
    for track in non_joint_tracks(selection.non_joint_channels(take)):
        for frames in segments(measured(take, track[0]), around):
            if frames.start <= last and frames.stop > first:
                alike[track[0].kind == VALUE, frames.start, frames.stop].append(track)
    work = [(*key, batch) for key, tracks in alike.items() for batch in batches(tracks, key[2] - key[1])]
    found, usual = [], limits.criteria(take.fps, limits.centimetres / take.space.cm_per_unit)
    for scalar, start, stop, tracks in counted(work, progress):
        values = np.stack([_values(take, track, slice(start, stop)) for track in tracks], axis=1)
        criteria = replace(usual, steps=limits.steps and not scalar)
        for row, fault in faults_in(values, POSITIONS, criteria, start, (first, last)):
            found.append(MarkerPop(tracks[row], fault, fault.size * take.space.cm_per_unit))
    return _with_cuts(take, found)


def mended_markers(take: Take, members: list[MarkerPop]) -> dict[Channel, Array]:
    """The curves of one track without these faults."""
    track = members[0].track
    before = _values(take, track, slice(None))
    change = (mend(before, [pop.fault for pop in members], POSITIONS) - before) / _gain(take, track)
    return {c: np.where(row == 0, take.curves[c], take.curves[c] + row) for c, row in zip(track, change)}


def scalar_size(take: Take, pop: MarkerPop) -> float:
    """In the channel's own numbers."""
    return pop.fault.size / _gain(take, pop.track)


def _gain(take: Take, track: Track) -> float:
    if track[0].kind != VALUE:
        return 1.0
    return _FULL_SCALE_CM / take.space.cm_per_unit / full_scale(take.curves[track[0]])


def _values(take: Take, track: Track, frames: slice) -> Array:
    """(3, frames), with zeros for the curves that it lacks."""
    rows = np.array([take.curves[channel][frames] for channel in track]) * _gain(take, track)
    return np.pad(rows, ((0, 3 - len(track)), (0, 0)))


def _with_cuts(take: Take, pops: list[MarkerPop]) -> list[MarkerPop]:
    """All markers are consulted, whichever are selected."""
    jumps = [jumps_of(pop.fault, take.frames) for pop in pops]
    frames = np.array(sorted({frame for edges in jumps for frame in edges}), int)
    if not len(frames) or not take.markers:
        return pops
    around = np.clip(frames[:, None] + np.arange(-2, 2), 0, take.frames - 1)
    places = marker_positions(take, around.ravel()).reshape(3, -1, *around.shape)
    before, jump, after = np.moveaxis(vectors.length(np.diff(places)) * take.space.cm_per_unit, -1, 0)
    abrupt = jump > np.fmax(_CUT_CM, 3 * np.fmax(before, after))
    cuts = set(frames[is_most(abrupt, jump > 0)].tolist())
    shared = ([frame for frame in edges if frame in cuts] for edges in jumps)
    return [replace(pop, cut=at[0]) if len(at) == 1 else pop for pop, at in zip(pops, shared)]
