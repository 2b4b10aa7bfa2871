"""The shoot's table with its filter, kept in step with the project and with the selected takes."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.edit_report import TakeResult
from mocap_studio.gui.core.going import go_to, once_shown
from mocap_studio.gui.review.findings_panel import FindingsPanel
from mocap_studio.gui.review.prompt import Prompt
from mocap_studio.gui.shoot.bulk import Picked
from mocap_studio.gui.shoot.lines import REMARK, FindingLine, Line, TakeLine
from mocap_studio.gui.shoot.listing import Listing
from mocap_studio.gui.shoot.results import RunResults
from mocap_studio.gui.shoot.table import ShootTable
from mocap_studio.gui.widgets.basic import box, label, set_tone
from mocap_studio.gui.widgets.elided_label import ElidedLabel
from mocap_studio.model.annotations import Place
from mocap_studio.wording import plural

_REFRESH_MS = 250
"""While takes are checked or edited one after the other, the table follows this often."""
_VIEWS = {"both": "Takes and findings", "takes": "Takes", "findings": "Findings"}
_FILTER_TIP = "Words of a take's name or status, a kind, a joint or a note; or error, warning, accepted, failed"


class ShootView(QWidget):
    wanted = Signal()
    """It has results to show."""

    def __init__(self, findings: FindingsPanel) -> None:
        super().__init__()
        self._findings, self.store, self.session = findings, findings.store, findings.session
        self.results = RunResults(self.store)
        self.listing = Listing(self.store, self.results)
        self.visited: FindingLine | None = None
        self._stale, self._in_front, self._leading = True, False, False
        self._soon = QTimer(self, singleShot=True, interval=_REFRESH_MS)
        self._soon.timeout.connect(self.refresh)

        self.table, self.prompt, self.summary = ShootTable(self.listing), Prompt(), ElidedLabel()
        self.detail = label(wrap=True)
        self.filter = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        self.filter.setToolTip(_FILTER_TIP)
        self.filter.setMaximumWidth(220)
        self.show_what = QComboBox()
        self.show_what.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for view, text in _VIEWS.items():
            self.show_what.addItem(text, view)
        self.show_all = Command(self, "Show minor and accepted findings", self._relist, (), "eye-outline", False)
        self.heading = QWidget()
        self.tools = box(QHBoxLayout(self.heading), self.show_what, self.filter, self.summary, spacing=4)
        self.tools.setStretch(2, 1)
        self.page = box(QVBoxLayout(self), self.heading, self.prompt, self.table, self.detail, margin=4, spacing=3)
        self.page.setStretchFactor(self.table, 1)

        self.filter.textChanged.connect(self._relist)
        self.filter.returnPressed.connect(self.table.setFocus)
        self.show_what.currentIndexChanged.connect(self._relist)
        self.table.horizontalHeader().sectionClicked.connect(self._sort_by)
        self.table.picked.connect(self._lead)
        self.table.doubleClicked.connect(self._go_to_largest_move)
        session = self.session
        for signal in (self.store.checked, self.results.changed, session.entry_changed, session.list_changed):
            signal.connect(self._outdate)
        session.chosen_changed.connect(self._follow)
        session.run_ended.connect(self._show_run)
        session.document_replaced.connect(self._start_afresh)

    @property
    def picked(self) -> Picked:
        """Out of sight, the selected takes stand for the selected lines."""
        self.refresh()
        if not self._in_front:
            self._select_chosen()
        return Picked(self.listing, self.table.selected)

    def set_in_front(self, in_front: bool) -> None:
        self._in_front = in_front
        if in_front:
            self.refresh()
            self._follow()

    def refresh(self) -> None:
        if self._stale:
            self._stale = False
            self._soon.stop()
            self.listing.refresh()
            self.table.show_listing()
            self._describe()

    def visit(self, line: FindingLine) -> None:
        """The Findings panel goes there too, so that its keys act on this finding."""
        self._leading, self.visited = True, line
        self.session.go_to_take(line.entry)
        self._leading = False
        shown = self.listing.takes[line.entry] if self.listing.view == "takes" else line
        self.table.select([shown], shown)
        once_shown(self.session, line.entry, lambda: self._arrive(line))
        self._describe()

    def _arrive(self, line: FindingLine) -> None:
        if line is self.visited:
            self._findings.visit(line.row)
            self.session.say(f"{line.name}: {line.row.text}")

    def _outdate(self) -> None:
        self._stale = True
        if self._in_front and not self._soon.isActive():
            self._soon.start()

    def _relist(self) -> None:
        listing = self.listing
        listing.view, listing.filter = self.show_what.currentData(), self.filter.text()
        listing.show_all, self._stale = self.show_all.isChecked(), True
        self.refresh()

    def _sort_by(self, column: int) -> None:
        self.listing.sort_by(column)
        self._relist()
        self.table.scrollToTop()

    def _start_afresh(self) -> None:
        self.visited = None
        self.prompt.dismiss()
        self.filter.clear()
        self._relist()

    def _lead(self) -> None:
        """The selected lines' takes become the selected takes, so that any operation runs on them."""
        selected, current = self.table.selected, self.table.current
        entries = list(dict.fromkeys(line.entry for line in selected))
        if len(selected) == 1 and isinstance(selected[0], FindingLine):
            self.visit(selected[0])
        elif entries:
            self._leading, self.visited = True, None
            if self.session.entry not in entries:
                self.session.document.set_current(current.entry if current and current.entry in entries else entries[0])
            self.session.choose(entries)
            self._leading = False
        self._describe()

    def _follow(self) -> None:
        if not self._in_front or self._leading:
            return
        if {line.entry for line in self.table.selected} != set(self.session.chosen):
            self.refresh()
            self._select_chosen()

    def _select_chosen(self) -> None:
        chosen, kind = set(self.session.chosen), FindingLine if self.listing.view == "findings" else TakeLine
        lines: list[Line] = [line for line in self.table.lines if line.entry in chosen and isinstance(line, kind)]
        self.table.select(lines, next((line for line in lines if line.entry is self.session.entry), None))
        self._describe()

    def _go_to_largest_move(self) -> None:
        line = self.table.current
        if isinstance(line, TakeLine) and line.measured and (most := line.measured.movement) and line.measured.distance:
            go_to(self.session, line.entry, Place(most.joint, most.frame, most.frame, f"{line.measured.label}: {most}"))

    def _show_run(self, results: Sequence[TakeResult]) -> None:
        """A run that only marks or notes takes does not push the curves aside."""
        troubled = [result.entry for level in ("error", "warning") for result in results if result.level == level]
        if not troubled and not any(result.distance for result in results):
            return
        self.listing.rank_afresh()
        if not self._in_front:  # the user is at no work in it
            self.filter.clear()
            self.show_what.setCurrentIndex(self.show_what.findData("takes"))
        self._relist()
        self.wanted.emit()
        if troubled and (line := self.listing.takes.get(troubled[0])):
            self.table.select(self.table.selected, line)
            self._describe()

    def _describe(self) -> None:
        takes, line = self.listing.takes.values(), self.table.current
        listed, waiting = len(self.listing.findings), self.listing.unchecked
        count = (f"{listed} of " if listed < len(takes) else "") + plural(len(takes), "take")
        brief = f"{count} · {plural(sum(one.faults for one in takes), 'fault', commas=True)}"
        approved = sum(one.status == "approved" for one in takes)
        more = [f"{approved} approved"] * bool(approved) + [f"{waiting} to check"] * bool(waiting)
        self.summary.set_texts(*((" · ".join([brief, *more]), brief) if takes else ("Open a folder of takes.", "")))
        self.detail.setText(f"{line.name}: {' '.join(line.cells[REMARK].split())}" if line else "")
        set_tone(self.detail, line.level if isinstance(line, TakeLine) else "info")
        told_elsewhere = isinstance(line, FindingLine) or self.heading.isHidden()
        self.detail.setVisible(line is not None and not told_elsewhere and self.table.cuts_off(line))
