"""Named events, one at a time."""

from __future__ import annotations

from dataclasses import dataclass

from mocap_studio.errors import MocapError, did_you_mean
from mocap_studio.model.annotations import Event
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.game.base import GameOperation, with_events
from mocap_studio.progress import Progress
from mocap_studio.wording import frames_text, plural


@dataclass(frozen=True)
class AddEvent(GameOperation):
    """Name a moment, such as a hit or a release, for an engine to act on."""

    name = "add-event"
    label = "Add event"
    menu_section = (1, 0)

    event: str = parameter("Event", "Its name.", label="Name")
    at: int = parameter(0, "Its frame.", low=0, playhead=True)
    context: str = parameter("", "Such as Left or Right, which a mirror swaps.")
    sync: bool = parameter(False, "It is also a sync marker, which keeps blended loops in step.", label="Sync marker")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if not self.event.strip():
            raise MocapError("An event needs a name.")
        take.check_frame(self.at)
        new = Event(self.event.strip(), float(self.at), self.context.strip(), self.sync)
        others = (e for e in take.events if (e.label, e.frame, e.context) != (new.label, new.frame, new.context))
        return Result(with_events(take, (*others, new)), f"{new.label} on frame {self.at}.")


@dataclass(frozen=True)
class RemoveEvent(GameOperation):
    """Remove the events in the range."""

    name = "remove-event"
    label = "Remove events"
    menu_section = (1, 1)
    scope = Scope.RANGE
    remembered = False

    event: str = parameter("", "Only those of this name. Default: any.", label="Name")
    context: str = parameter("", "Only those of this context, such as Left. Default: any.")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        start, end = selection.span(take)
        inside = [event for event in take.events if start - 0.5 <= event.frame < end + 0.5]
        gone = [event for event in inside if self.event in ("", event.label) and self.context in ("", event.context)]
        if not gone:
            hint = did_you_mean(self.event, {event.label for event in inside})
            raise MocapError(f"{take.name} has no such event within {frames_text(start, end)}.{hint}")
        kept = (event for event in take.events if event not in gone)
        return Result(with_events(take, kept), f"Removed {plural(len(gone), 'event')}.")
