"""A parameter that is a take: a path on the command line, and a take of the project in the window."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from os import PathLike, fspath
from pathlib import Path

from mocap_studio.errors import MocapError
from mocap_studio.model.take import Take


@dataclass(frozen=True)
class OtherTake:
    name: str
    """What the history records."""
    state: object = None
    """Differs whenever the take does, so that a preview is not reused for it."""
    fetch: Callable[[], Take] | None = field(default=None, compare=False)
    """None until whoever runs the operation has said what the name means."""

    @classmethod
    def of(cls, value: OtherTake | Take | str | PathLike[str]) -> OtherTake:
        if isinstance(value, Take):
            return cls(value.name, value, lambda: value)
        return value if isinstance(value, OtherTake) else cls(fspath(value))

    def load(self) -> Take:
        if self.fetch is None:
            raise MocapError(f"The take {self.name} is not open.")
        return self.fetch()

    def __str__(self) -> str:
        return self.name


def needed(other: OtherTake | None, key: str) -> Take:
    if other is None:
        raise MocapError(f"This needs a second take. Open one and choose it, or give its file as {key}=PATH.")
    return other.load()


def needed_rig(other: OtherTake | None, key: str) -> Take:
    """Under the name of its character's file, if it is as that has it: a clip's name says nothing of a rig."""
    rig = needed(other, key)
    if not rig.media.character or rig.history:
        return rig
    return replace(rig, name=Path(rig.media.character).stem)
