"""The schedule on paper. Both work on any thread."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QSizeF
from PySide6.QtGui import QPagedPaintDevice, QPageLayout, QPageSize, QPdfWriter, QTextDocument

from mocap_studio.formats.atomic import atomic_write

_DOTS_AN_INCH = 96


def print_on(device: QPagedPaintDevice, html: str) -> None:
    document = QTextDocument()
    document.setHtml(html)
    # With a page size, Qt scales each page to the paper rather than adding wide margins of its own.
    document.setPageSize(QSizeF(device.pageLayout().paintRectPixels(_DOTS_AN_INCH).size()))
    document.print_(device)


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
