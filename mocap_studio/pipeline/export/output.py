"""The one way from takes to a file, for scripts, the command line, the window, deliveries, batches and the web."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from mocap_studio.errors import MocapError
from mocap_studio.formats import registry
from mocap_studio.formats.base import Format
from mocap_studio.formats.client_file import copies
from mocap_studio.formats.sidecar.takes import entries_of
from mocap_studio.model.take import Take
from mocap_studio.pipeline.export import in_place
from mocap_studio.pipeline.export.clip_lengths import length_warnings
from mocap_studio.pipeline.export.closing_frames import closed_for_an_engine, left_open
from mocap_studio.pipeline.export.conversion import Conversion
from mocap_studio.pipeline.export.presets import Preset, preset_named
from mocap_studio.pipeline.export.replacing import Protection
from mocap_studio.progress import Progress, part, silent
from mocap_studio.project.entry import Entry
from mocap_studio.project.file.archive import is_project
from mocap_studio.project.shot_list.shots import ShotList
from mocap_studio.project.storage import update_project, write_project

PROJECT = "mocap"
"""In place of a format's name."""
CONVERSIONS = ("fps", "units", "up", "order")
_KEPT_BY_A_COPY = ("units", "up", "order")


@dataclass(frozen=True)
class OutputSettings:
    """What cannot be written so is refused at once."""

    format: Format | None
    """None for a project."""
    preset: Preset = field(default_factory=lambda: Preset("", Conversion()))
    into: str = ""
    """A client's file, or `copies.CHARACTER`, whose copy gets the motion."""
    overruled: Mapping[str, Any] = field(default_factory=dict)
    """Of the `CONVERSIONS`, those that the user set over the preset's."""
    beside: bool = False
    """The copy keeps the clips of the client's file, but for those that a take has the name of."""
    closes_loops: bool = True
    """For an engine, an open loop gets its closing frame."""

    def __post_init__(self) -> None:
        check_beside(self.beside, self.into)
        _ = self.conversion, self.writer

    @classmethod
    def of(cls, format: Format | None, values: Mapping[str, Any]) -> OutputSettings:
        """values: a preset's name, `into`, `beside` and conversions, as flags and recipes give them."""
        given = {key: values[key] for key in CONVERSIONS if values.get(key) is not None}
        return cls(
            format, preset_of(values), copies.located(values.get("into") or ""), given, bool(values.get("beside"))
        )

    @classmethod
    def converting(cls, format: Format, conversion: Conversion, into: str = "", beside: bool = False) -> OutputSettings:
        return cls(format, Preset("", conversion), into, beside=beside)

    @property
    def conversion(self) -> Conversion:
        conversion = self.preset.conversion.overruled(**self.overruled)
        return conversion.for_a_copy() if self.into else conversion

    @property
    def writer(self) -> Format | None:
        return copies.writing_into(self.format, self.into, self.beside) if self.into else self.format

    @property
    def notes(self) -> tuple[str, ...]:
        """What holds for every file that is written so."""
        if self.into and not self.overruled.keys().isdisjoint(_KEPT_BY_A_COPY):
            ignored = "A copy keeps the units, up axis and rotation orders of the character's file."
            return (*self.preset.notes(self.format), ignored)
        return self.preset.notes(self.format)

    def length_warnings(self, written: Sequence[Take], path: Path) -> Iterable[str]:
        return length_warnings(written, path, self.format) if self.format and self.conversion.whole_frames else ()

    def rests_on_a_guess(self, take: Take) -> bool:
        """Whether units or axes are converted that the take's file did not state."""
        return take.space.guessed and bool(self.conversion.units or self.conversion.up)


class Written(NamedTuple):
    takes: list[Take]
    """As converted."""
    warnings: tuple[str, ...]
    """Each names the file."""


def check_beside(beside: bool, into: str) -> None:
    if beside and not into:
        raise MocapError("beside adds clips to those of a character's file. Name that file with into.")


def preset_of(values: Mapping[str, Any]) -> Preset:
    """The one that is named, with the given conversions in place of its own."""
    preset = preset_named(values["preset"]) if values.get("preset") else Preset("", Conversion())
    return replace(preset, conversion=preset.conversion.overruled(**{key: values.get(key) for key in CONVERSIONS}))


def format_wanted(path: Path, name: str | None) -> Format | None:
    """The named one, or else the extension's. None for a project."""
    if name:
        return format_or_project(name)
    return None if is_project(path) else registry.format_for(path)


def format_or_project(name: str) -> Format | None:
    """None for a project."""
    return None if name.lower().lstrip(".") in (PROJECT, "project") else registry.format_named(name)


def write_output(
    takes: Sequence[Take],
    path: Path,
    settings: OutputSettings,
    progress: Progress = silent,
    *,
    protection: Protection = Protection(),
    shots: ShotList | None = None,
    home: Path | None = None,
    unread: Sequence[Entry] = (),
) -> Written:
    """All or nothing. shots, home, unread: as in `write_project`."""
    format, converting, writing = settings.writer, part(progress, 0, 0.4), part(progress, 0.4, 1)
    clients = [copies.client_of(take, settings.into) for take in takes] if settings.into else []
    protection = protection.for_output(path, takes, clients)
    protection.check_unread(path)
    for_engine = settings.conversion.engine and format is not None
    takes = [closed_for_an_engine(take) for take in takes] if for_engine and settings.closes_loops else takes
    unclosed = [f"{path}: {warning}" for take in takes if for_engine for warning in left_open(take)]
    converted = [settings.conversion.applied(take, converting, format is None, format) for take in takes]
    if format is None and protection.in_place:
        return Written(converted, update_project(converted, path, writing))
    if format is None:
        protection.check_project(path, converted, shots, [entry.name for entry in unread])
        return Written(converted, write_project(converted, path, writing, shots, home, unread))
    if protection.in_place and not settings.into:
        kept = in_place.keeping_the_rest(converted, path, format, settings.conversion, protection, writing)
        if kept is not None:
            return Written(converted, (*kept, *unclosed, *settings.length_warnings(converted, path)))
    protection.check_takes(path, converted, format, clients, settings.beside)
    staying, unusable = entries_of(clients[0]) if clients and settings.beside else ([], ())
    check = protection.check_beside(path)
    warnings = (*unusable, *registry.write(converted, path, writing, format, check, for_engine, staying))
    remarks = (f"{path}: {remark}" for take in takes for remark in settings.conversion.remarks(take, format))
    return Written(converted, (*warnings, *remarks, *unclosed, *settings.length_warnings(converted, path)))
