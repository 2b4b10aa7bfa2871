"""The schedule on paper. Both work on any thread."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QSizeF
from PySide6.QtGui import (
    QPagedPaintDevice,
    QPageLayout,
    QPageSize,
    QPdfWriter,
    QTextDocument,
    QTextTable,
    QTextTableCell,
)

from mocap_studio.formats.atomic import atomic_write

_DOTS_AN_INCH, _SLACK = 96, 2


def print_on(device: QPagedPaintDevice, html: str) -> None:
    laid_out(html, QSizeF(device.pageLayout().paintRectPixels(_DOTS_AN_INCH).size())).print_(device)


def laid_out(html: str, page: QSizeF) -> QTextDocument:
    document = QTextDocument()
    document.setHtml(html)
    # With a page size, Qt scales each page to the paper rather than adding wide margins of its own.
    document.setPageSize(page)
    for table in document.rootFrame().childFrames():
        if isinstance(table, QTextTable):
            _keep_rows_whole(table)
    return document


def row_extent(table: QTextTable, row: int) -> tuple[float, float]:
    """The top and bottom of its text, from the top of the first page."""
    box, cells = table.document().documentLayout().blockBoundingRect, _cells(table, row)
    bottom = max(box(cell.lastCursorPosition().block()).bottom() for cell in cells)
    return box(cells[0].firstCursorPosition().block()).top(), bottom


def _cells(table: QTextTable, row: int) -> list[QTextTableCell]:
    return [table.cellAt(row, column) for column in range(table.columns())]


def _keep_rows_whole(table: QTextTable) -> None:
    """Qt breaks a page inside a row, or after a group's heading. So the row above is padded to the page's foot."""
    document = table.document()
    height = document.pageSize().height()
    document.pageCount()  # layout is lazy
    for row in range(2, table.rows()):
        is_heading = table.cellAt(row, 0).columnSpan() > 1
        top, bottom = row_extent(table, row)[0], row_extent(table, row + is_heading)[1]
        if top // height < bottom // height and bottom - top < height / 2:
            room = height - top % height - document.documentMargin() - _SLACK
            edit = table.firstCursorPosition()
            edit.beginEditBlock()  # or each cell lays all days out anew
            for cell in _cells(table, row - 1):
                format = cell.format().toTableCellFormat()
                format.setBottomPadding(max(room, format.bottomPadding()))
                cell.setFormat(format)
            edit.endEditBlock()
            document.pageCount()


def set_up(device: QPagedPaintDevice) -> None:
    device.setPageOrientation(QPageLayout.Orientation.Landscape)
    device.setPageMargins(QMarginsF(12, 12, 12, 12), QPageLayout.Unit.Millimeter)


def write_pdf(html: str, path: Path) -> None:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    set_up(writer)
    print_on(writer, html)
    with atomic_write(path) as stream:
        stream.write(buffer.data().data())
