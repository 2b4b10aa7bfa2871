"""Finding source files again."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from operator import eq
from pathlib import Path, PureWindowsPath

from mocap_studio.formats import registry
from mocap_studio.progress import Progress, counted, silent
from mocap_studio.project.document import Change, Document
from mocap_studio.project.entry import Entry
from mocap_studio.project.slot import Slot
from mocap_studio.project.source import Source, stamp_of
from mocap_studio.project.undo import UndoHistory


def mark_missing(entries: Sequence[Entry]) -> list[Entry]:
    """Those that are only a reference to a file that is not there. Each gets its `problem`."""
    missing = []
    for entry in entries:
        if entry.source and entry.present.fetch == entry.source.read and stamp_of(entry.source.path) is None:
            entry.problem = f"{entry.source.path}: is no longer there. Use File › Relink to find it."
            missing.append(entry)
    return missing


def find_moved(entry: Entry, path: Path, others: Sequence[Entry], progress: Progress = silent) -> dict[Entry, Path]:
    """If `path` is the entry's source, by its checksum: it, and every other missing source that moved along."""
    assert entry.source is not None
    registry.format_of(path)  # says what is wrong with a file that is no take
    if not replace(entry.source, path=path).intact(progress):
        return {}
    found = {entry: path}
    for other in counted(others, progress):
        if other is not entry and other.source and stamp_of(other.source.path) is None:
            for place in _places(other.source.path, entry.source.path, path):
                if replace(other.source, path=place).intact():
                    found[other] = place
                    break
    return found


def relink(document: Document, found: Mapping[Entry, Path]) -> None:
    for entry, path in found.items():
        assert entry.source is not None
        entry.source.path = path
        _changed(document, entry)


def replace_source(document: Document, entry: Entry, path: Path, skeleton: Path | None = None) -> None:
    """An unedited take becomes whatever that file holds."""
    assert entry.source is not None and not entry.edited
    options = replace(entry.source.options, skeleton=skeleton or entry.source.options.skeleton)
    read_again(document, entry, Source(path, options, index=entry.source.index))


def read_again(document: Document, entry: Entry, source: Source) -> None:
    """An unedited take becomes what this source gives."""
    entry.source = source
    entry.original = entry.present = Slot(fetch=entry.source.read)
    entry.summary, entry.undo, entry.playhead, entry.range = None, UndoHistory(), 0, (None, None)
    _changed(document, entry)


def _changed(document: Document, entry: Entry) -> None:
    entry.problem, entry.revision = "", document.new_action()
    document.notify(Change.TAKE, entry)


def _places(missing: Path, before: Path, after: Path) -> list[Path]:
    """Where it would be had it moved as the other did, or into the same folder. Either system's separators do."""
    parts, anchor = PureWindowsPath(missing).parts, PureWindowsPath(before).parts[:-1]
    shared = sum(takewhile(bool, map(eq, parts[:-1], anchor)))
    along = after.parent.joinpath(*[".."] * (len(anchor) - shared), *parts[shared:])
    return [Path(os.path.normpath(along)), after.with_name(parts[-1])]
