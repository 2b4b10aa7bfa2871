"""A panel that has a tab needs no title bar, which on a laptop costs a row or two of every list."""

from __future__ import annotations

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QMenu, QTabBar, QWidget


class DockTabs(QObject):
    """What the title bar did is in the tab's context menu."""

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
