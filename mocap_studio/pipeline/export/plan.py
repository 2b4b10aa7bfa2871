"""What an export would write, worked out before anything is."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from mocap_studio.errors import FileError, MocapError
from mocap_studio.formats import naming, registry
from mocap_studio.formats.base import Format
from mocap_studio.formats.client_file import copies
from mocap_studio.formats.sidecar import document as sidecar
from mocap_studio.maths.spans import Span
from mocap_studio.model.channels import FILLED
from mocap_studio.model.take import Take
from mocap_studio.pipeline.export.contents import other_contents
from mocap_studio.pipeline.export.conversion import Conversion
from mocap_studio.pipeline.export.replacing import would_lose
from mocap_studio.progress import Progress, counted, silent
from mocap_studio.project.document import Document
from mocap_studio.project.entry import Entry
from mocap_studio.project.slot import Slot
from mocap_studio.project.source import Stamp, identity, stamp_of
from mocap_studio.shots.file_names import ShotNames

Portion = Literal["whole", "range", "clips"]
ADVICE = "Choose another folder or name."
_SEEN_AT_A_GLANCE = frozenset({"skeleton", "hierarchy", "rotations", "markers"})


@dataclass(frozen=True)
class ExportSettings:
    folder: Path
    format: Format
    pattern: str = "{take}"
    """Without {clip}, a clip's {take} is the take's name and its own."""
    portion: Portion = "whole"
    conversion: Conversion = field(default_factory=Conversion)
    notes: tuple[str, ...] = ()
    """The preset's."""
    into: str = ""
    """A file whose copies get the motion, or `copies.CHARACTER`: a take whose own will not do is then written bare."""
    beside: bool = False
    """Those copies keep the clips that they have."""


@dataclass(frozen=True)
class PlannedFile:
    entry: Entry
    path: Path
    span: Span | None = None
    clip: str = ""
    replaces: bool = False
    conflict: str = ""
    """Why this file must not be written."""
    beside: tuple[Path, ...] = ()
    """The files that come with it."""
    replaces_beside: tuple[Path, ...] = ()
    client: Path | None = None
    """The file that it is a copy of."""


@dataclass(frozen=True)
class Plan:
    settings: ExportSettings
    outputs: tuple[PlannedFile, ...]
    skipped: tuple[tuple[str, str], ...]
    """The name of each take that gives no file, and why."""
    notes: tuple[str, ...]
    """What the format drops, and what the conversion rests on."""

    @property
    def files(self) -> dict[Path, list[PlannedFile]]:
        files: dict[Path, list[PlannedFile]] = {}
        for output in self.outputs:
            files.setdefault(output.path, []).append(output)
        return files

    @property
    def replaced(self) -> set[Path]:
        return {path for one in self.outputs for path in (*([one.path] if one.replaces else []), *one.replaces_beside)}

    @property
    def obstacle(self) -> str:
        """Why it cannot be carried out; empty if it can."""
        if not self.outputs:
            return "There is nothing to export."
        return next((f"{output.path.name} {output.conflict}" for output in self.outputs if output.conflict), "")


class Planner:
    """Holds a document's takes as they were when it was made, so that it can work on any thread."""

    def __init__(self, document: Document) -> None:
        self._entries = {entry: replace(entry) for entry in document.entries}
        self._sources = {(e.source.path, e.source.options) for e in document.every_entry() if e.source}
        self._shots = ShotNames(document.shots)
        self._protected: set[str] | None = None
        self._outlines: dict[Slot, Take] = {}
        self._contents: dict[tuple[Path, Stamp | None], Sequence[str]] = {}

    def plan(self, entries: Sequence[Entry], settings: ExportSettings, progress: Progress = silent) -> Plan:
        if stamp_of(settings.folder) and not settings.folder.is_dir():
            raise MocapError(f"{settings.folder} is a file, not a folder.")
        if settings.into:
            copies.writing_into(settings.format, settings.into, settings.beside)
        self._shots.check(settings.pattern)
        outputs: list[PlannedFile] = []
        characters = {_key(file) for file in copies.named_files(settings.into)}
        skipped, notes, guesses = [], list[str](), list[str]()
        for entry in counted([self._entries[entry] for entry in entries], progress):
            try:
                named = replace(settings, pattern=self._shots.for_take(settings.pattern, entry.name))
                take = self._outline(entry, progress)
                if not registry.can_hold(take, settings.format):
                    raise MocapError(f"{settings.format.name} can hold nothing of it.")
                cuts = _cuts(entry, take, settings.portion)
            except MocapError as error:
                skipped.append((entry.name, _briefly(error)))
                continue
            client = _client(take, settings, notes.append)
            characters |= {_key(Path(take.media.character))} if take.media.character else set()
            notes += _losses(take, settings, client)
            if take.space.guessed:
                guesses.append(str(take.space))
            for clip, span in cuts:
                path = output_path(named, entry.name, clip, len(outputs) + 1)
                beside = _files_beside(take, path, settings, client)
                outputs.append(PlannedFile(entry, path, span, clip, beside=beside, client=client))
        if self._protected is None:
            self._protected = {_key(file) for source in self._sources for file in registry.files_read(*source)}
        checked = _checked(
            outputs,
            self._protected,
            characters,
            shared="takes" in settings.format.holds and "{" not in settings.pattern,
        )
        checked = tuple(replace(one, conflict=one.conflict or self._surplus(one)) for one in checked)
        notes = [*settings.notes, *notes, *_guess_notes(guesses, settings.conversion)]
        return Plan(settings, checked, tuple(skipped), tuple(dict.fromkeys(notes)))

    def _surplus(self, output: PlannedFile) -> str:
        """A mesh in the way shows in the plan. The rest of `Protection` needs whole takes, and is told on writing."""
        if not output.replaces:
            return ""
        kept = self._other_contents(output.client) if output.client else ()
        lost = [thing for thing in self._other_contents(output.path) if thing not in kept]
        return f"{would_lose(lost)} {ADVICE}" if lost else ""

    def _other_contents(self, path: Path) -> Sequence[str]:
        if (key := (path, stamp_of(path))) not in self._contents:
            self._contents[key] = other_contents(path)
        return self._contents[key]

    def _outline(self, entry: Entry, progress: Progress) -> Take:
        """The take without its bulk. A source file is only glanced at, where that tells enough."""
        slot, source = entry.present, entry.source
        if slot not in self._outlines:
            unread = source and slot.take is None and slot.fetch == source.read and not sidecar.exists(source.path)
            if source and unread and registry.format_of(source.path).holds <= _SEEN_AT_A_GLANCE:
                glance = source.glance()
                take = replace(glance.sample, frames=glance.summary.frames)
            else:
                take = slot.peek(progress)
            stubs = {channel: samples.min(keepdims=True) for channel, samples in take.non_joint_curves.items()}
            stubs |= {channel: take.curves[channel].max(keepdims=True) for channel in stubs if channel.kind == FILLED}
            analog = take.analog and replace(take.analog, values=take.analog.values[:, :1].copy())
            self._outlines[slot] = replace(take, curves=stubs, analog=analog)
        return self._outlines[slot]


