"""The three sections of an HTR file that come before its motion."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import degrees
from typing import cast

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats import segments
from mocap_studio.formats.base import ReadOptions
from mocap_studio.formats.text.decoding import decoded
from mocap_studio.formats.text.sections import Sections
from mocap_studio.maths import AXES, euler
from mocap_studio.model import limits
from mocap_studio.model.skeleton import Joint, Skeleton, as_vector
from mocap_studio.model.space import Space, UpAxis
from mocap_studio.wording import listed

GAP = 9999999
NO_PARENT = "GLOBAL"
SECTIONS = ("Header", "SegmentNames&Hierarchy", "BasePosition", "EndOfFile")
_NUMERIC_KEYS = ("fileversion", "numsegments", "numframes", "dataframerate", "scalefactor")
_CHOICES = {
    "eulerrotationorder": ("ZYX", *euler.ORDERS[:-1]),
    "rotationunits": ("DEGREES", "RADIANS"),
    "globalaxisofgravity": ("Y", "Z", "X"),
    "bonelengthaxis": ("Y", "Z", "X"),
}
"""The first of each is the default."""


def stretch_name(segment: str) -> str:
    """Of the scalar channel that holds a segment's SF column."""
    return f"{segment}_SF"


@dataclass(frozen=True)
class Header:
    numbers: dict[str, float]
    """By key, in lower case."""
    skeleton: Skeleton
    """Without channels."""
    lengths: dict[str, float]
    """In the order of the base position."""
    space: Space
    bone_axis: str
    degrees_per_unit: float


def sniff(start: bytes) -> bool:
    text = decoded(start).lower()
    return "[header]" in text and bool(re.search(r'filetype\s+"?htr|\[segmentnames&hierarchy\]', text))


def uncommented(line: str) -> str:
    return line.partition("#")[0].strip()


def section_name(line: str) -> str:
    return uncommented(line).removeprefix("[").removesuffix("]").strip()


def read_header(source: Sections, options: ReadOptions) -> Header:
    while source.peek() and not source.peek().startswith("["):
        source.next_line()
    numbers, words = _keys(source)
    chosen = {key: words.get(key, choices[0]) for key, choices in _CHOICES.items()}
    links = [(line.split(), source.line) for line in _section(source, SECTIONS[1])]
    bases = _bases(source)
    if numbers.get("numsegments", len(bases)) != len(bases):
        source.warn(f"the header says {numbers['numsegments']:g} segments, but {len(bases)} follow.")
    per_unit = degrees(1) if chosen["rotationunits"] == "RADIANS" else 1.0
    order, axis = chosen["eulerrotationorder"], chosen["bonelengthaxis"]
    parents, joints, places = _parents(source, links, bases), list[Joint](), dict[str, int]()
    inner = set(parents.values())
    for name in _parents_first(source, parents):
        base = np.array(bases[name])
        w, x, y, z = euler.to_quaternions(base[[3 + "XYZ".index(a) for a in order]] * per_unit, order).tolist()
        tips = (as_vector(AXES["XYZ".index(axis)] * base[6]),) if base[6] and name not in inner else ()
        places[name] = len(joints)
        joints.append(Joint(name, places.get(parents[name], -1), as_vector(base[:3]), (), order, tips, (w, x, y, z)))
    lengths = {name: base[6] for name, base in bases.items()}
    space = _space(source, words, numbers.get("scalefactor", 1.0), options)
    return Header(numbers, Skeleton(tuple(joints)), lengths, space, axis, per_unit)


def _section(source: Sections, name: str) -> Iterator[str]:
    heading = source.next_line()
    if section_name(heading).replace(" ", "").lower() != name.lower():
        raise source.error(f"expected [{name}], not {repr(heading[:40]) if heading else 'the end of the file'}.")
    count = 0
    while source.peek() and not re.match(r"\[|frame\s*\d+\s*:", source.peek(), re.IGNORECASE):
        segments.check_room(source.path, count := count + 1, 0, 0)
        yield uncommented(source.next_line())


def _keys(source: Sections) -> tuple[dict[str, float], dict[str, str]]:
    numbers, words = {}, {}
    for line in _section(source, SECTIONS[0]):
        written, value, *_ = [*line.replace('"', " ").split(), "", ""]
        key, value = written.lower(), value.upper()
        if key in _NUMERIC_KEYS:
            numbers[key] = source.numbers(value, 1)[0]
        elif key not in _CHOICES:
            words[key] = value
        elif choice := next((c for c in _CHOICES[key] if value in (c, c[:3], c.removesuffix("S"))), None):
            words[key] = choice
        else:
            raise source.error(f"{written} must be one of {', '.join(_CHOICES[key])}, not {value[:40]!r}.")
    if "eulerrotationorder" not in words:
        source.warn("states no EulerRotationOrder; ZYX was assumed.")
    return numbers, words


def _space(source: Sections, words: dict[str, str], factor: float, options: ReadOptions) -> Space:
    size, up = segments.unit_size(words.get("calibrationunits", "")), words.get("globalaxisofgravity")
    if not 1e-6 <= factor <= 1e6:
        raise FileError(source.path, f"a ScaleFactor of {factor:g} is not usable.")
    if not (size or options.cm_per_unit):
        source.warn("states no known CalibrationUnits; millimetres were assumed (--in-units sets it).")
    if not (up or options.up):
        source.warn("states no GlobalAxisofGravity; Y was assumed (--in-up sets it).")
    return Space(cast(UpAxis, (up or "y").lower()), (size or 0.1) * factor, guessed=not (size and up))


def _bases(source: Sections) -> dict[str, list[float]]:
    bases = {}
    for line in _section(source, SECTIONS[2]):
        words = line.split()
        name = " ".join(words[:-7])
        if not name:
            raise source.error(f"expected a segment's name and 7 numbers, not {line[:60]!r}.")
        if name in bases:
            raise source.error(f"{name} has a second base position.")
        bases[name] = source.numbers(" ".join(words[-7:]), 7)
    if not bases:
        raise source.error("[BasePosition] lists no segment.")
    return bases


def _parents(source: Sections, links: list[tuple[list[str], int]], bases: dict[str, list[float]]) -> dict[str, str]:
    """Empty for a root. Names may hold spaces, so a line is split where both halves are known."""
    parents = {}
    for words, line in links:
        halves = ((" ".join(words[:cut]), " ".join(words[cut:])) for cut in range(1, min(len(words), 20)))
        link = next(((a, b) for a, b in halves if a in bases and (b in bases or b.upper() == NO_PARENT)), None)
        if link is None:
            cause = f"expected a segment and its parent, both in [BasePosition], not {' '.join(words)[:60]!r}."
            raise FileError(source.path, cause, line)
        parents[link[0]] = link[1] if link[1] in bases and link[1] != NO_PARENT else ""
    if unlinked := [name for name in bases if name not in parents]:
        raise FileError(source.path, f"[{SECTIONS[1]}] gives no parent for {listed(unlinked)}.")
    return parents


def _parents_first(source: Sections, parents: dict[str, str]) -> list[str]:
    """In the file's order, as far as that allows."""
    depths = {"": 0}
    for name in parents:
        waiting: list[str] = []
        while name not in depths and len(waiting) <= limits.MAX_DEPTH:
            waiting.append(name)
            name = parents[name]
        if name not in depths or depths[name] + len(waiting) > limits.MAX_DEPTH:
            raise FileError(source.path, f"the parents of {waiting[0]} form a loop, or number over {limits.MAX_DEPTH}.")
        depths |= {child: depths[name] + step for step, child in enumerate(reversed(waiting), 1)}
    return list(depths)[1:]
