"""Joints' places and speeds in the world as traces, and the path operations that edit them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import cast

from mocap_studio.errors import MocapError
from mocap_studio.gui.core.editor import Request
from mocap_studio.gui.curves.traces.path_store import PathStore
from mocap_studio.gui.curves.traces.traces import Trace
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.cleanup.smooth import Smooth
from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.curves.bridge import Bridge
from mocap_studio.operations.curves.brush import Brush
from mocap_studio.operations.curves.values import Offset, Scale, SetValue
from mocap_studio.operations.paths.base import Axes
from mocap_studio.operations.paths.moving import MovePath, ScalePath, SetPath
from mocap_studio.operations.paths.smoothing import BridgePath, BrushPath, SmoothPath

MOST_PATHS = 8
COUNTERPARTS: dict[type[Operation], type[Operation]] = {
    Smooth: SmoothPath,
    Bridge: BridgePath,
    Offset: MovePath,
    SetValue: SetPath,
    Scale: ScalePath,
}
"""What the menus' curve operations stand for while paths are shown."""


@dataclass(frozen=True)
class PathTrace(Trace):
    axis: str
    """x, y, z or speed."""
    store: PathStore = field(compare=False)

    @property
    def movable(self) -> bool:
        return self.axis != "speed"

    def read(self, take: Take) -> tuple[Array, float] | None:
        samples = self.store.rows(take).get((self.group, self.axis))
        return None if samples is None else (samples, take.fps if self.axis == "speed" else 1.0)

    def edit(self, operation: Operation, traces: Sequence[Trace], span: Span | None = None) -> Request:
        start, end = span or (None, None)
        joints, layer = tuple(dict.fromkeys(trace.group for trace in traces)), self.store.session.selection.layer
        return Request(_on_paths(operation, traces), Selection(joints, (), start, end, feather=0, layer=layer))


def path_traces(store: PathStore, joints: Sequence[str]) -> list[Trace]:
    """Of the joints that were selected last."""
    names, traces = tuple(joints[-MOST_PATHS:]), list[Trace]()
    store.follow(names)
    for name in names:
        traces += [PathTrace(f"{name}.world-{a}", name, f"World {a.upper()}", "cm", a, False, a, store) for a in "xyz"]
        traces.append(PathTrace(f"{name}.world-speed", name, "Speed", "cm/s", "warning", True, "speed", store))
    return traces


def _axes(traces: Sequence[Trace]) -> Axes:
    """The speed stands for all three."""
    chosen = {trace.axis for trace in traces if isinstance(trace, PathTrace)}
    return cast(Axes, "".join(axis for axis in "xyz" if {axis, "speed"} & chosen) or "xyz")


def _on_paths(operation: Operation, traces: Sequence[Trace]) -> Operation:
    if isinstance(operation, Brush):
        return BrushPath(operation.dabs, operation.radius, operation.strength, _axes(traces))
    if isinstance(operation, Bridge):
        return BridgePath(operation.context, _axes(traces))
    places = [trace for trace in traces if trace.movable]
    if not places:
        raise MocapError("A speed can be smoothed or bridged. To move the path, select its X, Y or Z.")
    axes = _axes(places)
    if isinstance(operation, Offset):
        return MovePath(falloff=operation.falloff, **dict.fromkeys(axes, operation.amount))
    if isinstance(operation, SetValue):
        return SetPath(operation.value, axes, operation.falloff)
    if isinstance(operation, Scale):
        return ScalePath(operation.factor, axes)
    raise MocapError(f"{operation.label} does not work on world paths.")


def aimed_at(operation: Operation, traces: Sequence[Trace]) -> Operation:
    """With its axes, if it has any, set to those of the traces."""
    if isinstance(operation, SmoothPath | BridgePath | ScalePath) or (
        isinstance(operation, SetPath) and len(_axes(traces)) == 1
    ):
        return replace(operation, axes=_axes(traces))
    return operation
