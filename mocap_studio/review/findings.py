"""A fault that the program has found."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from mocap_studio.model.selection import Selection
from mocap_studio.operations.core.base import Operation

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")


@dataclass(frozen=True)
class Finding:
    kind: str
    target: str
    """The joint or marker that causes it."""
    start: int
    end: int
    """Included."""
    size: float
    unit: Literal["cm", "°"]
    severity: Severity
    """By how much it would show."""
    message: str
    repair: tuple[Operation, Selection] | None = None
    """What mends this fault and leaves the rest, where the program knows how."""
