"""Where the panels lie in the window: at first, as the user left them, and while a form needs room."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QDockWidget, QStyle, QTabWidget, QWidget

from mocap_studio.gui.shell.dock_tabs import DockTabs

if TYPE_CHECKING:
    from mocap_studio.gui.shell.main_window import MainWindow

LAYOUT_VERSION = 4
TITLE_BAR = 30
FINDINGS_IN_SIGHT = 3
"""Rows that an open form leaves, while a finding is being repaired."""
LEAST_FORM = 370
Area = Qt.DockWidgetArea
ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class Docks(dict[str, QDockWidget]):
    """By title."""

    def __init__(self, window: MainWindow) -> None:
        self._window = window
        self._first_layout = QByteArray()
        self._height_before_form: int | None = None
        window.setCorner(Qt.Corner.BottomRightCorner, Area.RightDockWidgetArea)
        window.setTabPosition(Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        left, bottom, right = Area.LeftDockWidgetArea, Area.BottomDockWidgetArea, Area.RightDockWidgetArea
        self._add_tabs(left, Takes=window.browser, Body=window.body, Poses=window.poses)
        self._add_closed(left, Reference=window.reference)
        self._add_tabs(bottom, Joints=window.joints)
        self._add_tabs(
            bottom,
            Curves=window.curves,
            Health=window.health,
            Sequence=window.sequence,
            Compare=window.compare,
            Shots=window.shots,
            Library=window.library,
        )
        self._add_tabs(right, Operation=window.operation_pages)
        self._add_tabs(right, Findings=window.reviewer.panel, History=window.history, Layers=window.layers)
        self._tabs = DockTabs(window, self)

    def bring_up(self, title: str) -> None:
        self[title].show()
        self[title].raise_()

    def restore(self) -> None:
        window = self._window
        screen = window.screen().availableSize()
        window.resize(min(screen.width(), 1680), min(screen.height() - TITLE_BAR, 1020))
        self._first_layout = window.saveState(LAYOUT_VERSION)
        self.reset()
        saved = window.preferences.get("window", {})
        window.restoreGeometry(QByteArray.fromBase64(saved.get("geometry", "").encode()))
        window.restoreState(QByteArray.fromBase64(saved.get("docks", "").encode()), LAYOUT_VERSION)
        self._tabs.refresh()

    def remember(self) -> None:
        window = self._window
        self.make_room_for_form(False)
        layout = {"geometry": window.saveGeometry(), "docks": window.saveState(LAYOUT_VERSION)}
        window.preferences.set("window", {key: bytes(data.toBase64().data()).decode() for key, data in layout.items()})

    def reset(self) -> None:
        window = self._window
        window.restoreState(self._first_layout, LAYOUT_VERSION)
        self._tabs.refresh()
        widths = {"Takes": 230, "Joints": 230, "Curves": window.width() - 550, "Operation": 310}
        findings = int(window.height() * 0.42)
        heights = {
            "Curves": int(window.height() * 0.33),
            "Operation": window.height() - findings - 200,
            "Findings": findings,
        }
        for sizes, direction in ((widths, ACROSS), (heights, DOWN)):
            window.resizeDocks([self[title] for title in sizes], list(sizes.values()), direction)

    def make_room_for_form(self, is_open: bool) -> None:
        """On a low screen, the panels below it give way for as long as an operation is open."""
        window, dock = self._window, self["Operation"]
        lack = max(window.operation.wanted_height, LEAST_FORM) - window.operation_pages.height()
        if is_open and lack > 0:
            height, self._height_before_form = dock.height() + lack, self._height_before_form or dock.height()
        elif not is_open and self._height_before_form:
            height, self._height_before_form = self._height_before_form, None
        else:
            return
        least = window.reviewer.panel.height_for(FINDINGS_IN_SIGHT if window.reviewer.repairing.is_starting else 0)
        for panel in (window.reviewer.panel, window.history, window.layers):
            panel.setMinimumHeight(least if is_open else 0)
        below = [self[title] for title in ("Findings", "History", "Layers")]
        below = [other for other in below if not other.visibleRegion().isEmpty()][:1]
        # Qt scales sizes that do not add up to the column, tab bar included.
        separator = window.style().pixelMetric(QStyle.PixelMetric.PM_DockWidgetSeparatorExtent, None, window)
        top = dock.y() + height + separator
        rest = [max(other.y() + other.height() - top, least) for other in below]
        window.resizeDocks([dock, *below], [height, *rest], DOWN)

    def _add_tabs(self, area: Area, **panels: QWidget) -> None:
        """The first is in front."""
        first, *others = (self._dock(title, panel) for title, panel in panels.items())
        self._window.addDockWidget(area, first)
        for other in others:
            self._window.tabifyDockWidget(first, other)
        first.raise_()

    def _add_closed(self, area: Area, **panels: QWidget) -> None:
        """Each opens beside what the area holds."""
        for title, panel in panels.items():
            self._window.addDockWidget(area, self._dock(title, panel), ACROSS)
            self[title].hide()

    def _dock(self, title: str, panel: QWidget) -> QDockWidget:
        dock = self[title] = QDockWidget(title, self._window)
        dock.setObjectName(title)
        dock.setWidget(panel)
        return dock
