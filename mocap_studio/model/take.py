"""The take: an immutable value, whose edits share every untouched array."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any
from uuid import uuid4

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.model.skeleton import Channel, Skeleton
from mocap_studio.model.space import Space
from mocap_studio.model.timebase import Timebase


def new_id() -> str:
    return uuid4().hex


@dataclass(frozen=True)
class NamedRange:
    name: str
    start: int
    end: int
    """Included."""


@dataclass(frozen=True)
class Step:
    """One applied operation, with all that is needed to replay it."""

    operation: str
    parameters: Mapping[str, Any]
    """JSON values, the selection's among them."""
    label: str
    report: str = ""


@dataclass(frozen=True, eq=False)
class Take:
    name: str
    frames: int
    timebase: Timebase
    skeleton: Skeleton
    curves: Mapping[Channel, Array]
    """A read-only float64 array of `frames` samples for each of `skeleton.channels`: degrees, or the take's units."""
    space: Space = field(default_factory=Space)
    ranges: tuple[NamedRange, ...] = ()
    history: tuple[Step, ...] = ()
    capture_frames: Array | None = None
    """Once time has changed: each frame's time in the original capture, in its frames; NaN for an invented one."""
    id: str = field(default_factory=new_id)

    def __post_init__(self) -> None:
        for samples in self.curves.values():
            samples.flags.writeable = False
        object.__setattr__(self, "curves", MappingProxyType(dict(self.curves)))

    def __repr__(self) -> str:
        return f"<Take {self.name!r}: {len(self.skeleton)} joints, {self.frames} frames at {self.fps:g} fps>"

    @property
    def fps(self) -> float:
        return self.timebase.fps

    @property
    def duration(self) -> float:
        """Seconds from the first frame to the last."""
        return self.timebase.seconds(self.frames - 1)

    def samples(self, channel: Channel) -> Array:
        """A channel's curve, or its rest value on every frame where it has none."""
        if channel in self.curves:
            return self.curves[channel]
        joint = self.skeleton[self.skeleton.index(channel.target)]
        return np.broadcast_to(joint.rest_value(channel.kind), self.frames)

    def with_curves(self, changed: Mapping[Channel, Array]) -> Take:
        """With these curves replaced. A joint gains a channel that it lacks, if that leaves its rest value."""
        skeleton, curves = self.skeleton, {}
        for channel, samples in changed.items():
            if samples.shape != (self.frames,):
                raise ValueError(f"{channel} needs {self.frames} samples, not {samples.shape}")
            if channel in self.curves:
                if np.array_equal(samples, self.curves[channel]):
                    continue
            elif np.allclose(samples, self.samples(channel), rtol=0, atol=1e-7):
                continue
            else:
                index = skeleton.index(channel.target)
                skeleton = skeleton.with_joint(index, skeleton[index].with_channels([channel.kind]))
            # A view would keep its whole parent array alive, and writable.
            curves[channel] = np.array(samples, float, copy=True if samples.base is not None else None)
        return replace(self, skeleton=skeleton, curves={**self.curves, **curves}) if curves else self
