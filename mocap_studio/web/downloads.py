"""A take converted on request: the formats and presets on offer, and the file that results."""

from __future__ import annotations

import shutil
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from mocap_studio.errors import MocapError, did_you_mean
from mocap_studio.formats import naming, registry
from mocap_studio.formats.base import Format
from mocap_studio.model.media import Media
from mocap_studio.model.take import Take
from mocap_studio.pipeline.export.conversion import Conversion
from mocap_studio.pipeline.export.output import OutputSettings, write_output
from mocap_studio.pipeline.export.presets import Preset, presets
from mocap_studio.private_paths import without_paths


@dataclass(frozen=True)
class Order:
    format: Format
    extension: str
    preset: Preset


@dataclass(frozen=True)
class Download:
    name: str
    content: IO[bytes]
    """A temporary file, which goes when it is closed."""
    warnings: tuple[str, ...]


def choices() -> dict[str, Any]:
    return {
        "formats": [{"name": known.name, "extensions": _extensions(known)} for known in registry.writable_formats()],
        "presets": [
            {"name": preset.name, "format": _usual_format(preset), "summary": _summary(preset.conversion)}
            for preset in presets()[0]
        ],
    }


def order(format_name: str, extension: str, preset_name: str) -> Order:
    """format_name: a format's name or extension; without one, the preset's."""
    preset = _preset(preset_name) if preset_name else Preset("", Conversion())
    if not (format_name := format_name or preset.format):
        raise MocapError("Choose a format.")
    format = registry.format_named(format_name)
    offered = _extensions(format)
    wanted = "." + (extension or format_name).lower().lstrip(".")
    if extension and wanted not in offered:
        raise MocapError(f"{format.name} is written as {', '.join(offered)}.")
    return Order(format, wanted if wanted in offered else offered[0], preset)


def converted(take: Take, order: Order) -> Download:
    """Several files come as one zip."""
    settings = OutputSettings(order.format, order.preset)
    notes = [f"The conversion starts from {take.space}."] if settings.rests_on_a_guess(take) else []
    take = replace(take, media=Media())  # no writer gets to a character or a video
    with TemporaryDirectory(prefix="mocap-studio-") as folder:
        path = Path(folder, naming.safe_name(take.name) + order.extension)
        try:
            warnings = write_output([take], path, settings).warnings
        except MocapError as error:
            raise MocapError(without_paths(str(error).removeprefix(f"{path}: "), [path])) from error
        files = sorted(Path(folder).iterdir())
        name, content = path.name if len(files) == 1 else f"{path.stem}.zip", _packed(files)
    notes += [without_paths(warning.removeprefix(f"{path}: "), [path]) for warning in warnings]
    return Download(name, content, (*(note[0].upper() + note[1:] for note in notes), *settings.notes))


def _packed(files: list[Path]) -> IO[bytes]:
    content = TemporaryFile()  # noqa: SIM115  (the response closes it)
    if len(files) == 1:
        with files[0].open("rb") as stream:
            shutil.copyfileobj(stream, content)
    else:
        with ZipFile(content, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for file in files:
                archive.write(file, file.name)
    content.seek(0)
    return content


def _extensions(format: Format) -> list[str]:
    return [extension for extension in format.extensions if extension != ".asf"]  # it comes with the .amc


def _preset(name: str) -> Preset:
    """Only from the list: `preset_named` would also read a path."""
    known = {preset.name.casefold(): preset for preset in presets()[0]}
    if name.casefold() not in known:
        names = [preset.name for preset in known.values()]
        raise MocapError("There is no such preset." + (did_you_mean(name, names) or f" There are: {', '.join(names)}."))
    return known[name.casefold()]


def _usual_format(preset: Preset) -> str:
    with suppress(MocapError):
        return registry.format_named(preset.format).name
    return ""


def _summary(conversion: Conversion) -> str:
    parts = [
        conversion.units,
        conversion.up and f"{conversion.up.upper()} up",
        conversion.fps and f"{conversion.fps:g} fps",
        conversion.order and f"rotation order {conversion.order}",
    ]
    return ", ".join(part for part in parts if part)
