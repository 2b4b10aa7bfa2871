"""The searchable tree of joints, markers and channels, and saved sets of them."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from mocap_studio.gui.browser.recordings import GapNotes, Groups, add_group, groups_of
from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.key_hints import KeyHint, key
from mocap_studio.gui.core.panel import Area, Panel, PanelContents, Shell
from mocap_studio.gui.core.saved_menu import SavedButton
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.widgets.basic import box, plain_tip
from mocap_studio.gui.widgets.theme import colour, theme
from mocap_studio.maths.spans import runs
from mocap_studio.model.names import side_of
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.user.preferences import Preferences


class JointTree(QWidget):
    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__()
        self.session = session
        self.skeleton = Skeleton()
        self.groups: Groups = {}
        self.names: list[str] = []
        self.items: list[QTreeWidgetItem] = []
        """For each of the names: the joints, then the groups' members."""
        self._headings: list[tuple[QTreeWidgetItem, range]] = []
        self._rows: dict[str, int] = {}
        self._gaps = GapNotes({})

        self.search = QLineEdit(placeholderText="Find joints", clearButtonEnabled=True)
        self.search.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        KeyHint(self, self.search.setToolTip, lambda: f"Enter selects every match  ({key('Ctrl+F')})")
        self.sets = SavedButton(preferences, "joint set", self._set_to_save, self._select_set)
        self.sets.key = "joint sets"
        self.tree = QTreeWidget()
        self.tree.setHeaderHidden(True)
        self.tree.setColumnCount(2)
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.tree.setColumnWidth(1, self.fontMetrics().horizontalAdvance("000 gaps") + 8)
        self.tree.hideColumn(1)
        self.tree.setTextElideMode(Qt.TextElideMode.ElideLeft)  # Names differ at their ends, after a shared prefix.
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
            Command(
                self,
                "Select all joints",
                lambda: session.select_joints(self.skeleton.names or self._editable()),
                "Ctrl+A",
            ),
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
            self.names, self._headings = list(self.skeleton.names), []
            for title, names in self.groups.items():
                heading, items = add_group(self.tree, title, names)
                self._headings.append((heading, range(len(self.items), len(self.items) + len(items))))
                self.names += names
                self.items += items
            self.tree.expandAll()
        self._rows = {name: row for row, name in reversed(list(enumerate(self.names)))}
        self._gaps = GapNotes({name: self.items[row] for name, row in self._rows.items()})
        self._filter()
        self._show_state()

    def _editable(self) -> list[str]:
        return [name for title, names in self.groups.items() if title != "Analog" for name in names]

    def _follow(self) -> None:
        take = self.session.take
        listed = take.skeleton if take else Skeleton(), groups_of(take)
        if listed != (self.skeleton, self.groups):
            self.skeleton, self.groups = listed
            self._rebuild()
        else:
            self._show_state()

    def _show_state(self) -> None:
        take = self.session.take
        self.tree.setColumnHidden(1, not (take and self._gaps.update(take)))
        self._show_selection()

    def _selected(self) -> list[str]:
        """A heading stands for those of its members that the search has left."""
        names = []
        for rows in map(
            self.tree.selectionModel().selection().at, range(self.tree.selectionModel().selection().size())
        ):
            parent = self.tree.itemFromIndex(rows.parent()) or self.tree.invisibleRootItem()
            for item in map(parent.child, range(rows.top(), rows.bottom() + 1)):
                members = next((span for heading, span in self._headings if heading is item), None)
                listed = [item] if members is None else [self.items[row] for row in members]
                names += [one.text(0) for one in listed if one and not one.isHidden()]
        return list(dict.fromkeys(names))

    def _show_selection(self) -> None:
        chosen = [self._rows[name] for name in self.session.selection.joints if name in self._rows]
        if {self.names[row] for row in chosen} == set(self._selected()):
            return
        mask, rows = np.isin(range(len(self.items)), chosen), QItemSelection()
        spans = [(row, row) for row in chosen if row < len(self.skeleton)]
        for _, members in self._headings:  # Thousands of single rows would take Qt seconds.
            spans += [(members[first], members[last]) for first, last in runs(mask[members.start : members.stop])]
        for span in spans:
            first, last = (self.tree.indexFromItem(self.items[row], column) for column, row in enumerate(span))
            rows.select(first, last)
        with QSignalBlocker(self.tree):
            self.tree.selectionModel().select(rows, QItemSelectionModel.SelectionFlag.ClearAndSelect)
            if chosen:
                index = self.tree.indexFromItem(self.items[chosen[-1]])
                self.tree.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
                self.tree.scrollTo(index)

    def _picked(self) -> None:
        """With Ctrl, what the search has hidden stays selected."""
        adding = QApplication.keyboardModifiers() & Qt.KeyboardModifier.ControlModifier
        before = self.session.selection.joints if adding else ()
        hidden = [name for name in before if name in self._rows and self.items[self._rows[name]].isHidden()]
        self.session.select_joints([*hidden, *self._selected()])

    def _matches(self) -> list[int]:
        words = self.search.text().casefold().split()
        return [i for i, name in enumerate(self.names) if all(word in name.casefold() for word in words)]

    def _filter(self) -> None:
        matches = self._matches()
        visible = {*matches, *(up for j in matches if j < len(self.skeleton) for up in self.skeleton.lineage(j))}
        for index, item in enumerate(self.items):
            if item.isHidden() == (index in visible):
                item.setHidden(index not in visible)
        for heading, members in self._headings:
            heading.setHidden(visible.isdisjoint(members))
        if matches and self.search.text():
            self.tree.scrollToItem(self.items[matches[0]])

    def _start_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _select_matches(self) -> None:
        """A joint's whole name means that joint alone."""
        names = [self.names[index] for index in self._matches()]
        self.session.select_joints([n for n in names if n.casefold() == self.search.text().strip().casefold()] or names)
        self.tree.setFocus()

    def _select_branches(self) -> None:
        skeleton, names = self.skeleton, list[str]()
        for top in self.session.selection.joints:
            names += (
                [skeleton.names[j] for j in skeleton.branch(skeleton.index(top))] if top in skeleton.indices else [top]
            )
        self.session.select_joints(dict.fromkeys(names))

    def _set_to_save(self) -> list[str] | None:
        if not self.session.selection.joints:
            self.session.say("Select the joints of the set first.", "warning")
        return list(self.session.selection.joints) or None

    def _select_set(self, names: list[str]) -> None:
        self.session.select_joints(names)
        if missing := [name for name in names if name not in self._rows]:
            self.session.say(
                f"This take lacks {len(missing)} of the set's joints: {', '.join(missing[:5])}.", "warning"
            )


def _create(session: Session, editor: Editor, shell: Shell) -> PanelContents:
    tree = JointTree(session, shell.preferences)
    return PanelContents(tree, {"Edit": [None, *tree.menu_entries]})


JOINTS = Panel("Joints", "Joints", Area.BOTTOM_LEFT, _create)
