"""What the reel is playing, and its buttons and keys."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QDialog,
    QFrame,
    QHBoxLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QVBoxLayout,
    QWidget,
)
from shiboken6 import isValid

from mocap_studio.gui.core.commands import DELETE_KEY_CODES
from mocap_studio.gui.shoot.reel import Reel
from mocap_studio.gui.widgets.basic import box, label

Key = Qt.Key


class ReelBar(QFrame):
    """While the reel is on, its keys are taken from whichever view has the focus, so the camera stays free to use."""

    def __init__(self, reel: Reel) -> None:
        super().__init__()
        self.reel = reel
        self._listened: QWidget | None = None
        self.setProperty("card", True)
        self.position, self.about = label(wrap=True), label(wrap=True)
        self.keep = self._button("Keep (Enter)", reel.keep)
        self.keep.setProperty("primary", True)
        self.reject = self._button("Reject (Backspace)", reel.reject)
        self.keep_rest = self._button("Keep all (Shift+Enter)", partial(reel.keep, True))
        self.keep_rest.setToolTip("Keeps the rest of this take's stretches")
        self.split = self._button("One by one (↓)", reel.split)
        self.split.setToolTip("Plays each repair of this stretch alone")
        self.leave = self._button("Leave (Esc)", reel.stop)
        top = box(QHBoxLayout(), self.position, self.keep, self.reject, self.split, self.keep_rest, self.leave)
        top.setStretch(0, 1)
        box(QVBoxLayout(self), top, self.about, margin=6, spacing=2)
        self.hide()
        reel.changed.connect(self._show)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._listen)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (self.reel.is_on and isinstance(event, QKeyEvent) and (action := self._action(event))):
            return False
        if _is_left_to(watched, event):
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat():
            action()
        return True

    def _action(self, event: QKeyEvent) -> Callable[[], None] | None:
        if event.key() in (Key.Key_Return, Key.Key_Enter):
            return partial(self.reel.keep, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        if event.key() in DELETE_KEY_CODES:
            return self.reel.reject
        return {Key.Key_Escape: self.reel.stop, Key.Key_Down: self.reel.split}.get(Key(event.key()))

    def _listen(self) -> None:
        focused = QApplication.focusWidget()
        if self._listened is not None and isValid(self._listened):
            self._listened.removeEventFilter(self)
        typing = isinstance(focused, QLineEdit | QAbstractSpinBox)
        apart = focused is None or isinstance(focused.window(), QDialog | QMenu)
        self._listened = focused if self.reel.is_on and not (typing or apart) else None
        if self._listened is not None:
            self._listened.installEventFilter(self)

    def _show(self) -> None:
        stretch = self.reel.stretch
        self.setVisible(self.reel.is_on)
        self._listen()
        self.position.setText(self.reel.position)
        for button in (self.keep, self.reject, self.keep_rest):
            button.setEnabled(stretch is not None)
        self.split.setEnabled(bool(stretch and stretch.singly))
        self.about.setText(stretch.description if stretch else "")

    def _button(self, text: str, action: Callable[[], None]) -> QPushButton:
        button = QPushButton(text)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.clicked.connect(lambda: action())
        return button


def _is_left_to(view: QObject, event: QKeyEvent) -> bool:
    """A list keeps Down, and a view that has something of its own to delete keeps Delete."""
    if event.key() != Key.Key_Delete:
        return event.key() == Key.Key_Down and isinstance(view, QAbstractItemView)
    if event.type() == QEvent.Type.ShortcutOverride:  # a shortcut of the view comes first
        return True
    claim = QKeyEvent(QEvent.Type.ShortcutOverride, event.key(), event.modifiers())
    claim.ignore()
    view.event(claim)
    return claim.isAccepted()
