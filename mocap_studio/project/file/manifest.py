"""The list of takes of a project or of a recovery, as JSON."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from mocap_studio.errors import FileError, MocapError
from mocap_studio.formats.base import ReadOptions, Summary
from mocap_studio.model.space import SignedAxis
from mocap_studio.project.document import Document, State
from mocap_studio.project.entry import Entry
from mocap_studio.project.file.checks import Json, decode_rate, encode_fraction, optional, require, typed
from mocap_studio.project.file.parts import decode_status
from mocap_studio.project.shot_list.shots import BOUNDS, FIELDS, Shot, ShotList
from mocap_studio.project.slot import Fetch, Slot
from mocap_studio.project.source import Source

VERSION = 1
FORMAT = "Mocap Studio"
_TEXTS = ("pattern", "naming", "stage")


@dataclass(frozen=True)
class Snapshot:
    """A document at one moment: quick to take on its thread, and safe to write on another."""

    entries: tuple[Entry, ...]
    removed: tuple[Entry, ...]
    """Those that undo can bring back."""
    current: int | None
    state: State
    modified: bool
    shots: ShotList

    @classmethod
    def of(cls, document: Document) -> Snapshot:
        entries, listed = tuple(replace(entry, _named=None) for entry in document.every_entry()), document.entries
        current = listed.index(document.current) if document.current in listed else None
        return cls(
            entries[: len(listed)], entries[len(listed) :], current, document.state(), document.modified, document.shots
        )


def encode(snapshot: Snapshot, names: Mapping[Slot, str], folder: Path) -> Json:
    """names: of the slots that are stored. Any other is read from its entry's source."""
    takes = [
        {
            "id": entry.id,
            "name": entry.name,
            "source": entry.source and _encode_source(entry.source, folder),
            "summary": entry.summary and _encode_summary(entry.summary),
            "original": names.get(entry.original),
            "present": names[entry.present] if entry.edited else None,
            "original_steps": entry.original_steps,
            "playhead": entry.playhead,
            "range": entry.range,
            **({"embedded": True} if entry.embedded else {}),
        }
        for entry in snapshot.entries
    ]
    shots = {"shot_list": encode_shots(snapshot.shots)} if snapshot.shots != ShotList() else {}
    return {"format": FORMAT, "version": VERSION, "current": snapshot.current, "takes": takes, **shots}


def check_version(data: Json, path: Path) -> None:
    require(data["format"] == FORMAT, "it is another program's")
    if typed(data["version"], int) > VERSION:
        raise FileError(
            path,
            f"was saved by a newer Mocap Studio, in project format {data['version']}. "
            f"This one reads up to format {VERSION}: update it to open the file.",
        )


def decode(data: Json, folder: Path, fetch: Callable[[str], Fetch]) -> Document:
    """No take is read yet. fetch: the way to a stored take, by name."""
    entries = [_decode_entry(take, folder, fetch) for take in data["takes"]]
    document = Document(entries, shots=decode_shots(data.get("shot_list")))
    if data["current"] is not None:
        document.current = document.entries[data["current"]]
    return document


def _decode_entry(data: Json, folder: Path, fetch: Callable[[str], Fetch]) -> Entry:
    source = None if data["source"] is None else _decode_source(data["source"], folder)
    original = Slot(fetch=source.read if source and not data["original"] else fetch(typed(data["original"], str)))
    start, end = (None if frame is None else max(0, typed(frame, int)) for frame in data["range"])
    return Entry(
        typed(data["name"], str),
        original,
        original if data["present"] is None else Slot(fetch=fetch(typed(data["present"], str))),
        source,
        None if data["summary"] is None else _decode_summary(data["summary"]),
        original_steps=typed(data["original_steps"], int),
        id=typed(data["id"], str),
        playhead=max(0, typed(data["playhead"], int)),
        range=(start, end),
        embedded=bool(data.get("embedded")),
    )


def _encode_summary(summary: Summary) -> Json:
    rate = encode_fraction(summary.rate)
    size = {"frames": summary.frames, "rate": rate, "joints": summary.joints}
    return size | {"sequence": summary.is_sequence, "status": summary.status}


def _decode_summary(data: Json) -> Summary:
    frames, joints = typed(data["frames"], int), typed(data["joints"], int)
    return Summary(frames, decode_rate(data["rate"]), joints, bool(data.get("sequence")), decode_status(data))


def _encode_source(source: Source, folder: Path) -> Json:
    try:
        relative = Path(os.path.relpath(source.path, folder)).as_posix()
    except ValueError:  # another drive
        relative = None
    options = source.options
    return {
        "path": str(source.path.absolute()),
        "relative": relative,
        "sha256": source.checksum,
        "cm_per_unit": options.cm_per_unit,
        "up": options.up,
        "fps": options.fps,
        "add_offsets": options.add_offsets,
        "skeleton": options.skeleton and str(options.skeleton.absolute()),
        "index": source.index,
        **({"layout": options.layout} if options.layout else {}),
        **({"companions": source.companions} if source.companions else {}),
    }


def _decode_source(data: Json, folder: Path) -> Source:
    """Beside the project first, so that a copied folder uses its own takes."""
    size, fps = (None if data[key] is None else float(data[key]) for key in ("cm_per_unit", "fps"))
    usable = data["up"] in (None, *get_args(SignedAxis)) and all(0 < number < 1e9 for number in (size or 1, fps or 1))
    require(usable, "a source's units, up axis or rate is not valid")
    skeleton, layout = data["skeleton"] and Path(data["skeleton"]), optional(data.get("layout"), str)
    options = ReadOptions(size, data["up"], fps, bool(data["add_offsets"]), skeleton, layout)
    paths = [Path(os.path.normpath(folder / data["relative"]))] if data["relative"] else []
    paths = list(dict.fromkeys([*paths, Path(data["path"])]))
    checksum, index = optional(data["sha256"], str), abs(typed(data["index"], int))
    companions = tuple(typed(one, str) for one in data.get("companions", ()))
    sources = [Source(path, options, checksum=checksum, index=index, companions=companions) for path in paths]
    found = [source for source in sources if os.path.isfile(source.path)]  # noqa: PTH113  (never raises)
    if len(found) > 1:
        found = [source for source in found if source.intact()] or found
    return (found or sources[::-1])[0]


def encode_shots(shots: ShotList) -> Json:
    settings = {key: getattr(shots, key) for key in (*_TEXTS, *BOUNDS)}
    return settings | {"shots": [{key: value for key, value in vars(shot).items() if value} for shot in shots.shots]}


def decode_shots(data: Json | None) -> ShotList:
    if data is None:
        return ShotList()
    settings: Json = {key: typed(data[key], str) for key in _TEXTS} | {key: float(data[key]) for key in BOUNDS}
    try:
        return ShotList(tuple(map(_decode_shot, data["shots"])), **settings)
    except MocapError as error:
        raise ValueError(f"in its shot list, {error}") from error


def _decode_shot(data: Json) -> Shot:
    cells: Json = {field: typed(data.get(field, ""), str) for field in FIELDS}
    others = tuple((typed(heading, str), typed(text, str)) for heading, text in data.get("others", ()))
    return replace(Shot(others=others), **cells)
