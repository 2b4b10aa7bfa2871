"""The set's clips, one to a row, edited in place."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractItemModel, QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QComboBox, QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from mocap_studio.algorithms.locomotion.clips import KINDS
from mocap_studio.errors import MocapError
from mocap_studio.gui.locomotion.draft import Draft
from mocap_studio.gui.locomotion.tables import Table
from mocap_studio.gui.widgets.basic import plain_tip
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.pipeline.locomotion.set_file import ENDS, LocomotionSet, SetClip, typed_value

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_AUTO, _TOP = "auto", QModelIndex()


class _Column(NamedTuple):
    field: str
    title: str
    unset: str
    tip: str


COLUMNS = (
    _Column("name", "Name", "", "It also names the clip's files."),
    _Column("kind", "Kind", "", "Idles and loops repeat. Starts, stops and turns lead from one to another."),
    _Column("take", "Take", "", "An open take, as edited, or a file."),
    _Column("first", "First", "start", "The first frame of the range. An idle or a loop is sought within it."),
    _Column("last", "Last", "end", "The last frame of the range."),
    _Column("mirror", "Mirror", "none", "A name builds the mirror image too."),
    _Column("speed", "cm/s", "own", "A loop's speed. The stride changes by up to 15%, and then the rate."),
    _Column("leaves", "From", _AUTO, "The idle or loop that it leaves. Auto takes the nearest in speed."),
    _Column("enters", "To", _AUTO, "The idle or loop that it leads to."),
)
_LETTERS = {"name": 13, "kind": 8, "first": 7, "last": 7, "mirror": 13, "speed": 7, "leaves": 10, "enters": 10}
"""The columns' widths. The take gets the rest."""


def _applies(clip: SetClip, field: str) -> bool:
    return {"speed": clip.kind == "loop", "leaves": clip.kind in ENDS, "enters": clip.kind in ENDS}.get(field, True)


def with_cell(locomotion: LocomotionSet, row: int, column: _Column, text: str) -> LocomotionSet:
    """Joins follow a clip's new name. What no longer applies to a clip's kind is cleared."""
    old, value = locomotion.clips[row], typed_value(column.field, "" if text == column.unset else text)
    if not value and not column.unset:
        raise MocapError(f"A clip needs a {column.field}.")
    clip = replace(old, **{column.field: value})
    if clip.kind != old.kind:
        clip = replace(clip, speed=None, leaves="", enters="")
    renamed = {name: new for name, new in ((old.name, clip.name), (old.mirror, clip.mirror)) if name}
    clips = (clip if number == row else other for number, other in enumerate(locomotion.clips))
    joined = (replace(c, leaves=renamed.get(c.leaves, c.leaves), enters=renamed.get(c.enters, c.enters)) for c in clips)
    return replace(locomotion, clips=tuple(joined))


class ClipModel(QAbstractTableModel):
    def __init__(self, draft: Draft, parent: QWidget) -> None:
        super().__init__(parent)
        self.draft, self._clips = draft, draft.set.clips
        draft.changed.connect(self._follow)

    def _follow(self) -> None:
        """An edit of a cell keeps the table's place."""
        if len(self.draft.set.clips) == len(self._clips):
            self._clips = self.draft.set.clips
            self.dataChanged.emit(self.index(0, 0), self.index(len(self._clips) - 1, len(COLUMNS) - 1))
        else:
            self.beginResetModel()
            self._clips = self.draft.set.clips
            self.endResetModel()

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self._clips)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        return {Role.DisplayRole: COLUMNS[section].title, Role.ToolTipRole: COLUMNS[section].tip}.get(Role(role))

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.isValid() and _applies(self._clips[index.row()], COLUMNS[index.column()].field)
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable if editable else super().flags(index)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        clip, column = self._clips[index.row()], COLUMNS[index.column()]
        value = getattr(clip, column.field)
        text = "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
        if role == Role.DisplayRole:
            return text or (column.unset if _applies(clip, column.field) else "")
        if role == Role.ForegroundRole and not text:
            return colour("muted")
        if role == Role.ToolTipRole:
            return plain_tip(text if column.field == "take" else column.tip)
        return text if role == Role.EditRole else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        try:
            self.draft.edit(with_cell(self.draft.set, index.row(), COLUMNS[index.column()], str(value).strip()))
        except MocapError as error:
            self.draft.session.complain(str(error))
            return False
        return True


class _Choices(QStyledItemDelegate):
    def __init__(self, draft: Draft, parent: QWidget) -> None:
        super().__init__(parent)
        self.draft = draft

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        field, locomotion = COLUMNS[index.column()].field, self.draft.set
        if field not in ("kind", "leaves", "enters"):
            return super().createEditor(parent, option, index)
        editor, kind = QComboBox(parent), locomotion.clips[index.row()].kind
        editor.addItems(KINDS if field == "kind" else [_AUTO, *locomotion.cycles(ENDS[kind][field == "enters"])])
        editor.activated.connect(lambda: self.commitData.emit(editor))
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if isinstance(editor, QComboBox):
            editor.setCurrentText(index.data())
        else:
            super().setEditorData(editor, index)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if isinstance(editor, QComboBox):
            model.setData(index, editor.currentText())
        else:
            super().setModelData(editor, model, index)


def clip_table(draft: Draft) -> Table:
    table = Table("Open a take, select a range if you like, and add it as a clip.")
    table.setModel(ClipModel(draft, table))
    table.setItemDelegate(_Choices(draft, table))
    table.setEditTriggers(table.editTriggers() | Table.EditTrigger.SelectedClicked)
    table.setTextElideMode(Qt.TextElideMode.ElideLeft)
    for number, column in enumerate(COLUMNS):
        if column.field in _LETTERS:
            table.horizontalHeader().setSectionResizeMode(number, QHeaderView.ResizeMode.Interactive)
            table.setColumnWidth(number, _LETTERS[column.field] * table.fontMetrics().horizontalAdvance("0"))
    return table
