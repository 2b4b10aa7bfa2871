"""Shows what an export will write, while its settings are chosen."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from mocap_studio.errors import MocapError
from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.export.export_form import ExportForm
from mocap_studio.gui.widgets.basic import box, label, plain_tip, set_tone
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.pipeline.export.plan import Plan, PlannedFile, Planner
from mocap_studio.wording import plural

_MOST_NOTES = 4


class ExportDialog(QDialog):
    confirmed = Signal(object)
    """The `Plan` that the user has seen and agreed to."""

    def __init__(self, parent: QWidget, session: Session, last: Mapping[str, Any]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self.planner = Planner(session.document)
        self.queue = JobQueue(self)
        self.plan: Plan | None = None
        self._entered, self._unapplied = False, list(filter(None, [session.unapplied]))
        self.form = ExportForm(session, last)
        self.files = QTreeWidget()
        self.files.setRootIsDecorated(False)
        self.files.setUniformRowHeights(True)
        self.files.setHeaderLabels(["File", "Frames", "Status"])
        self.files.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.notes = label(wrap=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.export_button = buttons.addButton("Export", QDialogButtonBox.ButtonRole.AcceptRole)
        self.export_button.setProperty("primary", True)
        self.export_button.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        columns = box(QHBoxLayout(), box(QVBoxLayout(), self.form, None), self.files, spacing=14)
        columns.setStretch(0, 2)
        columns.setStretch(1, 3)
        box(QVBoxLayout(self), columns, self.notes, buttons, margin=14, spacing=10).setStretch(0, 1)
        self.resize(1080, 480)
        self.form.changed.connect(self._replan)
        self._replan()

    def accept(self) -> None:
        """Enter may come before the list is ready. It then holds only if the list brings no new warning."""
        self._entered = self.queue.busy and self.plan is None
        if self.plan is not None and not self.plan.obstacle:
            self.confirmed.emit(self.plan)
            super().accept()

    def done(self, result: int) -> None:
        self.queue.cancel_all()
        self.queue.finish()
        super().done(result)

    def _replan(self) -> None:
        self.queue.cancel_all()
        self.plan, self._entered = None, False
        try:
            work = partial(self.planner.plan, self.form.entries, self.form.settings())
        except MocapError as error:
            self._refuse(str(error))
        else:
            self.export_button.setEnabled(True)
            if not self.files.topLevelItemCount():
                self.files.addTopLevelItem(_row("", "", "Reading the takes…", "muted"))
            self.queue.submit("Planning", work, self._show, self._refuse)

    def _refuse(self, problem: str) -> None:
        self.files.clear()
        self._tell([problem], "error")
        self.export_button.setText("Export")
        self.export_button.setEnabled(False)

    def _show(self, plan: Plan) -> None:
        self.plan, seen = plan, self.notes.text()
        self.files.clear()
        urgent_first = sorted(
            plan.outputs, key=lambda output: (not output.conflict, not (output.replaces or output.replaces_beside))
        )
        skipped = [_row(name, "", f"Left out. {why}", "warning") for name, why in plan.skipped]
        self.files.addTopLevelItems(skipped + [_output_row(output) for output in urgent_first])
        self.files.resizeColumnToContents(0)
        self.files.setColumnWidth(0, min(self.files.columnWidth(0) + 12, 260))
        self.files.resizeColumnToContents(1)
        count, replaced = len(plan.files), len(plan.replaced)
        notes = self._unapplied + ([f"{plural(replaced, 'file')} will be replaced."] if replaced else [])
        notes += [f"{plural(len(skipped), 'take')} will be left out."] if skipped else []
        self._tell([plan.obstacle] if plan.obstacle else [*notes, *plan.notes], "error" if plan.obstacle else "warning")
        caption = f"Export {plural(count, 'file')}" + (f", replacing {replaced}" if replaced else "")
        self.export_button.setText("Export" if plan.obstacle else caption)
        self.export_button.setEnabled(not plan.obstacle)
        if self._entered and not replaced and self.notes.text() in ("", seen):
            self.accept()

    def _tell(self, notes: list[str], tone: str) -> None:
        more = [f"And {len(notes) - _MOST_NOTES} more: point here to see them."] if notes[_MOST_NOTES:] else []
        self.notes.setText("\n".join(notes[:_MOST_NOTES] + more))
        self.notes.setToolTip(plain_tip("\n".join(notes[:40])) if more else "")
        set_tone(self.notes, tone)


def _output_row(output: PlannedFile) -> QTreeWidgetItem:
    frames = "All" if output.span is None else f"{output.span[0]}–{output.span[1]}"
    frames = f"{frames} of {output.entry.name}" if output.entry.name not in output.path.name else frames
    if output.conflict:
        return _row(output.path.name, frames, f"It {output.conflict}", "error")
    if beside := [path.name for path in output.replaces_beside]:
        names = ([output.path.name] if output.replaces else []) + beside
        return _row(output.path.name, frames, f"Replaces {', '.join(names)}", "warning")
    if output.replaces:
        return _row(output.path.name, frames, "Replaces a file", "warning")
    others = f", with {plural(len(output.beside), 'file')} beside it" if output.beside else ""
    others += f", a copy of {output.client.name}" if output.client else ""
    return _row(output.path.name, frames, f"New{others}", "muted")


def _row(name: str, frames: str, remark: str, tone: str) -> QTreeWidgetItem:
    row = QTreeWidgetItem([name, frames, remark])
    row.setForeground(2, colour(tone))
    row.setToolTip(0, plain_tip(name))
    row.setToolTip(2, plain_tip(remark))
    return row
