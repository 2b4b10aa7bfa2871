"""Runs an export and reports on it."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from mocap_studio.gui.core.jobs import Job, JobQueue
from mocap_studio.gui.core.prompts import alert, wait_for
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.export.export_dialog import ExportDialog
from mocap_studio.pipeline.export.plan import Plan
from mocap_studio.pipeline.export.running import Export
from mocap_studio.user.preferences import Preferences

_SHOWN = 3


class Exporter(QObject):
    def __init__(self, window: QWidget, session: Session, queue: JobQueue, preferences: Preferences) -> None:
        super().__init__(queue)
        self.window, self.session, self.queue, self.preferences = window, session, queue, preferences
        self.dialog: ExportDialog | None = None
        self._unreported: dict[Job, Export] = {}
        queue.busy_changed.connect(self._report_cancelled)

    def show_dialog(self) -> None:
        """Edits that are still running belong in the export."""
        if self.dialog is None and wait_for(self.window, self.session.queue):
            self.dialog = ExportDialog(self.window, self.session, self.preferences.get("export", {}))
            self.dialog.confirmed.connect(partial(self._confirmed, self.dialog))
            self.dialog.finished.connect(self._forget_dialog)
            self.dialog.open()

    def close_dialog(self) -> None:
        if self.dialog is not None:
            self.dialog.reject()

    def export(self, plan: Plan) -> None:
        export = Export(plan)

        def done(_: None) -> None:
            del self._unreported[job]
            self._report(export)

        def failed(problem: str) -> None:
            export.failures.append(problem)
            done(None)

        label = (
            f"Exporting {len(plan.files)} files" if len(plan.files) > 1 else f"Exporting {plan.outputs[0].path.name}"
        )
        job = self.queue.submit(label, export.run, done, failed)
        self._unreported[job] = export

    def _confirmed(self, dialog: ExportDialog, plan: Plan) -> None:
        values = dialog.form.values()
        self.queue.submit("", lambda _: self.preferences.set("export", values), lambda _: None, self.session.complain)
        self.export(plan)

    def _forget_dialog(self) -> None:
        if self.dialog is not None:
            self.dialog.deleteLater()
        self.dialog = None

    def _report(self, export: Export) -> None:
        remarks = list(dict.fromkeys(export.failures + export.warnings))
        more = [f"And {len(remarks) - _SHOWN} more."] if remarks[_SHOWN:] else []
        shown = remarks[:_SHOWN] + more
        text = " ".join([export.summary(), *shown])
        if export.failures:
            self.session.complain(text)
        else:
            self.session.say(text, "warning" if remarks or export.plan.skipped else "info")
        if export.failures or more:
            alert(self.window, export.summary(), "\n\n".join(shown), details="\n".join(remarks) if more else "")

    def _report_cancelled(self) -> None:
        for job in [job for job in self._unreported if job.cancelled and job is not self.queue.running]:
            self.session.say(f"Cancelled. {self._unreported.pop(job).summary()}", "warning")
