"""The board as a table. Its last row is empty, and becomes a shot when it is typed in."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.widgets.basic import plain_tip
from mocap_studio.gui.widgets.theme import colour, icon
from mocap_studio.project.shot_list.shots import Shot
from mocap_studio.shots.board import Board, Row
from mocap_studio.shots.columns import HEADINGS

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_TONES = {"missing": "muted", "needs retake": "error", "in work": "accent", "approved": "good"}
_HINTS = {
    "length": "Of the action: 4 s, 0:04 or 120f",
    "handles": "At each end: 0.5 s or 12f",
    "rate": "For lengths in frames",
    "volume": "Width, depth and height: 4 x 3 x 2.5 m",
    "minutes": "On the stage: 15 or 1 h 30",
}


class Column(NamedTuple):
    key: str
    """A field of the shot, a result, or "other"."""
    heading: str

    @property
    def is_typed(self) -> bool:
        return self.key in HEADINGS or self.key == "other"


_RESULTS = [Column("state", "Status"), Column("take", "Take"), Column("checks", "Checks"), Column("file", "File")]
_FIELDS = [Column(*pair) for pair in HEADINGS.items()]


class ShotModel(QAbstractTableModel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.board: Board | None = None
        self.columns: list[Column] = []
        self.places: list[int] = []
        """In the list, of the rows that are shown."""

    def show(self, board: Board, wanted: Callable[[Row], bool]) -> None:
        """Rows come and go at the end, so that the cell being typed in stays open."""
        others = [Column("other", heading) for heading in board.shots.other_headings]
        columns = [_FIELDS[0], *_RESULTS, *_FIELDS[1:], *others]
        places = [place for place, row in enumerate(board.rows) if wanted(row)]
        old, new, end = len(self.places), len(places), None
        if columns != self.columns:
            self.beginResetModel()
            end = self.endResetModel
        elif new > old:
            self.beginInsertRows(_ROOT, old + 1, new)
            end = self.endInsertRows
        elif new < old:
            self.beginRemoveRows(_ROOT, new + 1, old)
            end = self.endRemoveRows
        self.board, self.columns, self.places = board, columns, places
        if end:
            end()
        self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, new)
        self.dataChanged.emit(self.index(0, 0), self.index(new, len(columns) - 1))

    def row_at(self, row: int) -> Row | None:
        return self.board.rows[self.places[row]] if self.board and 0 <= row < len(self.places) else None

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.places) + 1

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return self.index(section, 0).data() if role == Role.DisplayRole else None
        if section >= len(self.columns):
            return None
        column = self.columns[section]
        if role == Role.ToolTipRole:
            return plain_tip(_HINTS.get(column.key, column.heading))
        return column.heading if role == Role.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        typed = index.isValid() and self.columns[index.column()].is_typed
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable if typed else super().flags(index)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, column = self.row_at(index.row()), self.columns[index.column()]
        if row is None:
            prompt = {Role.DisplayRole: "New shot…", Role.ForegroundRole: colour("muted")}
            return prompt.get(Role(role)) if column.key == "name" else None
        if role in (Role.DisplayRole, Role.EditRole):
            text = self._text(row, column)
            return text if role == Role.EditRole else " ".join(text.split())
        faults = [problem.text for problem in row.problems if column.key in (problem.field, "checks")]
        if role == Role.ForegroundRole:
            return colour(_TONES[row.state]) if column.key == "state" else colour("warning") if faults else None
        if role == Role.DecorationRole and column.key == "checks" and faults:
            return icon("alert-outline", "warning")
        if role == Role.ToolTipRole:
            lines = self._take_lines(row) if column.key == "take" else faults or [self._text(row, column)]
            return plain_tip("\n".join(lines)) if any(lines) else None
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        column = self.columns[index.column()]
        self.write({(index.row(), index.column()): str(value)}, f"Edit {column.heading.lower()}")
        return True

    def write(self, cells: Mapping[tuple[int, int], str], label: str) -> None:
        """As one step. cells: by row and column; those below the last row make new shots."""
        document = self.session.document
        shots, added = list(document.shots.shots), dict[int, int]()
        for (row, number), typed in sorted(cells.items()):
            text, is_new = typed.strip(), row >= len(self.places)
            if number >= len(self.columns) or not (column := self.columns[number]).is_typed or (is_new and not text):
                continue
            if is_new and row not in added:
                added[row] = len(shots)
                shots.append(Shot())
            place = added[row] if is_new else self.places[row]
            change: dict[str, Any] = {column.key: text}
            shot = shots[place]
            shots[place] = shot.with_other(column.heading, text) if column.key == "other" else replace(shot, **change)
        document.set_shots(replace(document.shots, shots=tuple(shots)), label)

    def _text(self, row: Row, column: Column) -> str:
        if column.key == "take":
            return "".join(take.name for take in row.takes[:1]) + (f" +{len(row.takes) - 1}" if row.takes[1:] else "")
        if column.key == "checks":
            return ", ".join(problem.brief for problem in row.problems) or self._passed(row)
        if column.key == "other":
            return row.shot.other(column.heading)
        return str(getattr(row.shot if column.is_typed else row, column.key))

    def _passed(self, row: Row) -> str:
        assert self.board is not None
        return " ".join(
            f"Meets {(link.second if link.first is row else link.first).shot.name} "
            f"within {centimetres(link.gap.centimetres)}."
            for link in self.board.links
            if link.gap and row in (link.first, link.second)
        )

    def _take_lines(self, row: Row) -> list[str]:
        assert self.board is not None
        lacks = [self.board.shortfall(row, take) for take in row.takes]
        return [
            f"{take.name}: {self.board.status_of(take)}" + (f", {lack:.2f} s too short" if lack else "")
            for take, lack in zip(row.takes, lacks)
        ]
