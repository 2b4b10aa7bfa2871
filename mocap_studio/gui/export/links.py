"""The commands for Blender, and for the engines' import scripts."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from mocap_studio.errors import MocapError
from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.core.prompts import wait_for
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.widgets.basic import menu
from mocap_studio.pipeline.links import blender, scripts
from mocap_studio.project.entry import Entry

_POLL_MILLISECONDS = 1000


class Links(QObject):
    """What this window has sent comes back by itself. Anything else waits for Receive, as another may want it."""

    def __init__(self, window: QWidget, session: Session, queue: JobQueue) -> None:
        super().__init__(queue)
        self._window, self._session, self._queue = window, session, queue
        self._sent: set[str] = set()
        self._tried: set[Path] = set()
        self._timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)
        self._send = Command(self, "Send to Blender", self.send, tip="Open this take in Blender, through its add-on")
        saving = [
            Command(self, f"Script for {script.program}…", partial(self._save, script), tip=script.use.rstrip("."))
            for script in scripts.SCRIPTS.values()
        ]
        self.menu_entries: list[QAction | QMenu | None] = [
            self._send,
            Command(self, "Receive from Blender", self.receive, tip="Add the takes that Blender has returned"),
            menu(window, "Save a script", saving),
        ]
        session.current_changed.connect(self._enable)
        self._enable()

    def send(self) -> None:
        """Edits that are still running belong in it."""
        if wait_for(self._window, self._session.queue) and (take := self._session.take) is not None:
            work = partial(blender.send, take, scripts.blender_folder())
            self._queue.submit(f"Sending {take.name}", work, partial(self._was_sent, take.name), self._session.complain)

    def receive(self) -> None:
        if not (tickets := blender.waiting(scripts.blender_folder())):
            self._session.say("Blender has returned nothing. Press Return to Mocap Studio in its sidebar.")
        if not self._queue.running:
            self._tried.clear()  # any that were cancelled
        self._fetch(tickets)

    def close(self) -> None:
        self._timer.stop()

    def _enable(self) -> None:
        self._send.setEnabled(self._session.entry is not None)

    def _was_sent(self, name: str, sent: blender.Sent) -> None:
        self._sent.add(sent.id)
        self._timer.start()
        self._tell(f"Sent {name}. Blender opens it once the add-on runs (File › Save a script).", sent.warnings)

    def _poll(self) -> None:
        self._fetch([one for one in blender.waiting(scripts.blender_folder()) if blender.id_of(one) in self._sent])

    def _fetch(self, tickets: list[Path]) -> None:
        for ticket in (ticket for ticket in tickets if ticket not in self._tried):
            self._tried.add(ticket)
            done, failed = partial(self._arrived, ticket), partial(self._failed, ticket)
            self._queue.submit("Receiving from Blender", partial(blender.receive, ticket), done, failed)

    def _arrived(self, ticket: Path, returned: blender.Returned) -> None:
        entry = Entry.holding(returned.take)
        self._session.document.add([entry], "Receive from Blender", self._session.entry)
        blender.discard(ticket)
        self._tell(f"{entry.name} has come from Blender.", returned.warnings)

    def _failed(self, ticket: Path, problem: str) -> None:
        blender.set_aside(ticket)
        self._session.complain(problem)

    def _tell(self, text: str, warnings: tuple[str, ...]) -> None:
        self._session.say(" ".join([text, *warnings]), "warning" if warnings else "info")

    def _save(self, script: scripts.Script) -> None:
        if name := QFileDialog.getSaveFileName(self._window, f"Save the script for {script.program}", script.file)[0]:
            try:
                self._session.say(scripts.save(script, Path(name)))
            except MocapError as error:
                self._session.complain(str(error))
