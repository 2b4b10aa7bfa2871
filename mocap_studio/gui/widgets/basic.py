"""Small pieces that every view builds on."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QBoxLayout, QLabel, QLayout, QMenu, QScrollArea, QToolBar, QWidget

from mocap_studio.gui.widgets.theme import theme

Box = TypeVar("Box", bound=QBoxLayout)
Entries = Iterable[QAction | QMenu | None]
"""The contents of a menu or toolbar; None is a separator."""


def fill(target: QMenu | QToolBar, entries: Entries) -> None:
    for entry in entries:
        if entry is None:
            target.addSeparator()
        else:
            target.addAction(entry.menuAction() if isinstance(entry, QMenu) else entry)


def menu(parent: QWidget, title: str, entries: Entries = ()) -> QMenu:
    made = QMenu(title, parent)
    fill(made, entries)
    return made


def toolbar(entries: Entries = ()) -> QToolBar:
    bar = QToolBar()
    bar.setIconSize(QSize(18, 18))
    fill(bar, entries)
    return bar


def box(layout: Box, *items: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> Box:
    """Fills a layout; None is a stretch."""
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def scrolling(layout: QLayout) -> QScrollArea:
    """A page that scrolls when it is too tall."""
    page, area = QWidget(), QScrollArea(widgetResizable=True)
    page.setLayout(layout)
    area.setWidget(page)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area


def label(text: str = "", tone: str = "", wrap: bool = False) -> QLabel:
    """Never reads its text as markup. tone: muted, warning, error or title."""
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setWordWrap(wrap)
    made.setProperty("tone", tone)
    return made


def fit_screen(window: QWidget, width: int, height: int) -> None:
    """This size at the usual text size, or as much of it as the screen has room for."""
    window.resize((QSize(width, height) * theme.text_scale).boundedTo(window.screen().availableSize() - QSize(40, 70)))


def bring_up(window: QWidget) -> None:
    window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
    window.show()
    window.raise_()
    window.activateWindow()


def set_tone(widget: QWidget, tone: str) -> None:
    if widget.property("tone") != tone:
        widget.setProperty("tone", tone)
        widget.style().polish(widget)


def tick(on: bool) -> Qt.CheckState:
    return Qt.CheckState.Checked if on else Qt.CheckState.Unchecked


def plain_tip(text: str) -> str:
    """Tooltips read markup, so users' text is escaped."""
    spacing = "pre" if max(map(len, text.split("\n"))) < 80 else "pre-wrap"
    return f"<p style='white-space:{spacing}'>{escape(text)}</p>"


def plain_menu_text(text: str) -> str:
    return text.replace("&", "&&")
