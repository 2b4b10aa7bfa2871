"""Where the panels lie in the window: at first, as the user left them, and while a form needs room."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QByteArray, QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QMenu, QStyle, QTabBar, QTabWidget, QWidget

from mocap_studio.gui.core.panel import Area, Panel, PanelContents
from mocap_studio.user.preferences import Preferences

LAYOUT_VERSION = 4
TITLE_BAR = 30
_ABOVE_AND_BELOW = 440
"""Pixels for the menus, a viewport in which a body can be judged, and the timeline."""
_TALL, _IDLE_FORM = 900, 260
"""Pixels: of a window with room for taller curves, and of the operation panel while it only reports."""
ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
_SIDES = {
    Area.LEFT: Qt.DockWidgetArea.LeftDockWidgetArea,
    Area.BESIDE_LEFT: Qt.DockWidgetArea.LeftDockWidgetArea,
    Area.BOTTOM_LEFT: Qt.DockWidgetArea.BottomDockWidgetArea,
    Area.BOTTOM: Qt.DockWidgetArea.BottomDockWidgetArea,
    Area.RIGHT: Qt.DockWidgetArea.RightDockWidgetArea,
    Area.BOTTOM_RIGHT: Qt.DockWidgetArea.RightDockWidgetArea,
}


class Docks(dict[str, QDockWidget]):
    """By their panels' ids."""

    def __init__(self, window: QMainWindow, preferences: Preferences) -> None:
        self._window, self._preferences = window, preferences
        self._areas: dict[Area, list[QDockWidget]] = {area: [] for area in Area}
        self._first_layout = QByteArray()
        self._height_before_form: int | None = None
        self._tabs = DockTabs(window)
        self.in_front: dict[str, bool] = {}
        window.setCorner(Qt.Corner.BottomRightCorner, Qt.DockWidgetArea.RightDockWidgetArea)
        window.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)

    def add(self, panel: Panel, contents: PanelContents) -> None:
        dock = self[panel.id] = QDockWidget(panel.title, self._window)
        dock.setObjectName(panel.id)
        dock.setWidget(contents.widget)
        dock.visibilityChanged.connect(partial(self.in_front.__setitem__, panel.id))
        if contents.set_in_front:
            dock.visibilityChanged.connect(contents.set_in_front)
        neighbours = self._areas[panel.area]
        if panel.area is Area.BESIDE_LEFT:
            self._window.addDockWidget(_SIDES[panel.area], dock, ACROSS)
            dock.hide()
        elif neighbours:
            self._window.tabifyDockWidget(neighbours[0], dock)
            neighbours[0].raise_()
        else:
            self._window.addDockWidget(_SIDES[panel.area], dock)
        neighbours.append(dock)
        self._tabs.add(dock)

    def bring_up(self, id: str) -> None:
        self[id].show()
        self[id].raise_()

    def restore(self) -> None:
        window = self._window
        screen = window.screen().availableSize()
        window.resize(min(screen.width(), 1680), min(screen.height() - TITLE_BAR, 1020))
        self._first_layout = window.saveState(LAYOUT_VERSION)
        self.reset()
        saved = self._preferences.get("window", {})
        window.restoreGeometry(QByteArray.fromBase64(saved.get("geometry", "").encode()))
        self.set_state(saved.get("docks", ""))

    def remember(self) -> None:
        window = self._window
        layout = {"geometry": window.saveGeometry(), "docks": window.saveState(LAYOUT_VERSION)}
        self._preferences.set("window", {key: bytes(data.toBase64().data()).decode() for key, data in layout.items()})

    def state(self) -> str:
        return bytes(self._window.saveState(LAYOUT_VERSION).toBase64().data()).decode()

    def set_state(self, state: str) -> bool:
        return self._restore(QByteArray.fromBase64(state.encode()))

    def _restore(self, state: QByteArray) -> bool:
        self._height_before_form = None
        bars = [bar for bar in self._window.findChildren(QTabBar) if bar.parent() is self._window]
        shown = [bar for bar in bars if not bar.isHidden()]
        for bar in bars:  # Qt makes new ones, and leaves these lying over the panels
            bar.hide()
        if not (known := self._window.restoreState(state, LAYOUT_VERSION)):
            for bar in shown:
                bar.show()
        for first, *others in filter(None, self._areas.values()) if known else ():
            for new in (dock for dock in others if dock.objectName().encode("utf-16-be") not in state.data()):
                in_front = [dock for dock in (first, *others) if self.in_front.get(dock.objectName())]
                self._window.tabifyDockWidget(first, new)  # a panel that is newer than the layout
                next(iter(in_front), first).raise_()
        self._tabs.refresh()
        return known

    def close_area(self, area: Area) -> None:
        for dock in self._areas[area]:
            dock.hide()

    def reset(self, bottom: float | None = None) -> None:
        """bottom: the share of the height that the panels below the viewport get."""
        window = self._window
        self._restore(self._first_layout)
        widths = {Area.LEFT: 230, Area.BOTTOM_LEFT: 230, Area.BOTTOM: window.width() - 550, Area.RIGHT: 310}
        findings = max(int(window.height() * 0.42), window.height() - 200 - _IDLE_FORM)
        bottom = bottom or (0.33 if window.height() < _TALL else 0.42)
        heights = {
            Area.BOTTOM: min(int(window.height() * bottom), max(window.height() - _ABOVE_AND_BELOW, 200)),
            Area.RIGHT: window.height() - findings - 200,
            Area.BOTTOM_RIGHT: findings,
        }
        for sizes, direction in ((widths, ACROSS), (heights, DOWN)):
            window.resizeDocks([self._areas[area][0] for area in sizes], list(sizes.values()), direction)

    def make_room_for_form(self, is_open: bool, lack: int, least: int) -> None:
        """On a low screen, the panels below it give way for as long as an operation is open.

        lack: the pixels that the form is short of. least: the height that those panels keep.
        """
        window, dock = self._window, self._areas[Area.RIGHT][0]
        if is_open and lack > 0:
            height, self._height_before_form = dock.height() + lack, self._height_before_form or dock.height()
        elif not is_open and self._height_before_form:
            height, self._height_before_form = self._height_before_form, None
        else:
            return
        below = self._areas[Area.BOTTOM_RIGHT]
        for panel in filter(None, (other.widget() for other in below)):
            panel.setMinimumHeight(least if is_open else 0)
        below = [other for other in below if not other.visibleRegion().isEmpty()][:1]
        # Qt scales sizes that do not add up to the column, tab bar included.
        separator = window.style().pixelMetric(QStyle.PixelMetric.PM_DockWidgetSeparatorExtent, None, window)
        top = dock.y() + height + separator
        rest = [max(other.y() + other.height() - top, least) for other in below]
        window.resizeDocks([dock, *below], [height, *rest], DOWN)


