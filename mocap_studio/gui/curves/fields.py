"""The toolbar's fields: the typed value, and the tools' settings."""

from __future__ import annotations

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QAbstractSpinBox, QLineEdit

from mocap_studio.gui.core.key_hints import KeyHint, key
from mocap_studio.gui.curves.editing.edits import Edits
from mocap_studio.gui.curves.tools import LIMITS, Tools
from mocap_studio.gui.widgets.basic import plain_tip
from mocap_studio.gui.widgets.spin_box import SpinBox

_ENDING_KEYS = (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter)


def _ends_typing(event: QEvent) -> bool:
    """Enter and Esc belong to a field while it has the focus, not to the window's shortcuts."""
    typed = event.type() in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress)
    return typed and isinstance(event, QKeyEvent) and event.key() in _ENDING_KEYS


class ValueField(QLineEdit):
    """Shows the first selected sample."""

    done = Signal()

    def __init__(self, edits: Edits) -> None:
        super().__init__()
        self.edits = edits
        self.setFixedWidth(76)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setPlaceholderText("–")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        tip = "The selected samples' value, in degrees or cm  ({})\n+=2 or -=2 offsets; *=2 scales"
        KeyHint(self, self.setToolTip, lambda: plain_tip(tip.format(key("V"))))
        for signal in (edits.content.changed, edits.content.replaced, edits.session.playhead_changed):
            signal.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        take, traces = self.edits.session.shown, self.edits.typing_targets
        reading = traces[0].read(take) if take and traces else None
        self.setEnabled(reading is not None)
        text = "" if reading is None else f"{reading[0].take(self.edits.span[0], mode='clip') * reading[1]:z.3f}"
        text = "gap" if text == "nan" else text
        if text != self.text() and not (self.hasFocus() and self.isModified()):
            self.setText(text)

    def event(self, event: QEvent) -> bool:
        if not (_ends_typing(event) and isinstance(event, QKeyEvent)):
            return super().event(event)
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            if event.key() != Qt.Key.Key_Escape:
                self.edits.type_value(self.text())
            self.setModified(False)
            self.done.emit()
        return True

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._follow()


class SettingField(SpinBox):
    done = Signal()

    def __init__(self, tools: Tools, setting: str, suffix: str, step: float, tip: str, scale: float = 1) -> None:
        super().__init__()
        self.tools, self.setting, self.scale = tools, setting, scale
        self.setDecimals(0 if step >= 1 else 2)
        self.setRange(*(limit * scale for limit in LIMITS[setting]))
        self.setSingleStep(step)
        self.setSuffix(suffix)
        self.setToolTip(plain_tip(tip))
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setCorrectionMode(QAbstractSpinBox.CorrectionMode.CorrectToNearestValue)
        self._follow()
        self.valueChanged.connect(lambda value: tools.adjust(setting, value / scale))
        tools.changed.connect(self._follow)

    def _follow(self) -> None:
        self.blockSignals(True)
        self.setValue(getattr(self.tools, self.setting) * self.scale)
        self.blockSignals(False)

    def event(self, event: QEvent) -> bool:
        if not _ends_typing(event):
            return super().event(event)
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            self.interpretText()
            self.done.emit()
        return True
