"""Going to a place in a take that may first have to be read."""

from __future__ import annotations

from collections.abc import Callable

from mocap_studio.gui.core.session import Session
from mocap_studio.model.annotations import Place
from mocap_studio.project.entry import Entry


def once_shown(session: Session, entry: Entry, action: Callable[[], object]) -> None:
    """Not if the user has gone elsewhere by then."""

    def act() -> None:
        if session.entry is entry and session.take is not None:
            action()

    if session.take is None:
        session.after_jobs(act)  # behind its loading
    else:
        act()


def go_to(session: Session, entry: Entry, place: Place | None) -> None:
    def arrive(place: Place) -> None:
        session.go_to(place)
        session.say(place.text)

    session.go_to_take(entry)
    if place is not None:
        once_shown(session, entry, lambda: arrive(place))
