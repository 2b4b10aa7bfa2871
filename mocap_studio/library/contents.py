"""The takes of a library's file, each under the name that tells it from the file's others."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from mocap_studio.formats import registry
from mocap_studio.library.words import storable
from mocap_studio.model.names import free_name
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress
from mocap_studio.project.entry import Entry
from mocap_studio.project.file.archive import ProjectFile, is_project
from mocap_studio.project.file.store import Archive, Stored


def contents(path: Path, progress: Progress) -> dict[str, Callable[[], Take]]:
    """A project's takes are read one by one, when called for. The only take of any other file has the empty name."""
    named: list[tuple[str, Callable[[], Take]]]
    if is_project(path):
        entries = ProjectFile(path).open().entries
        for entry in entries:
            _let_go(entry)
        named = [(entry.name, partial(_present, entry, progress)) for entry in entries]
    else:
        takes = registry.read(path, progress=progress).takes
        named = [(take.name, partial(replace, take)) for take in takes]
        if len(named) == 1:
            return {"": named[0][1]}
    found: dict[str, Callable[[], Take]] = {}
    for name, read in named:
        found[free_name(storable(name) or "take", set(found))] = read
    return found


def _present(entry: Entry, progress: Progress) -> Take:
    try:
        return replace(entry.present.peek(progress), name=entry.name)
    finally:
        _let_go(entry)


def _let_go(entry: Entry) -> None:
    """Windows lets nobody rename, replace or delete a project while it is open here. The next read opens it again."""
    for slot in entry.slots:
        if isinstance(slot.fetch, Stored) and isinstance(slot.fetch.shelf, Archive):
            slot.fetch.shelf.close()
