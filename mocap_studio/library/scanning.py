"""Which files the library's folders hold now."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from mocap_studio.errors import system_cause
from mocap_studio.formats import registry
from mocap_studio.library import sidecar
from mocap_studio.library.words import storable
from mocap_studio.progress import Progress
from mocap_studio.project.file.archive import EXTENSION

_SKELETON = ".asf"
_BINS = ("$recycle.bin", "#recycle", "#snapshot", "@eadir", "__macosx", "system volume information", "lost+found")


@dataclass(frozen=True)
class Seen:
    stamp: str
    """Differs once the file has changed."""
    about_stamp: str
    """The same for its sidecar; empty without one."""
    place: str
    """The folders that it lies in, from the library's folder down."""
    day: str


@dataclass
class Scan:
    files: dict[str, Seen] = field(default_factory=dict)
    out_of_reach: list[str] = field(default_factory=list)
    """Folders of which nothing can be said now."""
    empty: list[str] = field(default_factory=list)
    """Library folders with nothing in them: emptied, or a share that is not mounted."""
    problems: list[str] = field(default_factory=list)


def is_within(path: str | Path, folders: Sequence[str | Path]) -> bool:
    return any(f"{path}{os.sep}".startswith(f"{str(folder).rstrip(os.sep)}{os.sep}") for folder in folders)


def identity_of(folder: str | Path) -> str:
    """A mount point has another while its share is mounted."""
    try:
        status = Path(folder).stat()
    except OSError:
        return ""
    return f"{status.st_dev}:{status.st_ino}"


def scanned(folders: Sequence[Path], progress: Progress) -> Scan:
    """Links are not followed, so that the library holds nothing from outside its folders."""
    scan = Scan()
    pending = [(str(folder), folder.name) for folder in sorted(folders, reverse=True)]
    tops, visited = {folder for folder, _ in pending}, set[str]()
    while pending:
        folder, place = pending.pop()
        if folder in visited:
            continue
        visited.add(folder)
        progress(0)
        try:
            entries = _entries(folder)
            if folder in tops and not entries:
                scan.empty.append(folder)
            scan.files |= _takes_among(entries, place)
            for name, entry in entries.items():
                if entry.is_dir(follow_symlinks=False):
                    pending.append((entry.path, f"{place}/{name}"))
                elif entry.is_symlink() and _leads_away(entry.path, folders):
                    scan.problems.append(f"{entry.path}: is a link out of the library. Add the folder it leads to.")
        except OSError as error:
            scan.out_of_reach.append(folder)
            scan.problems.append(f"{folder}: cannot be reached: {system_cause(error)}. Its takes stay listed.")
    return scan


def seen_now(file: Path, top: Path) -> Seen | None:
    place = "/".join([top.name, *file.parent.relative_to(top).parts])
    try:
        return _takes_among(_entries(str(file.parent)), place).get(str(file))
    except OSError:
        return None


def stamp_now(file: Path) -> str:
    """Differs once the motion may have changed, without waiting for a scan. Empty if the file is out of reach."""
    if file.suffix.lower() == ".amc":  # or its skeleton
        seen = seen_now(file, file.parent)
        return seen.stamp if seen else ""
    return _stamp(file) if os.access(file, os.F_OK) else ""


def _entries(folder: str) -> dict[str, os.DirEntry[str]]:
    with os.scandir(folder) as listing:
        return {one.name: one for one in listing if not one.name.startswith(".") and one.name.lower() not in _BINS}


def _extensions() -> tuple[str, ...]:
    return tuple({*registry.readable_extensions(), EXTENSION} - {_SKELETON})


def _leads_away(link: str, folders: Sequence[Path]) -> bool:
    to_takes = link.lower().endswith(_extensions()) or os.path.isdir(link)  # noqa: PTH112  (never raises)
    return to_takes and not is_within(os.path.realpath(link), folders)


def _takes_among(entries: dict[str, os.DirEntry[str]], place: str) -> dict[str, Seen]:
    skeletons = sorted(_stamp(entry) for name, entry in entries.items() if name.lower().endswith(_SKELETON))
    extensions, takes = _extensions(), {}
    for name, entry in entries.items():
        if name.lower().endswith(extensions) and entry.is_file(follow_symlinks=False) and (stamp := _stamp(entry)):
            stamp = " ".join([stamp, *skeletons]) if name.lower().endswith(".amc") else stamp
            about = _stamp(entries.get(name + sidecar.SUFFIX))
            takes[entry.path] = Seen(stamp, about, storable(place), _day(entry.stat().st_mtime))
    return takes


def _stamp(entry: os.DirEntry[str] | Path | None) -> str:
    try:
        return f"{entry.stat().st_size}:{entry.stat().st_mtime_ns}" if entry else ""
    except FileNotFoundError:
        return ""


def _day(seconds: float) -> str:
    try:
        return date.fromtimestamp(seconds).isoformat()
    except (OSError, OverflowError, ValueError):
        return ""
