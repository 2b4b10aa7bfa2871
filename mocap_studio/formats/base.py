"""What a file format declares."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

from mocap_studio.errors import MocapError
from mocap_studio.model.space import UpAxis
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress

LARGEST_VALUE = 1e12
"""A number beyond this is a recorder's mark for a missing value."""
RATE_LIMITS = (0.001, 100_000.0)


@dataclass(frozen=True)
class ReadOptions:
    """What the user knows better than the file; None leaves it to the file, or to the guess."""

    cm_per_unit: float | None = None
    up: UpAxis | None = None
    fps: float | None = None
    add_offsets: bool = False
    """Position channels are added to a joint's offset, as three.js has it, rather than replacing it."""

    def __post_init__(self) -> None:
        if self.fps is not None and not RATE_LIMITS[0] <= self.fps <= RATE_LIMITS[1]:
            raise MocapError(f"The frame rate must be from {RATE_LIMITS[0]:g} to {RATE_LIMITS[1]:g}, not {self.fps:g}.")
        if self.cm_per_unit is not None and not 1e-6 <= self.cm_per_unit <= 1e6:
            raise MocapError(f"A unit of {self.cm_per_unit:g} cm is not usable.")
        if self.up not in (None, "x", "y", "z"):
            raise MocapError(f"The up axis must be x, y or z, not {self.up}.")


@dataclass(frozen=True)
class Reading:
    takes: tuple[Take, ...]
    warnings: tuple[str, ...] = ()
    """Each names the file."""


@dataclass(frozen=True)
class Summary:
    frames: int
    rate: Fraction
    joints: int
    is_sequence: bool = False

    @classmethod
    def of(cls, take: Take) -> Summary:
        return cls(take.frames, take.timebase.rate, len(take.skeleton), take.sequence is not None)


@dataclass(frozen=True)
class Glance:
    """What a listing shows of a file, found without reading all of it."""

    summary: Summary
    sample: Take
    """A few frames from the middle, for a thumbnail."""


@dataclass(frozen=True)
class Format:
    name: str
    extensions: tuple[str, ...]
    """Lower case, with the dot."""
    sniff: Callable[[bytes], bool]
    """Whether a file's first bytes are of this format."""
    holds: frozenset[str]
    """Which of `registry.FEATURES` it keeps; an export warns of the others."""
    read: Callable[[Path, ReadOptions, Progress], Reading] | None = None
    write: Callable[[Take, BinaryIO, Progress], None] | None = None
    glance: Callable[[Path], Glance | None] | None = None
    """Gives None for a file that has to be read in full."""
