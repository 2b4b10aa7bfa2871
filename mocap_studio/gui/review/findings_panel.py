"""The current take's findings and notes, as a list to sort and step through."""

from __future__ import annotations

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QBrush, QIcon, QResizeEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QHeaderView,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.key_hints import key, key_changes
from mocap_studio.gui.review.prompt import Prompt
from mocap_studio.gui.review.rows import COLUMNS, Row, counted, rows_of
from mocap_studio.gui.review.store import FindingStore
from mocap_studio.gui.widgets.basic import box, label, plain_tip
from mocap_studio.gui.widgets.elided_label import ElidedLabel
from mocap_studio.gui.widgets.theme import colour, icon, theme

_JOINT, _SIZE = COLUMNS.index("Joint"), COLUMNS.index("Size")
_ROOM_FOR_DETAIL = 160
_TO_THE_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_MARGIN, _CELL_PADDING = 4, 12
_MEASURED_ROWS = 100
"""Columns fit this many rows round those in sight, since a long take has thousands."""


def steady_icon(name: str, tone: str) -> QIcon:
    """It keeps its colour in the selected row."""
    picture = icon(name, tone).pixmap(28, 28)
    made = QIcon(picture)
    made.addPixmap(picture, QIcon.Mode.Selected)
    return made


class FindingsPanel(QWidget):
    changed = Signal()
    """The rows are others, or another is current."""
    leaving = Signal()
    """Just before going to a row."""

    def __init__(self, store: FindingStore) -> None:
        super().__init__()
        self.store, self.session = store, store.session
        self.rows: list[Row] = []
        self._visited: Row | None = None
        """It outlives its repair, so that the next step goes on from there."""
        self._at_end = 0
        """The direction in which the last step found nothing more."""
        self._column, self._reversed = 0, False
        self._name_width = 0
        self.show_all = Command(
            self, "Show minor and accepted findings", lambda _: self._refill(), icon="eye-outline", checked=False
        )
        self.summary, self.detail, self.prompt = ElidedLabel(), label(tone="muted", wrap=True), Prompt()
        self.summary.setIndent(0)
        self.list = self._make_list()
        self.heading = box(QHBoxLayout(), spacing=2)
        self.heading.addWidget(self.summary, 1)
        box(QVBoxLayout(self), self.heading, self.prompt, self.list, self.detail, margin=_MARGIN, spacing=3)

        self.list.itemPressed.connect(lambda item: self.visit(self.rows[self.list.indexOfTopLevelItem(item)]))
        self.list.header().sectionClicked.connect(self._sort_by)
        self.session.current_changed.connect(self._start_afresh)
        store.changed.connect(self._refill)
        theme.changed.connect(self._fill_list)
        key_changes.changed.connect(self._show_current)

    def _make_list(self) -> QTreeWidget:
        made = QTreeWidget(columnCount=len(COLUMNS))
        made.setRootIsDecorated(False)
        made.setUniformRowHeights(True)
        made.setHeaderLabels(list(COLUMNS))
        made.headerItem().setToolTip(0, "Severity")
        made.setIconSize(QSize(14, 14))
        made.setMinimumHeight(1)
        made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        made.setAutoScroll(False)
        made.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        header = made.header()
        header.setStretchLastSection(False)
        header.setSectionsClickable(True)
        header.setMinimumSectionSize(20)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(_JOINT, QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Fixed)
        header.resizeSection(0, 22)
        header.setResizeContentsPrecision(_MEASURED_ROWS)
        made.verticalScrollBar().valueChanged.connect(lambda _: self._fit_columns())
        made.viewport().installEventFilter(self)
        return made

    @property
    def current(self) -> Row | None:
        """The row last gone to, while it is listed."""
        visited = self._visited
        return visited if visited in self.rows else next((r for r in self.rows if visited and r.is_like(visited)), None)

    def height_for(self, rows: int) -> int:
        """With none, that of the heading alone."""
        listing = self.list.header().sizeHint().height() + rows * self.list.sizeHintForRow(0) + 2 * _MARGIN
        sideways = self.list.horizontalScrollBar()
        listing += sideways.sizeHint().height() if sideways.maximum() else 0
        return self.heading.sizeHint().height() + 2 * _MARGIN + (listing if rows and self.rows else 0)

    def visit(self, row: Row) -> None:
        self.leaving.emit()
        self._visited, self._at_end = row, 0
        self.session.go_to(row.place)
        self._show_current()

    def step(self, way: int) -> bool:
        """To the next row (1) or the one before (-1). It stops once at the end, and then goes round."""
        ahead = self.rows[::way]
        if self._visited and self._at_end != way:
            here, rising = (self.current or self._visited).key(self._column), (way > 0) != self._reversed
            ahead = [r for r in ahead if (r.key(self._column) > here if rising else r.key(self._column) < here)]
        if ahead:
            self.visit(ahead[0])
        else:
            self._at_end = way
        return bool(ahead)

    def _start_afresh(self) -> None:
        self._visited, self._at_end = None, 0
        self.prompt.dismiss()
        self._show_current()

    def _sort_by(self, column: int) -> None:
        self._column, self._reversed = column, column == self._column and not self._reversed
        self._label_columns()
        self._refill()

    def _label_columns(self) -> None:
        arrow = " ▴" if self._reversed == (self._column == _SIZE) else " ▾"
        self.list.setHeaderLabels(
            [title and title + (arrow if n == self._column else "") for n, title in enumerate(COLUMNS)]
        )

    def _refill(self) -> None:
        take, known = self.session.take, self.store.of(self.session.entry)
        every = rows_of(take, known.findings if known and known.frames == take.frames else ()) if take else []
        listed = (row for row in every if self.show_all.isChecked() or not row.folded)
        rows = sorted(listed, key=lambda row: row.key(self._column), reverse=self._reversed)
        if take is None or known is None or self.store.searching:
            self.summary.setText("Checking…" if take else "")
        else:
            found = "Could not be checked" if known.problem else counted(known.counts) or "No faults"
            self.summary.set_texts(found + (f" (+{len(every) - len(rows)})" if len(every) > len(rows) else ""), found)
        self.summary.setToolTip(f"{len(every) - len(rows)} minor or accepted findings are folded away.")
        if rows != self.rows:
            self.rows = rows
            self._fill_list()
        self._show_current()

    def _fill_list(self) -> None:
        scrolled = self.list.verticalScrollBar().value()
        icons = {look: steady_icon(*look) for look in {row.look for row in self.rows}}
        muted, items = QBrush(colour("muted")), []
        for row in self.rows:
            item, tip = QTreeWidgetItem(list(row.cells)), plain_tip(row.text)
            item.setText(_JOINT, self.session.briefly(item.text(_JOINT)))
            item.setIcon(0, icons[row.look])
            item.setTextAlignment(_SIZE, _TO_THE_RIGHT)
            for column in range(len(COLUMNS)):
                item.setToolTip(column, tip)
            for column in range(len(COLUMNS)) if row.folded else ():
                item.setForeground(column, muted)
            items.append(item)
        self.list.clear()
        self.list.addTopLevelItems(items)  # Last, since the list would react to each change of an item in it.
        self.list.verticalScrollBar().setValue(scrolled)
        names = {self.session.briefly(row.finding.target) for row in self.rows if row.finding} | {"Joint ▾"}
        self._name_width = max(map(self.list.fontMetrics().horizontalAdvance, names)) + _CELL_PADDING
        self._fit_columns()

    def _fit_columns(self) -> None:
        """Names are never cut: where they leave no room for the last columns, the list scrolls sideways."""
        header = self.list.header()
        header.resizeSections()
        spare = self.list.viewport().width() - header.length() + header.sectionSize(_JOINT)
        header.resizeSection(_JOINT, max(spare, self._name_width))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self.rows:
            self._fit_columns()
        return False

    def _show_current(self) -> None:
        current, known = self.current, self.store.of(self.session.entry)
        self.list.setCurrentIndex(self.list.model().index(self.rows.index(current) if current else -1, 0))
        self._scroll_to_current()
        advice = (
            f"{key('N')} goes to the next, {key('P')} previews its repair, and {key('Shift+P')} lets the fault stay."
        )
        advice *= any(row.finding for row in self.rows)
        self.detail.setText(self.session.briefly(current.text) if current else (known and known.problem) or advice)
        self._fit_detail()
        self.changed.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_detail()
        self._scroll_to_current()

    def _scroll_to_current(self) -> None:
        if (index := self.list.currentIndex()).isValid():
            self.list.scrollTo(index.siblingAtColumn(_JOINT))

    def _fit_detail(self) -> None:
        self.detail.setVisible(bool(self.detail.text()) and self.height() >= _ROOM_FOR_DETAIL)
