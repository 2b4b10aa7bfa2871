"""What has been measured of the takes so far. One thread may fill it while another reads."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from mocap_studio.errors import MocapError
from mocap_studio.formats.base import Summary
from mocap_studio.progress import Progress, part, silent
from mocap_studio.project.entry import Entry
from mocap_studio.project.shot_list.quantities import Volume
from mocap_studio.shots.measuring import Gap, captured_volume, gap_between

State = tuple[str, int]


def _state(entry: Entry) -> State:
    return entry.id, entry.revision


@dataclass(frozen=True)
class Captured:
    summary: Summary
    volume: Volume | None


class Meeting(NamedTuple):
    first: Entry
    second: Entry
    tail: float
    head: float

    @property
    def key(self) -> tuple[State, State, float, float]:
        return _state(self.first), _state(self.second), self.tail, self.head


@dataclass
class Measures:
    """A result is None until it is measured, and text where it could not be."""

    _takes: dict[State, Captured | str] = field(default_factory=dict)
    _gaps: dict[tuple[State, State, float, float], Gap | str] = field(default_factory=dict)

    def captured(self, entry: Entry) -> Captured | str | None:
        return self._takes.get(_state(entry))

    def gap(self, meeting: Meeting) -> Gap | str | None:
        return self._gaps.get(meeting.key)

    def forget(self, entry: Entry) -> None:
        """A relinked take changes without a new revision."""
        self._takes.pop(_state(entry), None)
        for key in [key for key in list(self._gaps) if _state(entry) in key[:2]]:
            self._gaps.pop(key, None)

    def measure(self, wanted: Sequence[Entry | Meeting], progress: Progress = silent) -> None:
        """No take stays in memory for it."""
        for number, one in enumerate(wanted):
            share = part(progress, number / len(wanted), (number + 1) / len(wanted))
            share(0)
            if isinstance(one, Meeting):
                self._gaps[one.key] = _gap(one, share)
            else:
                self._takes[_state(one)] = _captured(one, share)


def as_they_are(wanted: Sequence[Entry | Meeting]) -> list[Entry | Meeting]:
    """Copies that later edits leave alone, for another thread."""
    return [
        one._replace(first=replace(one.first), second=replace(one.second)) if isinstance(one, Meeting) else replace(one)
        for one in wanted
    ]


def _captured(entry: Entry, progress: Progress) -> Captured | str:
    try:
        take = entry.peek(progress)
    except MocapError as error:
        return str(error)
    return Captured(Summary.of(take), captured_volume(take))


def _gap(meeting: Meeting, progress: Progress) -> Gap | str:
    try:
        first, second = meeting.first.peek(part(progress, 0, 0.5)), meeting.second.peek(part(progress, 0.5, 1))
        return gap_between(first, second, meeting.tail, meeting.head)
    except MocapError as error:
        return str(error).rstrip(".")
