"""The body roles of the current actor, left beside right, open to correction."""

from __future__ import annotations

import re

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QHBoxLayout,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from mocap_studio.algorithms.body import CENTRE_ROLES, LIMB_ROLES, SIDES, RoleReading, correction_key, readings
from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.panel import Area, Panel, PanelContents, Shell
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.widgets.basic import box, label, plain_tip
from mocap_studio.model.names import side_of
from mocap_studio.model.selection import Selection
from mocap_studio.operations.skeleton.roles import SetRole

_PARTS = (*CENTRE_ROLES[::-1], *LIMB_ROLES["arm"], *LIMB_ROLES["leg"])
_NAMESPACE_AND_SIDE = re.compile(r"^(.*:)?(Left|Right|[LRlr][_.])?(?=.)|(?<=.)[_.][LRlr]$")
"""Left out of the cells, which are narrow."""
_ROLE = Qt.ItemDataRole.UserRole


class BodyPanel(QWidget):
    def __init__(self, session: Session, editor: Editor) -> None:
        super().__init__()
        self.session, self.editor = session, editor
        self.message, self.table = label(tone="warning", wrap=True), QTableWidget(len(_PARTS), 2)
        self.table.setHorizontalHeaderLabels(["Left", "Right"])
        self.table.setVerticalHeaderLabels([part.replace("-", " ").capitalize() for part in _PARTS])
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().setMinimumSectionSize(18)
        self.table.verticalHeader().setDefaultSectionSize(19)
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.table.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.table.setWordWrap(False)
        self.table.setCornerButtonEnabled(False)
        self.cells: dict[str, QTableWidgetItem] = {}
        for row, part in enumerate(_PARTS):
            for column, role in enumerate([part] if part in CENTRE_ROLES else [f"{side}-{part}" for side in SIDES]):
                cell = self.cells[role] = QTableWidgetItem()
                cell.setData(_ROLE, role)
                cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                self.table.setItem(row, column, cell)
            if part in CENTRE_ROLES:
                self.table.setSpan(row, 0, 1, 2)
        self.buttons = {text: QToolButton() for text in ("Assign", "Clear", "Auto", "Reset")}
        for text, run, tip in (
            ("Assign", lambda: self._set("joint"), "Click a role, select its joint, then assign it"),
            ("Clear", lambda: self._set("none"), "No joint has this role"),
            ("Auto", lambda: self._set("auto"), "Find this role automatically"),
            ("Reset", lambda: self._set("auto", "all"), "Find all roles automatically"),
        ):
            self.buttons[text].setDefaultAction(Command(self, text, run, tip=tip))
        box(
            QVBoxLayout(self),
            self.message,
            self.table,
            box(QHBoxLayout(), *self.buttons.values(), spacing=0),
            spacing=2,
        )
        self.table.itemClicked.connect(self._select)
        session.selection_changed.connect(self._show)
        self._show()

    def _reading(self) -> RoleReading | None:
        """Of the selected joint's actor, or else of the first humanoid."""
        if (take := self.session.take) is None:
            return None
        skeleton, active = take.skeleton, self.session.selection.joints[-1:]
        roots = [skeleton.lineage(skeleton.index(name))[0] for name in active if name in skeleton.indices]
        return max(readings(take), key=lambda one: (one.root in roots, one.body is not None), default=None)

    def _show(self) -> None:
        take, reading = self.session.take, self._reading()
        self.setEnabled(reading is not None)
        quadruped = bool(reading and reading.body and reading.body.is_quadruped)
        self.message.setVisible(quadruped or bool(reading and reading.problem))
        if quadruped:
            self.message.setText("This is a quadruped. The arms' roles are its forelegs.")
        elif reading:
            self.message.setText(f"This does not look like a humanoid: {reading.problem}. If it is, assign its roles.")
        for role, cell in self.cells.items():
            name = take.skeleton.names[reading.roles[role]] if take and reading and role in reading.roles else "–"
            font = cell.font()
            font.setBold(bool(take and reading and correction_key(take.skeleton, reading.root, role) in take.roles))
            cell.setFont(font)
            cell.setText(_NAMESPACE_AND_SIDE.sub("", name) if side_of(name) in (None, role.split("-")[0]) else name)
            cell.setToolTip(plain_tip(f"{role}: {name}"))

    def _select(self, cell: QTableWidgetItem) -> None:
        if (take := self.session.take) and (reading := self._reading()) and cell.data(_ROLE) in reading.roles:
            self.session.select_joints([take.skeleton.names[reading.roles[cell.data(_ROLE)]]])

    def _set(self, to: str, role: str = "") -> None:
        cell, joints = self.table.currentItem(), self.session.selection.joints
        role = role or (cell.data(_ROLE) if cell else "")
        if not role or (to == "joint" and not joints):
            self.session.say("Click a role first. To assign it, then select its joint.")
        else:
            self.editor.perform(SetRole(role, to, joints[-1] if joints else ""), Selection())  # type: ignore[arg-type]


def _create(session: Session, editor: Editor, shell: Shell) -> PanelContents:
    return PanelContents(BodyPanel(session, editor))


BODY = Panel("Body", "Body", Area.LEFT, _create)