class DockTabs(QObject):
    """A panel that has a tab needs no title bar, which on a laptop costs a row or two of every list.

    What the title bar did is in the tab's context menu.
    """

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._blanks: dict[QDockWidget, QWidget] = {}
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self.refresh)

    def add(self, dock: QDockWidget) -> None:
        self._blanks[dock] = QWidget(dock, visible=False)
        for signal in (dock.topLevelChanged, dock.dockLocationChanged, dock.toggleViewAction().toggled):
            signal.connect(lambda _: self._soon.start())

    def refresh(self) -> None:
        for dock in self._blanks:
            beside = () if dock.isFloating() else self._window.tabifiedDockWidgets(dock)
            blank = self._blanks[dock] if any(not other.isHidden() for other in beside) else None
            if dock.titleBarWidget() is not blank:
                dock.setTitleBarWidget(blank)  # type: ignore[arg-type]
        for bar in self._window.findChildren(QTabBar):
            if bar.parent() is self._window:
                bar.setToolTip("Right-click a tab to float or close its panel")
                bar.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QContextMenuEvent) and isinstance(watched, QTabBar)):
            return False
        title = watched.tabText(watched.tabAt(event.pos()))
        if (dock := next((dock for dock in self._blanks if dock.windowTitle() == title), None)) is None:
            return False
        offers = QMenu(self._window)
        offers.addAction("Float, to drag elsewhere", lambda: self._float(dock))
        offers.addAction("Close", dock.close)
        offers.aboutToHide.connect(offers.deleteLater)
        offers.popup(event.globalPos())
        return True

    def _float(self, dock: QDockWidget) -> None:
        dock.setTitleBarWidget(None)  # type: ignore[arg-type]
        dock.raise_()
        dock.setFloating(True)
