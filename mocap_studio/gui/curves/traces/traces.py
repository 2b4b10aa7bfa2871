"""What is plotted, and how an edit of it becomes an operation."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import finalize

import numpy as np
from PySide6.QtGui import QColor

from mocap_studio.gui.core.editor import Request
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths import Array
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.maths.spans import Span
from mocap_studio.model.channels import FILLED, POSITIONS, SEEN
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import KINDS, Channel
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.curves.common import unit_size
from mocap_studio.operations.curves.values import Offset

_FAMILIES = {
    "o": ("Offset", "cm"),
    "t": ("Translate", "cm"),
    "r": ("Rotate", "°"),
    "s": ("Scale", "×"),
    "p": ("Position", "cm"),
}


@dataclass(frozen=True)
class Trace(ABC):
    """One line of the plot, whichever take it is read from."""

    key: str
    """Its name in `Selection.channels`."""
    group: str
    """The joint under which the legend lists it."""
    label: str
    unit: str
    tone: str
    """A colour of the theme."""
    pale: bool
    """Drawn in a second shade, with square samples."""

    @property
    def movable(self) -> bool:
        """Whether its samples can be dragged."""
        return True

    def colour(self) -> QColor:
        own, text = colour(self.tone), colour("text")
        if not self.pale:
            return own
        return QColor((own.red() + text.red()) // 2, (own.green() + text.green()) // 2, (own.blue() + text.blue()) // 2)

    @abstractmethod
    def read(self, take: Take) -> tuple[Array, float] | None:
        """Its samples, the same array while they stay the same, and the factor that turns them into `unit`."""

    @abstractmethod
    def edit(self, operation: Operation, traces: Sequence[Trace], span: Span | None = None) -> Request:
        """What does the job of a curve operation on these traces, of which this is one."""

    @property
    def least_limits(self) -> tuple[float, ...]:
        """Values that its scale shows, whatever the curve does."""
        return ()

    def keys(self, take: Take) -> Keys | None:
        """None for a curve of samples."""
        return None

    def filled(self, take: Take) -> Array | None:
        """Above a half where a sample was computed, not measured."""
        return None

    def moved(self, amount: float, falloff: float, traces: Sequence[Trace], span: Span) -> Request:
        """What a drag of this trace by an amount of its unit does."""
        return self.edit(Offset(amount=amount, falloff=falloff), traces, span)


@dataclass(frozen=True)
class ChannelTrace(Trace):
    channel: Channel

    @classmethod
    def of(cls, channel: Channel) -> ChannelTrace:
        family, axis = channel.kind[0], channel.kind[1]
        word, unit = _FAMILIES[family]
        return cls(str(channel), channel.target, f"{word} {axis.upper()}", unit, axis, family in "tso", channel)

    def keys(self, take: Take) -> Keys | None:
        return take.keys.get(self.channel)

    def filled(self, take: Take) -> Array | None:
        return take.curves.get(Channel(self.group, FILLED)) if self.channel.kind in POSITIONS else None

    def read(self, take: Take) -> tuple[Array, float] | None:
        samples = take.curves.get(self.channel)
        if samples is None:
            return None
        seen = take.curves.get(Channel(self.channel.target, SEEN))
        return samples if seen is None else _blanked(samples, seen), unit_size(take, self.channel)

    def edit(self, operation: Operation, traces: Sequence[Trace], span: Span | None = None) -> Request:
        start, end = span or (None, None)
        return Request(operation, Selection(channels=tuple(t.key for t in traces), start=start, end=end, feather=0))


_blanks: dict[int, tuple[Array, Array]] = {}


def _blanked(samples: Array, seen: Array) -> Array:
    """A rigid body's curve with NaN in its gaps: the same array for as long as the curve lives."""
    key = id(samples)
    if key not in _blanks:
        finalize(samples, _blanks.pop, key)
    if key not in _blanks or _blanks[key][0] is not seen:
        _blanks[key] = seen, np.where(seen > 0.5, samples, np.nan)
    return _blanks[key][1]


def channel_traces(take: Take, joints: Sequence[str]) -> list[Trace]:
    channels = (Channel(joint, kind) for joint in joints for kind in KINDS)
    return [ChannelTrace.of(channel) for channel in channels if channel in take.curves]
