"""Which files the library's folders hold now."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from mocap_studio.formats import registry
from mocap_studio.progress import Progress
from mocap_studio.workspace.library import sidecar
from mocap_studio.workspace.library.words import storable
from mocap_studio.workspace.project.file import EXTENSION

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
    """Library folders with nothing at all in them, which is how a share looks that is not mounted."""
    problems: list[str] = field(default_factory=list)


def is_within(path: str | Path, folders: Sequence[str | Path]) -> bool:
    return any(f"{path}{os.sep}".startswith(f"{str(folder).rstrip(os.sep)}{os.sep}") for folder in folders)


def scanned(folders: Sequence[Path], progress: Progress) -> Scan:
    """Links are not followed, so that the library holds nothing from outside its folders."""
    scan = Scan()
    extensions = tuple({*registry.readable_extensions(), EXTENSION} - {_SKELETON})
    pending = [(str(folder), folder.name) for folder in sorted(folders, reverse=True)]
    tops, visited = {folder for folder, _ in pending}, set[str]()
    while pending:
        folder, place = pending.pop()
        if folder in visited:
            continue
        visited.add(folder)
        progress(0)
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in listing}
            scan.empty += [folder] * (folder in tops and not entries)
            skeletons = sorted(_stamp(entries[name]) for name in entries if name.lower().endswith(_SKELETON))
            for name, entry in entries.items():
                if name.startswith(".") or name.lower() in _BINS:
                    continue
                if entry.is_symlink():
                    leads_away = not is_within(os.path.realpath(entry), folders)
                    if leads_away and (name.lower().endswith(extensions) or os.path.isdir(entry)):  # noqa: PTH112
                        scan.problems.append(f"{entry.path}: is a link out of the library. Add the folder it leads to.")
                elif entry.is_dir():
                    pending.append((entry.path, f"{place}/{name}"))
                elif name.lower().endswith(extensions) and (stamp := _stamp(entry)):
                    stamp = " ".join([stamp, *skeletons]) if name.lower().endswith(".amc") else stamp
                    about = _stamp(entries.get(name + sidecar.SUFFIX))
                    scan.files[entry.path] = Seen(stamp, about, storable(place), _day(entry.stat().st_mtime))
        except OSError as error:
            scan.out_of_reach.append(folder)
            scan.problems.append(f"{folder}: cannot be reached: {str(error.strerror).lower()}. Its takes stay listed.")
    return scan


def _stamp(entry: os.DirEntry[str] | None) -> str:
    try:
        return f"{entry.stat().st_size}:{entry.stat().st_mtime_ns}" if entry else ""
    except FileNotFoundError:
        return ""


def _day(seconds: float) -> str:
    try:
        return date.fromtimestamp(seconds).isoformat()
    except (OSError, OverflowError, ValueError):
        return ""
