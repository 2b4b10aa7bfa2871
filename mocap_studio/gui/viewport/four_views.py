"""The viewport alone, or with the top, front and side views round it."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QVBoxLayout, QWidget

from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.viewport.camera.controller import Angle
from mocap_studio.gui.viewport.view import View
from mocap_studio.gui.widgets.basic import box, label

_CELLS: dict[Angle, tuple[int, int]] = {"top": (0, 0), "front": (1, 0), "side": (1, 1)}
"""As in Maya."""


class FourViews(QWidget):
    def __init__(self, main: View, editor: Editor) -> None:
        super().__init__()
        self.main, self._editor = main, editor
        self.others: list[View] = []
        """Made when they are first wanted. While hidden, they draw nothing."""
        self._settings: dict[str, Callable[[View], object]] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(2)
        self._grid.addWidget(main, 0, 1)

    def for_each(self, setting: str, change: Callable[[View], object]) -> None:
        """Now, and for the views that are still to be made."""
        self._settings[setting] = change
        for view in (self.main, *self.others):
            change(view)

    def show_all(self, shown: bool) -> None:
        if shown and not self.others:
            self.others = [self._view(angle) for angle in _CELLS]
        for view in self.others:
            view.setVisible(shown)
        self._grid.setColumnStretch(0, shown)
        self._grid.setColumnStretch(1, 1)
        self._grid.setRowStretch(0, 1)
        self._grid.setRowStretch(1, shown)

    def _view(self, angle: Angle) -> View:
        view = View(self._editor.session, self._editor)
        self._grid.addWidget(view, *_CELLS[angle])
        view.setAccessibleName(f"{angle.title()} view")
        title = label(angle.title(), "muted")
        box(QVBoxLayout(view), box(QHBoxLayout(), None, title), None, margin=6)
        title.setStyleSheet("background: transparent")
        view.angle_changed.connect(lambda turned: title.setText(turned.title()))
        view.options, view.posing.settings = self.main.options, self.main.posing.settings
        self.main.option_changed.connect(view.set_option)
        view.posing_started.connect(self.main.posing_started)
        view.menu_wanted.connect(self.main.menu_wanted)
        for change in self._settings.values():
            change(view)
        view.turn_to(angle)
        return view
