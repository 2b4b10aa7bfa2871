"""What a client's program expects, as small TOML files: those that ship, and the user's own."""

from __future__ import annotations

import re
import tomllib
from dataclasses import dataclass, fields
from pathlib import Path

import tomli_w

from mocap_studio.errors import FileError, MocapError, did_you_mean
from mocap_studio.formats.atomic import atomic_write, make_folder
from mocap_studio.formats.base import Format
from mocap_studio.formats.naming import safe_name
from mocap_studio.formats.text.decoding import decoded
from mocap_studio.formats.text.quoted import unquoted
from mocap_studio.installation import RESOURCES
from mocap_studio.pipeline.export.conversion import SWITCHES, Conversion
from mocap_studio.user.folder import user_folder

_OWN_KEYS = ("name", "format", "note")
_CONVERSION_KEYS = tuple(field.name for field in fields(Conversion))


@dataclass(frozen=True)
class Preset:
    name: str
    conversion: Conversion
    format: str = ""
    """The name or extension of the format that the export dialog chooses with it."""
    note: str = ""
    """For formats that do not state their axes."""

    def notes(self, format: Format | None) -> tuple[str, ...]:
        if format is None or not format.raw_axes:
            return ()
        mirrored = f"The numbers are left-handed, as {self.name} has them; other programs show the take mirrored."
        return tuple(filter(None, [self.note, mirrored if self.conversion.mirror else ""]))


def presets() -> tuple[list[Preset], list[str]]:
    """All that can be read, by name, and what is wrong with the others. The user's own replace those of their name."""
    found, problems = {}, []
    for folder in (RESOURCES / "presets", _own_folder()):
        for file in sorted(folder.iterdir(), key=str) if folder.is_dir() else ():
            if file.name.endswith(".toml") and not file.name.startswith("."):
                try:
                    preset = _read(file)
                    found[_key(preset.name)] = preset
                except MocapError as error:
                    problems.append(str(error))
    return sorted(found.values(), key=lambda preset: preset.name.casefold()), problems


def preset_named(name: str) -> Preset:
    """Case, spaces and hyphens do not count. A path to a TOML file is read as it is."""
    if name.lower().endswith(".toml"):
        return _read(Path(name))
    known, problems = presets()
    if (own := _own_folder() / f"{safe_name(name)}.toml").is_file():
        return _read(own)  # so that a fault in it is told, and the built-in one is not used unseen
    for preset in known:
        if _key(preset.name) == _key(name):
            return preset
    names = [preset.name for preset in known]
    hint = did_you_mean(name, names) or f" There are: {', '.join(names)}."
    raise MocapError(" ".join([f"There is no preset named {name}.{hint}", *problems]))


def save(preset: Preset) -> Path:
    values = {key: getattr(preset, key) for key in _OWN_KEYS} | vars(preset.conversion)
    text = tomli_w.dumps({key: value for key, value in values.items() if value})
    path = _own_folder() / f"{safe_name(preset.name)}.toml"
    make_folder(path.parent)
    with atomic_write(path) as stream:
        stream.write(text.encode("utf-8", "replace"))
    return path


def _own_folder() -> Path:
    return user_folder() / "presets"


def _key(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())


def _read(file: Path) -> Preset:
    try:
        values = tomllib.loads(decoded(file.read_bytes()))
        for key in values.keys() - {*_OWN_KEYS, *_CONVERSION_KEYS}:
            raise MocapError(f"{key} is no setting of a preset.{did_you_mean(key, _OWN_KEYS + _CONVERSION_KEYS)}")
        name, format, note = (str(values.pop(key, "")) for key in _OWN_KEYS)
        values |= {key: unquoted(values[key]) for key in values.keys() & {"fps", "turn", *SWITCHES}}
        return Preset(name or file.name.removesuffix(".toml"), Conversion(**values), format, note)
    except OSError as error:
        raise FileError.failed(str(file), "read", error) from error
    except tomllib.TOMLDecodeError as error:
        raise FileError(str(file), f"is not valid TOML: {error}.") from error
    except MocapError as error:
        raise FileError(str(file), str(error)) from error
