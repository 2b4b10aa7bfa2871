"""Fetches the reference picture for the playhead. Playback never waits: pictures that come too late are skipped."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.core.session import Session
from mocap_studio.maths import Array
from mocap_studio.media.video import VideoReader
from mocap_studio.model.media import Reference
from mocap_studio.progress import Progress

Moment = tuple[Reference, float]


class Feed(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session, self.queue = session, JobQueue(self)
        self.image: QImage | None = None
        self.problem = ""
        self._watched = False
        self._asked: Moment | None = None
        self._pixels: Array | None = None
        self._reader: tuple[tuple[str, float], VideoReader] | None = None
        """Only the worker touches it."""
        session.playhead_changed.connect(self._catch_up)
        session.shown_changed.connect(self._catch_up)

    def watch(self, watched: bool) -> None:
        """Nothing is decoded while nobody looks."""
        self._watched = watched
        self._catch_up()

    def close(self) -> None:
        self._watched = False
        self.queue.cancel_all()
        self.queue.finish()
        self._let_go()

    def _wanted(self) -> Moment | None:
        shown = self.session.shown
        video = shown.media.video if shown and self._watched else None
        return (video, video.seconds_at(shown.timebase, self.session.playhead)) if shown and video else None

    def _catch_up(self) -> None:
        wanted, asked = self._wanted(), self._asked
        if asked and (wanted is None or wanted[0].path != asked[0].path):
            self.queue.cancel_all()
            self._asked = None
            self._show(None)
        if wanted and wanted != self._asked and (self._asked is None or not self.queue.busy):
            self._ask(wanted)

    def _ask(self, moment: Moment) -> None:
        self._asked = moment
        self.queue.submit("", partial(self._decode, *moment), self._arrived, partial(self._arrived, None))

    def _arrived(self, pixels: Array | None, problem: str = "") -> None:
        self._show(pixels, problem)
        if (wanted := self._wanted()) and wanted != self._asked:
            self._ask(wanted)

    def _decode(self, video: Reference, seconds: float, progress: Progress) -> Array | None:
        if self._reader is None or self._reader[0] != (video.path, video.fps):
            self._let_go()
            self._reader = (video.path, video.fps), VideoReader(video)
        return self._reader[1].picture(seconds)

    def _let_go(self) -> None:
        if self._reader is not None:
            self._reader[1].close()
        self._reader = None

    def _show(self, pixels: Array | None, problem: str = "") -> None:
        if pixels is not None and pixels is self._pixels:
            return
        self._pixels, self.problem, self.image = pixels, problem, None
        if pixels is not None:
            height, width, _ = pixels.shape
            image = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
            self.image = image.convertToFormat(QImage.Format.Format_RGB32)
        self.changed.emit()
