"""What a file format declares."""

from __future__ import annotations

import filecmp
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast, get_args

from mocap_studio.errors import FileError, MocapError
from mocap_studio.formats.atomic import atomic_write
from mocap_studio.model.annotations import Status
from mocap_studio.model.space import SignedAxis, UpAxis
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress

LARGEST_VALUE = 1e12
"""A number beyond this is a recorder's mark for a missing value."""
RATE_LIMITS = (0.001, 100_000.0)
UNNAMED_POINTS = "none"
"""The layout of points that are only to be numbered."""


class MissingSkeleton(FileError):
    """The motion's skeleton is in a file of its own, which the user has to name: see `ReadOptions.skeleton`."""


@dataclass(frozen=True)
class ReadOptions:
    """What the user knows better than the file; None leaves it to the file, or to the guess."""

    cm_per_unit: float | None = None
    up: SignedAxis | None = None
    fps: float | None = None
    add_offsets: bool = False
    """Position channels are added to a joint's offset, as three.js has it, rather than replacing it."""
    skeleton: Path | None = None
    """For motion whose skeleton is in a file of its own, where that is not found beside it."""
    layout: str | None = field(default=None, repr=False)  # batch ledgers hold a checksum of the other fields' repr
    """Of points that the file does not name: a keypoint layout's id, or `UNNAMED_POINTS`."""

    def __post_init__(self) -> None:
        if self.fps is not None and not RATE_LIMITS[0] <= self.fps <= RATE_LIMITS[1]:
            raise MocapError(f"The frame rate must be from {RATE_LIMITS[0]:g} to {RATE_LIMITS[1]:g}, not {self.fps:g}.")
        if self.cm_per_unit is not None and not 1e-6 <= self.cm_per_unit <= 1e6:
            raise MocapError(f"A unit of {self.cm_per_unit:g} cm is not usable.")
        if self.up not in (None, *get_args(SignedAxis)):
            raise MocapError(f"The up axis must be x, y or z, or -y where Y points down, not {self.up}.")
        if self.layout not in (None, UNNAMED_POINTS):
            from mocap_studio.algorithms.keypoints.layouts import layouts  # late: few commands need it

            if self.layout not in layouts():
                raise MocapError(f"The layout must be {', '.join(layouts())} or {UNNAMED_POINTS}, not {self.layout}.")

    @property
    def axis(self) -> UpAxis | None:
        """The vertical one, whichever way it points."""
        return cast(UpAxis, self.up[-1]) if self.up else None


@dataclass(frozen=True)
class Reading:
    takes: tuple[Take, ...]
    warnings: tuple[str, ...] = ()
    """Each names the file."""
    unread: Mapping[str, str] = field(default_factory=dict)
    """By name, why a take of a project could not be read."""

    @property
    def remarks(self) -> tuple[str, ...]:
        return (*self.warnings, *(f"the take {name} is left out. {why}" for name, why in self.unread.items()))


@dataclass(frozen=True)
class Summary:
    frames: int
    rate: Fraction
    joints: int
    is_sequence: bool = False
    status: Status = "raw"

    @classmethod
    def of(cls, take: Take) -> Summary:
        return cls(take.frames, take.timebase.rate, len(take.skeleton), take.sequence is not None, take.status)


@dataclass(frozen=True)
class FilePreview:
    """What a listing shows of a file, found without reading all of it."""

    summary: Summary
    sample: Take
    """A few frames from the middle, for a thumbnail."""

    @classmethod
    def of(cls, take: Take) -> FilePreview:
        middle = {channel: samples[[take.frames // 2]] for channel, samples in take.curves.items()}
        return cls(Summary.of(take), Take(take.name, 1, take.timebase, take.skeleton, middle, take.space))


class Output:
    """Where a writer puts its files. None of them replaces an earlier file until all are whole."""

    def __init__(self, path: Path, files: ExitStack) -> None:
        self.path, self._files = path, files
        self.warnings: list[str] = []
        self._beside: dict[Path, BinaryIO] = {}
        self._own: BinaryIO | None = None

    def open(self, name: str | None = None) -> BinaryIO:
        """The file that was asked for, or one of this name beside it."""
        path = self.path.with_name(name) if name else self.path
        stream = self._files.enter_context(atomic_write(path))
        if path != self.path:
            self._beside[path] = stream
        else:
            self._own = stream
        return stream

    def draft(self) -> Path:
        """Where what has been written of the file that was asked for lies, until it is put in place."""
        if self._own is None:
            raise FileError(self.path, "was not written: its format gave only other files.")
        self._own.flush()
        return Path(self._own.name)

    def endangered(self) -> list[Path]:
        """The files beside the one asked for that are about to be replaced by something else."""
        for stream in self._beside.values():
            stream.flush()
        return [
            path
            for path, stream in self._beside.items()
            if path.is_file() and not filecmp.cmp(path, stream.name, shallow=False)
        ]

    def warn(self, text: str) -> None:
        self.warnings.append(text)


class Clip(NamedTuple):
    """A take for a file that is edited in place."""

    take: Take
    replaces: int | None
    """Which of the file's takes. None adds it."""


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
    write: Callable[[Sequence[Take], Output, Progress], None] | None = None
    """It gets takes without layers: one, unless it holds "takes"."""
    glance: Callable[[Path], FilePreview | None] | None = None
    """Gives None for a file that has to be read in full."""
    raw_axes: bool = False
    """A file cannot state its axes, so programs take its numbers as their own."""
    writes_beside: Callable[[Take, Path], Sequence[Path]] | None = None
    """The other files that come with this output, so that an export can announce them."""
    reads_beside: Callable[[Path, ReadOptions], Sequence[Path]] | None = None
    """The other files that this input needs, so that no export replaces them."""
    write_into: Callable[[Sequence[Take], Path, Output, Progress], None] | None = None
    """Writes a copy of this file of the format, with the takes in place of its animation: see `copies`."""
    check_client: Callable[[Path], None] | None = None
    """Refuses, at a glance, a file that `write_into` cannot copy."""
    has_one_take: Callable[[Path], bool] | None = None
    """For a format that holds "takes": True where a glance shows that listing the file needs no reading."""
    other_contents: Callable[[Path], Sequence[str]] | None = None
    """Words for each thing in this file that no take holds, such as "the mesh Body"."""
    write_over: Callable[[Sequence[Clip], Output, Progress], None] | None = None
    """Writes the file at the output's path again, with these takes in it, and all else as it was."""
    add_into: Callable[[Sequence[Take], Path, Output, Progress], None] | None = None
    """As `write_into`, but the file's own clips stay, unless a take has the name of one."""
    joint_axes: bool = False
    """A file states its up axis, and its clips go onto characters joint by joint, so joints keep their own axes."""
    stated_rate: Callable[[Path], Fraction | None] | None = None
    """For a format with one rate for all takes of a file."""
