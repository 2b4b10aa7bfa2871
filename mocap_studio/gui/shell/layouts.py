"""Layouts for each kind of work, the user's own, and one panel filling the window."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication, QDockWidget, QMenu, QWidget

from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.key_hints import key
from mocap_studio.gui.core.panel import Area
from mocap_studio.gui.core.saved_menu import SavedButton
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.shell.docks import Docks
from mocap_studio.gui.widgets.basic import menu
from mocap_studio.user.preferences import Preferences


@dataclass(frozen=True)
class _Layout:
    keys: str
    in_front: tuple[str, ...]
    bottom: float
    """The share of the height below the viewport."""
    closed: tuple[Area, ...] = ()


_LAYOUTS = {
    "Review": _Layout("F5", ("Takes", "Shoot", "Findings"), 0.34, (Area.BOTTOM_LEFT,)),
    "Curves": _Layout("F6", ("Joints", "Curves", "Findings"), 0.54, (Area.LEFT,)),
    "Markers": _Layout("F7", ("Takes", "Joints", "Health", "Findings"), 0.5),
    "Sequence": _Layout("F8", ("Takes", "Sequence", "Layers"), 0.38, (Area.BOTTOM_LEFT,)),
}
_FILL_KEY = "Ctrl+Space"


class Layouts(QObject):
    def __init__(
        self, window: QWidget, centre: QWidget, docks: Docks, session: Session, preferences: Preferences
    ) -> None:
        super().__init__(window)
        self._centre, self._docks, self._session = centre, docks, session
        self._before_filling: str | None = None
        self._own = SavedButton(preferences, "layout", self._state, self._use_own)
        self._own.setParent(window)
        self._own.hide()
        self._own.list.setTitle("My layouts")
        named = [Command(self, f"{name} layout", partial(self.use, name), one.keys) for name, one in _LAYOUTS.items()]
        self.fill = Command(self, "Fill the window with this panel", self._toggle_filling, [_FILL_KEY, "`"])
        self.reset = Command(self, "Reset layout", self._reset)
        self.menu: QMenu = menu(window, "Layout", [*named, None, self._own.list, self.reset])

    @property
    def is_filled(self) -> bool:
        return self._before_filling is not None

    def use(self, name: str) -> None:
        layout = _LAYOUTS[name]
        self.stop_filling()
        self._docks.reset(layout.bottom)
        for area in layout.closed:
            self._docks.close_area(area)
        for id in filter(self._docks.__contains__, layout.in_front):
            self._docks.bring_up(id)

    def stop_filling(self) -> None:
        if (state := self._before_filling) is not None:
            self._before_filling = None
            self._centre.show()
            self._docks.set_state(state)
            self._session.say("")

    def _reset(self) -> None:
        self.stop_filling()
        self._docks.reset()

    def _state(self) -> str:
        return self._before_filling or self._docks.state()

    def _use_own(self, state: object) -> None:
        self.stop_filling()
        if not self._docks.set_state(str(state)):
            self._session.complain("That layout was saved by another version, and cannot be used.")

    def _toggle_filling(self) -> None:
        """With the panel under the mouse, or else the viewport."""
        if self.is_filled:
            self.stop_filling()
            return
        under = QApplication.widgetAt(QCursor.pos())
        while under is not None and not isinstance(under, QDockWidget):
            under = under.parentWidget()
        self._before_filling = self._docks.state()
        for dock in self._docks.values():
            dock.setVisible(dock is under or (dock.isFloating() and dock.isVisible()))
        self._centre.setVisible(under is None or under.isFloating())
        self._session.say(f"{key(_FILL_KEY)} brings the other panels back.")
