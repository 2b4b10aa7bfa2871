"""The traces of markers, scalar channels and analog channels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mocap_studio.gui.core.editor import Request
from mocap_studio.gui.curves.traces.traces import ChannelTrace, Trace
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span
from mocap_studio.model.channels import POSITIONS, VALUE, Analog
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation

MOST_SHOWN = 100
_TONES = ("accent", "good", "warning", "x", "left", "right")


@dataclass(frozen=True)
class AnalogTrace(Trace):
    @property
    def movable(self) -> bool:
        return False

    def read(self, take: Take) -> tuple[Array, float] | None:
        if take.analog is None or self.group not in take.analog.names:
            return None
        return _peaks(take.analog)[take.analog.names.index(self.group)], 1.0

    def edit(self, operation: Operation, traces: Sequence[Trace], span: Span | None = None) -> Request:
        """The operation refuses, and says why."""
        return Request(operation, Selection(joints=(self.group,)))


class _Peaks(dict[int, Array]):
    """By channel: of each frame's samples, the one furthest from the usual level, so that no impact is lost."""

    def __init__(self, analog: Analog) -> None:
        self.samples = analog.values

    def __missing__(self, channel: int) -> Array:
        values = self.samples[channel]
        furthest = np.abs(values - np.median(values[:, 0])).argmax(axis=1)
        return self.setdefault(channel, values[np.arange(len(values)), furthest].astype(float))


_peaks = lru_cache(maxsize=2)(_Peaks)


def recorded_traces(take: Take, names: Sequence[str]) -> list[Trace]:
    """Of those that were selected last."""
    units, traces = dict(zip(take.analog.names, take.analog.units)) if take.analog else {}, list[Trace]()
    for number, name in enumerate([name for name in names if name in take.non_joint_names][-MOST_SHOWN:]):
        tone = _TONES[number % len(_TONES)]
        traces += [ChannelTrace.of(c) for kind in POSITIONS if (c := Channel(name, kind)) in take.curves]
        if (channel := Channel(name, VALUE)) in take.curves:
            traces.append(ChannelTrace(str(channel), name, "Value", "", tone, False, channel))
        if name in units:
            traces.append(AnalogTrace(f"{name}.analog", name, "Analog", units[name], tone, False))
    return traces
