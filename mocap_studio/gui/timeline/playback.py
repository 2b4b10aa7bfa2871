"""Moves the playhead by the wall clock: a slow machine skips frames, and never slows the motion."""

from __future__ import annotations

from collections.abc import Callable
from time import monotonic

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from mocap_studio.gui.core.session import Session
from mocap_studio.maths.spans import Span

TICK_MS = 15


class Playback(QObject):
    state_changed = Signal(bool)

    def __init__(self, session: Session, clock: Callable[[], float] = monotonic) -> None:
        super().__init__(session)
        self.session, self.clock = session, clock
        self.speed, self.loop = 1.0, True
        self._position = self._last_time = 0.0
        self._timer = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.tick)
        self._showing_a_loop = False
        session.shown_changed.connect(self._play_loops)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    @property
    def span(self) -> Span:
        """What is played: the range, if it is more than a frame."""
        span, shown = self.session.span, self.session.shown
        if shown and (trajectory := self.session.trajectory):
            return 0, shown.frames - shown.frames % trajectory.period - 1  # without a closing frame
        return span if span and span[0] < span[1] else (0, shown.frames - 1 if shown else 0)

    def toggle(self) -> None:
        if self.playing:
            self.stop()
        elif self.session.shown is not None:
            if not self.span[0] <= self.session.playhead < self.span[1]:
                self.session.set_playhead(self.span[0])
            self._position, self._last_time = self.session.playhead, self.clock()
            self._timer.start()
            self.state_changed.emit(True)

    def stop(self) -> None:
        self._timer.stop()
        self.state_changed.emit(False)

    def _play_loops(self) -> None:
        """The preview of a loop plays from when it arrives until it goes, unless the user pauses it."""
        if (showing := self.session.trajectory is not None) != self._showing_a_loop:
            self._showing_a_loop = showing
            if showing != self.playing:
                self.toggle()

    def step(self, frames: int) -> None:
        self.stop()
        self.session.set_playhead(self.session.playhead + frames)

    def tick(self) -> None:
        now, shown, (first, last) = self.clock(), self.session.shown, self.span
        elapsed, self._last_time = now - self._last_time, now
        if shown is None:
            if self.session.entry is None:
                self.stop()
            return
        if int(self._position) != self.session.playhead:  # the user has moved it
            self._position = self.session.playhead
        self._position = max(self._position + elapsed * shown.fps * self.speed, first)
        if self._position >= last + 1:
            if self.loop or self.session.trajectory:
                walking = self.session.trajectory and self.session.walks_on
                self.session.walked = self.session.walked + last + 1 if walking else 0
                self._position = first + (self._position - first) % (last + 1 - first)
            else:
                self._position = last
                self.stop()
        self.session.set_playhead(int(self._position))
