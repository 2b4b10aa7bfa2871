"""Takes from any file, and into a project file, without a window."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats import registry
from mocap_studio.formats.base import Reading, ReadOptions, Summary
from mocap_studio.model.names import free_name
from mocap_studio.model.take import Take, new_id
from mocap_studio.progress import Progress, part, silent
from mocap_studio.project.document import Document
from mocap_studio.project.entry import Entry, Slot
from mocap_studio.project.file.archive import ProjectFile, is_project
from mocap_studio.project.file.manifest import Snapshot
from mocap_studio.project.shot_list.shots import ShotList
from mocap_studio.project.source import stamp_of


def read_takes(path: Path, options: ReadOptions = ReadOptions(), progress: Progress = silent) -> Reading:
    """Of a project, the present state of every take."""
    if not is_project(path):
        return registry.read(path, options, progress)
    entries = ProjectFile(path).open().entries
    if not entries:
        raise FileError(path, "holds no takes.")
    takes = tuple(
        registry.overruled(entry.load(part(progress, number / len(entries), (number + 1) / len(entries))), options)
        for number, entry in enumerate(entries)
    )
    return Reading(takes, tuple(warning for entry in entries if entry.source for warning in entry.source.warnings))


def write_project(
    takes: Sequence[Take],
    path: Path,
    progress: Progress = silent,
    originals: Sequence[Take] | None = None,
    shots: ShotList | None = None,
) -> tuple[str, ...]:
    """All or nothing. Returns warnings. originals: for each take the capture that it came from."""
    entries, names, ids = [], set[str](), set[str]()
    for take, original in zip(takes, originals or takes, strict=True):
        entry = _entry(take, original)
        entry.name, entry.id = free_name(take.name, names), new_id() if take.id in ids else take.id
        names.add(entry.name)
        ids.add(entry.id)
        entries.append(entry)
    project = ProjectFile(path, stamp_of(path))
    try:
        return project.save(Snapshot.of(Document(entries, shots=shots)), progress)
    finally:
        project.close()


def _entry(take: Take, original: Take) -> Entry:
    entry = Entry.holding(original)
    if take is original:
        return entry
    return replace(entry, present=Slot(_timed_by(original, take)), summary=Summary.of(take))


def _timed_by(original: Take, take: Take) -> Take:
    """Where the original was itself cut from a capture, the take's frames must point into it, not into that."""
    if original.capture_frames is None or take.capture_frames is None:
        return take
    order = np.argsort(original.capture_frames)[: np.isfinite(original.capture_frames).sum()]
    frames = np.interp(take.capture_frames, original.capture_frames[order], order) if len(order) else None
    return replace(take, capture_frames=frames)
