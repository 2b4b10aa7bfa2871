"""Takes from any file, and into a project file, without a window."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from mocap_studio.algorithms.sequence.sources import same_source
from mocap_studio.errors import FileError, MocapError, did_you_mean
from mocap_studio.formats import registry
from mocap_studio.formats.base import Reading, ReadOptions, Summary
from mocap_studio.model.names import free_name
from mocap_studio.model.take import Take, new_id
from mocap_studio.progress import Progress, part, silent
from mocap_studio.project.document import Document
from mocap_studio.project.entry import Entry
from mocap_studio.project.file.archive import ProjectFile, is_project
from mocap_studio.project.file.manifest import Snapshot
from mocap_studio.project.origins import KeptOrigin
from mocap_studio.project.shot_list.shots import ShotList
from mocap_studio.project.slot import Slot
from mocap_studio.project.source import Source, same_file, stamp_of


def read_from(take: Take, path: Path) -> KeptOrigin | None:
    """Its origin, if it is a take of this file."""
    origin = take.origin
    return origin if isinstance(origin, KeptOrigin) and origin.read_from and same_file(origin.read_from, path) else None


def read_with(path: Path, options: ReadOptions = ReadOptions()) -> list[Path]:
    """The file, and all that its takes are read from: a project's sources, a skeleton, a buffer."""
    if not is_project(path):
        return registry.files_read(path, options)
    try:
        sources = {
            (entry.source.path, entry.source.options) for entry in ProjectFile(path).open().entries if entry.source
        }
    except MocapError:  # reading it says what is wrong
        sources = set()
    return [path, *sorted({file for source in sources for file in registry.files_read(*source)})]


def located(text: str, folder: Path) -> tuple[Path, str | None]:
    """`shoot.mocap#walk` names one take of a file that holds several."""
    path = folder / Path(text).expanduser()
    if "#" in text and not path.exists():
        return folder / Path(text.rpartition("#")[0]).expanduser(), text.rpartition("#")[2]
    return path, None


def read_one(path: Path, name: str | None, options: ReadOptions = ReadOptions(), rig: bool = False) -> Reading:
    """For a step that names a take. rig: any take of one character will do."""
    reading = read_takes(path, options, name=name)
    found = reading.takes
    # Clips may differ in their channels, but a project's performers differ in their bones.
    bodies = {tuple((j.name, j.parent, j.offset) for j in take.skeleton.joints) for take in found}
    if len(found) > 1 and not (rig and len(bodies) == 1):
        raise FileError(path, f"holds {len(found)} takes. Name one, as in {path.name}#{found[0].name}.")
    return replace(reading, takes=found[:1])


def read_takes(
    path: Path, options: ReadOptions = ReadOptions(), progress: Progress = silent, name: str | None = None
) -> Reading:
    """Those of that name, or all; never none. Of a project: the present state of each take that can be read."""
    if is_project(path):
        return _read_project(path, options, progress, name)
    stamp, reading, file = stamp_of(path), registry.read(path, options, progress), path.absolute()
    slots = map(Slot, reading.takes)
    takes = (
        replace(take, origin=KeptOrigin(slot.peek, slot, Source(file, options, index=index), None, file, stamp))
        for index, (take, slot) in enumerate(zip(reading.takes, slots))
    )
    _check_name(name, [take.name for take in reading.takes], path)
    return replace(reading, takes=tuple(take for take in takes if name in (None, take.name)))


def _read_project(path: Path, options: ReadOptions, progress: Progress, name: str | None) -> Reading:
    project = ProjectFile(path)
    entries = every = project.open().entries
    _check_name(name, [entry.name for entry in entries], path)
    entries = [entry for entry in entries if name in (None, entry.name)]
    takes, errors = [], dict[str, FileError]()
    for number, entry in enumerate(entries):
        try:
            take = entry.load(part(progress, number / len(entries), (number + 1) / len(entries)))
        except FileError as error:
            errors[entry.name] = error
            continue
        original, sibling = partial(_peeked, project, entry.original.peek), partial(_sibling, project, every)
        origin = KeptOrigin(original, entry.original, entry.source, sibling, project.path)
        takes.append(replace(registry.overruled(take, options), origin=origin))
    project.let_go()
    if not takes:
        raise next(iter(errors.values()))
    unread = {name: str(error) for name, error in errors.items()}
    return Reading(tuple(takes), tuple(text for one in entries if one.source for text in one.source.warnings), unread)


