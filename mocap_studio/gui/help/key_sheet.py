"""The sheet of keys: the commands as they are bound now, and the mouse."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from html import escape
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, Qt
from PySide6.QtGui import QPagedPaintDevice, QPageLayout, QPageSize, QPainter, QPdfWriter, QTextDocument
from PySide6.QtWidgets import QDialog, QFileDialog, QHBoxLayout, QPushButton, QTextBrowser, QVBoxLayout, QWidget

from mocap_studio.errors import MocapError
from mocap_studio.formats.atomic import atomic_write
from mocap_studio.gui.preferences.keymap import Keymap
from mocap_studio.gui.widgets.basic import box, fit_screen, label, set_tone
from mocap_studio.gui.widgets.theme import LIGHT, Colours, theme

Groups = dict[str, list[tuple[str, str]]]

GESTURES: Groups = {
    "Mouse in the viewport": [
        ("Orbit", "Alt+drag or Middle drag"),
        ("Pan", "Shift+middle drag"),
        ("Zoom", "Wheel or Alt+right drag"),
        ("Select", "Click or Drag a box"),
        ("Add", "Shift+click"),
        ("Toggle", "Ctrl+click"),
        ("Select a branch", "Double click"),
        ("Repairs", "Right click"),
    ],
    "Mouse in the curves": [
        ("Zoom time", "Wheel"),
        ("Zoom values", "Ctrl+wheel"),
        ("Pan", "Alt+drag or Middle drag"),
        ("Select", "Drag a box"),
        ("Add", "Ctrl+drag"),
        ("Set the range", "Shift+drag"),
        ("Move a sample or key", "Drag it"),
        ("Scale or tilt the selection", "Drag a grip"),
        ("Repairs", "Right click"),
        ("Change the falloff", "Wheel in a drag"),
        ("Insert a key", "Double click"),
        ("Break a tangent", "Ctrl+drag it"),
    ],
    "Mouse on the timeline": [
        ("Scrub", "Drag the scale"),
        ("Set the range", "Shift+drag"),
        ("Zoom", "Wheel"),
        ("Add a contact", "Drag in a gap"),
    ],
    "Mouse in a sequence": [
        ("Move a clip", "Drag it"),
        ("Move later clips too", "Shift+drag"),
        ("Slip", "Ctrl+drag"),
        ("Trim", "Drag an end"),
        ("Scale", "Ctrl+drag its end"),
        ("Repeat", "Shift+drag its end"),
    ],
}
_PAPER = replace(LIGHT, text="#000000")
_PAPER_WIDTH = 1500
"""In the text's own pixels, which are then scaled to the page."""


def key_groups(keymap: Keymap) -> Groups:
    groups: Groups = {}
    for binding in keymap.bindings.values():
        if binding.keys:
            groups.setdefault(binding.place.split(" › ")[0], []).append((binding.title, binding.keys_text))
    return groups | GESTURES


def sheet_html(groups: Groups, colours: Colours, columns: int) -> str:
    stacks: list[list[str]] = [[] for _ in range(columns)]
    for title, rows in groups.items():
        stack = min(stacks, key=len)
        style = f"color:{colours.accent}; border-bottom:1px solid {colours.border}; padding-top:12px"
        stack.append(f'<tr><td colspan="2" style="{style}"><b>{escape(title)}</b></td></tr>')
        for does, how in rows:
            ways = escape(how).replace(" or ", "<br>")
            stack.append(f'<tr><td>{escape(does)}</td><td align="right"><b>{ways}</b></td></tr>')
    cells = "".join(
        f'<td valign="top" width="{100 // columns}%" style="padding:0 12px">'
        f'<table width="100%" cellspacing="0" cellpadding="1" style="border-collapse:collapse">'
        f"{''.join(stack)}</table></td>"
        for stack in stacks
    )
    head = '<!DOCTYPE html><html><head><meta charset="utf-8"><title>Mocap Studio keys</title></head>'
    body = f'<h3 align="center">Mocap Studio keys</h3><table width="100%"><tr>{cells}</tr></table>'
    return f'{head}<body style="color:{colours.text}; font-family:sans-serif">{body}</body></html>'


class KeySheet(QDialog):
    def __init__(self, parent: QWidget, keymap: Keymap, change_keys: Callable[[], None]) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Sheet of keys")
        self.keymap, self.view, self.outcome = keymap, QTextBrowser(), label(wrap=True)
        self.view.setFrameShape(QTextBrowser.Shape.NoFrame)
        foot = box(QHBoxLayout(), self.outcome, margin=8)
        foot.setStretch(0, 1)
        for text, run in (("Change keys…", change_keys), ("Save…", self._choose_file), ("Print…", self._print)):
            button = QPushButton(text, autoDefault=False)
            button.clicked.connect(run)
            foot.addWidget(button)
        box(QVBoxLayout(self), self.view, foot, spacing=0)
        fit_screen(self, 1240, 900)
        keymap.changed.connect(self._refresh)
        theme.changed.connect(self._refresh)
        self._refresh()

    def save(self, path: Path) -> None:
        """As a web page if the name says so, and else as PDF."""
        if path.suffix.lower() in (".html", ".htm"):
            data = self._for_paper().encode()
        else:
            buffer = QBuffer()
            buffer.open(QBuffer.OpenModeFlag.WriteOnly)
            writer = QPdfWriter(buffer)
            writer.setTitle("Mocap Studio keys")
            writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
            writer.setPageOrientation(QPageLayout.Orientation.Landscape)
            writer.setPageMargins(QMarginsF(10, 10, 10, 10), QPageLayout.Unit.Millimeter)
            self._draw(writer)
            data = bytes(buffer.data().data())
        with atomic_write(path) as stream:
            stream.write(data)

    def _refresh(self) -> None:
        columns = max(2, min(4, self.width() // (self.fontMetrics().averageCharWidth() * 44)))
        self.view.setHtml(sheet_html(key_groups(self.keymap), theme.colours, columns))

    def _for_paper(self) -> str:
        return sheet_html(key_groups(self.keymap), _PAPER, 4)

    def _draw(self, paper: QPagedPaintDevice) -> None:
        """All on one page."""
        document = QTextDocument()
        document.setHtml(self._for_paper())
        document.setTextWidth(_PAPER_WIDTH * theme.text_scale)
        size = document.size()
        with QPainter(paper) as painter:
            scale = min(paper.width() / size.width(), paper.height() / size.height())
            painter.scale(scale, scale)
            document.drawContents(painter)

    def _choose_file(self) -> None:
        name, kind = QFileDialog.getSaveFileName(self, "Save the sheet", "keys.pdf", "PDF (*.pdf);;Web page (*.html)")
        if name:
            path = Path(name if Path(name).suffix else name + (".html" if "html" in kind else ".pdf"))
            try:
                self.save(path)
            except MocapError as error:
                self._tell(str(error), "error")
            else:
                self._tell(f"Saved {path.name}.", "muted")

    def _print(self) -> None:
        from PySide6.QtPrintSupport import QPrintDialog, QPrinter

        printer = QPrinter(QPrinter.PrinterMode.HighResolution)
        printer.setPageOrientation(QPageLayout.Orientation.Landscape)
        if QPrintDialog(printer, self).exec():
            self._draw(printer)

    def _tell(self, text: str, tone: str) -> None:
        self.outcome.setText(text)
        set_tone(self.outcome, tone)
