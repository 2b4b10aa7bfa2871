"""What a client may have of a library's take."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from werkzeug.exceptions import Forbidden

from mocap_studio.formats import registry
from mocap_studio.formats.base import ReadOptions
from mocap_studio.formats.sidecar import document as sidecar
from mocap_studio.library import Library, Record, sketch
from mocap_studio.library.contents import contents
from mocap_studio.library.scanning import is_within, stamp_now
from mocap_studio.library.words import storable
from mocap_studio.model.names import free_name
from mocap_studio.model.take import Take
from mocap_studio.private_paths import telling_ends
from mocap_studio.progress import silent
from mocap_studio.project.file.archive import ProjectFile, is_project
from mocap_studio.project.source import identity

_PUBLIC = (
    "id", "name", "description", "tags", "performer", "character", "props", "date", "format", "fps", "frames",
    "seconds", "status", "findings",
)  # fmt: skip
_FIGURE_RATE, _FIGURE_FRAMES = 60, 3600


def described(library: Library, records: Sequence[Record]) -> list[dict[str, Any]]:
    """`folder` is empty, unless another folder has a take of that name."""
    tops, folders = library.folders(), {}
    for name in {record.name for record in records}:
        parents = {path.parent for path in library.namesakes(name)}
        folders[name] = _told_apart(parents, tops) if len(parents) > 1 else {}
    return [
        {name: getattr(record, name) for name in _PUBLIC}
        | {"readable": not record.problem, "folder": folders[record.name].get(record.path.parent, "")}
        for record in records
    ]


def _told_apart(folders: set[Path], tops: Sequence[Path]) -> dict[Path, str]:
    """What lies above the library's own folders stays private, so those of one name get numbers."""
    names: dict[Path, str] = {}
    for top in tops:
        names[top] = free_name(top.name, set(names.values()))
    inside = {}
    for folder in folders:
        if holding := [top for top in tops if folder.is_relative_to(top)]:
            inside[folder] = Path("/", names[min(holding)], folder.relative_to(min(holding)))
    ends = telling_ends(inside.values())
    return {folder: storable(ends[path]) for folder, path in inside.items()}


def version(record: Record) -> str:
    """Changes with the file, even before the index has noticed."""
    return sha256(stamp_now(record.path).encode()).hexdigest()[:16]


def figure(take: Take) -> dict[str, Any]:
    """`positions` holds little-endian float32, by sample and then by point, with NaN in gaps."""
    drawn = sketch(take, _FIGURE_RATE, _FIGURE_FRAMES)
    return {
        "frames": take.frames,
        "fps": take.fps,
        "samples": len(drawn.frames),
        "rate": drawn.fps,
        "markers": bool(take.markers) and len(take.skeleton) == len(take.skeleton.roots),
        "bones": drawn.bones,
        "sides": [side or "centre" for side in drawn.sides],
        "positions": b64encode(drawn.points.T.astype("<f4").tobytes()).decode(),
    }


def loaded(library: Library, record: Record) -> Take:
    """Only if every file that it is read from lies in the library now, whatever the index saw."""

    def admit(path: Path, options: ReadOptions) -> None:
        def refuse_outside(file: Path) -> None:
            if not _holds(library, file):
                raise Forbidden(f"{record.name} is read from a file outside the library, so it is not shared.")

        refuse_outside(path)
        if sidecar.exists(path):
            refuse_outside(sidecar.path_of(path))
        if not is_project(path) and (beside := registry.format_of(path).reads_beside):
            for file in beside(path, options):
                refuse_outside(file)

    admit(record.path, ReadOptions())
    if is_project(record.path):
        entries = ProjectFile(record.path).open().entries
        named = dict(zip(contents(record.path, silent), entries))
        for entry in [named[record.take]] if record.take in named else entries:
            if entry.source and entry.present.fetch == entry.source.read:  # never edited, so only referred to
                admit(entry.source.path, entry.source.options)
    return library.load(record)


def _holds(library: Library, file: Path) -> bool:
    return is_within(identity(file), [identity(folder) for folder in library.folders()])
