"""What the command line and the Python API ask of a file that they read."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from mocap_studio.algorithms.space.space_guess import NAMED_UNITS
from mocap_studio.errors import FileError, MocapError, did_you_mean
from mocap_studio.model.take import Take
from mocap_studio.project.file.archive import ProjectFile, is_project


def unit_size(units: str | float | None) -> float | None:
    """Centimetres per unit, from a unit's name or from that number itself."""
    if units is None:
        return None
    try:
        return NAMED_UNITS.get(str(units).lower()) or float(units)
    except ValueError:
        names = ", ".join(NAMED_UNITS)
        raise MocapError(f"The units must be {names} or a length in centimetres, not {units}.") from None


def captures(takes: Sequence[Take], path: Path) -> dict[str, Take]:
    """By id, the unedited form of takes just read from this file: themselves, or the originals that a project holds."""
    found = {take.id: take for take in takes}
    for entry in ProjectFile(path).open().entries if is_project(path) else ():
        if entry.edited and entry.id in found:
            found[entry.id] = entry.original.peek()
    return found


def chosen(takes: Sequence[Take], name: str | None, path: Path) -> tuple[Take, ...]:
    """The file's takes of that name, or all of them; never none."""
    found = tuple(take for take in takes if name in (None, take.name))
    if not takes:
        raise FileError(path, "holds no takes.")
    if not found:
        names = [take.name for take in takes]
        hint = did_you_mean(str(name), names) or f" It has {', '.join(names)}."
        raise FileError(path, f"has no take named {name}.{hint}")
    return found
