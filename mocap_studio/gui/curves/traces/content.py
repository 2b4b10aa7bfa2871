"""The traces that the session's selection calls for, and their numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from math import isnan

from PySide6.QtCore import QObject, Signal

from mocap_studio.algorithms.root_motion.trajectory import hips_of
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.curves.traces.layer_traces import layer_traces
from mocap_studio.gui.curves.traces.recorded_traces import recorded_traces
from mocap_studio.gui.curves.traces.series import Series
from mocap_studio.gui.curves.traces.traces import ChannelTrace, Trace, channel_traces
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.maths.spans import Span
from mocap_studio.model.layers import WEIGHT
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take

_PER_TIME = ("", "/s", "/s²")


def _hips(take: Take) -> tuple[str, ...]:
    """The joint that carries the body, which may hang from a root that never moves; or the first marker or channel."""
    if not len(take.skeleton):
        return (take.markers or take.scalars or (take.analog.names if take.analog else ()))[:1]
    return (take.skeleton.names[hips_of(take)],)


class Content(QObject):
    replaced = Signal()
    """Other traces are shown, or another derivative of them."""
    changed = Signal()
    """Their numbers or the selection changed."""
    pointed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self.derivative = 0
        self.traces: list[Trace] = []
        self.hidden: set[str] = set()
        self.visible: list[Trace] = []
        self.picked: list[Trace] = []
        """The visible traces whose channels are selected."""
        self.span: Span | None = None
        self.landing: Span | None = None
        """Where a drag in time has taken the range so far."""
        self.series: dict[str, Series] = {}
        self.ghosts: dict[str, Series] = {}
        """Only those that differ from `series`."""
        self.buffers: dict[str, Series] = {}
        """Likewise, of the snapshots."""
        self.buffered: Callable[[Trace], Take | None] = lambda trace: None
        self.keys: dict[str, Keys] = {}
        """Of the traces that have them; none while a derivative is shown."""
        self.stand_in = False
        """No joint is selected, so the root is shown."""
        self.pointed_at: Trace | None = None
        self._instead: Callable[[Sequence[str]], list[Trace]] | None = None
        self._source: object = None
        self._known: dict[tuple[int, float, int, int], Series] = {}
        session.shown_changed.connect(self.refresh)
        session.selection_changed.connect(self.refresh)
        self.refresh()

    def unit(self, trace: Trace) -> str:
        return trace.unit + _PER_TIME[self.derivative]

    def text(self, trace: Trace, value: float, sign: str = "") -> str:
        if isnan(value):
            return "gap"
        unit = self.unit(trace)
        return f"{value:{sign}z.{2 if abs(value) < 1000 else 0}f}{'' if unit[:1] in '°×/' else ' '}{unit}"

    def set_derivative(self, derivative: int) -> None:
        self.derivative = derivative
        self.refresh(anew=True)

    def show_instead(self, traces_of: Callable[[Sequence[str]], list[Trace]] | None) -> None:
        """Other traces of the selected joints than their curves, or with None their curves again."""
        self._instead, self._source = traces_of, None
        self.refresh()

    def point_at(self, trace: Trace | None) -> None:
        if trace != self.pointed_at:
            self.pointed_at = trace
            self.pointed.emit()

    def toggle(self, traces: Iterable[Trace]) -> None:
        keys = {trace.key for trace in traces}
        self.hide(self.hidden - keys if keys <= self.hidden else self.hidden | keys)

    def isolate(self, traces: Iterable[Trace]) -> None:
        """Show only these; or everything, if only these are shown."""
        others = {trace.key for trace in self.traces} - {trace.key for trace in traces}
        self.hide(set() if others == self.hidden else others)

    def hide(self, keys: set[str]) -> None:
        """Hidden curves leave the selection, and if none is left in it, so does the range."""
        self.hidden, selection = keys, self.session.selection
        left = tuple(key for key in selection.channels if key not in keys)
        self.refresh(anew=True)
        if left != selection.channels:
            self.session.select(replace(selection, channels=left))
            if not left:
                self.session.select_range(None)

    def pick(self, traces: Iterable[Trace], span: Span | None) -> None:
        """Select these samples."""
        keys, selection = {trace.key: trace.group for trace in traces}, self.session.selection
        joints = selection.joints or (() if self.session.layer else tuple(dict.fromkeys(keys.values())))
        start, end = span or (None, None)
        self.session.select(replace(selection, joints=joints, channels=tuple(keys), start=start, end=end))

    def keyed(self, traces: Iterable[Trace]) -> list[Trace]:
        take = self.session.shown
        return [trace for trace in traces if take and trace.keys(take) is not None]

    def key_selection(self, traces: Iterable[Trace], span: Span | None) -> Selection:
        (start, end), layer = span or (None, None), self.session.layer
        return Selection((), tuple(trace.key for trace in traces), start, end, layer=layer.name if layer else None)

    def captured(self, traces: Sequence[Trace], span: Span | None = None, feather: float = 0) -> Selection | None:
        """The capture's curves that these traces stand for: a path or an offset for its joint, a weight for none."""
        (start, end), own = span or (None, None), [trace for trace in traces if trace.key != str(WEIGHT)]
        curves = self.session.take.curves if self.session.take else {}
        if all(isinstance(trace, ChannelTrace) and trace.channel in curves for trace in own):
            return Selection((), tuple(trace.key for trace in own), start, end, feather) if own else None
        return Selection(tuple(dict.fromkeys(trace.group for trace in own)), (), start, end, feather)

    def refresh(self, anew: bool = False) -> None:
        take, selection = self.session.shown, self.session.selection
        self.stand_in = not selection.joints
        source = take and (take.skeleton, selection.joints or _hips(take), take.non_joint_names)
        layer = self.session.layer
        layered = layer and (layer.name, tuple(layer.curves), selection.joints)
        if (source, layered) != self._source:
            self._source = source, layered
            traces = channel_traces(take, source[1]) if take and source else []
            if take and layer:
                traces = layer_traces(take, layer, selection.joints)
            if self._instead and take:
                traces = self._instead([n for n in selection.joints or _hips(take) if n in take.skeleton.indices])
            if take and source and not layer:
                traces += recorded_traces(take, source[1])
            if traces != self.traces:
                self.traces, self.hidden, self.pointed_at, anew = traces, set(), None, True
        self.visible = [trace for trace in self.traces if trace.key not in self.hidden]
        chosen = set(selection.channels)
        self.picked = [trace for trace in self.visible if trace.key in chosen]
        self.span = self.landing or self.session.span
        keyed = ((trace.key, trace.keys(take)) for trace in self.visible) if take and not self.derivative else ()
        self.keys = {key: keys for key, keys in keyed if keys is not None}
        earlier, self._known = self._known, {}
        self.series, ghosts = self._read(take, earlier), self._read(self.session.ghost, earlier)
        self.ghosts = {key: series for key, series in ghosts.items() if series is not self.series[key]}
        kept = (self._read(self.buffered(trace), earlier, [trace]) for trace in self.visible)
        self.buffers = {key: series for one in kept for key, series in one.items() if series is not self.series[key]}
        (self.replaced if anew else self.changed).emit()

    def _read(
        self, take: Take | None, earlier: dict[tuple[int, float, int, int], Series], traces: Sequence[Trace] = ()
    ) -> dict[str, Series]:
        if take is None:
            return {}
        found, rate = {}, take.fps**self.derivative
        for trace in traces or self.traces:
            if (reading := trace.read(take)) is not None:
                # A series holds its array, so no other array can have that id meanwhile.
                filled = trace.filled(take)
                key = (id(reading[0]), reading[1] * rate, self.derivative, id(filled))
                if key not in self._known:
                    self._known[key] = earlier[key] if key in earlier else Series(reading[0], *key[1:3], filled)
                found[trace.key] = self._known[key]
        return found
