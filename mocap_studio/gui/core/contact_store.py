"""The contacts that the timeline and the viewport show, worked out off the GUI thread."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QObject, Signal

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.contacts import Contact, Point, contact_points
from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.core.measured import Measured
from mocap_studio.gui.core.session import Session
from mocap_studio.maths import Array
from mocap_studio.model.take import Take
from mocap_studio.operations.core.supports import all_contacts
from mocap_studio.progress import Progress, counted


@dataclass(frozen=True, eq=False)
class ContactState:
    """The arrays have a column for each contact."""

    contacts: tuple[Contact, ...] = ()
    stored: bool = False
    feet: tuple[str, ...] = ()
    sides: Mapping[str, str] = field(default_factory=dict)
    """For the joints of limbs."""
    spans: Array = field(default_factory=lambda: np.empty((2, 0), int))
    places: Array = field(default_factory=lambda: np.empty((3, 0)))
    """On the stage, in the middle of the contact."""
    toes: Array = field(default_factory=lambda: np.empty((3, 0)))
    """From the heel to the toe there; zero for other joints."""

    def tone(self, joint: str) -> str:
        return self.sides.get(joint, "centre")


_NO_CONTACTS = ContactState()


def _find_contacts(takes: tuple[Take, Take], progress: Progress) -> ContactState:
    """takes: the one whose contacts these are, and the one that says where."""
    marked, posed = takes
    contacts, names = all_contacts(marked), marked.skeleton.names
    limbs = [limb for body in bodies(marked) for limb in body.limbs]
    sides = {names[joint]: limb.side for limb in limbs for joint in marked.skeleton.branch(limb.upper)}
    spans = np.array([(contact.start, contact.end) for contact in contacts], int).reshape(-1, 2).T
    places, toes = np.zeros((2, 3, len(contacts)))
    columns: dict[Point, list[int]] = defaultdict(list)
    for column, contact in enumerate(contacts):
        columns[contact.point].append(column)
    for (joint, part), own in counted(list(columns.items()), progress):
        middles = spans[:, own].sum(axis=0) // 2
        places[:, own] = contact_points(posed, (joint, part), middles)
        if part != "joint":
            heel, toe = (contact_points(posed, (joint, end), middles) for end in ("heel", "toe"))
            toes[:, own] = toe - heel
    feet, to_stage = tuple(names[limb.end] for limb in limbs if limb.kind == "leg"), posed.space.to_stage
    return ContactState(contacts, marked.contacts is not None, feet, sides, spans, to_stage(places), to_stage(toes))


class ContactStore(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session, self.queue = session, JobQueue(self)
        self.visible = False
        self.state: ContactState | None = None
        """After an edit that keeps the take's length, the old one stays until the new one is in."""
        self._dismissed = False
        self._found = Measured(_find_contacts, lambda takes: (takes[0].id, takes[0].frames), self.queue, self._arrived)
        session.shown_changed.connect(self._follow)

    def set_visible(self, visible: bool) -> None:
        """Once they are hidden, stored contacts no longer show by themselves."""
        if visible != self.visible:
            self.visible, self._dismissed = visible, not visible
            self._follow()
            self.changed.emit()

    def _wanted(self) -> tuple[Take, Take] | None:
        """A drag or a preview that leaves time alone is not searched again."""
        take, preview = self.session.take, self.session.preview
        if take is None or not self.visible:
            return None
        posed = preview.shown if preview and preview.caption else take
        alike = (posed.frames, posed.skeleton.names) == (take.frames, take.skeleton.names)
        return take if alike and posed.contacts is None else posed, posed

    def _follow(self) -> None:
        shown = self.session.shown
        if shown is not None and shown.contacts is not None and not self._dismissed:
            self.set_visible(True)
        if (wanted := self._wanted()) is None:
            self._found.forget()
        state = self._found.of(wanted, interrupt=True) if wanted else None
        if self._found.problem and self._found.is_of(wanted):
            state = _NO_CONTACTS
        if state is not self.state:
            self.state = state
            self.changed.emit()

    def _arrived(self) -> None:
        self._follow()
        if self._found.problem:
            self.session.complain(self._found.problem)
