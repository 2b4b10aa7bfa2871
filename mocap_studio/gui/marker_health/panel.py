"""The Health dock: the chart, its switches and its legend. While hidden, it measures nothing."""

from __future__ import annotations

from weakref import WeakSet

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from mocap_studio.algorithms.markers.health import marker_health
from mocap_studio.algorithms.markers.residuals import has_residuals
from mocap_studio.gui.core.commands import Command, choices
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.core.measured import Measured
from mocap_studio.gui.core.panel import Area, Panel, PanelContents, Shell
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.curves.navigation import Navigator
from mocap_studio.gui.curves.panel import CURVES, CurvePanel
from mocap_studio.gui.marker_health.chart import Chart
from mocap_studio.gui.marker_health.picture import draw_bar
from mocap_studio.gui.marker_health.rows import Mode, Row, rows_of
from mocap_studio.gui.widgets.basic import box, toolbar
from mocap_studio.gui.widgets.marker_style import RESIDUAL_STEPS_CM, RESIDUAL_TONES
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.project.entry import Entry

_MODES = {"gaps": ("Gaps", "", ""), "residuals": ("Residuals", "", "")}
_LOW, _HIGH = RESIDUAL_STEPS_CM
_KEYS = {
    "gaps": {"gap": "Gap", "filled": "Filled", "swap": "Suspected swap"},
    "residuals": dict(zip(RESIDUAL_TONES, (f"under {_LOW:g} cm", f"to {_HIGH:g} cm", "more"))) | {"filled": "Filled"},
}


class HealthPanel(QWidget):
    wanted = Signal(bool)
    """True when a take of markers alone is first opened; False when a take without markers becomes current."""

    def __init__(self, navigator: Navigator) -> None:
        super().__init__()
        self.session = session = navigator.session
        self.queue, self.chart = JobQueue(), Chart(navigator)
        self._health = Measured(marker_health, lambda take: (take.markers, take.frames), self.queue, self.refresh)
        self._met: WeakSet[Entry] = WeakSet()
        self._order: dict[str, int] = {}
        self._in_front = False
        self.modes = choices(self, _MODES, "gaps", self.refresh)
        self.modes["residuals"].setToolTip("How far each marker is from where the skeleton of a solved take puts it")
        self.worst_first = Command(self, "Worst first", self._reorder, checked=False, tip="Sort the markers by faults")
        self.fit = Command(self, "Fit all", self.refresh, checked=True, tip="Make rows thin enough to show them all")
        self.legend = _Legend(self.chart)
        bar = toolbar([*self.modes.values(), None, self.worst_first, self.fit])
        bar.addWidget(self.legend)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        box(QVBoxLayout(self), bar, box(QHBoxLayout(), self.chart, self.chart.scroll_bar, spacing=0), spacing=0)
        session.current_changed.connect(self._take_changed)
        session.shown_changed.connect(self.refresh)
        session.marks_changed.connect(self.refresh)

    def sizeHint(self) -> QSize:
        return QSize(1100, 260)

    def frame_selection(self) -> None:
        self.chart.navigator.frame_selection()

    def frame_all(self) -> None:
        self.chart.navigator.frame_all()

    def set_in_front(self, in_front: bool) -> None:
        """Qt counts a dock behind another's tab as visible, so the dock has to tell."""
        self._in_front = in_front
        self.refresh()

    def _take_changed(self) -> None:
        self._health.forget()
        self._order, entry, take = {}, self.session.entry, self.session.take
        if entry is None or take is None:
            return
        if take.markers and not has_residuals(take) and entry not in self._met:
            self._met.add(entry)
            self.wanted.emit(True)
        elif not take.markers and self._in_front:
            self.wanted.emit(False)

    def _reorder(self) -> None:
        self._order = {}
        self.refresh()

    def refresh(self, *_: object) -> None:
        if not self._in_front:
            return
        take, chart = self.session.shown, self.chart
        solved = take is not None and has_residuals(take)
        self.modes["residuals"].setEnabled(solved)
        if not solved:
            self.modes["gaps"].setChecked(True)
        mode: Mode = "residuals" if self.modes["residuals"].isChecked() else "gaps"
        chart.mode, chart.compact = mode, self.fit.isChecked()
        if take is None or not take.markers:
            chart.present([], "This take has no markers." if take else self.session.empty_text)
        else:
            rows = self._sorted(rows_of(self.session, self._health.of(take) or ()), mode)
            chart.present(rows, self._health.problem or "Measuring…")
        self.legend.update()

    def _sorted(self, rows: list[Row], mode: Mode) -> list[Row]:
        """Rows keep their places during a preview, so that its effect can be seen."""
        if not self.worst_first.isChecked():
            return rows
        if self._health.is_of(self.session.take) or self._order.keys() != {row.name for row in rows}:
            ranked = sorted(rows, key=lambda row: row.badness(mode), reverse=True)
            self._order = {row.name: place for place, row in enumerate(ranked)}
        return sorted(rows, key=lambda row: self._order[row.name])


class _Legend(QWidget):
    def __init__(self, chart: Chart) -> None:
        super().__init__()
        self.chart = chart
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        right, middle = self.width() - 8, self.height() // 2
        with QPainter(self) as painter:
            painter.setPen(colour("muted"))
            for kind, text in reversed(_KEYS[self.chart.mode].items()):
                left = right - self.fontMetrics().horizontalAdvance(text)
                if left >= 26:
                    painter.drawText(QRectF(left, 0, right, self.height()), Qt.AlignmentFlag.AlignVCenter, text)
                    draw_bar(painter, QRectF(left - 26, middle - 4, 20, 8), kind)
                right = left - 40


def _create(session: Session, editor: Editor, shell: Shell) -> PanelContents:
    def come_forward(wanted: bool) -> None:
        if not any(map(shell.is_in_front, ("Library", "Shoot"))):  # takes are gone through there one after another
            shell.raise_panel(HEALTH.id if wanted else CURVES.id)

    panel = HealthPanel(shell.find(CurvePanel).plot.navigator)
    panel.wanted.connect(come_forward)
    return PanelContents(panel, set_in_front=panel.set_in_front)


HEALTH = Panel("Health", "Health", Area.BOTTOM, _create)
