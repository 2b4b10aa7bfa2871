"""Selected curves as smooth signals to filter, one for each stretch between gaps, and the way back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mocap_studio.maths import Array, euler, quaternions, vectors
from mocap_studio.maths.signals import filters
from mocap_studio.model import tracks
from mocap_studio.model.channels import VALUE
from mocap_studio.model.markers import joint_seen
from mocap_studio.model.segments import full_scale, measured, segments
from mocap_studio.model.skeleton import SCALES, TRANSLATIONS, Channel, rotation_kinds
from mocap_studio.model.take import Take

Filter = Callable[[Array], Array]
_DEGREES_PER_QUATERNION = 360 / np.pi
_DEGREES_PER_CM = 4.0
"""A centimetre shows about as much as four degrees."""


@dataclass(frozen=True, eq=False)
class Signal:
    """Some curves of one joint, marker or scalar channel, from frame `start`, filtered each by itself."""

    name: str
    kinds: Sequence[str]
    start: int
    values: Array
    """(components, frames), free of flips and wraps."""
    degrees_per_unit: float
    """Puts the noise of all kinds of curve on one scale."""
    signs: Array | float = 1.0
    """-1 where a curve runs against its signal, as the middle angle does when flipped."""

    @property
    def frames(self) -> slice:
        return slice(self.start, self.start + self.values.shape[1])

    def blended(self, base: Array, values: Array, smooth: Filter, weights: Array) -> Array:
        """From `base` towards the filtered values."""
        return base + weights * (smooth(values) - base)

    def pieces(self, take: Take, values: Array) -> dict[Channel, Array]:
        """New samples for `frames`."""
        channels = [Channel(self.name, kind) for kind in self.kinds]
        old = np.array([take.curves[channel][self.frames] for channel in channels])
        change = self.signs * (values - self.values)
        return dict(zip(channels, np.where(np.abs(change) < 1e-9, old, old + change)))


class Weight(Signal):
    """A scalar channel between 0 and 1, which a filter's overshoot must not leave."""

    def pieces(self, take: Take, values: Array) -> dict[Channel, Array]:
        return super().pieces(take, values.clip(0, 1))


class Turning(Signal):
    """A joint's whole rotation, as quaternions: the result does not depend on its order or Euler solution."""

    def blended(self, base: Array, values: Array, smooth: Filter, weights: Array) -> Array:
        filtered = filters.on_rotations(values, smooth)
        if len(partial := np.flatnonzero(weights < 1)):
            mixed = quaternions.slerp(base.take(partial, 1), filtered.take(partial, 1), weights[partial])
            filtered[:, partial] = vectors.unit(mixed)
        return filtered

    def pieces(self, take: Take, values: Array) -> dict[Channel, Array]:
        curves = tracks.rotation_curves(take, take.skeleton.index(self.name), values, self.start)
        return {channel: samples[self.frames] for channel, samples in curves.items()}


def non_joint_signals(take: Take, track: tuple[Channel, ...], frames: slice) -> list[Signal]:
    """Of a marker's selected curves, or a scalar channel."""
    first, kind, scale = take.curves[track[0]], Signal, _DEGREES_PER_CM * take.space.cm_per_unit
    if track[0].kind == VALUE:
        kind, scale = Signal if ((first < 0) | (first > 1)).any() else Weight, 100 / full_scale(first)
    name, kinds, found = track[0].target, [channel.kind for channel in track], []
    for stretch in segments(measured(take, track[0]), frames):
        values = np.array([take.curves[channel][stretch] for channel in track])
        if np.ptp(values, axis=1).any():
            found.append(kind(name, kinds, stretch.start, values, scale))
    return found


def scale_signals(take: Take, selected: list[Channel]) -> list[Signal]:
    scales = {channel for channel in selected if channel.kind in SCALES}
    joints = sorted({take.skeleton.index(channel.target) for channel in scales})
    return [signal for joint in joints for signal in signals_of(take, joint, scales, slice(0, None))]


def signals_of(take: Take, joint: int, selected: set[Channel], frames: slice) -> list[Signal]:
    seen = segments(joint_seen(take, take.skeleton[joint].name), frames)
    return [signal for stretch in seen for signal in _joint_signals(take, joint, selected, stretch)]


def _joint_signals(take: Take, joint: int, selected: set[Channel], frames: slice) -> list[Signal]:
    """One for each of translation, rotation and scale that has a selected curve which moves."""
    bone = take.skeleton[joint]

    def moving(kinds: Sequence[str]) -> list[str]:
        channels = (Channel(bone.name, kind) for kind in kinds)
        return [c.kind for c in channels if c in selected and np.ptp(take.curves[c][frames]) > 0]

    found = [
        Signal(bone.name, kinds, frames.start, tracks.track(take, joint, kinds, frames), scale)
        for group, scale in ((TRANSLATIONS, _DEGREES_PER_CM * take.space.cm_per_unit), (SCALES, 100.0))
        if (kinds := moving(group))
    ]
    if kinds := moving(rotation_kinds(bone.order)):
        found.append(_rotation_signal(take, joint, kinds, frames))
    return found


def _rotation_signal(take: Take, joint: int, kinds: list[str], frames: slice) -> Signal:
    """Only a rotation whose three curves may all change can be filtered as a whole."""
    bone, angles = take.skeleton[joint], tracks.angles(take, joint, frames)
    if len(kinds) == 3:
        turning = quaternions.continuous(euler.to_quaternions(angles, bone.order))
        return Turning(bone.name, kinds, frames.start, turning, _DEGREES_PER_QUATERNION)
    steady = euler.continuous(angles, bone.order) if np.ptp(angles, axis=1).all() else euler.unwrap(angles)
    signs = np.ones(angles.shape)
    signs[1, np.abs(euler.wrap(steady[1] - angles[1])) > 1e-9] = -1
    rows = [rotation_kinds(bone.order).index(kind) for kind in kinds]
    return Signal(bone.name, kinds, frames.start, steady[rows], 1.0, signs[rows])
