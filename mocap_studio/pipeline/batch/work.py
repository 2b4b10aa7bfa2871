"""What a worker does with one file. It writes only to a scratch folder, so its death harms nothing."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any
from uuid import uuid4

from mocap_studio.errors import FileError, MocapError, system_cause
from mocap_studio.formats import naming, registry
from mocap_studio.formats.base import Format, ReadOptions
from mocap_studio.formats.client_file import copies
from mocap_studio.memory import keep_freed_memory
from mocap_studio.model.take import Take
from mocap_studio.pipeline.export.output import PROJECT, OutputSettings, format_or_project, write_output
from mocap_studio.pipeline.export.presets import Preset
from mocap_studio.pipeline.recipes.recipe import Recipe
from mocap_studio.project.file.archive import EXTENSION, ProjectFile, is_project
from mocap_studio.project.shot_list.shots import ShotList
from mocap_studio.project.source import file_checksum
from mocap_studio.project.storage import read_takes, read_with
from mocap_studio.user.error_log import record


@dataclass(frozen=True)
class Order:
    """What is the same for every file."""

    recipe: Recipe
    options: ReadOptions
    preset: Preset
    format: str
    """Empty for each input's own."""
    name: str
    into: str = ""
    """The file, or `copies.CHARACTER`, whose copies get the motion."""
    overruled: Mapping[str, Any] = field(default_factory=dict)
    """The conversions that the user set."""
    beside: bool = False
    """The copies keep the clips that they have."""


@dataclass(frozen=True)
class Input:
    path: Path
    place: Path
    """Its path below the folder that was given, which the outputs keep."""
    number: int
    home: Path
    """The folder that its outputs go to."""


@dataclass
class Product:
    folder: Path
    """Holds the files that were made."""
    source: str
    """The input's checksum."""
    files: dict[str, str] = field(default_factory=dict)
    """Checksums by name."""
    moved: float = 0.0
    """The furthest that any step moved a joint, in centimetres."""
    warnings: list[str] = field(default_factory=list)
    clients: list[Path] = field(default_factory=list)
    """The files that its own are copies of."""


def source_checksum(path: Path, options: ReadOptions) -> str:
    return sha256(" ".join(map(file_checksum, read_with(path, options))).encode()).hexdigest()


def process(order: Order, item: Input, scratch: Path) -> Product | str:
    """Text says why it failed: an exception might not survive the journey back."""
    keep_freed_memory()
    try:
        return _made(order, item, scratch / uuid4().hex)
    except FileError as error:
        own = error.path == item.path
        return f"{f'line {error.line}: ' if error.line else ''}{error.cause}" if own else str(error)
    except MocapError as error:
        return str(error)
    except Exception as error:  # a plugin's fault, or no memory for this one take
        record(error)
        return f"something went wrong ({type(error).__name__}: {error})."


def _made(order: Order, item: Input, folder: Path) -> Product:
    try:
        folder.mkdir()
    except OSError as error:
        raise MocapError(f"The worker cannot write to the output folder: {system_cause(error)}.") from error
    product = Product(folder, source_checksum(item.path, order.options))
    reading = read_takes(item.path, order.options)
    product.warnings += reading.remarks
    prefix = f"{item.path.stem}_" if len(reading.takes) > 1 and not is_project(item.path) else ""
    for_project = []
    for original in reading.takes:
        takes, results, warnings = order.recipe.replay(original, order.options)
        product.warnings += warnings
        product.moved = max([product.moved, *(float(one.movement.distance) for one in results if one.movement)])
        for take in takes:
            settings = _settings(order, take, item.path, product)
            product.warnings += [note for note in settings.notes if note not in product.warnings]
            if settings.format is None:
                for_project.append(take)
            else:
                name = naming.filled(order.name, prefix + take.name, item.number)
                product.warnings += _write([take], settings, folder, name)
    if for_project:
        name, shots = naming.filled(order.name, item.path.stem, item.number), None
        if is_project(item.path):
            shots = ProjectFile(item.path).open().shots
        product.warnings += _write(for_project, settings, folder, name, shots, item.home)
    product.files = {file.name: file_checksum(file) for file in sorted(folder.iterdir())}
    return product


def _format(order: Order, path: Path) -> Format | None:
    """None for a project."""
    if order.format or is_project(path):
        return format_or_project(order.format or PROJECT)
    if not (own := registry.format_of(path)).write:
        raise MocapError("A batch cannot write this file's own format. Choose one with --format, or in the recipe.")
    return own


def _settings(order: Order, take: Take, source: Path, product: Product) -> OutputSettings:
    if not order.into:
        return OutputSettings(_format(order, source), order.preset)
    product.clients.append(client := copies.client_of(take, order.into))
    format = format_or_project(order.format) if order.format else copies.own_format(client)
    return OutputSettings(format, order.preset, str(client), order.overruled, order.beside)


def _write(
    takes: Sequence[Take],
    settings: OutputSettings,
    folder: Path,
    name: str,
    shots: ShotList | None = None,
    home: Path | None = None,
) -> list[str]:
    extensions = settings.format.extensions if settings.format else (EXTENSION,)
    path = folder / (name if name.lower().endswith(extensions) else name + extensions[0])
    if path.exists():
        raise MocapError(f"Two of its takes would both be written to {path.name}. Put {{take}} in the name.")
    try:
        warnings = write_output(takes, path, settings, shots=shots, home=home).warnings
    except FileError as error:
        raise FileError(path.name if error.path.parent == folder else error.path, error.cause) from error
    return [warning.removeprefix(f"{folder}{os.sep}") for warning in warnings]
