"""A button that saves something under a name, and brings it back: parameter presets and joint sets."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit, QMenu, QToolButton, QWidgetAction

from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.widgets.basic import plain_menu_text
from mocap_studio.user.preferences import Preferences


class SavedButton(QToolButton):
    def __init__(self, preferences: Preferences, noun: str, get: Callable[[], Any], use: Callable[[Any], None]) -> None:
        """get: the JSON value to save, or None if there is none."""
        super().__init__()
        self.preferences, self.get, self.use = preferences, get, use
        self.key = noun
        """Where in the preferences they are kept."""
        self.list = QMenu(self)
        self.list.aboutToShow.connect(self._fill)
        self.name_field = QLineEdit(placeholderText=f"Save a {noun} as…")
        self.name_field.setMinimumWidth(190)
        self.name_field.returnPressed.connect(self._save)
        self._naming = QWidgetAction(self)
        self._naming.setDefaultWidget(self.name_field)
        self.setDefaultAction(Command(self, f"Saved {noun}s", self.showMenu, icon="bookmark-outline"))
        self.setMenu(self.list)
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)

    def saved(self) -> dict[str, Any]:
        return dict(self.preferences.get(self.key, {}))

    def _fill(self) -> None:
        self.list.clear()
        saved = sorted(self.saved().items())
        for name, value in saved:
            self.list.addAction(plain_menu_text(name), partial(self.use, value))
        if saved:
            self.list.addSeparator()
            forget = self.list.addMenu("Forget")
            for name, _ in saved:
                forget.addAction(plain_menu_text(name), partial(self._forget, name))
        self.list.addAction(self._naming)
        self.name_field.clear()
        self.name_field.setFocus()

    def _save(self) -> None:
        self.list.close()
        if (name := self.name_field.text().strip()) and (value := self.get()) is not None:
            self.preferences.set(self.key, self.saved() | {name: value})

    def _forget(self, name: str) -> None:
        self.preferences.set(self.key, {other: value for other, value in self.saved().items() if other != name})
