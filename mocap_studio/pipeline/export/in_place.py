"""An edit written back into the file that it was read from, with all else in that file kept."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mocap_studio.errors import FileError, MocapError
from mocap_studio.formats import registry
from mocap_studio.formats.base import Clip, Format, Output
from mocap_studio.formats.sidecar.takes import entries_of
from mocap_studio.model.take import Take
from mocap_studio.pipeline.export.contents import other_contents
from mocap_studio.pipeline.export.conversion import Conversion
from mocap_studio.pipeline.export.replacing import Protection, would_lose
from mocap_studio.progress import Progress
from mocap_studio.project.origins import KeptOrigin
from mocap_studio.project.storage import read_from


class _CannotKeep(MocapError):
    """The edit does not fit what else the file holds."""


def keeping_the_rest(
    takes: Sequence[Take],
    path: Path,
    format: Format,
    conversion: Conversion,
    protection: Protection,
    progress: Progress,
) -> tuple[str, ...] | None:
    """Returns warnings; or None, with nothing written, where the takes are to be the whole file."""
    if "takes" not in format.holds and not format.other_contents:
        return None
    origins = [read_from(take, path) for take in takes]
    names = list(registry.take_names(path))
    indices = [_index(origin, names) if origin else None for origin in origins]
    indices = [None if index in indices[:place] else index for place, index in enumerate(indices)]
    others = [name for index, name in enumerate(names) if index not in indices]
    if not (rest := [*other_contents(path), *(f"the take {name}" for name in others)]):
        return None

    def write(flat: Sequence[Take], output: Output, progress: Progress) -> None:
        if format.write_over is None or registry.format_of(path).name != format.name:
            raise _CannotKeep(f"{format.name} cannot be edited in place.")
        if conversion.suited_to(format).order and "keys" in format.holds:  # a format without keys holds no Euler curves
            raise _CannotKeep("The file's rotation orders cannot be changed.")
        for take, origin in zip(flat, origins):
            if origin and _rig(take) != _rig(origin.load()):
                raise _CannotKeep("The edit changes its joints, markers, units or axes.")
        try:
            format.write_over(list(map(Clip, flat, indices)), output, progress)
        except MocapError as error:
            if error.__cause__ is not None:  # the disk's
                raise
            raise _CannotKeep(f"It {error.cause}" if isinstance(error, FileError) else str(error)) from error

    staying, check = entries_of(path, others)[0], protection.check_beside(path)
    try:
        return registry.write(takes, path, progress, replace(format, write=write), check, conversion.engine, staying)
    except _CannotKeep as cause:
        protection.refuse(path, f"{would_lose(rest)} {cause}")
        return None


def _index(origin: KeptOrigin, names: Sequence[str]) -> int | None:
    """Which of the file's takes it is. By name, as the file may have changed since it was read."""
    name = origin.load().name
    if name in names:
        return names.index(name)
    was_alone = origin.read_from is not None and name == origin.read_from.stem  # and so named after the file
    return 0 if was_alone else None


def _rig(take: Take) -> object:
    """What a file's meshes and other takes rely on."""
    return [(joint.name, joint.parent) for joint in take.skeleton.joints], set(take.markers), take.space
