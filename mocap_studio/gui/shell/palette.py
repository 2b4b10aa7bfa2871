"""Ctrl+K: find any command by its name, or by what another program calls it."""

from __future__ import annotations

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import (
    QDockWidget,
    QFrame,
    QHeaderView,
    QLineEdit,
    QMainWindow,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
)

from mocap_studio.gui.core.commands import commands_in, plain_text
from mocap_studio.gui.core.key_hints import key_text
from mocap_studio.gui.help.glossary import synonyms
from mocap_studio.gui.widgets.basic import box
from mocap_studio.gui.widgets.theme import colour


def _rank(typed: str, label: str, terms: list[str]) -> tuple[int, int]:
    """Lowest first. Another program's term, typed in full, yields only to a label that starts with it."""
    if label.startswith(typed):
        return 0, 0
    if typed in terms:
        return 1, 0
    if typed in label:
        return 2, len(label)  # the more of a name was typed, the likelier it is meant
    return (3 if any(term.startswith(typed) for term in terms) else 4), 0


class Palette(QFrame):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window, Qt.WindowType.Popup)
        self.owner = window
        self.found: list[QAction] = []
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.search = QLineEdit(placeholderText="Type a command")
        self.list = QTreeWidget(columnCount=3)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        box(QVBoxLayout(self), self.search, self.list, margin=8)
        self.resize(560, 400)
        self.search.textChanged.connect(self._refill)
        self.list.itemClicked.connect(self._run)

    def open(self) -> None:
        self.search.clear()
        self._refill()
        self.move(self.owner.mapToGlobal(QPoint((self.owner.width() - self.width()) // 2, 70)))
        self.show()
        self.search.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._run()
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            self.list.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _refill(self) -> None:
        typed = self.search.text().casefold().strip()
        matches = []
        for path, action in commands_in(self.owner.menuBar()):
            text = plain_text(action.text())
            known_as = f"{text} {action.objectName()} {path} {action.statusTip()}".casefold()
            terms = [term.casefold() for term in (*synonyms(text), action.objectName())]
            if action.isEnabled() and any(all(word in name for word in typed.split()) for name in (known_as, *terms)):
                matches.append((_rank(typed, text.casefold(), terms), text, path, action))
        matches.sort(key=lambda match: match[0])
        self.found = [action for *_, action in matches]
        self.list.clear()
        for _, text, path, action in matches:
            keys = key_text(action.shortcut())
            QTreeWidgetItem(self.list, [text, path, keys]).setForeground(1, colour("muted"))
        self.list.setCurrentIndex(self.list.model().index(0, 0))

    def _run(self) -> None:
        row = self.list.currentIndex().row()
        self.close()
        if row < 0:
            return
        action = self.found[row]
        if isinstance(dock := action.parent(), QDockWidget):  # its own action would close a panel that is open
            dock.show()
            dock.raise_()
        else:
            action.trigger()
