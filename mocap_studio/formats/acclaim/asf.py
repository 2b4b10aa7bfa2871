"""Reading an ASF file."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats.acclaim.bones import NOTE, ROOT, Bone, Limits, unit_cm
from mocap_studio.formats.base import LARGEST_VALUE
from mocap_studio.formats.text.decoding import open_text
from mocap_studio.formats.text.numbers import number
from mocap_studio.maths import Array, euler, vectors
from mocap_studio.model.limits import MAX_DEPTH, MAX_JOINTS
from mocap_studio.model.skeleton import ROTATIONS, TRANSLATIONS
from mocap_studio.wording import plural

_WORD = re.compile(r"[^\s,()\x1a\0\ufeff]+")
_COMMENT = re.compile(r"(^|\s)#.*")
_DOFS = (*TRANSLATIONS, *ROTATIONS, "l")


@dataclass(frozen=True)
class Asf:
    path: Path
    bones: dict[str, Bone]
    """Depth first from the root."""
    position: Array
    cm_per_unit: float | None
    radians: bool
    is_ours: bool
    warnings: tuple[str, ...]


@dataclass
class _Line:
    path: Path
    number: int
    words: list[str]

    @property
    def key(self) -> str:
        return self.words[0].lower()

    def error(self, cause: str) -> FileError:
        return FileError(self.path, cause, self.number)

    def numbers(self, count: int, then_words: int = 0) -> Array:
        values = [number(word) for word in self.words[1 : 1 + count]]
        usable = [value for value in values if value is not None and abs(value) < LARGEST_VALUE]
        if len(usable) < count or len(self.words) > 1 + count + then_words:
            raise self.error(f"{self.key} needs {plural(count, 'number')}, not {self.rest[:60]!r}.")
        return np.array(usable)

    @property
    def rest(self) -> str:
        return " ".join(self.words[1:])


def read_asf(path: Path) -> Asf:
    sections, notes = _sections(path)
    if ":root" not in sections and ":bonedata" not in sections:
        raise FileError(path, "is not an ASF skeleton: it has no :root and no :bonedata.")
    units, top = ({line.key: line for line in sections[name]} for name in (":units", ":root"))
    radians = "angle" in units and units["angle"].rest.lower().startswith("rad")
    root = Bone(ROOT, ROOT, dofs=_dofs(top["order"]) if "order" in top else TRANSLATIONS + ROTATIONS)
    if "orientation" in top:
        order = top["axis"].rest if "axis" in top else "XYZ"
        root.axis = _rotation(top.get("axis", top["orientation"]), top["orientation"].numbers(3), order, radians)
    position = top["position"].numbers(3) if "position" in top else np.zeros(3)
    bones = _tree(path, {ROOT: root} | _bones(sections[":bonedata"], radians), sections[":hierarchy"])
    for kind, name, *joint in (note for note in notes if len(note) > 1 and note[1] in bones):
        if kind == "joint" and joint:
            bones[name].joint = unquote(joint[0])
        elif kind == "link" and len(bones) > 1 and (name == ROOT or not bones[name].dofs):
            bones[name].joint = None
    warnings = []
    if position.any() or root.axis[1:].any():
        warnings.append(f"{path}: the root has a position or orientation, which was applied; programs differ on this.")
    if any("l" in bone.dofs for bone in bones.values()):
        warnings.append(f"{path}: changes of bone length (dof l) were left out.")
    return Asf(path, bones, position, _unit(units.get("length")), radians, bool(notes), tuple(warnings))


def _sections(path: Path) -> tuple[defaultdict[str, list[_Line]], list[list[str]]]:
    """The lines under each keyword, and the words of our own comments."""
    sections, notes, current = defaultdict[str, list[_Line]](list), [], list[_Line]()
    with open_text(path) as source:
        while text := source.next_line():
            if text.startswith(NOTE):
                notes.append(text.removeprefix(NOTE).split())
            words = _WORD.findall(_COMMENT.sub("", text))
            if words and words[0].startswith(":"):
                current, words = sections[words[0].lower()], words[1:]
            if words:
                current.append(_Line(path, source.line, words))
            if source.line > 100 * MAX_JOINTS:
                raise FileError(path, f"is too long for a skeleton of {MAX_JOINTS:,} bones, which is the limit.")
    return sections, notes


def _unit(line: _Line | None) -> float | None:
    if line is None:
        return None
    if not 1e-6 <= (per_inch := line.numbers(1)[0]) <= 1e7:
        raise line.error(f"a length unit of {per_inch:g} is not usable.")
    return unit_cm(per_inch)


def _dofs(line: _Line) -> tuple[str, ...]:
    dofs = tuple(line.rest.lower().split())
    if len(set(dofs) & set(_DOFS)) < len(dofs):
        raise line.error(f"expected each of {' '.join(_DOFS)} at most once, not {line.rest[:60]!r}.")
    return dofs


def _rotation(line: _Line, angles: Array, applied: str, radians: bool) -> Array:
    """angles: about X, Y and Z, whatever the order."""
    order = applied.upper()[::-1]
    if order not in euler.ORDERS:
        raise line.error(f"expected an order such as XYZ, not {applied[:40]!r}.")
    degrees = np.degrees(angles) if radians else angles
    return euler.to_quaternions(degrees[["XYZ".index(axis) for axis in order]], order)


def _bones(lines: list[_Line], radians: bool) -> dict[str, Bone]:
    bones, fields, last = dict[str, Bone](), dict[str, _Line](), None
    for line in lines:
        if last and last.key == "limits" and number(line.key) is not None:
            last.words += line.words
            continue
        if line.key == "begin" and fields:
            raise line.error("a bone begins before the last one has ended.")
        last = fields[line.key] = line
        if line.key == "end":
            bone = _bone(fields, radians)
            if bone.name in bones or bone.name == ROOT:
                raise fields["name"].error(f"there are two bones named {bone.name}.")
            bones[bone.name], fields = bone, {}
        if len(bones) > 2 * MAX_JOINTS:
            raise line.error(f"there are more than {MAX_JOINTS:,} bones, which is the limit.")
    if fields:
        raise lines[-1].error("the last bone has no end. The file may have been cut off.")
    return bones


def _bone(fields: dict[str, _Line], radians: bool) -> Bone:
    for key in ("name", "direction", "length"):
        if key not in fields or not fields[key].rest:
            raise fields["end"].error(f"the bone that ends here has no {key}.")
    name = fields["name"].words[1]
    bone = Bone(name.lower(), name, reach=vectors.unit(fields["direction"].numbers(3)) * fields["length"].numbers(1))
    if axis := fields.get("axis"):
        bone.axis = _rotation(axis, axis.numbers(3, then_words=1), "".join(axis.words[4:]) or "XYZ", radians)
    if "dof" in fields:
        bone.dofs = _dofs(fields["dof"])
    if "limits" in fields:
        bone.limits = _limits(fields["limits"], bone.dofs, radians)
    return bone


def _limits(line: _Line, dofs: tuple[str, ...], radians: bool) -> Limits:
    values = [number(word) for word in line.words[1:]]
    if None in values or len(values) % 2:
        raise line.error("limits need a least and a most value for each dof.")
    limits = {}
    for dof, *pair in zip(dofs, values[::2], values[1::2]):
        factor = 180 / math.pi if radians and dof in ROTATIONS else 1
        limits[dof] = [end * factor if end is not None and abs(end) < LARGEST_VALUE else None for end in pair]
    return limits


def _tree(path: Path, bones: dict[str, Bone], lines: list[_Line]) -> dict[str, Bone]:
    children = defaultdict[str, list[str]](list)
    for line in (line for line in lines if line.rest or line.key not in ("begin", "end")):
        parent, *names = map(str.lower, line.words)
        if unknown := [name for name in (parent, *names) if name not in bones]:
            raise line.error(f"there is no bone named {unknown[0][:60]}.")
        for name in names:
            if bones[name].parent or name == ROOT:
                raise line.error(f"{name} is given a second place in the hierarchy.")
            bones[name].parent = parent
        children[parent] += names
    found, waiting = {}, [(ROOT, 0)]
    while waiting:
        name, depth = waiting.pop()
        if depth > 2 * MAX_DEPTH:  # each joint may have a link
            raise FileError(path, f"is more than {MAX_DEPTH} bones deep, which is the limit.")
        found[name] = bones[name]
        waiting += [(child, depth + 1) for child in reversed(children[name])]
    if loose := [name for name in bones if name not in found]:
        raise FileError(path, f"the hierarchy does not join {loose[0]} to the root. The file may have been cut off.")
    return found
