"""The text cells of our own CSV: names that no spreadsheet evaluates, the settings, and the skeleton."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from mocap_studio.formats.tables.dialect import value_of
from mocap_studio.formats.tables.sheet import Sheet, padded
from mocap_studio.formats.tables.timing import stated_rate
from mocap_studio.maths.euler import ORDERS
from mocap_studio.model.channels import CONFIDENCE, FILLED, POSITIONS, SEEN, VALUE
from mocap_studio.model.skeleton import KINDS, Joint, Skeleton
from mocap_studio.model.space import CM_PER_UNIT, Space, UpAxis
from mocap_studio.model.take import Take

JOINT_ROW = "#joint"
_JOINT_CAPTIONS = [
    *("#Skeleton", "Name", "Parent", "Order"),
    *(f"{part} {axis}" for part in ("Offset", "Scale") for axis in "XYZ"),
    *(f"{part} {axis}" for part in ("Pre", "Post") for axis in "WXYZ"),
    *(f"End {axis}" for axis in "XYZ"),
]
_FIXED_NUMBERS = 14
_EVALUATED = re.compile(
    r"[\W\d]|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[\W\d]*\d$|.*\s$",
    re.IGNORECASE | re.DOTALL,
)
_INNER_FORMULA = re.compile(r"(?<=[,;\t\n])(?=[\s\"]*[-=+@]|')")
_INNER_GUARD = re.compile(r"(?<=[,;\t\n])'")
_SETTINGS = re.compile(
    r"frame \((\S+) fps( drop)? / (?:(\S+) )?(mm|cm|m|in) / ([xyz]) up(?: / timecode (\S+))?\)", re.IGNORECASE
)
_AXES: dict[str, UpAxis] = {"x": "x", "y": "y", "z": "z"}


def guarded(text: str) -> str:
    """An apostrophe keeps it from becoming a formula, number or date, also where another locale splits the cell."""
    inner = _INNER_FORMULA.sub("'", text)
    return "'" + inner + "'" * (inner[-1].isspace() or inner[-1] == "'") if _EVALUATED.match(text) else inner


def unguarded(cell: str) -> str:
    return _INNER_GUARD.sub("", cell[1:].removesuffix("'") if cell.startswith("'") else cell)


@dataclass(frozen=True)
class Settings:
    """They stand in the caption of the frame column, so that a table needs only one header row."""

    rate: Fraction
    drop_frame: bool
    space: Space
    own_timecode_rate: Fraction | None

    @classmethod
    def of(cls, take: Take) -> Settings:
        return cls(take.timebase.rate, take.timebase.drop_frame, take.space, take.timebase.own_timecode_rate)

    @classmethod
    def parse(cls, sheet: Sheet, caption: str) -> Settings | None:
        if not (found := _SETTINGS.fullmatch(caption.lower())):
            return None
        fps, drop, count, unit, up, timecode = found.groups()
        size = (value_of(count or "1") or 0) * CM_PER_UNIT[unit]
        if not 1e-6 <= size <= 1e6:
            raise sheet.error(f"{count} {unit} is not a usable unit.")
        timecode_rate = stated_rate(sheet, timecode) if timecode else None
        return cls(stated_rate(sheet, fps), bool(drop), Space(_AXES[up], size), timecode_rate)

    def __str__(self) -> str:
        unit = self.space.unit_name if self.space.unit_name in CM_PER_UNIT else f"{self.space.cm_per_unit!r} cm"
        rate = f"{float(self.rate):.10g} fps{' drop' if self.drop_frame else ''}"
        timecode = f" / timecode {float(self.own_timecode_rate):.10g}" if self.own_timecode_rate else ""
        return f"Frame ({rate} / {unit} / {self.space.up.upper()} up{timecode})"


def spelt_as(name: str, known: Collection[str]) -> str:
    """The known name that differs from it only in case, if there is just one."""
    if name in known:
        return name
    alike = [one for one in known if one.casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else name


def respelt(captions: Sequence[str], joints: Collection[str]) -> list[str]:
    """In the case that we write them in, where they were retyped: `HIPS.TX` is `Hips.tx`."""
    parts = [(name, kind.strip().lower()) for name, _, kind in (caption.rpartition(".") for caption in captions)]
    # A marker has one column of each axis, so those of two markers whose names differ in case stay apart.
    markers = dict.fromkeys(name for name, kind in parts if kind in ("x", "px"))
    owners = dict.fromkeys((*KINDS, SEEN), joints) | dict.fromkeys((*"xyz", *POSITIONS, FILLED, CONFIDENCE), markers)
    owners[VALUE] = ()
    found, taken = [], set(captions)
    for caption, (name, kind) in zip(captions, parts):
        ours = f"{spelt_as(name, owners[kind])}.{kind}" if name and kind in owners else caption
        found.append(caption if ours in taken else ours)
        taken.add(ours)
    return found


def skeleton_rows(skeleton: Skeleton) -> Iterator[list[str]]:
    if len(skeleton):
        yield _JOINT_CAPTIONS
    for joint in skeleton.joints:
        parent = guarded(skeleton.names[joint.parent]) if joint.parent >= 0 else ""
        parts = (joint.offset, joint.scale, joint.pre_rotation, joint.post_rotation, *joint.tips)
        numbers = (repr(float(value)).removesuffix(".0") for part in parts for value in part)
        yield [JOINT_ROW.title(), guarded(joint.name), parent, joint.order, *numbers]


def joint_of(sheet: Sheet, row: list[str], earlier: dict[str, int]) -> Joint:
    """Without channels. earlier: the index of each joint above it."""
    name, parent, order = (unguarded(cell) for cell in padded(row, 4)[1:])
    parent = spelt_as(parent, earlier)
    v = [math.nan if (value := value_of(cell)) is None else value for cell in row[4:]]
    if not name or name in earlier or (parent and parent not in earlier):
        raise sheet.error("a joint needs a name of its own, and its parent must be listed above it.")
    usable = len(v) >= _FIXED_NUMBERS and (len(v) - _FIXED_NUMBERS) % 3 == 0 and all(abs(x) < 1e12 for x in v)
    if order.upper() not in ORDERS or not usable or any(abs(math.hypot(*v[i : i + 4]) - 1) > 0.02 for i in (6, 10)):
        raise sheet.error(f"the row of {name} needs an order, an offset, a scale and two unit quaternions.")
    offset, scale, *tips = ((v[i], v[i + 1], v[i + 2]) for i in (0, 3, *range(_FIXED_NUMBERS, len(v), 3)))
    pre, post = ((v[i], v[i + 1], v[i + 2], v[i + 3]) for i in (6, 10))
    return Joint(name, earlier.get(parent, -1), offset, (), order.upper(), tuple(tips), pre, post, scale)
