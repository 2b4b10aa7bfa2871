"""What the user can do from a menu, a key or the command search."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from mocap_studio.gui.core.key_hints import key_text
from mocap_studio.gui.widgets.basic import plain_tip
from mocap_studio.gui.widgets.theme import icon as themed_icon
from mocap_studio.gui.widgets.theme import theme

DELETE_KEYS = ("Del", "Backspace")
"""The key that a Mac calls delete is Backspace."""
DELETE_KEY_CODES = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)


class Command(QAction):
    """Something that the user can do. Once in a menu of the window it has its keys, and Ctrl+K finds it.

    A checkable command (checked is not None) passes its new state to `run`.
    A key that the user gives it is stored under its `id`, by default its text as `find-a-command`. So a command that
    is reworded must be given the id that it had.
    """

    def __init__(
        self,
        parent: QObject,
        text: str,
        run: Callable[..., Any],
        keys: str | Iterable[str] = (),
        icon: str = "",
        checked: bool | None = None,
        tip: str = "",
        id: str = "",
    ) -> None:
        super().__init__(text, parent)
        self.id, self._icon_name, self._tip = id, icon, tip
        self.setShortcuts([QKeySequence(key) for key in ([keys] if isinstance(keys, str) else keys) if key])
        self.default_key = self.shortcut().toString()
        self.write_tip()
        if checked is None:
            self.triggered.connect(lambda: run())
        else:
            self.setCheckable(True)
            self.setChecked(checked)
            self.setIconVisibleInMenu(False)
            self.toggled.connect(run)
        self._paint_icon()
        theme.changed.connect(self._paint_icon)

    def write_tip(self) -> None:
        keys = key_text(self.shortcut())
        self.setToolTip(plain_tip((self._tip or self.text().rstrip("…")) + (f"  ({keys})" if keys else "")))

    def set_icon(self, name: str) -> None:
        self._icon_name = name
        self._paint_icon()

    def _paint_icon(self) -> None:
        if self._icon_name:
            self.setIcon(themed_icon(self._icon_name))


def choices(
    parent: QObject, options: Mapping[Any, tuple[str, str, str]], current: Any, choose: Callable[[Any], Any]
) -> dict[Any, Command]:
    """Commands of which one is checked. options: for each value its text, keys and icon."""
    group = QActionGroup(parent)

    def option(value: Any, text: str, keys: str, icon: str) -> Command:
        command = Command(parent, text, lambda on: on and choose(value), keys, icon, checked=value == current)
        group.addAction(command)
        return command

    return {value: option(value, *facts) for value, facts in options.items()}


def plain_text(text: str) -> str:
    return "&".join(part.replace("&", "") for part in text.split("&&"))


def commands_in(menu: QMenu | QMenuBar, path: str = "") -> Iterator[tuple[str, QAction]]:
    """Each command, with the menus that lead to it."""
    for action in menu.actions():
        if isinstance(inner := action.menu(), QMenu):
            yield from commands_in(inner, " › ".join(filter(None, [path, plain_text(action.text())])))
        elif action.text():
            yield path, action