def _sibling(project: ProjectFile, entries: Sequence[Entry], name: str) -> Take | None:
    return next((_peeked(project, entry.peek) for entry in entries if entry.name == name), None)


def _peeked(project: ProjectFile, peek: Callable[[], Take]) -> Take:
    """A script may keep takes of more projects than it can keep files open."""
    try:
        return peek()
    finally:
        project.let_go()


def _check_name(name: str | None, names: Sequence[str], path: Path) -> None:
    if not names:
        raise FileError(path, "holds no takes.")
    if name is not None and name not in names:
        hint = did_you_mean(name, names) or f" It has {', '.join(names)}."
        raise FileError(path, f"has no take named {name}.{hint}")


def write_project(
    takes: Sequence[Take],
    path: Path,
    progress: Progress = silent,
    shots: ShotList | None = None,
    home: Path | None = None,
    unread: Sequence[Entry] = (),
) -> tuple[str, ...]:
    """All or nothing. Returns warnings. home: the folder that it will be moved to. unread: references to keep."""
    document, warnings = Document(shots=shots), list[str]()
    for take in takes:
        _add(document, _entry(take, warnings), take.id)
    for entry in unread:
        _add(document, entry, entry.id)
    return (*warnings, *_saved(ProjectFile(path, stamp_of(path)), document, progress, True, home))


def update_project(takes: Sequence[Take], path: Path, progress: Progress = silent) -> tuple[str, ...]:
    """As an edit in the window: a take of the project gets its new state, others are added, and the rest stays."""
    project, warnings = ProjectFile(path), list[str]()
    document = project.open()
    places = {entry.id: place for place, entry in enumerate(document.entries)}
    for take in takes:
        place = places.pop(take.id, None) if read_from(take, path) else None
        old, new = None if place is None else document.entries[place], _entry(take, warnings)
        if place is None or old is None or (old.is_sequence and take.sequence is None):
            _add(document, new, new_id())
            continue
        if old.summary is None or old.summary.frames == take.frames:
            new = replace(new, playhead=old.playhead, range=old.range)
        name = free_name(take.name, {entry.name for entry in document.entries if entry is not old})
        document.entries[place] = replace(new, name=name, id=old.id, embedded=old.embedded)
        if document.current is old:
            document.current = document.entries[place]
    return (*warnings, *_saved(project, document, progress, scripted=False))


def _add(document: Document, entry: Entry, wanted_id: str) -> None:
    entry.name = free_name(entry.name, {other.name for other in document.entries})
    entry.id = new_id() if any(other.id == wanted_id for other in document.entries) else wanted_id
    document.entries.append(entry)
    document.current = document.current or entry


def _saved(
    project: ProjectFile, document: Document, progress: Progress, scripted: bool, home: Path | None = None
) -> tuple[str, ...]:
    try:
        return project.save(Snapshot.of(document), progress, scripted=scripted, home=home)
    finally:
        project.let_go()
        project.close()


def _entry(take: Take, warnings: list[str]) -> Entry:
    """With its original and source, where its steps lead from those to it."""
    alone = Entry.holding(take)
    if take.origin is None:
        return alone
    try:
        original = replace(take.origin.load(), name=take.name, id=take.id)
    except FileError as error:
        warnings.append(f"{take.name} is saved without its original. {error}")
        return alone
    source = take.origin.known_source() if isinstance(take.origin, KeptOrigin) else None
    entry = replace(Entry.holding(original), source=source and replace(source), embedded=True)
    if len(take.history) > len(original.history):
        return replace(entry, present=Slot(_timed_by(original, take)), summary=Summary.of(take))
    return entry if same_source(take, original) else alone


def _timed_by(original: Take, take: Take) -> Take:
    """Where the original was itself cut from a capture, the take's frames must point into it, not into that."""
    if original.capture_frames is None or take.capture_frames is None:
        return take
    order = np.argsort(original.capture_frames)[: np.isfinite(original.capture_frames).sum()]
    frames = np.interp(take.capture_frames, original.capture_frames[order], order) if len(order) else None
    return replace(take, capture_frames=frames)
