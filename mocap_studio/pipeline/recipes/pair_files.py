"""Files that pair names, such as a marker set or a joint map."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mocap_studio.errors import FileError
from mocap_studio.formats.atomic import atomic_write
from mocap_studio.formats.text.decoding import decoded
from mocap_studio.operations.core.pairs import pairs_text
from mocap_studio.operations.core.turns import MOST_DEGREES, Degrees, as_degrees


def _document(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(decoded(path.read_bytes()))
    except OSError as error:
        raise FileError.failed(path, "read", error) from error
    except tomllib.TOMLDecodeError as error:
        raise FileError(path, f"is not valid TOML: {error}.") from error


def read_pairs(path: Path) -> dict[str, str]:
    document = _document(path)
    if not isinstance(names := document.get("names", {} if "pose" in document else None), dict):
        raise FileError(path, 'needs a line [names], and under it lines such as "A" = "B".')
    for name, value in names.items():
        if not isinstance(value, str):
            raise FileError(path, f"{name} needs a name in quotation marks. So does a name with a dot in it.")
    return names


def read_pose(path: Path) -> dict[str, Degrees]:
    """The retarget pose that a joint map may hold."""
    if not isinstance(pose := _document(path).get("pose", {}), dict):
        raise FileError(path, 'needs a line [pose] above lines such as "Head" = [-10, 0, 0].')
    turns = {}
    for name, value in pose.items():
        if not isinstance(value, list) or (degrees := as_degrees(value)) is None:
            raise FileError(
                path, f"{name} under [pose] needs three angles of up to {MOST_DEGREES}°, as in [-10, 0, 0]."
            )
        turns[name] = degrees
    return turns


def write_pairs(path: Path, pairs: Mapping[str, str], pose: Mapping[str, Degrees] | None = None) -> None:
    with atomic_write(path) as stream:
        stream.write(pairs_text(pairs, pose).encode("utf-8", "replace"))
