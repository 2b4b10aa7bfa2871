"""{shot} and {reference} in the names of exported and delivered files."""

from __future__ import annotations

from mocap_studio.errors import MocapError
from mocap_studio.formats import naming
from mocap_studio.project.shot_list.shots import Shot, ShotList


def for_shot(pattern: str, shot: Shot) -> str:
    """The pattern, with the shot's fields filled in."""
    values = {"shot": shot.name, "reference": shot.reference}
    for field, value in values.items():
        if f"{{{field}}}" in pattern and not value:
            raise MocapError(f"{shot.name or 'The shot'} has nothing in the shot list for {{{field}}}.")
    return naming.with_fields(pattern, values)


class ShotNames:
    def __init__(self, shots: ShotList) -> None:
        self._list, self._matcher = shots, shots.matcher()

    def check(self, pattern: str) -> None:
        if _wants_shot(pattern) and not self._list.shots:
            raise MocapError(f"The name {pattern} needs a shot list: import one, or give one with --shots.")

    def for_take(self, pattern: str, take: str) -> str:
        if not _wants_shot(pattern):
            return pattern
        place = self._matcher.place_of(take)
        if place is None:
            raise MocapError(f"It matches no shot. The shot list's settings expect takes named {self._list.pattern}.")
        return for_shot(pattern, self._list.shots[place])


def _wants_shot(pattern: str) -> bool:
    return "{shot}" in pattern or "{reference}" in pattern
