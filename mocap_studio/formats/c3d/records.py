"""The parameter section of a C3D file, to and from bytes."""

from __future__ import annotations

from math import prod

from mocap_studio.formats.c3d.parameters import (
    DTYPES,
    FLOAT,
    INTEGER,
    TEXT,
    Parameter,
    Parameters,
    encoded,
    text_of,
)
from mocap_studio.formats.c3d.processors import BLOCK, Processor, padded

MOST_GROUPS = 127
_OPENING = 4


def parse(section: bytes, processor: Processor) -> tuple[Parameters, int | None]:
    """What could be read, and the place in the section of a damaged record that ended the reading."""
    groups: dict[int, tuple[str, str]] = {}
    found: list[tuple[int, str, Parameter]] = []
    place, damaged = _OPENING, None
    while place + 2 < len(section) and section[place] and section[place + 1]:
        length, group = (_signed(byte) for byte in section[place : place + 2])
        link = place + 2 + abs(length)
        name = section[place + 2 : link].decode("latin-1").strip("\0 ")
        try:
            distance = int(processor.integers(section[link : link + 2])[0]) % (1 << 16)
            if group < 0:
                groups.setdefault(-group, (name.replace(":", "_"), _description(section, link + 2)))
            else:
                parameter, end = _parameter(section, link + 2, processor, locked=length < 0)
                if 0 < distance < end - link:
                    raise ValueError("records overlap")
                found.append((group, name, parameter))
        except (IndexError, ValueError):
            damaged = place
            break
        if not distance:
            break
        place = link + distance
    groups = {number: (name.upper(), description) for number, (name, description) in groups.items()}
    values = {f"{groups[group][0]}:{_key(name)}": value for group, name, value in found if group in groups and name}
    return Parameters(values, {name: description for name, description in groups.values() if name}), damaged


def _key(name: str) -> str:
    """Standard names are upper case, which some writers forget; other names keep their spelling."""
    standard = ("USED", "LABELS", "RATE", "SCALE", "UNITS", "FRAMES", "OFFSET", "GEN_SCALE", "DATA_START")
    return name.upper() if name.upper() in standard else name


def _signed(byte: int) -> int:
    return byte - 256 if byte > 127 else byte


def _description(section: bytes, place: int) -> str:
    return text_of(section[place + 1 : place + 1 + section[place]]) if place < len(section) else ""


def _parameter(section: bytes, place: int, processor: Processor, locked: bool) -> tuple[Parameter, int]:
    """And where its data ends."""
    kind, start = _signed(section[place]), place + 2 + section[place + 1]
    shape = tuple(section[place + 2 : start])
    end = start + abs(kind) * prod(shape)
    if kind not in (TEXT, *DTYPES) or end > len(section) or len(shape) > 7:
        raise ValueError("not a parameter")
    data = section[start:end]
    if kind in (INTEGER, FLOAT):
        data = (processor.floats(data) if kind == FLOAT else processor.integers(data)).astype(DTYPES[kind]).tobytes()
    return Parameter(data, kind, shape, _description(section, end), locked), end


def section_of(parameters: Parameters) -> bytes:
    """In whole blocks, for Intel."""
    records = []
    for number, (group, description) in enumerate(list(parameters.groups.items())[:MOST_GROUPS], 1):
        records.append(_record(group, -number, _counted(description), locked=False))
        for key, value in parameters.values.items():
            if key.startswith(group + ":"):
                body = bytes([value.kind % 256, len(value.shape), *value.shape]) + value.data
                records.append(_record(key[len(group) + 1 :], number, body + _counted(value.description), value.locked))
    content = b"".join(records) + bytes(2)
    blocks = -(-(_OPENING + len(content)) // BLOCK)
    return padded(bytes([1, 0x50, min(blocks, 255), Processor.INTEL]) + content)


def _counted(description: str) -> bytes:
    raw = encoded(description)
    return bytes([len(raw)]) + raw


def _record(name: str, number: int, body: bytes, locked: bool) -> bytes:
    """Nothing for one that is too long to be linked to the next."""
    raw, distance = name.encode("latin-1", "replace")[:127], 2 + len(body)
    opening = bytes([(-len(raw) if locked else len(raw)) % 256, number % 256])
    return opening + raw + distance.to_bytes(2, "little") + body if distance < 1 << 16 else b""
