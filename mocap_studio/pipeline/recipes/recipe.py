"""Recipes: steps and output settings as text, saved from a history and replayed on other takes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from mocap_studio.errors import FileError, MocapError, did_you_mean
from mocap_studio.formats import naming, registry
from mocap_studio.formats.atomic import atomic_write
from mocap_studio.formats.base import ReadOptions
from mocap_studio.formats.client_file import copies
from mocap_studio.formats.text.decoding import open_text
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core import steps
from mocap_studio.operations.core.base import Operation, Result
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.core.parameters import Parameter, parameters_of
from mocap_studio.pipeline.export.output import CONVERSIONS, format_or_project, preset_of
from mocap_studio.pipeline.recipes.references import Warn, files_named, resolved_step
from mocap_studio.progress import Progress, part, silent
from mocap_studio.project.entry import Entry
from mocap_studio.project.storage import located
from mocap_studio.wording import listed

VERSION = 1
EXTENSION = ".recipe"
SETTINGS = ("format", "preset", "name", "into", "beside", *CONVERSIONS)

_NO_VERDICTS = "Approvals and accepted findings are left out: they are of this take alone."
_HEADER = re.compile(r"mocap-studio\s+recipe\s+(\d{1,9})", re.IGNORECASE)
_SETTING = re.compile(r"([\w-]+)\s*[:=]\s*(.*)")
_QUOTED_OR_COMMENT = re.compile(r"""("[^"]*"|'[^']*')|(?<!\S)#.*""")


@dataclass(frozen=True)
class Line:
    number: int
    operation: str
    values: Mapping[str, Any]
    """Every parameter, and a library pose's data, so that the step means the same on another machine."""


