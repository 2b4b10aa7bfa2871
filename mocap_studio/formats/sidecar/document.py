"""The sidecar's layout. It is flat, with lists and no nulls, because Unity's JsonUtility reads nothing else."""

from __future__ import annotations

import json
import math
import os
from dataclasses import asdict, dataclass
from functools import cache
from hashlib import file_digest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mocap_studio.errors import FileError
from mocap_studio.formats.base import LARGEST_VALUE, RATE_LIMITS
from mocap_studio.model.game_clip import Looping
from mocap_studio.model.limits import MAX_FILE_BYTES, MAX_FRAMES

if TYPE_CHECKING:
    from cattrs import Converter

SUFFIX, KIND, VERSION = ".clips.json", "mocap-studio clips", 1
_HEAD_BYTES = 256


@dataclass(frozen=True)
class TimedEvent:
    name: str
    context: str
    time: float
    """Seconds from the clip's first frame."""
    sync: bool


@dataclass(frozen=True)
class SyncMarker:
    name: str
    time: float


@dataclass(frozen=True)
class Curve:
    name: str
    values: list[float]
    """One for each frame."""


@dataclass(frozen=True)
class ClipEntry:
    name: str
    named: bool
    """The user chose the name. Otherwise it was the take's."""
    rate: float
    frames: int
    length: float
    """Seconds from the first frame to the last."""
    loop: Looping
    root_bone: str
    root_motion: bool
    """The root bone moves."""
    additive: bool
    reference_clip: str
    reference_frame: int
    bones: list[str]
    events: list[TimedEvent]
    sync_markers: list[SyncMarker]
    curves: list[Curve]

    def __post_init__(self) -> None:
        sound = 0 < self.frames <= MAX_FRAMES and RATE_LIMITS[0] <= self.rate <= RATE_LIMITS[1]
        sound = sound and self.reference_frame >= 0 and all(len(c.values) == self.frames for c in self.curves)
        if not sound or not all(0 <= event.time * self.rate <= self.frames for event in self.events):
            raise ValueError("its frames do not add up")


def path_of(file: Path) -> Path:
    """The extension stays in the name, as a clip's FBX and glTF may lie side by side."""
    return file.with_name(file.name + SUFFIX)


def exists(file: Path) -> bool:
    return os.path.isfile(path_of(file))  # noqa: PTH113  (never raises)


def is_sidecar(path: Path) -> bool:
    try:
        with path.open("rb") as stream:
            return path.name.endswith(SUFFIX) and KIND.encode() in stream.read(_HEAD_BYTES)
    except OSError:
        return False


def checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return file_digest(stream, "sha256").hexdigest()


def encoded(clips: list[ClipEntry], sha256: str) -> bytes:
    """sha256: of the file that it describes. Each field of a clip has a line, so that versions compare well."""
    fields = ((f'   "{key}": {json.dumps(value)}' for key, value in asdict(clip).items()) for clip in clips)
    listed = ",\n".join("  {\n" + ",\n".join(lines) + "\n  }" for lines in fields)
    head = f'"kind": "{KIND}",\n "version": {VERSION},\n "sha256": "{sha256}"'
    return f'{{\n {head},\n "clips": [\n{listed}\n ]\n}}\n'.encode()


def clips_of(file: Path) -> list[ClipEntry]:
    """None where the file has no sidecar. Refuses one that is damaged, too new, or of another version of the file."""
    if not exists(file):
        return []
    import cattrs

    path = path_of(file)
    try:
        if path.stat().st_size > MAX_FILE_BYTES // 16:
            raise FileError(path, "is too large for a sidecar.")
        data = json.loads(path.read_bytes())
        if not isinstance(data, dict) or data.get("kind") != KIND:
            raise FileError(path, "is no sidecar of Mocap Studio's.")
        if _exactly(data["version"], int) > VERSION:
            raise FileError(path, f"is a sidecar of version {data['version']}. It needs a newer Mocap Studio.")
        if data["sha256"] != checksum(file):
            raise FileError(path, f"was written for another version of {file.name}.")
        return _converter().structure(data["clips"], list[ClipEntry])
    except OSError as error:
        raise FileError.failed(path, "read", error) from error
    except json.JSONDecodeError as error:
        raise FileError(path, "is not valid JSON.", error.lineno) from error
    except cattrs.BaseValidationError as error:
        place = cattrs.transform_error(error, "clips")[0].rpartition("@ ")[2]
        raise FileError(path, f"is damaged at {place}.") from error
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise FileError(path, "is damaged.") from error


def _exactly(value: Any, kind: type) -> Any:
    if kind is float and type(value) in (int, float) and math.fabs(value) < LARGEST_VALUE:
        return float(value)
    if kind is int and type(value) is float and value.is_integer():  # JSON has one kind of number
        return int(value)
    if kind is float or type(value) is not kind:
        raise TypeError(kind)
    return value


@cache
def _converter() -> Converter:
    import cattrs

    converter = cattrs.Converter()
    for kind in (str, bool, int, float):
        converter.register_structure_hook(kind, _exactly)
    return converter
