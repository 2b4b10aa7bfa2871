"""Every command's keys: the defaults, and the user's changes to them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDockWidget, QMainWindow

from mocap_studio.gui.core.commands import Command, commands_in, plain_text
from mocap_studio.gui.core.key_hints import key_changes, key_text
from mocap_studio.user.preferences import Preferences

Keys = tuple[str, ...]
"""In Qt's portable spelling."""


@dataclass(frozen=True, eq=False)
class Binding:
    id: str
    """What a changed key is stored under."""
    place: str
    """Its menu, or the panel that it works in."""
    action: QAction
    defaults: Keys

    @property
    def title(self) -> str:
        return plain_text(self.action.text()).rstrip("…")

    @property
    def keys(self) -> Keys:
        return _keys_of(self.action)

    @property
    def keys_text(self) -> str:
        return " or ".join(dict.fromkeys(map(key_text, self.keys)))

    @property
    def is_local(self) -> bool:
        """Its keys work only while its own view has the focus."""
        return self.action.shortcutContext() != Qt.ShortcutContext.WindowShortcut

    def competes_with(self, other: Binding) -> bool:
        apart = self.is_local and other.is_local and self.action.parent() is not other.action.parent()
        return other is not self and not apart


class Keymap(QObject):
    """Made once the menus are complete. Only what differs from the defaults is stored."""

    changed = Signal()

    def __init__(self, window: QMainWindow, preferences: Preferences) -> None:
        super().__init__(window)
        self.preferences = preferences
        self.bindings: dict[str, Binding] = {}
        for place, action in _commands(window):
            name = _id_of(action)
            name = f"{_slug(place)}.{name}" if name in self.bindings else name
            self.bindings[name] = Binding(name, place, action, _keys_of(action))
        self._apply(self._stored())

    def rivals(self, binding: Binding, keys: Iterable[str]) -> list[Binding]:
        """The commands that would have to give up one of these keys."""
        wanted = set(keys)
        return [other for other in self.bindings.values() if wanted & set(other.keys) and binding.competes_with(other)]

    def assign(self, binding: Binding, keys: Keys) -> None:
        """Takes them from any rival."""
        stored = self._stored()
        changes = {rival: tuple(k for k in rival.keys if k not in keys) for rival in self.rivals(binding, keys)}
        for changed, now in (changes | {binding: keys}).items():
            stored.pop(changed.id, None)
            if now != changed.defaults:
                stored[changed.id] = now
        self._store(stored)

    def reset_all(self) -> None:
        self._store({})

    def _store(self, stored: dict[str, Keys]) -> None:
        self.preferences.set("shortcuts", stored)
        self._apply(stored)

    def _stored(self) -> dict[str, Keys]:
        """With those of commands that are absent today, such as a plugin's."""
        stored = {}
        for name, texts in self.preferences.get("shortcuts", {}).items():
            if isinstance(texts, list) and all(isinstance(text, str) for text in texts):
                keys = tuple(QKeySequence(text).toString() for text in texts)
                if all(keys):
                    stored[name] = keys
        return stored

    def _apply(self, stored: Mapping[str, Keys]) -> None:
        """Qt runs neither of two commands with one key. So the user's choice wins, and else the first in the menus."""
        holders: dict[str, list[Binding]] = {}
        key_changes.in_place_of.clear()
        for binding in sorted(self.bindings.values(), key=lambda binding: binding.id not in stored):
            wanted = dict.fromkeys(stored.get(binding.id, binding.defaults))
            keys = tuple(key for key in wanted if not any(map(binding.competes_with, holders.get(key, ()))))
            for key in keys:
                holders.setdefault(key, []).append(binding)
            if keys != binding.keys:
                binding.action.setShortcuts([QKeySequence(key) for key in keys])
                if isinstance(binding.action, Command):
                    binding.action.write_tip()
            if not binding.is_local:
                instead = key_text(keys[0]) if keys else f"“{binding.title}”"
                key_changes.in_place_of.update({key: instead for key in binding.defaults if key not in keys})
        self.changed.emit()
        key_changes.changed.emit()


def _commands(window: QMainWindow) -> Iterator[tuple[str, QAction]]:
    in_menus = {
        action: path
        for path, action in commands_in(window.menuBar())
        if isinstance(action, Command) or isinstance(action.parent(), QDockWidget)  # so no recent file
    }
    yield from ((path, action) for action, path in in_menus.items())
    for command in window.findChildren(Command):
        if command not in in_menus and command.shortcuts():
            yield _panel_of(command), command


def _panel_of(command: QAction) -> str:
    owner: QObject = command
    while (above := owner.parent()) is not None and not isinstance(above, QMainWindow):
        owner = above
    return f"{owner.objectName()} panel".strip()


def _id_of(action: QAction) -> str:
    if isinstance(dock := action.parent(), QDockWidget):
        return f"panel.{_slug(dock.objectName())}"
    assert isinstance(action, Command)
    return action.id or _slug(action.text())


def _slug(text: str) -> str:
    return "-".join(re.findall(r"\w+", text.casefold().replace("'", "")))


def _keys_of(action: QAction) -> Keys:
    return tuple(key.toString() for key in action.shortcuts())
