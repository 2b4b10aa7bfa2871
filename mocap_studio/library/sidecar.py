"""A take's description, in a file beside it. Its own fields hold for all takes of the file, unless `takes` differs."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mocap_studio.errors import FileError, MocapError
from mocap_studio.library import json_files
from mocap_studio.library.fields import DESCRIBED, cleaned

SUFFIX = ".about.json"
Fields = dict[str, Any]


@dataclass(frozen=True)
class Sidecar:
    common: Fields = field(default_factory=dict)
    takes: dict[str, Fields] = field(default_factory=dict)
    problem: str = ""

    def of(self, take: str) -> Fields:
        return self.common | self.takes.get(take, {})


def beside(file: Path) -> Path:
    return file.with_name(file.name + SUFFIX)


def read(file: Path) -> Sidecar:
    """All that makes sense in it; `problem` tells of the rest."""
    path, problems = beside(file), list[str]()
    if os.path.islink(path):  # noqa: PTH114  (never raises)
        return Sidecar(problem=f"{path}: is a link, and the library follows none. Put a copy in its place.")

    def understood(given: Fields) -> Fields:
        fields = {}
        for name in (name for name in DESCRIBED if name in given):
            try:
                fields[name] = cleaned(name, given[name])
            except MocapError as error:
                problems.append(f"{path}: {error}")
        return fields

    try:
        data = json_files.read(path)
        takes = {name: understood(own) for name, own in _takes(data, path).items()}
    except FileError as error:
        return Sidecar(problem=str(error))
    return Sidecar(understood(data), takes, " ".join(problems))


def write(file: Path, take: str, fields: Mapping[str, Any]) -> None:
    """Changes these fields and keeps all else, unknown keys too."""
    fields = {name: cleaned(name, value) for name, value in fields.items()}
    with json_files.edited(beside(file)) as data:
        takes = _takes(data, beside(file))
        own = takes.get(take, {}) if take else data
        for name, value in fields.items():
            if value or (take and data.get(name)):
                own[name] = value
            else:
                own.pop(name, None)
        if take and own:
            data["takes"] = takes | {take: own}


def _takes(data: Fields, path: Path) -> dict[str, Fields]:
    takes = data.get("takes", {})
    if not isinstance(takes, dict) or not all(isinstance(own, dict) for own in takes.values()):
        raise FileError(path, '"takes" must give each take\'s name an object of fields.')
    return takes
