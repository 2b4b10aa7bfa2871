"""A form above its report. Where both do not fit, each scrolls by itself, so the report is never out of sight."""

from __future__ import annotations

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractSpinBox, QComboBox, QLayout, QScrollArea, QSlider, QVBoxLayout, QWidget

from mocap_studio.gui.widgets.basic import box, scrolling

REPORT_SHARE = 0.45
"""Of the height, which the report may take from a form that needs it too."""


class WheelScrolls(QObject):
    """While a page can scroll, the wheel does that, and leaves alone the fields that pass under the pointer."""

    def __init__(self, area: QScrollArea) -> None:
        super().__init__(area)
        self._area = area

    def watch_fields(self) -> None:
        for field in self._area.findChildren(QWidget):
            if isinstance(field, QAbstractSpinBox | QComboBox | QSlider):
                field.installEventFilter(self)
                if field.focusPolicy() == Qt.FocusPolicy.WheelFocus:
                    field.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Wheel or not self._area.verticalScrollBar().maximum():
            return False
        self._area.verticalScrollBar().event(event)
        event.accept()
        return True


class FormAndReport(QWidget):
    def __init__(self, form: QLayout, report: QWidget) -> None:
        super().__init__()
        card = box(QVBoxLayout(), report, None)
        card.setContentsMargins(8, 4, 8, 0)
        self._form, self._report = scrolling(form), scrolling(card)
        self._wheel = WheelScrolls(self._form)
        for area in (self._form, self._report):
            area.setParent(self)
            if page := area.widget():
                page.installEventFilter(self)

    def show_top(self) -> None:
        for area in (self._form, self._report):
            area.verticalScrollBar().setValue(0)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._wheel.watch_fields()
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self._share()
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share()

    def _share(self) -> None:
        width, height = self.width(), self.height()
        report = min(self._needed(self._report), round(height * REPORT_SHARE))
        form = min(self._needed(self._form), height - report)
        self._form.setGeometry(0, 0, width, form)
        self._report.setGeometry(0, form, width, height - form)

    def _needed(self, area: QScrollArea) -> int:
        """As if it had a scroll bar, so that one coming or going does not change the shares."""
        page = area.widget()
        assert page is not None
        width = self.width() - area.verticalScrollBar().sizeHint().width()
        return max(page.heightForWidth(width), page.minimumSizeHint().height()) + 2 * area.frameWidth()
