"""Notices a capture or rig that has changed on disk, and offers to put it under the edits."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.files.offer import Offer
from mocap_studio.model.selection import Selection
from mocap_studio.project import relinking
from mocap_studio.project.changed_files import ChangedFile, ChangeFinder
from mocap_studio.wording import listed, plural

_LOOK_MS = 2500
"""Looks, not watches: those miss changes on network shares, and lock folders on Windows."""


class SourceWatch(QObject):
    def __init__(self, window: QWidget, editor: Editor) -> None:
        super().__init__(window)
        self._editor, self._session, self._queue = editor, editor.session, JobQueue(self)
        self.offer = Offer(window, "Use the new", "Keep the old", "warning")
        self.offer.accept_button.clicked.connect(self._replace)
        self.offer.decline_button.clicked.connect(self._settle)
        self._timer = QTimer(self, interval=_LOOK_MS)
        self._timer.timeout.connect(self.look)
        self._timer.start()
        self._session.document_replaced.connect(self._forget)
        self._forget()

    def look(self) -> None:
        if not self._queue.busy and (entries := list(self._session.document.entries)):
            self._queue.submit("", partial(self._finder.changes, entries), self._found, lambda problem: None)

    def close(self) -> None:
        self._timer.stop()
        self._queue.cancel_all()

    def _forget(self) -> None:
        self._queue.cancel_all()
        self._finder, self._seen, self._settled = ChangeFinder(), set[ChangedFile](), set[ChangedFile]()
        self._offered: list[ChangedFile] = []
        self.offer.hide()

    def _found(self, changes: list[ChangedFile]) -> None:
        """Only what was the same at the last look, as a file may be in the middle of being written."""
        self._offered = [one for one in changes if one in self._seen and one not in self._settled]
        self._seen = set(changes)
        files = list(dict.fromkeys(one.path.name for one in self._offered))
        edited = {one.entry for one in self._offered if one.entry.edited}
        text = f"{listed(files)} {'has' if len(files) == 1 else 'have'} changed on disk."
        whose = next(iter(edited)).name if len(edited) == 1 else plural(len(edited), "take")
        offer = text + f" The edits of {whose} can be carried over." * bool(edited) if files else ""
        is_new = offer != self.offer.message.text()
        self.offer.show_text(offer)
        if is_new and offer and not self.offer.isVisible():  # a panel fills the window
            self._session.say(f"{text} The offer to use it is above the viewport.", "warning")

    def _settle(self) -> None:
        self._settled.update(self._offered)

    def _replace(self) -> None:
        self._settle()
        session = self._session
        for change in (one for one in self._offered if one.entry in session.document.entries):
            if change.entry.edited:
                self._editor.perform(change.operation(), Selection(), [change.entry])
            else:
                relinking.replace_source(session.document, change.entry, change.path)
                if change.entry is session.entry:
                    session.load_current()
                session.say(f"{change.entry.name} now uses the new {change.path.name}.")
