"""Reads all that comes before the rows: the hierarchy, the frame count and the frame time."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from fractions import Fraction

from mocap_studio.errors import FileError
from mocap_studio.formats.base import LARGEST_VALUE, RATE_LIMITS
from mocap_studio.formats.text.decoding import TextSource, decoded
from mocap_studio.formats.text.frame_time import rate_of
from mocap_studio.formats.text.numbers import number, plainly_spelt, separated
from mocap_studio.model.limits import MAX_DEPTH, MAX_JOINTS
from mocap_studio.model.skeleton import ROTATIONS, Joint, Skeleton, Vector
from mocap_studio.model.timebase import exact_rate

CHANNEL_WORDS = {
    letter + axis: axis.upper() + word
    for letter, word in (("t", "position"), ("r", "rotation"), ("s", "scale"))
    for axis in "xyz"
}
_KINDS = {word.lower(): kind for kind, word in CHANNEL_WORDS.items()}
_START = re.compile(r"(^|[\r\n])[\s\ufeff]*(HIERARCHY\s*([\r\n#/]|$|ROOT\b)|ROOT\s[^{}]{0,200}\{)", re.IGNORECASE)
_WORD = re.compile(r"[\s\ufeff]*([{}:]|[^\s{}:]+)")
_AFTER_NAME = re.compile(r"\{\s*((OFFSET|CHANNELS)\b.*|(#|//).*)?$", re.IGNORECASE)
_TITLE_LINES = 1000


def sniff(start: bytes) -> bool:
    return bool(_START.search(decoded(start)))


@dataclass(frozen=True)
class Header:
    skeleton: Skeleton
    frames: int | None
    """As declared."""
    rate: Fraction
    warnings: tuple[str, ...]


@dataclass
class _Node:
    name: str
    parent: int
    offset: Vector | None = None
    channels: tuple[str, ...] | None = None
    tips: list[Vector] = field(default_factory=list)


class _Words:
    """The header word by word, however it is spread over lines."""

    def __init__(self, source: TextSource) -> None:
        self.source, self.text, self.at = source, "", 0

    def skip_title(self) -> None:
        for _ in range(_TITLE_LINES):
            self.text = self.source.next_line()
            if _START.search(self.text) or self.text.upper().split()[:1] == ["ROOT"]:
                return
        raise FileError(self.source.path, "is not a BVH file: it has no HIERARCHY.")

    def peek(self) -> str:
        """In lower case."""
        while not (found := _WORD.match(self.text, self.at)) or found[1].startswith(("#", "//")):
            self.text, self.at = self.source.next_line(), 0
            if not self.text:
                raise self.source.error("the file ends before its motion starts. It may have been cut off.")
        self._found = found
        return found[1].lower()

    def take(self) -> str:
        self.peek()
        self.at = self._found.end()
        return self._found[1]

    def skip(self, word: str) -> bool:
        return self.peek() == word.lower() and bool(self.take())

    def expect(self, word: str) -> None:
        if not self.skip(word):
            raise self.unexpected(word)

    def unexpected(self, wanted: str) -> FileError:
        hint = "" if self.text.endswith("\n") else " The file may have been cut off."
        return self.source.error(f"expected {wanted}, not {self.take()[:40]!r}.{hint}")

    def name(self) -> str:
        """The rest of the line, up to its opening brace."""
        brace = _AFTER_NAME.search(self.text, self.at)
        start, self.at = self.at, brace.start() if brace else len(self.text)
        return self.text[start : self.at].strip()

    def vector(self) -> Vector:
        words: list[str] = []
        while len(words) < 3:
            words += separated(plainly_spelt(self.take().rstrip(","))).split()
            value = number(words[-1]) if words else 0.0
            if value is None:
                break
        values = [value for value in map(number, words) if value is not None and abs(value) < LARGEST_VALUE]
        if len(values) != 3 or len(words) != 3:
            raise self.source.error(f"OFFSET needs three numbers, not {' '.join(words)[:60]!r}.")
        return values[0] + 0.0, values[1] + 0.0, values[2] + 0.0


def read_header(source: TextSource, fps: float | None) -> Header:
    """fps: the user's rate, which overrules the file's."""
    words = _Words(source)
    words.skip_title()
    words.skip("HIERARCHY")
    nodes = _hierarchy(words)
    skeleton, renamed = _skeleton(nodes)
    warnings = []
    if renamed:
        listed = ", ".join(renamed[:3]) + (", …" if len(renamed) > 3 else "")
        warnings.append(f"{source.path}: joints share a name, and are told apart as {listed}. BVH export restores it.")
    frames = _frame_count(words)
    rate = _rate(words, fps)
    if rate < 1 and not fps:
        warnings.append(
            f"{source.path}, line {source.line}: a frame lasts {float(1 / rate):g} seconds. "
            "If that was meant as the frame rate, set the rate (--in-fps)."
        )
    if plainly_spelt(words.text[words.at :]).split()[1:]:
        raise source.error("the first frame must start on a line of its own, after Frame Time.")
    return Header(skeleton, frames, rate, tuple(warnings))


def _hierarchy(words: _Words) -> list[_Node]:
    nodes: list[_Node] = []
    opened: list[int] = []
    while opened or not nodes or not words.skip("MOTION"):
        if words.skip("ROOT") or words.skip("JOINT"):
            if len(nodes) == MAX_JOINTS or len(opened) == MAX_DEPTH:
                raise words.source.error(f"the limit is {MAX_JOINTS:,} joints, in a hierarchy {MAX_DEPTH} deep.")
            nodes.append(_Node(words.name(), opened[-1] if opened else -1))
            opened.append(len(nodes) - 1)
            words.expect("{")
        elif not opened:
            raise words.unexpected("ROOT or MOTION" if nodes else "ROOT")
        elif words.skip("}"):
            if (closed := nodes[opened.pop()]).offset is None:
                raise words.source.error(f"{closed.name} has no OFFSET.")
        else:
            _statement(words, nodes[opened[-1]], has_children=opened[-1] < len(nodes) - 1)
    return nodes


def _statement(words: _Words, node: _Node, has_children: bool) -> None:
    if node.offset is None and words.skip("OFFSET"):
        node.offset = words.vector()
    elif node.channels is None and not has_children and words.skip("CHANNELS"):
        node.channels = _channels(words, node.name)
    elif words.skip("End") or words.skip("EndSite"):
        words.name()
        words.expect("{")
        words.expect("OFFSET")
        node.tips.append(words.vector())
        if words.skip("CHANNELS"):
            words.expect("0")
        words.expect("}")
    else:
        raise words.unexpected(f"JOINT, End Site or the brace that closes {node.name}")


def _channels(words: _Words, name: str) -> tuple[str, ...]:
    if not re.fullmatch("[0-9]", words.peek()):
        raise words.unexpected("the number of channels, 0 to 9")
    kinds: list[str] = []
    for _ in range(int(words.take())):
        kind = _KINDS.get(words.peek().rstrip(",;"))
        if kind is None:
            raise words.unexpected("a channel such as Xposition or Zrotation")
        if kind in kinds:
            raise words.source.error(f"{name} lists {CHANNEL_WORDS[kind]} twice.")
        words.take()
        kinds.append(kind)
    return tuple(kinds)


def _skeleton(nodes: list[_Node]) -> tuple[Skeleton, list[str]]:
    """With unique names; and those that had to be made up."""
    in_file = {node.name for node in nodes}
    uses: dict[str, int] = {}
    joints = []
    for node in nodes:
        name = base = node.name or "Joint"
        uses[base] = uses.get(base, 0) + 1
        if uses[base] > 1 or (not node.name and base in in_file):
            while (name := f"{base}_{uses[base]}") in in_file:
                uses[base] += 1
        in_file.add(name)
        channels = node.channels or ()
        listed = "".join(kind[1].upper() for kind in channels if kind in ROTATIONS)
        order = listed + "".join(axis for axis in "ZXY" if axis not in listed)
        file_name = node.name if node.name and name != node.name else None
        offset = node.offset or (0.0, 0.0, 0.0)
        joints.append(Joint(name, node.parent, offset, channels, order, tuple(node.tips), file_name=file_name))
    return Skeleton(tuple(joints)), [joint.name for joint in joints if joint.file_name]


def _frame_count(words: _Words) -> int | None:
    if not words.skip("Frames"):
        return None
    words.skip(":")
    if not re.fullmatch(r"-?[0-9]{1,30}([.,]0*)?", words.peek()):
        raise words.unexpected("the number of frames")
    return int(re.split("[.,]", words.take())[0])


def _rate(words: _Words, fps: float | None) -> Fraction:
    if not words.skip("FrameTime") and not (words.skip("Frame") and words.skip("Time")):
        raise words.unexpected("Frame Time")
    words.skip(":")
    text = plainly_spelt(words.take()).strip()
    if fps:
        return exact_rate(fps)
    seconds = number(text)
    if not seconds or not RATE_LIMITS[0] <= 1 / seconds <= RATE_LIMITS[1]:
        raise words.source.error(f"a frame time of {text[:40]!r} gives no usable frame rate. Set one with --in-fps.")
    return rate_of(text)
