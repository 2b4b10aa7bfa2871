"""The manual's window: contents and search on the left, the page on the right."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QLineEdit,
    QSplitter,
    QStackedWidget,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.help.manual import HOME, Manual
from mocap_studio.gui.help.page_view import PageView
from mocap_studio.gui.widgets.basic import box, fit_screen, label, toolbar

_ADDRESS = Qt.ItemDataRole.UserRole
_MOST_RESULTS = 60


class ManualViewer(QDialog):
    def __init__(self, parent: QWidget, manual: Manual) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.manual, self.view = manual, PageView(manual)
        self.search = QLineEdit(placeholderText="Search the manual", clearButtonEnabled=True)
        self.contents, self.results, self.count = self._list(), self._list(), label(tone="muted")
        self.results.setStyleSheet("QTreeView::item { padding: 4px 2px; }")
        self._rows: dict[str, QTreeWidgetItem] = {}
        self._fill_contents()
        self.lists = QStackedWidget()
        self.lists.addWidget(self.contents)
        self.lists.addWidget(self.results)
        self.back = Command(self, "Back", self.view.backward, ["Alt+Left", "Back"], "arrow-left")
        self.forward = Command(self, "Forward", self.view.forward, ["Alt+Right", "Forward"], "arrow-right")
        home = Command(self, "First page", lambda: self.view.go(HOME), "Alt+Home", "home-outline")
        self.addAction(Command(self, "Search", self._start_search, "Ctrl+F"))
        fit_screen(self, 1100, 820)
        side, splitter = QWidget(), QSplitter(childrenCollapsible=False)
        top = box(QHBoxLayout(), toolbar([self.back, self.forward, home]), None, self.count)
        box(QVBoxLayout(side), top, self.search, self.lists, margin=6, spacing=4)
        splitter.addWidget(side)
        splitter.addWidget(self.view)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([side_width := self.fontMetrics().averageCharWidth() * 40, self.width() - side_width])
        box(QVBoxLayout(self), splitter)
        self.search.textChanged.connect(self._search)
        self.search.returnPressed.connect(self._next_result)
        self.view.moved.connect(self._show_place)
        self.search.setFocus()

    def _list(self) -> QTreeWidget:
        tree = QTreeWidget()
        tree.setRootIsDecorated(False)
        tree.setIndentation(12)
        tree.setItemsExpandable(False)
        tree.setHeaderHidden(True)
        tree.currentItemChanged.connect(self._open)
        tree.itemClicked.connect(self._open)
        return tree

    def _fill_contents(self) -> None:
        for chapter, pages in self.manual.contents().items():
            heading = QTreeWidgetItem(self.contents, [chapter])
            heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
            font = heading.font(0)
            font.setBold(True)
            heading.setFont(0, font)
            for page, title in pages.items():
                self._rows[page] = QTreeWidgetItem(heading, [title])
                self._rows[page].setData(0, _ADDRESS, page)
        self.contents.expandAll()

    def _open(self, row: QTreeWidgetItem | None) -> None:
        if row and (address := row.data(0, _ADDRESS)):
            self.view.go(address, self.search.text().split())

    def _start_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _search(self, query: str) -> None:
        words, found = query.split(), self.manual.search(query)
        self.results.clear()
        for section in found[:_MOST_RESULTS]:
            place = " › ".join(dict.fromkeys([self.manual.title(section.page), section.heading]))
            row = QTreeWidgetItem(self.results, [f"{place}\n    {section.excerpt(words[0])}"])
            row.setData(0, _ADDRESS, section.address)
        self.count.setText(f"{len(found) or 'Nothing'} found" if words else "")
        self.lists.setCurrentWidget(self.results if words else self.contents)

    def _next_result(self) -> None:
        if count := self.results.topLevelItemCount():
            self.results.setCurrentIndex(self.results.model().index((self.results.currentIndex().row() + 1) % count, 0))

    def _show_place(self) -> None:
        self.setWindowTitle(f"{self.manual.title(self.view.page)} – Manual")
        self.back.setEnabled(bool(self.view.behind))
        self.forward.setEnabled(bool(self.view.ahead))
        row = self._rows.get(self.view.page)
        self.contents.blockSignals(True)
        self.contents.setCurrentIndex(self.contents.indexFromItem(row) if row else self.contents.rootIndex())
        self.contents.blockSignals(False)
