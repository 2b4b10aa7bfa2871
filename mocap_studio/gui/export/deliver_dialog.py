"""Edits a delivery spec, delivers to it, and shows the verdicts."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from mocap_studio.errors import MocapError
from mocap_studio.gui.core.going import go_to
from mocap_studio.gui.core.jobs import Job, JobQueue
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.export.export_form import first_folder, typed_folder
from mocap_studio.gui.export.spec_form import SpecForm
from mocap_studio.gui.export.take_choice import TakeChoice
from mocap_studio.gui.export.verdicts import VerdictList, table_verdicts
from mocap_studio.gui.widgets.basic import box, label, set_tone
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.model.annotations import Place
from mocap_studio.pipeline.delivery.delivering import Delivery
from mocap_studio.review.report import tally
from mocap_studio.review.spec import Spec, load_spec, parse_spec, save_spec
from mocap_studio.user.preferences import Preferences

_SPEC_FILES = "Delivery spec (*.toml)"


def _first_delivery(session: Session) -> Path:
    """Beside a folder of takes: within it, the next opening, check or batch of that folder would find each twice."""
    home, source = first_folder(session).parent, session.entry and session.entry.source
    if source and source.path.parent == home and home.name and os.access(home.parent, os.W_OK):
        return home.with_name(f"{home.name}_delivery")
    return home / "delivery"


class DeliverDialog(QDialog):
    def __init__(
        self, parent: QWidget, session: Session, queue: JobQueue, preferences: Preferences, scope: str = ""
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Deliver")
        self.session, self.queue, self.preferences = session, queue, preferences
        self.delivery: Delivery | None = None
        """Once it has run, and its verdicts are shown."""
        self._job: Job | None = None
        last = preferences.get("deliver", {})
        self.scope = TakeChoice(session, last.get("scope", "all"))
        self.folder = QLineEdit(str(last.get("folder") or _first_delivery(session)))
        self.form = SpecForm(session.take.media.character if session.take else "")
        self.verdicts, self.pages = VerdictList(), QStackedWidget()
        self.headline, self.message, self.bar = label(tone="title"), label(wrap=True), QProgressBar(textVisible=False)
        self.load_button = self._button("&Load spec…", self._load)
        self.save_button = self._button("&Save spec…", self._save)
        self.back_button = self._button("&Back", self._edit)
        self.close_button = self._button("Close", self.reject)
        self.main_button = self._button("Deliver", self.accept)
        self._lay_out()
        self._timer = QTimer(self, interval=50)
        self._timer.timeout.connect(lambda: self.bar.setValue(round(100 * self._job.share) if self._job else 0))
        spec = Spec(format="FBX")
        with suppress(KeyError, MocapError):
            spec = parse_spec(str(last["spec"]))
        self.form.show_spec(spec)
        self.form.follow_client()
        if scope:
            self.scope.show_scope(scope)
        self._name_by_shots()
        self.scope.activated.connect(self._name_by_shots)
        self.form.changed.connect(self._validate)
        self.folder.textChanged.connect(self._validate)
        self.verdicts.followed.connect(self._go_to)
        self._edit()

    def accept(self) -> None:
        """Enter delivers, and then opens the report."""
        if self.delivery is not None:
            if not QDesktopServices.openUrl(QUrl.fromLocalFile(self.delivery.report)):
                self._tell(f"No browser would open {self.delivery.report}", "error")
        elif self._job is None and self._validate():
            self._start()

    def reject(self) -> None:
        """Esc first stops a running delivery."""
        if self._job is None:
            super().reject()
        else:
            self._job.cancel()
            self._edit("Cancelled. What was written stays, and its manifest and report say that it is incomplete.")

    def _name_by_shots(self) -> None:
        if self.scope.currentData() == "shots":
            self.form.lines["naming"].setText(self.session.document.shots.naming)

    def _keep_shot_names(self, naming: str) -> None:
        """So that the list names the files as they were delivered, and the next delivery replaces them."""
        document = self.session.document
        if self.scope.currentData() == "shots" and naming != document.shots.naming:
            with suppress(MocapError):
                document.set_shots(replace(document.shots, naming=naming), "Name the shots' files")

    def _start(self) -> None:
        spec, folder = self.form.spec(), typed_folder(self.folder.text())
        self._keep_shot_names(spec.naming)
        sources = [entry.source.path for entry in self.session.document.every_entry() if entry.source]
        delivery = Delivery(spec, self.scope.entries, folder, sources, self.session.document.shots)
        values = {"folder": str(folder), "spec": spec.as_toml()}
        if self.scope.count() > 1:
            values["scope"] = self.scope.currentData()
        self.queue.submit("", lambda _: self.preferences.set("deliver", values), lambda _: None, self.session.complain)
        self._job = self.queue.submit("Delivering", delivery.run, partial(self._finished, delivery), self._edit)
        self._tell("Writing the files, reading them back and checking them…", "muted")
        self._show_state()
        self.close_button.setFocus()

    def _edit(self, problem: str = "") -> None:
        self._job = self.delivery = None
        self._show_state()
        self._validate()
        if problem:
            self._tell(problem, "error")
        self.folder.setFocus()
        self.folder.selectAll()

    def _finished(self, delivery: Delivery, _: None) -> None:
        self._job, self.delivery = None, delivery
        self.verdicts.show_verdicts(delivery.verdicts)
        table_verdicts(self.session, delivery.verdicts)
        self.headline.setText(tally(delivery.verdicts))
        self.headline.setStyleSheet(f"color: {colour('good' if delivery.passed else 'error').name()}")
        self._tell(" ".join([*delivery.problems, *delivery.warnings]), "error" if delivery.problems else "warning")
        self.session.say(
            f"Delivered to {delivery.folder}. {delivery.summary()}", "info" if delivery.passed else "warning"
        )
        self._show_state()
        self.main_button.setFocus()

    def _go_to(self, take: str, place: Place | None) -> None:
        if entry := next((entry for entry in self.session.document.entries if entry.name == take), None):
            self.reject()
            go_to(self.session, entry, place)

    def _show_state(self) -> None:
        running, finished = self._job is not None, self.delivery is not None
        self.pages.setCurrentIndex(int(finished))
        for widget in (self.pages, self.load_button, self.save_button, self.main_button):
            widget.setEnabled(not running)
        for button in (self.load_button, self.save_button):
            button.setVisible(not finished)
        self.back_button.setVisible(finished)
        self.headline.setVisible(finished)
        self.bar.setVisible(running)
        self.bar.setValue(0)
        self.close_button.setText("Cancel" if running else "Close")
        self.main_button.setText("Open report" if finished else "Deliver")
        if running:
            self._timer.start()
        else:
            self._timer.stop()

    def _validate(self) -> bool:
        try:
            self.form.spec()
            typed_folder(self.folder.text())
        except MocapError as error:
            self._tell(str(error), "error")
            self.main_button.setEnabled(False)
        else:
            self._tell(self.session.unapplied, "warning")
            self.main_button.setEnabled(True)
        return self.main_button.isEnabled()

    def _tell(self, text: str, tone: str) -> None:
        self.message.setText(text)
        set_tone(self.message, tone)

    def _load(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Load a spec", "", _SPEC_FILES)[0]:
            try:
                self.form.show_spec(load_spec(Path(name)))
            except MocapError as error:
                self._tell(str(error), "error")

    def _save(self) -> None:
        try:
            spec = self.form.spec()
            if name := QFileDialog.getSaveFileName(self, "Save the spec", "spec.toml", _SPEC_FILES)[0]:
                save_spec(spec, Path(name))
                self._tell(f"Saved {name}", "muted")
        except MocapError as error:
            self._tell(str(error), "error")

    def _browse(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Deliver to", self.folder.text()):
            self.folder.setText(name)

    def _button(self, caption: str, action: Callable[[], None]) -> QPushButton:
        button = QPushButton(caption, autoDefault=False)
        button.clicked.connect(lambda: action())
        return button

    def _lay_out(self) -> None:
        where, folder_caption = QFormLayout(), label("&Folder")
        folder_caption.setBuddy(self.folder)
        where.addRow("&Takes", self.scope)
        where.addRow(folder_caption, box(QHBoxLayout(), self.folder, self._button("Browse…", self._browse)))
        settings = QWidget()
        box(QVBoxLayout(settings), where, self.form, spacing=14).setStretch(1, 1)
        self.pages.addWidget(settings)
        self.pages.addWidget(self.verdicts)
        self.main_button.setProperty("primary", True)
        self.main_button.setDefault(True)
        others = (self.load_button, self.save_button, self.back_button, None, self.close_button)
        buttons = box(QHBoxLayout(), *others, self.main_button)
        parts = (self.pages, self.headline, self.message, self.bar, buttons)
        box(QVBoxLayout(self), *parts, margin=14, spacing=8).setStretch(0, 1)
        self.resize(900, 560)