@dataclass(frozen=True)
class Recipe:
    path: Path
    lines: tuple[Line, ...]
    settings: Mapping[str, Any] = field(default_factory=dict)
    verdicts: tuple[int, ...] = ()
    """The lines that would approve a take or accept a finding unseen, and are passed over."""

    def resolved(self, options: ReadOptions, warn: Warn) -> list[tuple[Operation, Selection]]:
        """The files of other takes are looked for from the recipe's folder."""
        if self.verdicts:
            where = f"line{'s' * (len(self.verdicts) > 1)} {listed(map(str, self.verdicts))}"
            warn(f"{self.path.name}, {where}: passed over, as a recipe approves no take and accepts no finding.")
        return [resolved_step(line.operation, line.values, options, warn, self.path.parent) for line in self.lines]

    def overruled(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The settings, with those of these values that are not None."""
        return {**self.settings, **{key: given[key] for key in SETTINGS if given.get(key) is not None}}

    def other_files(self) -> Iterator[Path]:
        """Those that the steps read."""
        for line in self.lines:
            yield from files_named(line.operation, line.values, self.path.parent)

    def replay(
        self, take: Take, options: ReadOptions = ReadOptions(), progress: Progress = silent
    ) -> tuple[list[Take], list[Result], list[str]]:
        """What the take becomes, the result of each step in turn, and the warnings."""
        from mocap_studio.operations.core import running  # late: `convert` reads recipes, but needs no operation

        takes, results, warnings = [take], list[Result](), list[str]()
        for done, (line, (operation, selection)) in enumerate(zip(self.lines, self.resolved(options, warnings.append))):
            stage = part(progress, done / len(self.lines), (done + 1) / len(self.lines))
            try:
                made = [running.run(operation, one, selection, stage) for one in takes]
            except MocapError as error:
                raise FileError(self.path.name, f"{operation.name}: {error}", line.number) from error
            warnings += [f"{operation.name}: {warning}" for result in made for warning in result.warnings]
            takes = [new for result in made for new in result.takes]
            results += made
        return takes, results, warnings


def check_name(pattern: str) -> None:
    name = naming.filled(pattern, "take", 1)
    if naming.safe_name(name) != name:
        raise MocapError(f'"{pattern}" cannot be the name of a file. Try {{take}}_clean.')


def read(path: Path) -> Recipe:
    lines, settings, empty = [], dict[str, Any](), True
    for number, text in _statements(path):
        empty = False
        try:
            if header := _HEADER.fullmatch(text):
                if int(header[1]) > VERSION:
                    raise MocapError(f"this is a recipe of version {header[1]}. It needs a newer Mocap Studio.")
            elif setting := _SETTING.fullmatch(text):
                if (key := setting[1].lower()) in settings:
                    raise MocapError(f"{key} is set twice.")
                settings[key] = _setting(key, setting[2].strip("\"'"), path.absolute().parent)
            else:
                lines.append(_step(number, text, path.absolute().parent))
        except MocapError as error:
            raise FileError(path, str(error)[:500], number) from error
    if empty:
        raise FileError(path, "holds no steps. Write one on each line, such as: smooth cutoff=6")
    verdicts = tuple(line.number for line in lines if steps.from_values(line.operation, line.values)[0].is_verdict)
    return Recipe(path.absolute(), tuple(line for line in lines if line.number not in verdicts), settings, verdicts)


def has_header(path: Path) -> bool:
    """As every recipe that was saved from a history has."""
    try:
        return any(_HEADER.fullmatch(text) for _, text in islice(_statements(path), 1))
    except FileError:
        return False


def _statements(path: Path) -> Iterator[tuple[int, str]]:
    try:
        with open_text(path) as source:
            while line := source.next_line():
                text = _QUOTED_OR_COMMENT.sub(lambda found: found[1] or "", line).strip().strip("\ufeff\x1a")
                if "\0" in text:
                    raise FileError(path, "is not a recipe: it is not text.")
                if text:
                    yield source.line, text
    except OSError as error:
        raise FileError.failed(path, "read", error) from error


def _setting(key: str, text: str, folder: Path) -> str | float | bool:
    if key not in SETTINGS:
        raise MocapError(f"{key} is no setting.{did_you_mean(key, SETTINGS) or ' There are: ' + ', '.join(SETTINGS)}")
    if not text:
        raise MocapError(f"{key} has no value.")
    value: str | float = {"units": text.lower(), "up": text.lower(), "order": text.upper()}.get(key, text)
    if key == "fps":
        try:
            value = float(text)
        except ValueError:
            raise MocapError(f"fps must be a number such as 29.97, not {text}.") from None
    elif key == "preset" and text.lower().endswith(".toml"):
        value = str(folder / text)
    elif key == "into":
        value = copies.located(text, folder)
    elif key == "beside":
        value = Parameter(key, bool, False, "").checked(text)
    elif key == "format":
        format_or_project(text)
    elif key == "name":
        check_name(text)
    preset_of({key: value})
    return value


def _step(number: int, text: str, folder: Path) -> Line:
    operation, selection = resolved_step(*steps.split(text), ReadOptions(), lambda warning: None, folder)
    line = Line(number, operation.name, steps.to_values(operation, selection))
    for name in _other_takes(line):
        if not (file := located(name, folder)[0]).is_file():
            raise MocapError(f"{operation.name} needs the take {file}, and there is no such file.")
    return line


def _other_takes(line: Line) -> list[str]:
    return [other.name for other in steps.other_takes(steps.from_values(line.operation, line.values)[0])]


def save(take: Take, path: Path, entries: Sequence[Entry] = (), project: Path | None = None) -> list[str]:
    """Writes the take's history, and returns warnings. entries, project: where the takes that its steps name are."""
    if not take.history:
        raise MocapError(f"{take.name} has not been edited, so there are no steps to save.")
    from mocap_studio.operations.reviewing.annotations import Unaccept  # late, as in `replay`

    warnings: list[str] = []

    def as_file(name: str) -> OtherTake:
        entry = next((entry for entry in entries if entry.name == name), None)
        if entry and entry.source and not entry.edited and len(registry.take_names(entry.source.path)) == 1:
            return OtherTake(str(entry.source.path))
        if entry and project:
            return OtherTake(f"{project.absolute()}#{name}")
        if located(name, Path())[0].is_file():
            return OtherTake(str(Path(name).expanduser().absolute()))
        warnings.append(f"The take {name} is in no file. Export it, and put its path in the recipe.")
        return OtherTake(name)

    lines = [f"mocap-studio recipe {VERSION}", f"# The history of {' '.join(take.name.split())}", ""]
    for step in filter(lambda step: step.in_effect, take.history):
        operation, selection = steps.from_values(step.operation, step.parameters)
        if operation.is_verdict or isinstance(operation, Unaccept):
            warnings += [] if _NO_VERDICTS in warnings else [_NO_VERDICTS]
            continue
        if any(one.step and getattr(operation, one.name) for one in parameters_of(type(operation))):
            warnings.append(f"{step.label} names a step by its number. See that it means the same in the recipe.")
        lines.append(steps.to_text(steps.bound(operation, as_file), selection))
        if "\n" in lines[-1] or "\r" in lines[-1]:
            raise MocapError(f"{step.label} has a line break in a value, which a recipe cannot hold.")
    with atomic_write(path) as stream:
        stream.write("\n".join([*lines, ""]).encode("utf-8", "replace"))
    return warnings
