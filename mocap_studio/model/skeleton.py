"""Joints and their hierarchy."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mocap_studio.errors import MocapError, did_you_mean
from mocap_studio.maths import Array, euler
from mocap_studio.maths.quaternions import between, inverse, multiply

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]
NO_ROTATION: Quaternion = (1.0, 0.0, 0.0, 0.0)
TRANSLATIONS = ("tx", "ty", "tz")
ROTATIONS = ("rx", "ry", "rz")
SCALES = ("sx", "sy", "sz")
KINDS = TRANSLATIONS + ROTATIONS + SCALES


class Channel(NamedTuple):
    """One curve's address, written `Hips.ty`."""

    target: str
    kind: str

    def __str__(self) -> str:
        return f"{self.target}.{self.kind}" if self.target else self.kind

    @classmethod
    def parse(cls, text: str) -> Channel:
        target, _, kind = text.rpartition(".")
        return cls(target, kind)


def as_vector(values: Array) -> Vector:
    x, y, z = (values + 0.0).tolist()
    return x, y, z


def as_quaternion(values: Array) -> Quaternion:
    """What is only rounding away from no rotation is none."""
    w, x, y, z = (values + 0.0).tolist()
    return NO_ROTATION if max(abs(x), abs(y), abs(z)) < 1e-9 else (w, x, y, z)


def rotation_of(angles: Array, order: str) -> Quaternion:
    """angles: in degrees about X, Y and Z, whatever the order."""
    return as_quaternion(euler.to_quaternions(angles[["XYZ".index(axis) for axis in order]], order))


def rotation_kinds(order: str) -> tuple[str, ...]:
    return tuple("r" + axis for axis in order.lower())


@dataclass(frozen=True)
class Joint:
    """local = translation · pre_rotation · Euler rotation · post_rotation · scale. Lengths are in the take's units."""

    name: str
    parent: int
    """Index of an earlier joint, or -1 for a root."""
    offset: Vector = (0.0, 0.0, 0.0)
    """The rest position. A translation channel replaces its component."""
    channels: tuple[str, ...] = ()
    """The kinds that have a curve, in the file's order."""
    order: str = "ZXY"
    """Product order: "ZXY" is Rz·Rx·Ry."""
    tips: tuple[Vector, ...] = ()
    """End sites."""
    pre_rotation: Quaternion = NO_ROTATION
    post_rotation: Quaternion = NO_ROTATION
    scale: Vector = (1.0, 1.0, 1.0)
    file_name: str | None = None
    """The name in the source file, where it had to be changed to be unique."""
    is_group: bool = False
    """In its file it was a null above the bones, and no bone itself."""
    rest_rotation: Quaternion = field(default=NO_ROTATION, compare=False)
    """Its Euler rotation in the pose that a file shows without animation. No motion depends on it."""

    @property
    def rotates(self) -> bool:
        return any(kind in ROTATIONS for kind in self.channels)

    @property
    def is_hinge(self) -> bool:
        """It has fewer than three rotation channels."""
        return not set(ROTATIONS) <= set(self.channels)

    @property
    def translates(self) -> bool:
        return any(kind in TRANSLATIONS for kind in self.channels)

    @property
    def scales(self) -> bool:
        return self.scale != (1, 1, 1) or any(kind in SCALES for kind in self.channels)

    def oriented(self, rotations: Array) -> Array:
        """The whole local rotation, from that of the Euler curves."""
        if self.pre_rotation == self.post_rotation == NO_ROTATION:
            return rotations
        return multiply(multiply(np.array(self.pre_rotation), rotations), np.array(self.post_rotation))

    def unoriented(self, local: Array) -> Array:
        """The rotation that the Euler curves must have, from the whole local one."""
        if self.pre_rotation == self.post_rotation == NO_ROTATION:
            return local
        return multiply(between(np.array(self.pre_rotation), local), inverse(np.array(self.post_rotation)))

    def at_rest(self) -> Array:
        """The whole local rotation (4,) in the rest pose."""
        return self.oriented(np.array(self.rest_rotation))

    def rest_value(self, kind: str) -> float:
        """The value of a channel that has no curve."""
        return (*self.offset, 0.0, 0.0, 0.0, *self.scale)[KINDS.index(kind)]

    def with_channels(self, kinds: Iterable[str]) -> Joint:
        """With these channels too, each group in its conventional place."""
        wanted = {*self.channels, *kinds}
        if len(wanted) == len(self.channels):
            return self
        listing = TRANSLATIONS + rotation_kinds(self.order) + SCALES
        return replace(self, channels=tuple(kind for kind in listing if kind in wanted))


@dataclass(frozen=True)
class Skeleton:
    """All joints of a take, with unique names, parents first. Each root starts one actor or prop."""

    joints: tuple[Joint, ...] = ()

    def __len__(self) -> int:
        return len(self.joints)

    def __hash__(self) -> int:
        return hash(self.names)  # caches ask several times on every move of a drag

    def __getitem__(self, index: int) -> Joint:
        return self.joints[index]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(joint.name for joint in self.joints)

    @cached_property
    def indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def parents(self) -> tuple[int, ...]:
        return tuple(joint.parent for joint in self.joints)

    @cached_property
    def roots(self) -> tuple[int, ...]:
        return tuple(index for index, parent in enumerate(self.parents) if parent < 0)

    @cached_property
    def children(self) -> tuple[tuple[int, ...], ...]:
        below: list[list[int]] = [[] for _ in self.joints]
        for index, parent in enumerate(self.parents):
            if parent >= 0:
                below[parent].append(index)
        return tuple(map(tuple, below))

    @cached_property
    def channels(self) -> tuple[Channel, ...]:
        return tuple(Channel(joint.name, kind) for joint in self.joints for kind in joint.channels)

    @cached_property
    def point_joints(self) -> tuple[int, ...]:
        """The joint of each point of the body: the joints themselves, then the owner of each end site."""
        return (*range(len(self)), *(index for index, joint in enumerate(self.joints) for _ in joint.tips))

    def index(self, name: str) -> int:
        if name not in self.indices:
            raise MocapError(f"There is no joint named {name}.{did_you_mean(name, self.names)}")
        return self.indices[name]

    def lineage(self, index: int) -> list[int]:
        """From the root down to the joint itself."""
        line = [index]
        while self.parents[line[-1]] >= 0:
            line.append(self.parents[line[-1]])
        return line[::-1]

    def branch(self, index: int) -> list[int]:
        """The joint and everything below it, depth first."""
        found, waiting = [], [index]
        while waiting:
            found.append(waiting.pop())
            waiting += reversed(self.children[found[-1]])
        return found

    def trunk(self, root: int) -> list[int]:
        """From a root down to where the hierarchy first forks: the hips, and any helper joints above them."""
        line = [root]
        while len(self.children[line[-1]]) == 1:
            line.append(self.children[line[-1]][0])
        return line if self.children[line[-1]] else [root]

    def with_joint(self, index: int, joint: Joint) -> Skeleton:
        if joint is self.joints[index]:
            return self
        return Skeleton((*self.joints[:index], joint, *self.joints[index + 1 :]))


def correction_key(skeleton: Skeleton, root: int, role: str) -> str:
    """In `Take.roles`: the role itself for the first root, and such as `head@2` for the second."""
    number = skeleton.roots.index(root) + 1
    return role if number == 1 else f"{role}@{number}"
