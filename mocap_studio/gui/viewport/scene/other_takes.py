"""The other takes that are selected in the browser, shown with the current one."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor

from mocap_studio.errors import MocapError
from mocap_studio.gui.core.jobs import Job, JobQueue
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.viewport.camera import follow
from mocap_studio.gui.viewport.scene.bone_shapes import Anatomy
from mocap_studio.gui.viewport.scene.figure import Figure, Solids, figures
from mocap_studio.maths import Array
from mocap_studio.maths.signals import filters
from mocap_studio.model.pose import spread_frames, world_pose
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress
from mocap_studio.project.entry import Entry

Arrangement = Literal["alone", "together", "beside"]
_HUES = (268, 125, 335, 218, 62, 2, 300)
MOST_TAKES = len(_HUES) + 1
_BLOCK = 48
"""Posing this many frames at once costs little more than posing one."""
_SPACING, _SWAY_SECONDS = 0.7, 0.3
"""The first in body heights."""
_GROUND = np.array([1, 0, 1])


@dataclass(frozen=True, eq=False)
class SecondaryTake:
    name: str
    figure: Figure
    tint: QColor

    @property
    def solids(self) -> Solids:
        colour = [self.tint.redF(), self.tint.greenF(), self.tint.blueF(), 1]
        return self.figure.solids(np.tile(colour, (len(self.figure.anatomy.skeleton), 1)))


class _Performer:
    """Made on a worker."""

    def __init__(self, entry: Entry, progress: Progress) -> None:
        take = self.take = entry.load(progress)
        if not len(take.skeleton):
            raise MocapError(f"{entry.name} has no joints, so it shows only as the current take.")
        self.anatomy = Anatomy(take)
        hips = world_pose(take, np.arange(take.frames), [self.anatomy.hips]).points[:, 0]
        self.path = filters.gaussian(take.space.to_stage(hips), _SWAY_SECONDS * take.fps)
        self._block: dict[int, Figure] = {}

    def frame_at(self, seconds: float) -> int:
        return min(round(seconds * self.take.fps), self.take.frames - 1)

    def figure(self, frame: int) -> Figure:
        if frame not in self._block:
            frames = range(max(frame - _BLOCK // 6, 0), min(frame + _BLOCK, self.take.frames))
            self._block = dict(zip(frames, figures(self.take, self.anatomy, frames)))
        return self._block[frame]


class OtherTakes(QObject):
    changed = Signal()
    regrouped = Signal()
    """Other takes show, or they stand elsewhere."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session, self.queue = session, JobQueue(self)
        self.arrangement: Arrangement = "alone"
        self._wanted: dict[Entry, tuple[int, Job]] = {}
        self._ready: dict[Entry, _Performer] = {}
        for signal in (session.chosen_changed, session.current_changed, session.list_changed, session.entry_changed):
            signal.connect(self._gather)

    def arrange(self, arrangement: Arrangement) -> None:
        self.arrangement = arrangement
        if arrangement != "alone" and len(self.session.chosen) < 2:
            self.session.say("Select several takes in the list, with Ctrl or Shift, to see them at once.")
        self._gather()
        self.changed.emit()
        self.regrouped.emit()

    def _gather(self) -> None:
        session, before = self.session, self._wanted
        others = [entry for entry in session.chosen if entry is not session.entry and self.arrangement != "alone"]
        self._wanted = {entry: self._request(entry) for entry in others[: MOST_TAKES - 1]}
        for entry, (_, job) in before.items():
            if entry not in self._wanted or self._wanted[entry][1] is not job:
                job.cancel()
        self._ready = {entry: performer for entry, performer in self._ready.items() if entry in self._wanted}
        if before or self._wanted:
            self.changed.emit()
        if len(others) >= MOST_TAKES and before.keys() != self._wanted.keys():
            session.say(f"The viewport shows {MOST_TAKES} of the {len(others) + 1} selected takes.")

    def _request(self, entry: Entry) -> tuple[int, Job]:
        if entry in self._wanted and self._wanted[entry][0] == entry.revision:
            return self._wanted[entry]

        def arrived(performer: _Performer) -> None:
            new, self._ready[entry] = entry not in self._ready, performer
            self.changed.emit()
            if new:
                self.regrouped.emit()

        work = partial(_Performer, entry)
        return entry.revision, self.queue.submit(f"Loading {entry.name}", work, arrived, self.session.complain)

    def secondary_takes(self, take: Take, anatomy: Anatomy, frame: int, across: Array) -> list[SecondaryTake]:
        """At the same second as this frame of the current take. across: the direction of a row."""
        beside = self.arrangement == "beside" and bool(self._ready)
        centre = follow.anchor(take, anatomy, frame) if beside else np.zeros(3)
        spacing = _SPACING * max([anatomy.height, *(performer.anatomy.height for performer in self._ready.values())])
        found = []
        for number, entry in enumerate(self._wanted):
            if performer := self._ready.get(entry):
                own_frame = performer.frame_at(frame / take.fps)
                figure = performer.figure(own_frame)
                if beside:
                    place = centre + across * spacing * (number // 2 + 1) * (-1) ** number
                    shift = (place - performer.path[:, own_frame]) * _GROUND
                    figure = replace(figure, points=figure.points + shift[:, None])
                found.append(SecondaryTake(entry.name, figure, QColor.fromHsv(_HUES[number], 125, 225)))
        return found

    def paths(self) -> list[Array]:
        """Points (3, n) on the ways of those that stand where they were captured."""
        performers = self._ready.values() if self.arrangement == "together" else ()
        return [performer.path[:, spread_frames(performer.take, _BLOCK)] for performer in performers]
