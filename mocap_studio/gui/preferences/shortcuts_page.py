"""Every command with its keys, and the means to change them."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QKeySequenceEdit,
    QLineEdit,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from mocap_studio.gui.core.key_hints import key_text
from mocap_studio.gui.preferences.keymap import Binding, Keymap, Keys
from mocap_studio.gui.widgets.basic import box, label
from mocap_studio.gui.widgets.theme import colour, theme


def _button(text: str, run: Callable[[], object]) -> QPushButton:
    button = QPushButton(text, autoDefault=False)
    button.clicked.connect(lambda: run())
    return button


class ShortcutsPage(QWidget):
    def __init__(self, keymap: Keymap) -> None:
        super().__init__()
        self.keymap, self.bindings = keymap, list(keymap.bindings.values())
        self._if_agreed: Callable[[], None] | None = None
        self.search = QLineEdit(placeholderText="Find a command or a key", clearButtonEnabled=True)
        self.list = QTreeWidget()
        self.list.setRootIsDecorated(False)
        self.list.setUniformRowHeights(True)
        self.list.setHeaderLabels(["Command", "Where", "Key", "Default"])
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.rows = [QTreeWidgetItem(self.list, [binding.title, binding.place]) for binding in self.bindings]
        self.recorder = QKeySequenceEdit(maximumSequenceLength=1)
        self.recorder.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.recorder.setAccessibleName("New key")
        self.clear_button = _button("Clear", lambda: self._propose(()))
        self.reset_button = _button("Reset", lambda: self._propose(self.current.defaults if self.current else ()))
        self.reset_all_button = _button(
            "Reset all", lambda: self._ask("Give every command its default key again?", "Reset all", keymap.reset_all)
        )
        self.question, self.question_text = QFrame(), label(tone="warning", wrap=True)
        self.question.setProperty("card", True)
        self.yes, self.no = _button("", self._agree), _button("Leave it", self._drop_question)
        self.yes.setProperty("primary", True)
        box(QHBoxLayout(self.question), self.question_text, self.yes, self.no, margin=8).setStretch(0, 1)
        self.question.hide()
        buttons = (self.clear_button, self.reset_button, None, self.reset_all_button)
        advice = label("Double-click a command, or press Enter on it, and then press its new key.", "muted", wrap=True)
        foot = box(QHBoxLayout(), label("New key"), self.recorder, *buttons)
        box(QVBoxLayout(self), self.search, self.list, self.question, foot, advice, margin=10).setStretch(1, 1)

        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self.list.setFocus)
        self.list.currentItemChanged.connect(self._drop_question)
        self.list.itemActivated.connect(lambda: self.recorder.setFocus())
        self.recorder.editingFinished.connect(self._recorded, Qt.ConnectionType.QueuedConnection)
        keymap.changed.connect(self._show_keys)
        theme.changed.connect(self._show_keys)
        self._show_keys()
        self._filter()

    @property
    def current(self) -> Binding | None:
        row = self.list.currentIndex().row()
        return self.bindings[row] if row >= 0 else None

    def _filter(self) -> None:
        """The command that has the typed key is chosen, or else the first whose name starts so."""
        typed, ranks = self.search.text().casefold().strip(), {}
        for number, (binding, row) in enumerate(zip(self.bindings, self.rows)):
            keys, title = [key_text(key).casefold() for key in binding.keys], binding.title.casefold()
            known_as = f"{title} {binding.place.casefold()} {binding.id} {' '.join(keys)}"
            row.setHidden(not all(word in known_as for word in typed.split()))
            if not row.isHidden():
                ranks[number] = (typed not in keys, bool(typed) and typed != title, not title.startswith(typed))
        self.list.setCurrentIndex(self.list.model().index(min(ranks, key=ranks.__getitem__, default=-1), 0))
        self._drop_question()

    def _show_keys(self) -> None:
        for binding, row in zip(self.bindings, self.rows):
            changed = binding.keys != binding.defaults
            row.setText(2, binding.keys_text)
            row.setText(3, (" or ".join(dict.fromkeys(map(key_text, binding.defaults))) or "none") if changed else "")
            for column, tone in ((1, "muted"), (2, "accent" if changed else "text"), (3, "muted")):
                row.setForeground(column, colour(tone))
        self._drop_question()

    def _recorded(self) -> None:
        if pressed := self.recorder.keySequence().toString().replace("Num+", ""):
            self.recorder.clear()
            self.list.setFocus()
            self._propose((pressed,))

    def _propose(self, keys: Keys) -> None:
        if (binding := self.current) is None:
            return
        if rivals := self.keymap.rivals(binding, keys):
            taken = " or ".join(key_text(key) for key in keys if any(key in rival.keys for rival in rivals))
            names = " and ".join(f"“{rival.title}” ({rival.place})" for rival in rivals)
            question = f"{taken} is the key of {names}. Give it to “{binding.title}” instead?"
            self._ask(question, "Reassign", lambda: self.keymap.assign(binding, keys))
        else:
            self.keymap.assign(binding, keys)

    def _ask(self, question: str, answer: str, action: Callable[[], None]) -> None:
        self._if_agreed = action
        self.question_text.setText(question)
        self.yes.setText(answer)
        self.question.show()
        self.yes.setFocus()

    def _agree(self) -> None:
        if self._if_agreed is not None:
            self._if_agreed()

    def _drop_question(self) -> None:
        if self.yes.hasFocus() or self.no.hasFocus():
            self.list.setFocus()
        self._if_agreed, binding = None, self.current
        self.question.hide()
        self.recorder.setEnabled(binding is not None)
        self.clear_button.setEnabled(binding is not None and bool(binding.keys))
        self.reset_button.setEnabled(binding is not None and binding.keys != binding.defaults)
        self.reset_all_button.setEnabled(any(other.keys != other.defaults for other in self.bindings))