def _briefly(error: MocapError) -> str:
    return str(FileError(error.path.name, error.cause, error.line) if isinstance(error, FileError) else error)


def _cuts(entry: Entry, take: Take, portion: Portion) -> list[tuple[str, Span | None]]:
    if portion == "whole":
        return [("", None)]
    if portion == "clips":
        if not take.ranges:
            raise MocapError("It has no named ranges.")
        return [(named.name, (named.start, named.end)) for named in take.ranges]
    start, end = entry.range
    if start is None and end is None:
        raise MocapError("It has no selected range.")
    last = take.frames - 1
    return [("", (min(start or 0, last), last if end is None else min(end, last)))]


def output_path(settings: ExportSettings, take: str, clip: str, index: int) -> Path:
    pattern = settings.pattern.strip()
    if "{clip}" in pattern:
        pattern = naming.with_fields(pattern, {"clip": clip})
    elif clip:
        take = f"{take}_{clip}"
    name = naming.filled(pattern, take, index)
    if not name or naming.safe_name(name) != name:
        raise MocapError(f'"{name}" cannot be the name of a file.' if name else "The files need a name: try {take}.")
    typed = name.lower().endswith(settings.format.extensions)
    return settings.folder / (name if typed else name + settings.format.extensions[0])


def _client(take: Take, settings: ExportSettings, note: Callable[[str], None]) -> Path | None:
    if settings.into == copies.CHARACTER and not take.media.character:
        note("Takes that have no character are written without a mesh.")
    elif settings.into:
        try:
            return copies.client_of(take, settings.into, settings.format)
        except MocapError as error:
            note(f"Written without the character. {_briefly(error)}")
    return None


def format_of(settings: ExportSettings, client: Path | None) -> Format:
    return copies.writing_into(settings.format, str(client)) if client else settings.format


def _files_beside(take: Take, path: Path, settings: ExportSettings, client: Path | None) -> tuple[Path, ...]:
    files = registry.files_beside(take, path, settings.format, settings.conversion.engine)
    inherited = [sidecar.path_of(path)] if settings.beside and client and sidecar.exists(client) else []
    return tuple(dict.fromkeys([*files, *inherited]))


def _losses(take: Take, settings: ExportSettings, client: Path | None) -> tuple[str, ...]:
    take = replace(take, keys={}) if settings.conversion.bake_keys else take
    take = replace(take, ranges=()) if settings.portion == "clips" else take
    return registry.losses(take, format_of(settings, client), settings.conversion.engine)


def _guess_notes(guesses: list[str], conversion: Conversion) -> list[str]:
    """One at most, so that they do not crowd out what the format drops."""
    if not guesses or not (conversion.units or conversion.up):
        return []
    start = guesses[0] if len(set(guesses)) == 1 else f"guessed units and axes in {len(guesses)} takes"
    return [f"The conversion starts from {start}."]


def _key(path: Path) -> str:
    """Names that differ only in case collide too: they do on most disks that the files will travel to."""
    return identity(path).casefold()


def _checked(
    outputs: list[PlannedFile], protected: set[str], characters: set[str], shared: bool
) -> tuple[PlannedFile, ...]:
    """shared: the takes are meant to go into one file."""
    keys = {path: _key(path) for output in outputs for path in (output.path, *output.beside)}
    uses = Counter(keys[path] for output in outputs for path in (output.path, *output.beside))
    clients = defaultdict[Path, set[Path | None]](set)
    for output in outputs:
        clients[output.path].add(output.client)

    def conflict(output: PlannedFile) -> str:
        for path in (output.path, *output.beside):
            which = "" if path == output.path else f"comes with {path.name}, which "
            if keys[path] in protected:
                return f"{which}is the source of a take. {ADVICE}"
            if keys[path] in characters:
                return f"{which}is the file of a character. {ADVICE}"
            if shared and len(clients[path]) > 1:
                return "would get takes of different characters. Add {take} or {index} to the name."
            if uses[keys[path]] > 1 and not shared:
                return f"{which}would be written more than once. Add {{take}} or {{index}} to the name."
        return ""

    return tuple(
        replace(
            output,
            replaces=stamp_of(output.path) is not None,
            replaces_beside=tuple(path for path in output.beside if stamp_of(path) is not None),
            conflict=conflict(output),
        )
        for output in outputs
    )
