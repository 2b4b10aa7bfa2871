"""A layer: keyed changes that play over the capture."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import MappingProxyType
from typing import Literal

import numpy as np

from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.model.offsets import NO_OFFSET, Chain
from mocap_studio.model.skeleton import ROTATIONS, TRANSLATIONS, Channel

Mode = Literal["additive", "override", "offset"]
WEIGHT = Channel("", "weight")
"""The address of a layer's weight among its curves."""
_LEAST_WEIGHT = 0.02
"""With less, the values needed to give a pose grow wild."""


@dataclass(frozen=True, eq=False)
class Layer:
    name: str
    mode: Mode = "additive"
    curves: Mapping[Channel, Keys] = field(default_factory=dict)
    """Translations in the take's units; rotations as a rotation vector in degrees, which cannot lock or flip.

    Additive, it turns a joint in that joint's own axes. A joint has all three curves of a kind, or none.
    """
    weight: Keys = field(default_factory=lambda: Keys.constant(1.0))
    mask: tuple[str, ...] | None = None
    """The joints that it may change; None for all."""
    muted: bool = False
    solo: bool = False
    chains: tuple[Chain, ...] = ()
    """An IK layer's limbs. Its only curves are their ends' offsets, and it is solved on the pose beneath it."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "curves", MappingProxyType(dict(self.curves)))
        object.__setattr__(self, "chains", tuple(own for own in self.chains if own.channels[0] in self.curves))

    @cached_property
    def joints(self) -> frozenset[str]:
        """Those that it changes."""
        keyed = frozenset(channel.target for channel in self.curves)
        keyed = keyed if self.mask is None else keyed.intersection(self.mask)
        return keyed.union(*(chain.joints for chain in self.chains if chain.end in keyed))

    @cached_property
    def turned(self) -> frozenset[str]:
        """The joints whose rotation it changes."""
        return frozenset(name for name in self.joints if self.chains or Channel(name, "rx") in self.curves)

    @cached_property
    def moved(self) -> frozenset[str]:
        return frozenset(name for name in self.joints if Channel(name, "tx") in self.curves)

    @cached_property
    def solved(self) -> tuple[Chain, ...]:
        """The chains that its mask lets through."""
        return tuple(chain for chain in self.chains if chain.end in self.joints)

    def chain(self, end: str) -> Chain | None:
        return next((chain for chain in self.chains if chain.end == end), None)

    def offset_keys(self, chain: Chain) -> list[Keys]:
        return [self.curves[channel] for channel in chain.channels]

    def offset(self, chain: Chain, frames: Array) -> Array:
        """(3, frames) as it plays."""
        return np.array([keys.at(frames) for keys in self.offset_keys(chain)]) * self.weights(frames)

    def with_offset(self, chain: Chain, curves: Sequence[Keys]) -> Layer:
        """One that is zero all along leaves the layer."""
        others = {channel: keys for channel, keys in self.curves.items() if channel.target != chain.end}
        moves = any(np.abs(keys.values).max() > NO_OFFSET for keys in curves)
        chains = {own.end: own for own in (*self.chains, chain)}
        own = dict(zip(chain.channels, curves)) if moves else {}
        return replace(self, curves=others | own, chains=tuple(chains.values()))

    def weights(self, frames: Array) -> Array:
        return np.clip(self.weight.at(frames), 0, 1)

    def vectors(self, joint: str, kinds: tuple[str, ...], frames: Array) -> Array | None:
        """(3, frames) of the joint's translation or rotation curves, if they play."""
        if joint not in self.joints or Channel(joint, kinds[0]) not in self.curves:
            return None
        return np.array([self.curves[Channel(joint, kind)].at(frames) for kind in kinds])

    def over(self, below: Array, joint: str, frames: Array) -> Array:
        """A joint's rotations (4, frames) or translations (3, frames), with this layer on top. Not for IK."""
        turns = len(below) == 4
        if (own := self.vectors(joint, ROTATIONS if turns else TRANSLATIONS, frames)) is None:
            return below
        weights = self.weights(frames)
        if self.mode == "override":
            return _mixed(below, quaternions.exp(np.radians(own)) if turns else own, weights)
        return (
            quaternions.multiply(below, quaternions.exp(np.radians(own) * weights)) if turns else below + own * weights
        )

    def under(self, result: Array, joint: str, frames: Array) -> Array:
        """What must lie below for `over` to give this."""
        turns = len(result) == 4
        if (own := self.vectors(joint, ROTATIONS if turns else TRANSLATIONS, frames)) is None:
            return result
        weights = self.weights(frames)
        if self.mode == "additive":
            return (
                quaternions.multiply(result, quaternions.exp(-np.radians(own) * weights))
                if turns
                else result - own * weights
            )
        if (hidden := weights > 1 - _LEAST_WEIGHT).any():
            raise MocapError(
                f"The layer {self.name} overrides {joint} on frame {frames[hidden][0]:g}. Work on it, or above it."
            )
        return _mixed(quaternions.exp(np.radians(own)) if turns else own, result, 1 / (1 - weights))

    def values_for(self, below: Array, result: Array, frames: Array) -> Array:
        """(3, frames): what its curves must hold for `over` to give the result."""
        weights, turns = self.weights(frames), len(below) == 4
        if (faded := weights < _LEAST_WEIGHT).any():
            raise MocapError(
                f"The layer {self.name} has no weight on frame {frames[faded][0]:g}, so it cannot pose there."
            )
        if self.mode == "override":
            own = _mixed(below, result, 1 / weights)
            return np.degrees(quaternions.continuous_log(own)) if turns else own
        change = np.degrees(quaternions.continuous_log(quaternions.between(below, result))) if turns else result - below
        return change / weights


def _mixed(a: Array, b: Array, share: Array) -> Array:
    return quaternions.slerp(a, b, share) if len(a) == 4 else a + (b - a) * share
