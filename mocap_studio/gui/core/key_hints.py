"""Text that names a key, and stays true when the user gives the command another."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QKeySequence

_AS_ON_THE_CAP = {"PgDown": "Page Down", "PgUp": "Page Up", "Return": "Enter", "Del": "Delete", "Ins": "Insert"}


class _Changes(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.in_place_of: dict[str, str] = {}
        """For a default key whose command has lost it: what to say now."""


key_changes = _Changes()


def key_text(keys: QKeySequence | str) -> str:
    head, plus, last = QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText).rpartition("+")
    return head + plus + _AS_ON_THE_CAP.get(last, last)


def key(default: str) -> str:
    """The present key of the command that has this one by default, or its name if it has none."""
    return key_changes.in_place_of.get(QKeySequence(default).toString()) or key_text(default)


class KeyHint(QObject):
    """Shows a text that uses `key`, now and whenever keys change."""

    def __init__(self, parent: QObject, show: Callable[[str], object], text: Callable[[], str]) -> None:
        super().__init__(parent)
        self._show, self._text = show, text
        key_changes.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self._show(self._text())
