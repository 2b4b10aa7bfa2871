"""A mocap XML file as free segments. A DTD is refused before any entity in it is read."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats import segments
from mocap_studio.formats.base import LARGEST_VALUE, Reading, ReadOptions
from mocap_studio.formats.legacy.bva import ORDER
from mocap_studio.formats.text.decoding import decoded
from mocap_studio.formats.text.numbers import number
from mocap_studio.formats.text.sections import chosen_rate
from mocap_studio.maths import Array
from mocap_studio.model.space import Space
from mocap_studio.model.timebase import Timebase
from mocap_studio.progress import Progress, part

TAGS = tuple(axis + kind for kind in ("Trans", "Rot", "Scale") for axis in "XYZ")
_ROWS = {tag.lower(): row for row, tag in enumerate(TAGS)}
_FACTS = ("numbernodes", "numberframes", "samplefrequency")
_FIRST_ELEMENT = re.compile(r"<(?![?!])([^\s/>]+)")
_DEEPEST = 32


def sniff(start: bytes) -> bool:
    text = decoded(start).lstrip()
    root = _FIRST_ELEMENT.search(text) if text.startswith("<") else None
    return root is not None and root[1].lower() == "mocap"


@dataclass
class _Node:
    name: str
    line: int
    texts: dict[int, list[str]] = field(default_factory=dict)
    """By row, until the node ends."""
    channels: dict[int, Array] = field(default_factory=dict)

    @property
    def frames(self) -> int:
        return max(map(len, self.channels.values()), default=0)

    @property
    def whole_frames(self) -> int | None:
        """Those that every channel has. None for a node that stands still: a lone value holds throughout."""
        return min((len(values) for values in self.channels.values() if len(values) > 1), default=None)

    def table(self, frames: int) -> Array:
        table = np.repeat([[0.0]] * 6 + [[1.0]] * 3, frames, axis=1)
        for row, values in self.channels.items():
            table[row] = values if len(values) == 1 else segments.lengthened(values[None], frames)[0]
        return table


class _Document:
    def __init__(self, path: Path) -> None:
        self.path, self.unit = path, "in"
        self.facts: dict[str, float] = {}
        self.nodes: list[_Node] = []
        self._open: list[str] = []
        self._text: list[str] = []
        self._parser = expat.ParserCreate()
        self._parser.buffer_text = True
        self._parser.StartDoctypeDeclHandler = self._refuse_doctype
        self._parser.StartElementHandler, self._parser.EndElementHandler = self._start, self._end
        self._parser.CharacterDataHandler = self._text.append

    def parse(self, progress: Progress) -> None:
        size = self.path.stat().st_size
        with self.path.open("rb") as raw:
            try:
                while piece := raw.read(1 << 16):
                    self._parser.Parse(piece, False)
                    progress(min(1.0, raw.tell() / size))
                self._parser.Parse(b"", True)
            except expat.ExpatError as error:
                cause = f"is not well-formed XML: {expat.ErrorString(error.code)}."
                raise FileError(self.path, cause, error.lineno) from None
            except (LookupError, ValueError):
                raise self._error("its encoding cannot be read. Save it as UTF-8.") from None

    def _error(self, cause: str) -> FileError:
        return FileError(self.path, cause, self._parser.CurrentLineNumber)

    def _refuse_doctype(self, *declaration: object) -> None:
        raise self._error("has a DTD, which is refused because its entities can be harmful. Remove the DOCTYPE.")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        attributes = {key.lower(): value for key, value in attributes.items()}
        if not self._open:
            if tag.lower() != "mocap":
                raise self._error(f"is XML, but not mocap XML: it starts with <{tag[:40]}>, not <Mocap>.")
            self.unit = attributes.get("unit", self.unit)
        elif self._open[1:] == ["nodes"]:
            name = attributes.get("name", "" if tag.lower() == "nodename" else tag)
            self.nodes.append(_Node(name, self._parser.CurrentLineNumber))
            segments.check_room(self.path, len(self.nodes), 0, 0)
        elif len(self._open) > _DEEPEST:
            raise self._error(f"its elements are nested more than {_DEEPEST} deep.")
        self._open.append(tag.lower())
        self._text.clear()

    def _end(self, tag: str) -> None:
        kind, text = self._open.pop(), "".join(self._text).strip()
        self._text.clear()
        if self._open[1:] == ["nodes"]:
            self._finish(self.nodes[-1])
        elif self._open[1:2] == ["nodes"] and kind in _ROWS:
            self.nodes[-1].texts.setdefault(_ROWS[kind], []).append(text)
        elif kind in _FACTS and text:
            value = number(text.replace(",", "."))
            if value is None or not abs(value) < LARGEST_VALUE:
                raise self._error(f"{tag} must be a number, not {text[:40]!r}.")
            self.facts[kind] = value

    def _finish(self, node: _Node) -> None:
        for row, texts in node.texts.items():
            if not any(texts):
                continue
            words = self._words(" ".join(text or "NaN" for text in texts))
            try:
                values = np.array(words, float)
            except ValueError:
                if wrong := next((word for word in words if number(word) is None), None):
                    cause = f"{TAGS[row]} of {node.name}: expected a number, not {wrong[:40]!r}."
                    raise FileError(self.path, cause, node.line) from None
                values = np.array([number(word) for word in words])
            node.channels[row] = np.where(np.abs(values) < LARGEST_VALUE, values, np.nan)
        node.texts.clear()

    def _words(self, text: str) -> list[str]:
        """Commas part numbers, unless only the frame count is met by taking them as decimal marks."""
        words = text.replace(",", " ").replace(";", " ").split()
        if "," in text and "." not in text and len(words) != (frames := self.facts.get("numberframes")):
            decimal = text.replace(",", ".").replace(";", " ").split()
            return decimal if len(decimal) == frames else words
        return words


def read(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    document = _Document(path)
    document.parse(part(progress, 0, 0.7))
    nodes, facts = document.nodes, document.facts
    frames = max((node.frames for node in nodes), default=0)
    segments.check_room(path, len(nodes), frames, sum(node.frames for node in nodes))
    lengths = [(node.name, node.whole_frames or frames) for node in nodes]
    _, warnings = segments.frame_count(path, lengths, facts.get("numberframes"))
    if facts.get("numbernodes", len(nodes)) != len(nodes):
        warnings.append(f"{path}: the header says {facts['numbernodes']:g} nodes, but {len(nodes)} follow.")
    frequency = facts.get("samplefrequency", 0)
    rate, assumed = chosen_rate(path, 1 / frequency if 0 < frequency < 1 else frequency, options.fps)
    size = segments.unit_size(document.unit) or options.cm_per_unit
    if size is None:
        raise FileError(path, f"its unit, {document.unit[:40]!r}, is not known. Give it with --in-units.")
    names, tables = [node.name for node in nodes], [node.table(frames) for node in nodes]
    take = segments.free_take(names, tables, ORDER, Timebase(rate), Space("y", size), part(progress, 0.7, 1))
    return Reading((take,), (*warnings, *assumed))
