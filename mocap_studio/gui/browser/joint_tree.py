"""The searchable tree of joints, and saved sets of them."""

from __future__ import annotations

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHBoxLayout,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from mocap_studio.gui.saved_menu import SavedButton
from mocap_studio.gui.session import Session
from mocap_studio.gui.theme import colour, theme
from mocap_studio.gui.widgets import Command, box, plain_tip
from mocap_studio.model.names import side_of
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.workspace.preferences import Preferences


class JointTree(QWidget):
    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__()
        self.session = session
        self.skeleton = Skeleton()
        self.items: list[QTreeWidgetItem] = []

        self.search = QLineEdit(placeholderText="Find joints", clearButtonEnabled=True)
        self.search.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.search.setToolTip("Enter selects every match  (Ctrl+F)")
        self.sets = SavedButton(preferences, "joint set", self._set_to_save, self._select_set)
        self.sets.key = "joint sets"
        self.tree = QTreeWidget()
        self.tree.setHeaderHidden(True)
        self.tree.setIndentation(9)
        self.tree.setUniformRowHeights(True)
        self.tree.setExpandsOnDoubleClick(False)
        self.tree.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        box(QVBoxLayout(self), box(QHBoxLayout(), self.search, self.sets, spacing=2), self.tree, margin=4, spacing=4)

        branch = Command(self, "Select joints below too", self._select_branches, "Ctrl+B")
        self.tree.addAction(branch)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.menu_entries = [
            Command(self, "Find joints", self._start_search, "Ctrl+F"),
            Command(self, "Select all joints", lambda: session.select_joints(self.skeleton.names), "Ctrl+A"),
            Command(self, "Select no joints", lambda: session.select_joints(()), "Alt+A"),
            branch,
        ]

        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._select_matches)
        self.tree.itemSelectionChanged.connect(self._picked)
        self.tree.itemDoubleClicked.connect(self._select_branches)
        session.selection_changed.connect(self._follow)
        theme.changed.connect(self._rebuild)

    def _rebuild(self) -> None:
        with QSignalBlocker(self.tree):
            self.tree.clear()
            self.items = []
            for joint in self.skeleton.joints:
                item = QTreeWidgetItem(self.tree if joint.parent < 0 else self.items[joint.parent], [joint.name])
                item.setForeground(0, colour(side_of(joint.name) or "text"))
                item.setToolTip(0, plain_tip(f"{joint.name}\nRotation order {joint.order} (Maya: {joint.order[::-1]})"))
                self.items.append(item)
            self.tree.expandAll()
        self._filter()
        self._show_selection()

    def _follow(self) -> None:
        skeleton = self.session.take.skeleton if self.session.take else Skeleton()
        if skeleton != self.skeleton:
            self.skeleton = skeleton
            self._rebuild()
        else:
            self._show_selection()

    def _show_selection(self) -> None:
        names = [name for name in self.session.selection.joints if name in self.skeleton.indices]
        if set(names) == {item.text(0) for item in self.tree.selectedItems()}:
            return
        rows = QItemSelection()
        for name in names:
            index = self.tree.indexFromItem(self.items[self.skeleton.indices[name]])
            rows.select(index, index)
        with QSignalBlocker(self.tree):
            self.tree.selectionModel().select(rows, QItemSelectionModel.SelectionFlag.ClearAndSelect)
            if names:
                self.tree.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
                self.tree.scrollTo(index)

    def _picked(self) -> None:
        self.session.select_joints(item.text(0) for item in self.tree.selectedItems())

    def _matches(self) -> list[int]:
        words = self.search.text().casefold().split()
        return [i for i, name in enumerate(self.skeleton.names) if all(word in name.casefold() for word in words)]

    def _filter(self) -> None:
        matches = self._matches()
        visible = {ancestor for joint in matches for ancestor in self.skeleton.lineage(joint)}
        for index, item in enumerate(self.items):
            item.setHidden(index not in visible)
        if matches and self.search.text():
            self.tree.scrollToItem(self.items[matches[0]])

    def _start_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _select_matches(self) -> None:
        """A joint's whole name means that joint alone."""
        names = [self.skeleton.names[index] for index in self._matches()]
        self.session.select_joints([n for n in names if n.casefold() == self.search.text().strip().casefold()] or names)
        self.tree.setFocus()

    def _select_branches(self) -> None:
        tops = [self.skeleton.indices[name] for name in self.session.selection.joints]
        self.session.select_joints(
            dict.fromkeys(self.skeleton.names[j] for top in tops for j in self.skeleton.branch(top))
        )

    def _set_to_save(self) -> list[str] | None:
        if not self.session.selection.joints:
            self.session.say("Select the joints of the set first.", "warning")
        return list(self.session.selection.joints) or None

    def _select_set(self, names: list[str]) -> None:
        self.session.select_joints(names)
        if missing := [name for name in names if name not in self.skeleton.indices]:
            self.session.say(
                f"This take lacks {len(missing)} of the set's joints: {', '.join(missing[:5])}.", "warning"
            )
