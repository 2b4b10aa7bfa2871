"""The list and its settings, as frozen values."""

from __future__ import annotations

import re
from dataclasses import dataclass, fields, replace

from mocap_studio.errors import MocapError
from mocap_studio.formats import naming
from mocap_studio.project.shot_list import patterns, quantities


@dataclass(frozen=True)
class Shot:
    """Every cell is kept as it was typed, so that a value which cannot be read is flagged and not lost."""

    name: str = ""
    description: str = ""
    reference: str = ""
    characters: str = ""
    performers: str = ""
    props: str = ""
    interactions: str = ""
    length: str = ""
    handles: str = ""
    """At each end."""
    rate: str = ""
    volume: str = ""
    stage_setup: str = ""
    marker_setup: str = ""
    priority: str = ""
    blends_from: str = ""
    blends_to: str = ""
    minutes: str = ""
    notes: str = ""
    others: tuple[tuple[str, str], ...] = ()
    """The heading and text of the production's own columns."""

    def other(self, heading: str) -> str:
        return dict(self.others).get(heading, "")

    def with_other(self, heading: str, text: str) -> Shot:
        return replace(self, others=tuple((dict(self.others) | {heading: text}).items()))


FIELDS = tuple(field.name for field in fields(Shot) if field.name != "others")
BOUNDS = {
    "fps": (1, 10_000),
    "tolerance": (0, 1000),
    "day_hours": (0.5, 24),
    "stage_change": (0, 600),
    "marker_change": (0, 600),
    "performer_change": (0, 600),
}


@dataclass(frozen=True)
class ShotList:
    """A setting that cannot be used is refused at once."""

    shots: tuple[Shot, ...] = ()
    pattern: str = "{shot}_{take}"
    """How takes are named."""
    naming: str = "{shot}"
    """How delivered files are named."""
    stage: str = ""
    """Its size, written as a shot's volume is."""
    fps: float = 30.0
    """For lengths in frames, where a shot has no rate of its own."""
    tolerance: float = 5.0
    """Centimetres by which a joint may differ where two shots meet."""
    day_hours: float = 8.0
    stage_change: float = 30.0
    """Minutes, as are the other changeovers."""
    marker_change: float = 20.0
    performer_change: float = 10.0

    def __post_init__(self) -> None:
        patterns.pieces(self.pattern)
        quantities.volume(self.stage)
        example = naming.filled(naming.with_fields(self.naming, naming.EXAMPLE_FIELDS), "take", 1)
        if naming.safe_name(example) != example:
            raise MocapError(f'"{self.naming}" cannot be the name of a file. Try {{shot}}_v1.')
        for key, (low, high) in BOUNDS.items():
            if not low <= getattr(self, key) <= high:
                raise MocapError(f"{key.replace('_', ' ')} must be from {low:g} to {high:g}, not {getattr(self, key)}.")

    @property
    def other_headings(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(heading for shot in self.shots for heading, _ in shot.others))

    @property
    def relies_on_fps(self) -> bool:
        return any(quantities.lacks_rate(f"{s.length} {s.handles}") and quantities.is_blank(s.rate) for s in self.shots)

    def matcher(self) -> patterns.Matcher:
        return patterns.Matcher(self.pattern, [(shot.name, shot.reference) for shot in self.shots])

    def rate_of(self, shot: Shot) -> float:
        return quantities.rate(shot.rate) or self.fps

    def handles_of(self, shot: Shot) -> float:
        """Seconds at each end."""
        written = quantities.length_and_handles(shot.length)[1]
        return quantities.handles(written or shot.handles, self.rate_of(shot))

    def seconds_of(self, shot: Shot) -> float | None:
        """With both handles."""
        text, _, included = quantities.length_and_handles(shot.length)
        length = quantities.seconds(text, self.rate_of(shot))
        return length if length is None or included else length + 2 * self.handles_of(shot)


def items(cell: str) -> list[str]:
    """Of a cell that lists people, props or shots."""
    found = (item.strip() for item in re.split(r"[,;\n|]|\s[&+/]\s|\sand\s", cell))
    return [item for item in found if not quantities.is_blank(item)]
