"""The project's takes as a Qt model, and how a row is drawn. Files are glanced at when their row comes into view."""

from __future__ import annotations

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from mocap_studio.errors import MocapError
from mocap_studio.formats.base import FilePreview, Summary
from mocap_studio.gui.browser.thumbnail import Thumbnail
from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.review.rows import counted
from mocap_studio.gui.review.store import FindingStore
from mocap_studio.gui.widgets.basic import plain_tip
from mocap_studio.gui.widgets.theme import colour, icon
from mocap_studio.model.timebase import rate_text
from mocap_studio.project.entry import Entry

Index = QModelIndex | QPersistentModelIndex
ROW_HEIGHT = 46
_STATUS_TONES = {"in work": "accent", "needs retake": "error", "approved": "good"}


def details(entry: Entry) -> str:
    if entry.problem:
        return "Cannot be read"
    if entry.summary is None:
        return "…"
    frames, rate = entry.summary.frames, entry.summary.rate
    seconds = float((frames - 1) / rate)
    length = f"{seconds:.1f} s" if seconds < 60 else f"{int(seconds // 60)}:{int(seconds % 60):02}"
    return f"{length} · {frames} fr · {rate_text(rate)} fps"


class TakeList(QAbstractListModel):
    def __init__(self, session: Session, findings: FindingStore) -> None:
        super().__init__(session)
        self.session, self.findings = session, findings
        self.ranks: dict[Entry, tuple[int, ...]] | None = None
        """While the worst come first: each take's counts when it was ranked, so that mending it does not move it."""
        self.entries: list[Entry] = []
        self.queue = JobQueue(self)
        self._thumbnails: dict[str, tuple[int, Thumbnail | None]] = {}
        session.entry_changed.connect(self._refresh)
        findings.checked.connect(self._refresh)
        session.document_replaced.connect(self._forget)

    def show(self, words: str) -> None:
        """List the takes whose names hold all these words."""
        self.beginResetModel()
        self.entries = self.listing(words)
        self.endResetModel()

    def listing(self, words: str) -> list[Entry]:
        wanted, ranks = words.casefold().split(), self.ranks
        entries = [e for e in self.session.document.entries if all(word in e.name.casefold() for word in wanted)]
        if ranks is None:
            return entries
        ranks |= {e: known.counts for e in entries if e not in ranks and (known := self.findings.of(e))}
        return sorted(entries, key=lambda entry: ranks.get(entry, ()), reverse=True)

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.entries)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        entry = self.entries[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            source = str(entry.source.path) if entry.source else ""
            found = counted(known.counts) if (known := self.findings.of(entry)) else ""
            lines = [entry.name, entry.problem or source, found, "Edited" if entry.edited else ""]
            return plain_tip("\n".join(filter(None, lines)))
        return entry.name if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole) else None

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        try:
            self.session.document.rename(self.entries[index.row()], str(value))
        except MocapError as error:
            self.session.complain(str(error))
            return False
        return True

    def thumbnail(self, entry: Entry) -> Thumbnail | None:
        revision, picture = self._thumbnails.get(entry.id, (None, None))
        if (take := entry.take) is not None and (picture is None or revision != entry.revision):
            picture = Thumbnail.of(take)
            entry.summary = entry.summary or Summary.of(take)  # an operation may have read it, for another take
        elif revision is None:
            source = None if entry.edited else entry.source
            self.queue.submit(
                "",
                lambda progress: source.glance() if source else FilePreview.of(entry.peek(progress)),
                lambda glance: self._glanced(entry, glance),
                lambda problem: self._unreadable(entry, problem),
            )
        self._thumbnails[entry.id] = (entry.revision, picture)
        return picture

    def _glanced(self, entry: Entry, glance: FilePreview) -> None:
        entry.summary = entry.summary or glance.summary
        if entry.take is None:
            self._thumbnails[entry.id] = (-1, Thumbnail.of(glance.sample))
        self._refresh(entry)

    def _unreadable(self, entry: Entry, problem: str) -> None:
        if not entry.edited and entry.take is None:
            entry.problem = problem
            self._refresh(entry)

    def _refresh(self, entry: Entry) -> None:
        if entry in self.entries:
            index = self.index(self.entries.index(entry))
            self.dataChanged.emit(index, index)

    def _forget(self) -> None:
        self.queue.cancel_all()
        self._thumbnails.clear()
        if self.ranks:
            self.ranks.clear()


class TakeRow(QStyledItemDelegate):
    def __init__(self, takes: TakeList) -> None:
        super().__init__(takes)
        self.takes = takes

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(120, ROW_HEIGHT)

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        editor.setGeometry(option.rect.adjusted(ROW_HEIGHT, 8, -4, -8))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, row = self.takes.entries[index.row()], QRectF(option.rect)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(row, colour("accent", 0.18))
        if entry is self.takes.session.entry:
            painter.fillRect(QRectF(row.left(), row.top(), 3, row.height()), colour("accent"))
        if entry.is_sequence:
            icon("movie-open-outline", "accent").paint(painter, option.rect.left() + 13, option.rect.top() + 10, 26, 26)
        elif picture := self.takes.thumbnail(entry):
            picture.paint(painter, QRectF(row.left() + 8, row.top() + 5, ROW_HEIGHT - 10, ROW_HEIGHT - 10))
        if entry.edited:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour("warning"))
            painter.drawEllipse(QPointF(row.right() - 10, row.top() + 15), 3.5, 3.5)
        left, font = row.left() + ROW_HEIGHT + 4, painter.font()
        font.setPointSizeF(option.font.pointSizeF() * 0.9)
        painter.setFont(font)
        name_end = self._paint_counts(painter, entry, row.right() - (18 if entry.edited else 4), row.top() + 7)
        details_start, status = left, entry.summary.status if entry.summary else "raw"
        if status in _STATUS_TONES:
            _write(painter, status, _STATUS_TONES[status], left, row.right(), row.top() + 36)
            details_start += painter.fontMetrics().horizontalAdvance(status) + 6
        tone = "error" if entry.problem else "muted"
        _write(painter, details(entry), tone, details_start, row.right() - 2, row.top() + 36)
        painter.setFont(option.font)
        _write(painter, entry.name, "text", left, name_end, row.top() + 19, Qt.TextElideMode.ElideMiddle)
        painter.restore()

    def _paint_counts(self, painter: QPainter, entry: Entry, right: float, top: float) -> float:
        """Errors and warnings, or a tick for none. Returns their left edge."""
        known = self.takes.findings.of(entry)
        if known is None or known.problem:
            return right
        errors, warnings, _ = known.counts
        if not (errors or warnings):
            icon("check", "good").paint(painter, round(right) - 15, round(top), 15, 15)
            return right - 17
        for count, tone in ((warnings, "warning"), (errors, "error")):
            if count:
                width = painter.fontMetrics().horizontalAdvance(str(count)) + 9
                pill = QRectF(right - width, top, width, 15)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(colour(tone, 0.2))
                painter.drawRoundedRect(pill, 7, 7)
                painter.setPen(colour(tone))
                painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, str(count))
                right -= width + 3
        return right


def _write(
    painter: QPainter,
    text: str,
    tone: str,
    left: float,
    right: float,
    baseline: float,
    cut: Qt.TextElideMode = Qt.TextElideMode.ElideRight,
) -> None:
    painter.setPen(colour(tone))
    painter.drawText(QPointF(left, baseline), painter.fontMetrics().elidedText(text, cut, int(right - left)))
