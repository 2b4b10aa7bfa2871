"""The same motion in other units, or with another up axis."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.model.channels import MASKS, POSITIONS, VALUE
from mocap_studio.model.fixed_points import fixed_points, with_fixed_points
from mocap_studio.model.offsets import OFFSETS, Chain
from mocap_studio.model.skeleton import (
    KINDS,
    ROTATIONS,
    SCALES,
    TRANSLATIONS,
    Channel,
    Joint,
    Skeleton,
    Vector,
    as_quaternion,
    as_vector,
)
from mocap_studio.model.space import Space, UpAxis
from mocap_studio.model.take import Take


def in_space(take: Take, space: Space) -> Take:
    """Curves only change places, signs and size, so none gains a flip and keys stay keys."""
    if (space.up, space.cm_per_unit) == (take.space.up, take.space.cm_per_unit):
        return take
    change = _AxisChange(space.stage_axes.T @ take.space.stage_axes, take.space.cm_per_unit / space.cm_per_unit)
    return replace(_changed(take, change), space=space)


def stood_in(take: Take, space: Space) -> Take:
    """As `in_space`, but only the top joints are turned. The others keep their axes, so a clip still fits its rig."""
    if space.up == take.space.up:
        return in_space(take, space)
    turn, scale = space.stage_axes.T @ take.space.stage_axes, take.space.cm_per_unit / space.cm_per_unit
    tops = {take.skeleton.names[root] for root in take.skeleton.roots}
    return replace(_changed(take, _TopChange(turn, scale, tops)), space=space)


def turned_over(take: Take, axis: UpAxis) -> Take:
    """Half a turn, for a take in which this axis points down, as a camera's Y does. Joints keep their own axes."""
    kept = 1 if axis == "x" else 0
    turn = np.diag(np.where(np.arange(3) == kept, 1.0, -1.0))
    tops = {take.skeleton.names[root] for root in take.skeleton.roots}
    return replace(_changed(take, _TopChange(turn, 1.0, tops)), space=replace(take.space, up=axis))


def reflected(take: Take, axis: int) -> Take:
    """The numbers that a left-handed program has for the take. Only for writing: a `Space` is right-handed."""
    return _changed(take, _AxisChange(np.diag(np.where(np.arange(3) == axis, -1.0, 1.0)), 1.0))


def with_axes(take: Take, turn: Array) -> Take:
    """For a reader whose file has axes that no `Space` has. turn: a signed permutation matrix, from those to ours."""
    return _changed(take, _AxisChange(turn, 1.0))


def _changed(take: Take, change: _AxisChange) -> Take:
    curves = {}
    for channel, samples in take.curves.items():
        changed, factor = change.channel(channel)
        curves[changed] = samples if factor == 1 else samples * factor + 0.0
    skeleton = Skeleton(tuple(map(change.joint, take.skeleton.joints)))
    curves = {channel: curves[channel] for channel in (*skeleton.channels, *take.non_joint_curves)}
    layers = tuple(
        replace(layer, curves=change.keys(layer.curves), chains=tuple(map(change.chain, layer.chains)))
        for layer in take.layers
    )
    converted = replace(take, skeleton=skeleton, curves=curves, layers=layers, keys={})
    converted = with_fixed_points(converted, change.turn @ fixed_points(take) * change.scale)
    return converted.with_keys(change.keys(take.keys))


class _AxisChange:
    """A quarter turn or a reflection of the axes takes each axis to another, so it takes each channel to another."""

    def __init__(self, turn: Array, scale: float) -> None:
        self.turn, self.scale = turn, scale
        self.hand = round(np.linalg.det(turn))
        """-1 for a reflection, which also reverses the sense of every rotation."""
        targets, signs = np.abs(self.turn).argmax(axis=0), self.turn.sum(axis=0)
        kinds = KINDS + POSITIONS
        self.kinds = dict(
            zip(kinds, (group[to] for group in (TRANSLATIONS, ROTATIONS, SCALES, POSITIONS) for to in targets))
        )
        self.factors = dict(zip(kinds, (*(signs * self.scale), *(signs * self.hand), 1, 1, 1, *(signs * self.scale))))
        self.kinds |= zip(OFFSETS, (OFFSETS[to] for to in targets))
        self.factors |= zip(OFFSETS, signs * self.scale)
        for kind in (VALUE, *MASKS):
            self.kinds[kind], self.factors[kind] = kind, 1

    def channel(self, channel: Channel) -> tuple[Channel, float]:
        """What it becomes, and the factor on its values."""
        return Channel(channel.target, self.kinds[channel.kind]), self.factors[channel.kind]

    def keys(self, curves: Mapping[Channel, Keys]) -> dict[Channel, Keys]:
        return {new: keys.scaled(factor) for (new, factor), keys in zip(map(self.channel, curves), curves.values())}

    def chain(self, chain: Chain) -> Chain:
        return replace(chain, hinge=self._turned(chain.hinge, self.hand))

    def joint(self, joint: Joint) -> Joint:
        return replace(
            joint,
            offset=self._turned(joint.offset, self.scale),
            tips=tuple(self._turned(tip, self.scale) for tip in joint.tips),
            channels=self._channels(joint.channels),
            order="".join(self.kinds["r" + axis][1] for axis in joint.order.lower()).upper(),
            pre_rotation=(joint.pre_rotation[0], *self._turned(joint.pre_rotation[1:], self.hand)),
            post_rotation=(joint.post_rotation[0], *self._turned(joint.post_rotation[1:], self.hand)),
            rest_rotation=(joint.rest_rotation[0], *self._turned(joint.rest_rotation[1:], self.hand)),
            scale=tuple((np.abs(self.turn) @ joint.scale).tolist()),
        )

    def _turned(self, vector: Vector, scale: float = 1.0) -> Vector:
        return as_vector(self.turn @ vector * scale)

    def _channels(self, kinds: tuple[str, ...]) -> tuple[str, ...]:
        """Positions and scales that are complete stay listed as they were: many readers assume X, Y, Z."""
        kept = {kind for group in (TRANSLATIONS, SCALES) if set(group) <= set(kinds) for kind in group}
        return tuple(kind if kind in kept else self.kinds[kind] for kind in kinds)


class _TopChange(_AxisChange):
    """Of the world's axes alone. The turn goes into the pre-rotation of the top joints, so no angle changes."""

    def __init__(self, turn: Array, scale: float, tops: set[str]) -> None:
        super().__init__(turn, scale)
        self._tops, self._below = tops, _AxisChange(np.eye(3), scale)

    def channel(self, channel: Channel) -> tuple[Channel, float]:
        in_world = channel.kind not in KINDS or (channel.kind in TRANSLATIONS and channel.target in self._tops)
        return super().channel(channel) if in_world else self._below.channel(channel)

    def chain(self, chain: Chain) -> Chain:
        return chain

    def joint(self, joint: Joint) -> Joint:
        scaled = self._below.joint(joint)
        if joint.parent >= 0:
            return scaled
        turned = super().joint(joint)
        channels = (new if old in TRANSLATIONS else old for old, new in zip(joint.channels, turned.channels))
        pre = quaternions.multiply(quaternions.from_matrix(self.turn), np.array(joint.pre_rotation))
        return replace(scaled, offset=turned.offset, channels=tuple(channels), pre_rotation=as_quaternion(pre))
