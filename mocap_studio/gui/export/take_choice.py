"""Which takes to export or deliver."""

from __future__ import annotations

from PySide6.QtWidgets import QComboBox

from mocap_studio.gui.core.session import Session
from mocap_studio.project.entry import Entry
from mocap_studio.shots.board import Board
from mocap_studio.wording import plural


class TakeChoice(QComboBox):
    def __init__(self, session: Session, usual: object) -> None:
        """usual: what it shows unless several takes are selected. If that is not on offer, the current take."""
        super().__init__()
        chosen, every = session.chosen, list(session.document.entries)
        approved = [entry for entry in every if entry.summary and entry.summary.status == "approved"]
        shots = [row.takes[0] for row in Board(session.document.shots, every, session.shot_measures).approved]
        offers = {
            "current": ("The current take", list(filter(None, [session.entry])), True),
            "chosen": (f"The {len(chosen)} selected takes", chosen, len(chosen) > 1),
            "approved": (f"The {plural(len(approved), 'approved take')}", approved, approved and len(every) > 1),
            "shots": (f"The {plural(len(shots), 'approved shot')}", shots, shots),
            "all": (f"All {len(every)} takes", every, len(every) > 1),
        }
        self._takes = {scope: takes for scope, (_, takes, _) in offers.items()}
        for scope, (text, _, offered) in offers.items():
            if offered:
                self.addItem(text, scope)
        self.show_scope("chosen" if len(chosen) > 1 else usual)

    @property
    def entries(self) -> list[Entry]:
        return self._takes[self.currentData()]

    def show_scope(self, scope: object) -> None:
        self.setCurrentIndex(max(0, self.findData(scope)))
