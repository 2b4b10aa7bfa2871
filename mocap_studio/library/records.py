"""What the library answers with."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from mocap_studio.wording import plural


@dataclass(frozen=True)
class Record:
    """One take. Until its file has been read, `fps`, `frames` and `seconds` are 0."""

    id: str
    """Opaque, safe in a URL, and the same after the index is rebuilt."""
    path: Path
    name: str
    """To show: the file's stem, or with several takes both that and the take's name."""
    take: str = ""
    """Its name within a project or a file of several takes; otherwise empty."""
    description: str = ""
    tags: tuple[str, ...] = ()
    performer: str = ""
    character: str = ""
    props: tuple[str, ...] = ()
    date: str = ""
    """As 2026-03-14: the described one, or else the day when the file last changed."""
    format: str = ""
    """The file's extension in lower case, without the dot."""
    fps: float = 0.0
    frames: int = 0
    seconds: float = 0.0
    status: str = "raw"
    errors: int | None = None
    """Findings that nobody has accepted, as are `warnings` and `notes`. None until the take has been checked."""
    warnings: int | None = None
    notes: int | None = None
    problem: str = ""
    """Why it cannot be read."""

    @property
    def findings(self) -> int | None:
        """Errors and warnings."""
        return None if self.errors is None or self.warnings is None else self.errors + self.warnings

    def as_json(self) -> dict[str, Any]:
        lists = {"tags": list(self.tags), "props": list(self.props)}
        return asdict(self) | lists | {"path": str(self.path), "findings": self.findings}


@dataclass(frozen=True)
class Match:
    record: Record
    start: int
    end: int
    """Included."""
    distance: float
    """0 for the same motion."""


@dataclass(frozen=True)
class Refreshed:
    """`added`, `changed` and `removed` count files; `takes` is all that the library now holds."""

    added: int = 0
    changed: int = 0
    removed: int = 0
    takes: int = 0
    problems: tuple[str, ...] = ()

    def __str__(self) -> str:
        files = f"files: {self.added:,} new, {self.changed:,} changed, {self.removed:,} gone"
        return f"{plural(self.takes, 'take', commas=True)} in the library ({files})."
