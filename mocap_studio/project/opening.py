"""Files and folders become entries, which are read later."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from mocap_studio.errors import FileError, MocapError
from mocap_studio.formats import registry
from mocap_studio.formats.base import ReadOptions
from mocap_studio.progress import Progress, counted, silent
from mocap_studio.project.document import Document
from mocap_studio.project.entry import Entry
from mocap_studio.project.file.archive import EXTENSION, ProjectFile, is_project
from mocap_studio.project.source import Source, identity, stamp_of


@dataclass
class Listing:
    entries: list[Entry] = field(default_factory=list)
    already_open: list[Entry] = field(default_factory=list)
    opened: list[Path] = field(default_factory=list)
    """Those of the paths asked for that gave a take."""
    problems: list[str] = field(default_factory=list)


def natural_key(name: str) -> list[str | int]:
    """take2 comes before take10."""
    return [int(piece) if index % 2 else piece for index, piece in enumerate(re.split(r"([0-9]+)", name.casefold()))]


def list_takes(
    paths: Sequence[Path], options: ReadOptions, present: Sequence[Entry] = (), progress: Progress = silent
) -> Listing:
    """present: the entries that are open. A file is opened again only if it has changed since it was read."""
    listing, seen = Listing(), set[str]()
    known = {(identity(entry.source.path), entry.source.index): entry for entry in present if entry.source}
    for path in counted([Path(os.path.abspath(path)) for path in paths], progress):  # noqa: PTH100  (keeps links)
        if stamp_of(path) is None:
            listing.problems.append(f"{path}: there is no such file or folder.")
            continue
        files = _in_folder(path, listing.problems, progress) if path.is_dir() else [path]
        if files:
            listing.opened.append(path)
        else:
            listing.problems.append(f"{path}: holds no takes ({', '.join(registry.readable_extensions())}).")
        for file in files:
            if (key := identity(file)) not in seen:
                seen.add(key)
                progress(0)
                if is_project(file):
                    _list_project(file, listing, present)
                    continue
                for index, entry in enumerate(_entries_of(file, options)):
                    if (key, index) in known and _is_current(known[key, index].source):
                        listing.already_open.append(known[key, index])
                    else:
                        listing.entries.append(entry)
    return listing


def take_files(paths: Sequence[Path]) -> tuple[list[Path], list[str]]:
    """These files and the takes in these folders, each once and spelt as given, and what was wrong with folders."""
    files: dict[str, Path] = {}
    problems: list[str] = []
    for path in paths:
        found = _in_folder(path, problems, silent) if os.path.isdir(path) else [path]  # noqa: PTH112
        if not found:
            problems.append(f"{path}: holds no takes ({', '.join(registry.readable_extensions())}).")
        for file in found:
            files.setdefault(identity(file), file)
    return list(files.values()), problems


def _in_folder(top: Path, problems: list[str], progress: Progress) -> list[Path]:
    """Its takes; or if it has none, its projects, as a batch leaves them."""
    return list(files_in(top, problems, progress)) or list(files_in(top, [], progress, (EXTENSION,)))


def _list_project(file: Path, listing: Listing, present: Sequence[Entry]) -> None:
    """Its takes join the open project, with their edits."""
    project, known = ProjectFile(file), {entry.id: entry for entry in (*present, *listing.entries)}
    try:
        entries = project.open().entries
    except MocapError as error:
        listing.problems.append(str(error))
        return
    project.let_go()
    listing.already_open += [known[entry.id] for entry in entries if entry.id in known]
    listing.entries += [entry for entry in entries if entry.id not in known]


def _entries_of(file: Path, options: ReadOptions) -> list[Entry]:
    try:
        names = registry.take_names(file, options)
    except MocapError:  # it is listed, and says what is wrong when it is chosen
        names = ()
    if len(names) < 2:
        return [Entry.referring(Source(file, options))]
    entries = (Entry.referring(Source(file, options, index=index)) for index in range(len(names)))
    return [replace(entry, name=f"{file.stem}_{name}") for entry, name in zip(entries, names)]


def is_placeholder(document: Document) -> bool:
    """Whether it holds only an untouched take that came from nowhere: the demo."""
    if len(document.entries) != 1 or document.path is not None or document.modified:
        return False
    return document.entries[0].source is None and not document.entries[0].has_edits


def _is_current(source: Source | None) -> bool:
    return source is not None and (source.checksum is None or source.intact())


def files_in(top: Path, problems: list[str], progress: Progress, extensions: tuple[str, ...] = ()) -> Iterator[Path]:
    extensions = extensions or tuple(one for one in registry.readable_extensions() if one != ".asf")  # no motion
    visited = set[str]()

    def unreadable(error: OSError) -> None:
        problems.append(str(FileError.failed(error.filename, "read", error)))

    for folder, folders, names in os.walk(top, onerror=unreadable, followlinks=True):
        progress(0)
        if (key := identity(Path(folder))) in visited:
            folders.clear()
            continue
        visited.add(key)
        folders[:] = sorted((name for name in folders if not name.startswith(".")), key=natural_key)
        takes = [Path(folder, name) for name in names if not name.startswith(".") and name.lower().endswith(extensions)]
        yield from sorted(takes, key=lambda path: natural_key(path.stem))
