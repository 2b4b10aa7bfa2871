"""A delivery's verdicts, each with its reasons, which lead to their frame and joint."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from mocap_studio.gui.core.edit_report import TakeResult
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.widgets.basic import plain_tip
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.model.annotations import Place
from mocap_studio.review.validation import ValidationResult
from mocap_studio.wording import frames_text

_MOST_REASONS = 100
"""Of a take. The report and the shoot's table have them all."""


class VerdictList(QTreeWidget):
    followed = Signal(str, object)
    """The name of a take, and a `Place` in it or None."""

    def __init__(self) -> None:
        super().__init__()
        self._leads: dict[QTreeWidgetItem, tuple[str, Place | None]] = {}
        self.setHeaderLabels(["Take", "Verdict", "Remarks (double-click to go there)"])
        self.setExpandsOnDoubleClick(False)
        self.setUniformRowHeights(True)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        self.itemDoubleClicked.connect(self._follow)

    def show_verdicts(self, verdicts: Sequence[ValidationResult]) -> None:
        self._leads = {}
        self.clear()
        for verdict in sorted(verdicts, key=lambda verdict: verdict.passed):
            row = QTreeWidgetItem(self, [verdict.name, "Pass" if verdict.passed else "Fail", verdict.remark])
            row.setForeground(1, colour("good" if verdict.passed else "error"))
            row.setToolTip(0, plain_tip("\n".join(verdict.files) or verdict.name))
            row.setToolTip(2, plain_tip("\n".join(verdict.reasons[:20]) or verdict.remark))
            reasons = [(text, at and replace(at, text=f"In the file: {text}.")) for text, at in verdict.located_reasons]
            self._leads[row] = verdict.take, next((at for _, at in reasons if at), None)
            for text, at in reasons[:_MOST_REASONS]:
                where = ", ".join(filter(None, [at.joint, frames_text(at.start, at.end)])) if at else ""
                reason = QTreeWidgetItem(row, [where, "", text])
                reason.setToolTip(0, "In the take, as you have it")
                reason.setToolTip(2, plain_tip(text))
                self._leads[reason] = verdict.take, at
        if first := self.topLevelItem(0):
            first.setExpanded(True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and (row := self.currentItem()):
            self._follow(row)
        else:
            super().keyPressEvent(event)

    def _follow(self, row: QTreeWidgetItem) -> None:
        self.followed.emit(*self._leads[row])


def table_verdicts(session: Session, verdicts: Sequence[ValidationResult]) -> None:
    """They stay in the shoot's table, to be worked through once the dialog is closed."""
    by_take, results = defaultdict[str, list[ValidationResult]](list), []
    for verdict in verdicts:
        by_take[verdict.take].append(verdict)
    for entry in (entry for entry in session.document.entries if entry.name in by_take):
        failed = [verdict for verdict in by_take[entry.name] if not verdict.passed]
        faults = tuple(
            replace(one.finding, target=at.joint, start=at.start, end=at.end, message=f"In the file: {message}")
            for verdict in failed
            for one in verdict.rulings
            if one.outcome == "fails" and (at := one.at) and (message := one.finding.message)
        )
        text = f"Fails: {'; '.join(verdict.remark for verdict in failed)}" if failed else "Passes."
        revisions = entry.revision, entry.revision
        results.append(TakeResult(entry, "Delivery", text, "error" if failed else "info", revisions, faults=faults))
        session.ran_on.emit(results[-1], None)
    if len(results) > 1 and any(result.level == "error" for result in results):
        session.run_ended.emit(results)
