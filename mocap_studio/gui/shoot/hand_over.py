"""An operation that is opened during the reel ends it, and starts on the stretch that was playing."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtCore import QObject

from mocap_studio.gui.core.key_hints import key
from mocap_studio.gui.operation.operation_panel import OperationPanel
from mocap_studio.gui.shoot.reel import Reel
from mocap_studio.model.selection import Selection
from mocap_studio.project.entry import Entry

_MARGIN_SECONDS = 0.1
"""Room for a feather, or for a repair to see what is sound."""


class HandOver(QObject):
    def __init__(self, reel: Reel, panel: OperationPanel) -> None:
        super().__init__(reel)
        self._reel, self._panel, self.session = reel, panel, reel.session
        self._lent: tuple[Entry, Selection, Selection] | None = None
        """The user's own selection, and the stretch's, which lasts as long as the operation is open."""
        panel.open_changed.connect(lambda is_open: self._lend() if is_open else self._take_back())

    def _lend(self) -> None:
        session, stretch, form = self.session, self._reel.stretch, self._panel.form
        self._reel.stop()
        entry, take = session.entry, session.take
        if not (stretch and form and entry and take) or self._panel.step or form.declaration.reframes:
            return
        own, margin = session.selection, round(_MARGIN_SECONDS * take.fps)
        session.choose([entry])
        session.select_joints(stretch.edited)
        session.select_range((stretch.place.start - margin, stretch.place.end + margin))
        self._lent = entry, own, session.selection
        session.say(f"Left the reel: Enter now applies {form.declaration.label}. {key('F9')} goes on from here.")

    def _take_back(self) -> None:
        if self._lent:
            (entry, own, lent), self._lent = self._lent, None
            if entry is self.session.entry and self.session.selection == lent:
                self.session.select(replace(lent, joints=own.joints, start=own.start, end=own.end))
            elif entry is not self.session.entry and entry.range == (lent.start, lent.end):
                entry.range = own.start, own.end
