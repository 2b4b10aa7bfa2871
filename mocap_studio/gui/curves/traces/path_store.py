"""World paths for the plot, worked out without holding up the window."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from mocap_studio.algorithms.measure.paths import frames_that_differ, stage_paths
from mocap_studio.gui.core.jobs import Job, JobQueue
from mocap_studio.gui.core.session import Session
from mocap_studio.maths import Array, vectors
from mocap_studio.model.pose import spread_frames
from mocap_studio.model.take import Take
from mocap_studio.model.tracks import ALL

_QUICK_SAMPLES = 60_000
"""Joints times frames that are posed on the spot. More get a sketch first, and the rest from a worker."""
_KEPT_TAKES = 3
Rows = dict[tuple[str, str], Array]
"""By joint and by x, y, z or speed: centimetres, and centimetres a frame."""


@dataclass(eq=False)
class _Reading:
    take: Take
    rows: Rows
    job: Job | None = None
    """While the rows are only a sketch."""


def _rows(name: str, path: Array) -> Rows:
    steps = vectors.length(np.diff(path))
    speed = np.r_[steps[:1], steps] if len(steps) else np.zeros(1)
    return {(name, axis): row for axis, row in zip(("x", "y", "z", "speed"), (*path, speed))}


class PathStore(QObject):
    refined = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session, self.queue = session, JobQueue(session)
        self._names: tuple[str, ...] = ()
        self._readings: list[_Reading] = []
        """The one used last comes first."""

    def follow(self, names: tuple[str, ...]) -> None:
        """These joints will be asked for."""
        if names != self._names:
            self.queue.cancel_all()
            self._names, self._readings = names, []

    def rows(self, take: Take) -> Rows:
        """A row that an edit leaves alone stays the same array."""
        reading = next((known for known in self._readings if known.take is take), None) or self._read(take)
        self._readings = [reading, *(known for known in self._readings if known is not reading)]
        for dropped in self._readings[_KEPT_TAKES:]:
            if dropped.job is not None:
                dropped.job.cancel()
        del self._readings[_KEPT_TAKES:]
        return reading.rows

    def _read(self, take: Take) -> _Reading:
        skeleton = take.skeleton
        joints = [skeleton.indices[name] for name in self._names if name in skeleton.indices]
        posed = len({above for joint in joints for above in skeleton.lineage(joint)})
        quick = max(_QUICK_SAMPLES // max(posed, 1), 2)
        exact = [(frames_that_differ(r.take, take, joints), r.rows) for r in self._readings if r.job is None]
        changed, rows = min(exact, key=lambda pair: len(pair[0]), default=(np.arange(take.frames), {}))
        if len(changed) <= quick:
            return _Reading(take, _patched(rows if len(changed) < take.frames else {}, take, joints, changed))
        reading = _Reading(take, _coarse_rows(take, joints, quick // 4 + 2))
        work = partial(stage_paths, take, joints, ALL)
        reading.job = self.queue.submit(
            "World paths", work, partial(self._refine, reading, joints), self.session.complain
        )
        return reading

    def _refine(self, reading: _Reading, joints: list[int], paths: Array) -> None:
        reading.job, reading.rows = None, {}
        for row, joint in enumerate(joints):
            reading.rows |= _rows(reading.take.skeleton.names[joint], paths[:, row])
        self.refined.emit()


def _patched(old: Rows, take: Take, joints: list[int], frames: Array) -> Rows:
    rows, fresh = dict(old), stage_paths(take, joints, frames)
    for row, joint in enumerate(joints):
        name = take.skeleton.names[joint]
        if not old:
            rows |= _rows(name, fresh[:, row])
        elif not np.array_equal([old[name, axis][frames] for axis in "xyz"], fresh[:, row]):
            path = np.array([old[name, axis] for axis in "xyz"])
            path[:, frames] = fresh[:, row]
            rows |= {key: new for key, new in _rows(name, path).items() if np.abs(new - old[key]).max() > 1e-9}
    return rows


def _coarse_rows(take: Take, joints: list[int], count: int) -> Rows:
    frames, every, rows = spread_frames(take, count), np.arange(take.frames), Rows()
    paths = stage_paths(take, joints, frames)
    speeds = vectors.length(paths - stage_paths(take, joints, np.abs(frames - 1)))
    for row, joint in enumerate(joints):
        for axis, values in zip(("x", "y", "z", "speed"), (*paths[:, row], speeds[row])):
            rows[take.skeleton.names[joint], axis] = np.interp(every, frames, values)
    return rows
