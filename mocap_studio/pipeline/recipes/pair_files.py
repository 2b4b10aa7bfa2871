"""Files that pair names, such as a marker set or a joint map."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping
from pathlib import Path

from mocap_studio.errors import FileError
from mocap_studio.formats.atomic import atomic_write
from mocap_studio.formats.text.decoding import decoded
from mocap_studio.operations.core.pairs import pairs_text


def read_pairs(path: Path) -> dict[str, str]:
    try:
        names = tomllib.loads(decoded(path.read_bytes())).get("names")
    except OSError as error:
        raise FileError.failed(path, "read", error) from error
    except tomllib.TOMLDecodeError as error:
        raise FileError(path, f"is not valid TOML: {error}.") from error
    if not isinstance(names, dict):
        raise FileError(path, 'needs a line [names], and under it lines such as "A" = "B".')
    for name, value in names.items():
        if not isinstance(value, str):
            raise FileError(path, f"{name} needs a name in quotation marks. So does a name with a dot in it.")
    return names


def write_pairs(path: Path, pairs: Mapping[str, str]) -> None:
    with atomic_write(path) as stream:
        stream.write(pairs_text(pairs).encode("utf-8", "replace"))
