"""Motion written into a copy of a client's file, as a format like any other."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from mocap_studio.errors import FileError, MocapError
from mocap_studio.formats import registry
from mocap_studio.formats.base import Format, Output
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress

CHARACTER = "character"
"""In place of a file's name: the file of each take's own character."""


def located(into: str, folder: Path = Path()) -> str:
    """The setting as it means the same from any folder."""
    return into if into in ("", CHARACTER) else str((folder / os.path.expanduser(into)).absolute())  # noqa: PTH111


def named_files(into: str) -> list[Path]:
    return [] if into in ("", CHARACTER) else [Path(into)]


def own_format(client: Path) -> Format:
    """Refuses a file that cannot take motion."""
    format = registry.format_of(client)
    if format.write_into is None:
        raise FileError(client, f"is {format.name}. Motion can be written into a binary FBX or a glTF file.")
    if format.check_client:
        format.check_client(client)
    return format


def client_of(take: Take, into: str, format: Format | None = None) -> Path:
    """The file that gets the take's motion. format: what its copy must be able to be."""
    if into == CHARACTER and not take.media.character:
        raise MocapError(f"{take.name} has no character with a mesh. Name the file to write it into.")
    client = Path(take.media.character if into == CHARACTER else into)
    return _suited(client, format) if format else client


def writing_into(format: Format | None, into: str, beside: bool = False) -> Format:
    """format: None for a project. into: a file, or `CHARACTER`. beside: the file's own clips stay."""
    if format is None or format.write_into is None:
        raise MocapError("Motion is written into a copy of an FBX or glTF file, so the output must be one too.")
    if beside and format.add_into is None:
        raise MocapError(f"Clips cannot be added beside the others of a {format.name} file.")
    for client in named_files(into):
        _suited(client, format)
    name = "A copy of " + ("the character" if into == CHARACTER else Path(into).name)
    return replace(format, name=name, holds=format.holds - {"markers"}, write=partial(_write, format, into, beside))


def _suited(client: Path, format: Format) -> Path:
    if (own := own_format(client)).name != format.name:
        raise FileError(client, f"is {own.name}, so its copy cannot be {format.name}. Write a {own.extensions[0]}.")
    return client


def _write(format: Format, into: str, beside: bool, takes: Sequence[Take], output: Output, progress: Progress) -> None:
    write = format.add_into if beside else format.write_into
    assert write
    client, *others = (client_of(take, into, format) for take in takes)
    if not all(map(client.samefile, others)):
        raise FileError(output.path, "the takes have different characters. Write each by itself.")
    write(takes, client, output, progress)
