"""Steering through a built set in the viewport, with the arrow keys."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from time import monotonic

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from mocap_studio.algorithms.locomotion.clips import BuiltClip
from mocap_studio.algorithms.locomotion.steering import Steering
from mocap_studio.gui.core.session import Preview, Session
from mocap_studio.gui.timeline.playback import TICK_MS, Playback
from mocap_studio.project.entry import Entry

_PURPOSE = "steering"
_PACES = {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1}
_SIDES = {Qt.Key.Key_Left: 1, Qt.Key.Key_Right: -1}
_SIDE_NAMES = {1: "left", -1: "right"}
KEYS = "↑ faster   ↓ slower   ← → turn   Esc ends"
_LONGEST_TICK = 0.25
"""Seconds. After a stall the figure goes on from where it was."""


class Driving(QObject):
    ended = Signal()

    def __init__(self, session: Session, playback: Playback, parent: QWidget) -> None:
        super().__init__(parent)
        self.session, self._playback = session, playback
        self.clock: Callable[[], float] = monotonic
        self.steering: Steering | None = None
        self._shown: Preview | None = None
        self._left: tuple[Entry, int] | None = None
        """The take and the frame that the user was on."""
        self._last_time = self._owed = 0.0
        self._timer = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.tick)
        playback.state_changed.connect(lambda playing: self.stop() if playing else None)

    def start(self, clips: Sequence[BuiltClip]) -> None:
        self.stop()
        self._playback.stop()
        if self.session.take is None:  # The viewport shows a preview only in place of a take.
            self.session.document.add([entry := Entry.holding(clips[0].take)])
            self.session.go_to_take(entry)
        if entry_now := self.session.entry:
            self._left = entry_now, entry_now.playhead
        self.steering, self._last_time, self._owed = Steering(clips), self.clock(), 0.0
        self._listen(True)
        self._show(self.steering)

    def stop(self) -> None:
        if self.steering is None:
            return
        self.steering = self._shown = None
        self._listen(False)
        if self._left:
            self._left[0].playhead = self._left[1]
        self.session.show(_PURPOSE, None)
        self.session.announce()
        self.ended.emit()

    def tick(self) -> None:
        """An edit, another take or another preview ends the drive."""
        if (steering := self.steering) is None or self.session.preview is not self._shown:
            self.stop()
            return
        now = self.clock()
        self._owed += min(now - self._last_time, _LONGEST_TICK) * steering.take.fps
        self._last_time = now
        frames, self._owed = divmod(self._owed, 1)
        for _ in range(int(frames)):
            steering.advance()
        self._show(steering)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and self.steering and self._is_ours(event)):
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat():
            self._press(self.steering, Qt.Key(event.key()))
        return True

    def _is_ours(self, event: QKeyEvent) -> bool:
        """Menus, dialogs and text fields keep their keys."""
        focus = QApplication.focusWidget()
        busy = QApplication.activePopupWidget() or QApplication.activeModalWidget() or isinstance(focus, QLineEdit)
        plain = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        return plain and not busy and event.key() in (*_PACES, *_SIDES, Qt.Key.Key_Escape)

    def _press(self, steering: Steering, key: Qt.Key) -> None:
        if key in _PACES:
            steering.change_pace(_PACES[key])
        elif key not in _SIDES:
            self.stop()
        elif not steering.ask_turn(_SIDES[key]):
            self.session.say(f"The set has no turn to the {_SIDE_NAMES[_SIDES[key]]} from {steering.wanted.name}.")

    def _listen(self, on: bool) -> None:
        # The arrows are shortcuts of the window, so the application's events are watched, but only meanwhile.
        if application := QCoreApplication.instance():
            (application.installEventFilter if on else application.removeEventFilter)(self)
        (self._timer.start if on else self._timer.stop)()

    def _show(self, steering: Steering) -> None:
        asked = f"turn {_SIDE_NAMES[steering.turn]}" if steering.turn else steering.wanted.name
        caption = steering.clip.name + (f", then {asked}" if asked != steering.clip.name else "")
        if self._shown is None or self._shown.shown is not steering.take or self._shown.caption != caption:
            self._shown = Preview(steering.take, caption=caption)
            self.session.show(_PURPOSE, self._shown)
        self.session.set_playhead(steering.frame)
