"""The takes that were found, as a table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from mocap_studio.gui.widgets.basic import plain_tip
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.library import Record
from mocap_studio.maths.spans import Span
from mocap_studio.project.opening import natural_key

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()


@dataclass(frozen=True)
class Found:
    record: Record
    span: Span | None = None
    """The frames that move like the example."""
    distance: float = 0.0


@dataclass(frozen=True)
class Column:
    title: str
    room: str
    """A text as wide as the column."""
    text: Callable[[Found], str]
    order: Callable[[Found], Any] | None = None
    """For numbers; text sorts as it reads."""


def _about(found: Found) -> str:
    record = found.record
    words = [" ".join(record.description.split()), *(f"#{tag}" for tag in record.tags), *record.props]
    return record.problem.removeprefix(f"{record.path}: ") or "  ".join(filter(None, words))


def _length(found: Found) -> str:
    minutes, seconds = divmod(round(found.record.seconds), 60)
    return f"{minutes}:{seconds:02}" if minutes else (f"{found.record.seconds:.1f} s" if found.record.frames else "")


def _cast(found: Found) -> str:
    return " ".join(filter(None, [found.record.performer, found.record.character and f"as {found.record.character}"]))


def _findings(found: Found) -> int:
    return -1 if found.record.findings is None else found.record.findings


COLUMNS = (
    Column("Take", "a_take_with_a_long_name", lambda f: f.record.name),
    Column("Match", "10000–10000", lambda f: f"{f.span[0]}–{f.span[1]}" if f.span else "", lambda f: f.span or ()),
    Column("Distance", "Distance", lambda f: f"{f.distance:.2f}" if f.span else "", lambda f: f.distance),
    Column("Description", "Description", _about),
    Column("Performer", "Anna as Knight", _cast),
    Column("Length", "Length", _length, lambda f: f.record.seconds),
    Column("Rate", "59.94", lambda f: f"{round(f.record.fps, 2):g}" if f.record.fps else "", lambda f: f.record.fps),
    Column("Findings", "Findings", lambda f: str(_findings(f)) if _findings(f) >= 0 else "", _findings),
    Column("Status", "approved", lambda f: f.record.status),
    Column("Format", "Format", lambda f: f.record.format),
    Column("Date", "2026-00-00", lambda f: f.record.date),
)
NAME, MATCH, DISTANCE, ABOUT, CAST, LENGTH, RATE, FINDINGS, STATUS, FORMAT, DATE = range(len(COLUMNS))


def in_order(rows: Sequence[Found], column: int, descending: bool) -> list[Found]:
    """Without a column (-1), as they were found: the best first."""
    if column < 0:
        return list(rows)
    chosen = COLUMNS[column]
    return sorted(rows, key=chosen.order or (lambda found: natural_key(chosen.text(found))), reverse=descending)


class Results(QAbstractTableModel):
    rows: Sequence[Found] = ()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal:
            return {Role.DisplayRole: COLUMNS[section].title, Role.TextAlignmentRole: _aligned(section)}.get(Role(role))
        return None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        found, column = self.rows[index.row()], index.column()
        if role == Role.DisplayRole:
            return COLUMNS[column].text(found)
        if role == Role.TextAlignmentRole:
            return _aligned(column)
        if role == Role.ForegroundRole:
            return colour(_tone(found.record, column))
        return plain_tip(_tip(found)) if role == Role.ToolTipRole else None


def _aligned(column: int) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if COLUMNS[column].order else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter


def _tone(record: Record, column: int) -> str:
    if column == FINDINGS:
        return "error" if record.errors else "warning" if record.warnings else "good"
    if column == STATUS and record.status == "approved":
        return "good"
    if column == ABOUT and record.problem:
        return "error"
    return "text" if column <= CAST else "muted"


def _tip(found: Found) -> str:
    record = found.record
    facts = {
        "Tags": ", ".join(record.tags),
        "Performer": _cast(found),
        "Props": ", ".join(record.props),
        "Date": record.date,
        "Frames": f"{record.frames:,} at {record.fps:g} fps" if record.frames else "",
        "Errors": record.errors,
        "Warnings": record.warnings,
        "Distance from the example": f"{found.distance:.2f}" if found.span else "",
    }
    lines = [str(record.path), record.description, record.problem]
    return "\n".join([*filter(None, lines), *(f"{name}: {value}" for name, value in facts.items() if value)])
