"""What the game operations share."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from mocap_studio.model.annotations import Event
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Scope


@dataclass(frozen=True)
class GameOperation(Operation):
    group = "Game"
    scope = Scope.NONE
    keeps_capture = True


def with_events(take: Take, events: Iterable[Event]) -> Take:
    ordered = tuple(sorted(events, key=lambda event: (event.frame, event.label, event.context)))
    return take if ordered == take.events else replace(take, events=ordered)
