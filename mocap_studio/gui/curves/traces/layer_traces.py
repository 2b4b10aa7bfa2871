"""The curves of a layer, and its weight."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakValueDictionary

from mocap_studio.errors import MocapError
from mocap_studio.gui.core.editor import Request
from mocap_studio.gui.curves.traces.traces import ChannelTrace, Trace
from mocap_studio.maths import Array
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.maths.spans import Span
from mocap_studio.model.layers import WEIGHT, Layer
from mocap_studio.model.offsets import OFFSETS
from mocap_studio.model.skeleton import KINDS, Channel
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.curves.common import unit_size

NO_SAMPLES = "A layer has keys, not samples. Edit its keys, or choose the capture in the layer list."
_sampled: WeakValueDictionary[tuple[Keys, int], Array] = WeakValueDictionary()


def _samples(keys: Keys, frames: int) -> Array:
    """The same array for as long as something shows it."""
    if (samples := _sampled.get((keys, frames))) is None:
        samples = _sampled[keys, frames] = keys.sampled(frames)
    return samples


@dataclass(frozen=True)
class LayerTrace(ChannelTrace):
    layer: str

    @property
    def least_limits(self) -> tuple[float, ...]:
        return (0.0, 1.0) if self.channel == WEIGHT else ()

    def keys(self, take: Take) -> Keys | None:
        layer = next((layer for layer in take.layers if layer.name == self.layer), None)
        if layer is None:
            return None
        return layer.weight if self.channel == WEIGHT else layer.curves.get(self.channel)

    def read(self, take: Take) -> tuple[Array, float] | None:
        keys = self.keys(take)
        return None if keys is None else (_samples(keys, take.frames), unit_size(take, self.channel))

    def edit(self, operation: Operation, traces: Sequence[Trace], span: Span | None = None) -> Request:
        raise MocapError(NO_SAMPLES)


def layer_traces(take: Take, layer: Layer, joints: Sequence[str]) -> list[Trace]:
    """The weight, and then the curves of these joints, or with none of all."""
    joints = list(dict.fromkeys([*joints, *(chain.end for chain in layer.chains if {*joints} & {*chain.joints})]))
    channels = (Channel(joint, kind) for joint in joints or take.skeleton.names for kind in KINDS + OFFSETS)
    curves = [LayerTrace(**vars(ChannelTrace.of(c)), layer=layer.name) for c in channels if c in layer.curves]
    return [
        LayerTrace(str(WEIGHT), f"Layer: {layer.name}", "Weight", "×", "warning", True, WEIGHT, layer.name),
        *curves,
    ]
