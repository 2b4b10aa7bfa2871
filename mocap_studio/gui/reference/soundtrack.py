"""The current take's sound: loaded on a worker, drawn in the timeline, and played with the playhead."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QObject, QRectF, Signal
from PySide6.QtGui import QPainter

from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.reference.speaker import Speaker
from mocap_studio.gui.timeline.transport import Transport
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths import Array
from mocap_studio.media.sound import RATE, sound_under
from mocap_studio.model.media import Reference
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress

_BIN = RATE // 500


@dataclass(frozen=True, eq=False)
class _Loaded:
    start: float
    """On the timecode's clock."""
    samples: Array
    peaks: Array
    """For each `_BIN` samples, as a share of the loudest."""


class Soundtrack(QObject):
    changed = Signal()

    def __init__(self, transport: Transport) -> None:
        super().__init__(transport)
        self.session, self._playback, self._ruler = transport.session, transport.playback, transport.ruler
        self.queue, self.speaker = JobQueue(self), Speaker()
        self.problem, self._muted = "", False
        self._asked: object = None
        self._loaded: _Loaded | None = None
        self._ruler.underlays.append(self._paint)
        self.session.shown_changed.connect(self._catch_up)
        for signal in (self.session.playhead_changed, self._playback.state_changed):
            signal.connect(self._play)

    def set_muted(self, muted: bool) -> None:
        self._muted = muted
        self._play()

    def close(self) -> None:
        self.queue.cancel_all()
        self.queue.finish()
        self.speaker.close()

    def _catch_up(self) -> None:
        take = self.session.take
        sound = take.media.sound if take else None
        if (wanted := (sound, take.timebase, take.frames) if take and sound else None) != self._asked:
            self._asked = wanted
            self.queue.cancel_all()
            self._use(None)
            if take and sound:
                self.queue.submit("", partial(self._load, take, sound), self._use, partial(self._use, None))

    def _load(self, take: Take, sound: Reference, progress: Progress) -> _Loaded:
        samples = sound_under(take, sound, progress)
        flat = samples.ravel()
        edges = np.arange(0, len(flat), 2 * _BIN)
        peaks = np.maximum(np.maximum.reduceat(flat, edges), -np.minimum.reduceat(flat, edges).astype(float))
        self.speaker.open()
        return _Loaded(float(take.timebase.start), samples, peaks / max(peaks.max(), 1))

    def _use(self, loaded: _Loaded | None, problem: str = "") -> None:
        self._loaded, self.problem = loaded, problem
        if problem:
            self.session.say(problem, "warning")
        self._play()
        self._ruler.redraw()
        self.changed.emit()

    def _play(self) -> None:
        shown, loaded = self.session.shown, self._loaded
        if shown and loaded and not self._muted and self._playback.playing:
            seconds = float(shown.timebase.start) - loaded.start + self.session.playhead / shown.fps
            self.speaker.follow(loaded.samples, max(seconds, 0), self._playback.speed, 1 / shown.fps)
        else:
            self.speaker.hush()

    def _paint(self, painter: QPainter, band: QRectF) -> None:
        """Each column shows the loudest moment that it covers, so that no clap falls between two."""
        shown, loaded, ruler = self.session.shown, self._loaded, self._ruler
        if shown is None or loaded is None:
            return
        columns = np.arange(max(int(band.left()), 0), min(int(band.right()), ruler.width()) + 1)
        frames = ruler.axis.frame(columns)
        bins = np.floor((float(shown.timebase.start) - loaded.start + frames / shown.fps) * RATE / _BIN).astype(int)
        inside = (bins >= 0) & (bins < len(loaded.peaks))
        if inside.any():
            heights = np.maximum.reduceat(loaded.peaks, bins[inside])[:-1] * (band.height() / 2 - 1)
            middle = band.center().y()
            painter.setPen(colour("left", 0.7))
            painter.drawLines(
                [QLineF(x, middle - h, x, middle + h) for x, h in zip(columns[inside].tolist(), heights.tolist())]
            )
