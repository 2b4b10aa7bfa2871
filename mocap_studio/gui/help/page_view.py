"""Shows one page of the manual, and follows its links."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import asdict
from string import Template

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QImage, QTextCursor, QTextDocument
from PySide6.QtWidgets import QTextBrowser, QTextEdit

from mocap_studio.gui.help.manual import Manual
from mocap_studio.gui.widgets.theme import colour, fixed_font, theme

_MARGIN = 18
_STYLE = Template("""
a { color: $accent; text-decoration: none; }
h2 { margin-top: 22px; } h3 { margin-top: 18px; }
p, li { line-height: 125%; }
code, pre { font-family: '$fixed'; }
code { background-color: $grid; }
pre { background-color: $grid; white-space: pre-wrap; }
table { border-collapse: collapse; margin-top: 6px; margin-bottom: 6px; }
td, th { border: 1px solid $border; padding: 4px 8px; }
th { background-color: $raised; text-align: left; }
""")


class PageView(QTextBrowser):
    moved = Signal()

    def __init__(self, manual: Manual) -> None:
        super().__init__(openLinks=False)
        self.manual, self.address = manual, ""
        self.behind: list[tuple[str, int]] = []
        """Addresses, each with how far it was scrolled."""
        self.ahead: list[tuple[str, int]] = []
        self.setFrameShape(QTextBrowser.Shape.NoFrame)
        self.anchorClicked.connect(self._follow)
        theme.changed.connect(self._restyle)

    @property
    def page(self) -> str:
        return self.address.partition("#")[0]

    def go(self, address: str, marked: Sequence[str] = ()) -> None:
        if address.partition("#")[0] not in self.manual.pages:
            return
        if self.address and address != self.address:
            self.behind.append(self._here())
            self.ahead.clear()
        self._show(address)
        self._mark(marked)
        if anchor := address.partition("#")[2]:
            self.scrollToAnchor(anchor)

    def backward(self) -> None:
        self._travel(self.behind, self.ahead)

    def forward(self) -> None:
        self._travel(self.ahead, self.behind)

    def _here(self) -> tuple[str, int]:
        return self.address, self.verticalScrollBar().value()

    def _travel(self, source: list[tuple[str, int]], target: list[tuple[str, int]]) -> None:
        if source:
            target.append(self._here())
            self._show(*source.pop())

    def _restyle(self) -> None:
        if self.address:
            self._show(*self._here())

    def _show(self, address: str, scrolled: int = 0) -> None:
        self.address, document = address, self.document()
        document.setDefaultStyleSheet(_STYLE.substitute(asdict(theme.colours), fixed=fixed_font().family()))
        html = self.manual.html(self.page).replace("\n</code></pre>", "</code></pre>")
        html = re.sub(r'<(h\d) id="([^"]*)">(.*?)</\1>', r'<\1><a name="\2"></a>\3</\1>', html)
        # A line's height is a share of its tallest part, which would leave a gap under each picture.
        html = html.replace("<p><img", '<p style="line-height:100%"><img')
        self.setExtraSelections([])
        self.setHtml(html.replace("<img ", '<img style="max-width:100%" '))
        document.setDocumentMargin(_MARGIN)
        document.documentLayout().blockBoundingRect(document.lastBlock())  # Layout is lazy, and scrolling needs it all.
        self.verticalScrollBar().setValue(scrolled)
        self.moved.emit()

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        """Scaled here, since the text engine's own scaling makes a screenshot unreadable."""
        picture = QImage(str(self.manual.folder / self.manual.resolve(self.page, QUrl(name).path())))
        ratio = self.devicePixelRatioF()
        width = min(picture.width(), self.viewport().width() - 2 * _MARGIN - 12)
        if width > 0:
            picture = picture.scaledToWidth(round(width * ratio), Qt.TransformationMode.SmoothTransformation)
            picture.setDevicePixelRatio(ratio)
        return picture

    def _mark(self, words: Sequence[str]) -> None:
        marks = []
        for word in (word for word in words if len(word) > 2):
            found = QTextCursor(self.document())
            while not (found := self.document().find(word, found, QTextDocument.FindFlag(0))).isNull():
                mark = QTextEdit.ExtraSelection()
                mark.cursor = found
                mark.format.setBackground(colour("selected", 0.3))
                marks.append(mark)
        self.setExtraSelections(marks)

    def _follow(self, link: QUrl) -> None:
        if link.scheme() in ("http", "https"):
            QDesktopServices.openUrl(link)
        else:
            self.go(self.manual.resolve(self.page, link.toString()))
