"""What is needed of an MVNX file, gathered in one pass. A DTD is refused before any entity in it is read."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats.base import LARGEST_VALUE
from mocap_studio.formats.gltf.items import printable
from mocap_studio.maths import Array
from mocap_studio.model import limits
from mocap_studio.progress import Progress

_DEEPEST, _CHUNK_BYTES, _LONGEST_TEXT = 32, 1 << 20, 1 << 20
_FRAME_ROWS = ("orientation", "position", "footContacts")
_READ = {*_FRAME_ROWS, "pos_b", "pos_s", "connector1", "connector2"}


@dataclass
class Frame:
    line: int
    timecode: str
    rows: dict[str, Array] = field(default_factory=dict)


class Document:
    def __init__(self, path: Path, progress: Progress) -> None:
        self.path, self.rate = path, ""
        self.points: dict[str, dict[str, Array]] = {}
        """By segment, in the order of the frames' numbers, and by label."""
        self.parents: dict[str, str] = {}
        self.contact_columns: dict[str, str] = {}
        self.frames: list[Frame] = []
        self.warnings: list[str] = []
        self._open: list[str] = []
        self._text: list[str] = []
        self._length, self._subjects = 0, 0
        self._segment = self._point = self._parent = ""
        self._frame: Frame | None = None
        self._parser = parser = expat.ParserCreate(namespace_separator=" ")
        parser.buffer_text = True
        parser.StartDoctypeDeclHandler = self._refuse_dtd
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._characters
        self._parse(progress)

    def _parse(self, progress: Progress) -> None:
        size = self.path.stat().st_size
        try:
            with self.path.open("rb") as stream:
                while chunk := stream.read(_CHUNK_BYTES):
                    self._parser.Parse(chunk, False)
                    progress(min(stream.tell() / size, 1))
            self._parser.Parse(b"", True)
        except expat.ExpatError as error:
            if not self.frames:
                cause = f"its XML is broken or cut off: {expat.ErrorString(error.code)}."
                raise FileError(self.path, cause, error.lineno) from None
            self.warnings.append(
                f"is broken or cut off on line {error.lineno}; the {len(self.frames):,} frames before that were read."
            )
        except (LookupError, ValueError):
            raise FileError(self.path, "states an encoding that cannot be read.", 1) from None

    def _error(self, cause: str) -> FileError:
        return FileError(self.path, cause, self._parser.CurrentLineNumber)

    def _refuse_dtd(self, *declaration: object) -> None:
        raise self._error("has a DOCTYPE, which is refused. Remove it, or put it in a comment as MVN does.")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag, above = name.rpartition(" ")[2], self._open[-1] if self._open else ""
        self._open.append(tag)
        self._text, self._length = [], 0
        if len(self._open) > _DEEPEST:
            raise self._error(f"is nested more than {_DEEPEST} deep, which is the limit.")
        label = printable(attributes.get("label", "")[:200])
        if tag == "subject":
            self._subjects += 1
            self.rate = self.rate or attributes.get("frameRate", "")
            if self._subjects == 2:
                self.warnings.append("holds several subjects; only the first was read.")
        elif self._subjects != 1:
            return
        elif tag == "segment" and above == "segments" and self._open[-3:-2] == ["subject"]:
            if not label or label in self.points or len(self.points) == limits.MAX_JOINTS:
                raise self._error("has a segment without a name of its own, or too many segments.")
            self._segment, self.points[label] = label, {}
        elif tag == "point":
            self._point = label
        elif tag == "contactDefinition":
            self.contact_columns[label] = attributes.get("index", "")
        elif tag == "frame" and attributes.get("type", "normal") == "normal":
            self._frame = Frame(self._parser.CurrentLineNumber, attributes.get("tc", ""))
        elif tag == "fingerTrackingSegments":
            self.warnings.append("its finger tracking was left out; MVN's BVH and FBX exports have it.")

    def _characters(self, text: str) -> None:
        if self._open[-1] in _READ:
            self._text.append(text)
            self._length += len(text)
            if self._length > _LONGEST_TEXT:
                raise self._error(f"has a {self._open[-1]} of more than {_LONGEST_TEXT:,} characters.")

    def _end(self, name: str) -> None:
        tag, text = self._open.pop(), "".join(self._text)
        if self._subjects != 1:
            return
        if tag in _FRAME_ROWS and self._frame:
            self._frame.rows[tag] = self._numbers(tag, text)
        elif tag == "frame" and self._frame:
            if "orientation" not in self._frame.rows:
                raise self._error("has a frame without orientations. Export from MVN with Orientation and Position.")
            self.frames.append(self._frame)
            self._frame = None
        elif tag in ("pos_b", "pos_s") and self._open[-4:-2] == ["segments", "segment"] and self._segment:
            self.points[self._segment][self._point] = self._numbers(tag, text)
        elif tag == "connector1":
            self._parent = text.partition("/")[0].strip()
        elif tag == "connector2" and self._open[-1:] == ["joint"]:
            self.parents.setdefault(text.partition("/")[0].strip(), self._parent)

    def _numbers(self, tag: str, text: str) -> Array:
        try:
            numbers = np.array(text.split(), float)
        except ValueError:
            raise self._error(f"its {tag} holds something other than numbers.") from None
        return np.where(np.abs(numbers) < LARGEST_VALUE, numbers, np.nan)
