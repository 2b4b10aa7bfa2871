"""The files, folders and projects that were opened last."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from mocap_studio.gui.widgets.basic import plain_menu_text
from mocap_studio.user.preferences import Preferences

MOST = 12


class RecentMenu(QMenu):
    def __init__(self, window: QWidget, preferences: Preferences, open_paths: Callable[[list[Path]], None]) -> None:
        super().__init__("Open recent", window)
        self._preferences, self._open_paths = preferences, open_paths
        self.aboutToShow.connect(self._fill)

    @property
    def paths(self) -> list[Path]:
        return [Path(text) for text in self._preferences.get("recent", []) if isinstance(text, str)]

    @property
    def folder(self) -> Path:
        """Where a file dialog starts."""
        return next((path.parent for path in self.paths), Path.cwd())

    def remember(self, paths: Sequence[Path]) -> None:
        """It waits for the disk, so call it on a worker."""
        if paths:
            self._preferences.set("recent", [str(path) for path in dict.fromkeys([*paths, *self.paths])][:MOST])

    def _fill(self) -> None:
        self.clear()
        for path in self.paths:
            action = self.addAction(plain_menu_text(f"{path.name}  ({path.parent})"))
            action.triggered.connect(partial(self._open, path))
        if self.isEmpty():
            self.addAction("Nothing yet").setEnabled(False)
        else:
            self.addSeparator()
            self.addAction("Clear the list").triggered.connect(lambda: self._preferences.set("recent", []))

    def _open(self, path: Path, checked: bool = False) -> None:
        self._open_paths([path])
