"""A skeleton's chains of bones, measured, and which of them could be limbs."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import combinations
from math import log
from statistics import median

import numpy as np

from mocap_studio.maths import Array, vectors
from mocap_studio.model.names import words
from mocap_studio.model.pose import spread_frames, world_pose, zero_pose
from mocap_studio.model.take import Take

LEG_WORDS = {"leg", "upleg", "thigh", "femur", "knee", "shin", "calf", "tibia", "foot", "ankle"}
ARM_WORDS = {"arm", "upperarm", "humerus", "forearm", "lowerarm", "elbow", "radius", "hand", "wrist"}
_LOWER = {"knee", "shin", "calf", "tibia", "forearm", "fore", "lowerarm", "lower", "lo", "elbow", "radius"}
_END = {"foot", "ankle", "hand", "wrist"}
_NO_HINGE = {"twist", "roll", "thumb", "index", "middle", "ring", "pinky", "finger", "end", "nub", "toe"}
_CONTROLS = {"ik", "pole", "target", "ctrl", "mch", "prop", "weapon"}
_LONGEST_LIMB = 12
"""Joints from the top of a chain within which the wrist or ankle must lie."""


@dataclass(frozen=True)
class Chain:
    """From a fork to the farthest tip, read as a limb."""

    joints: tuple[int, ...]
    upper: int
    lower: int
    end: int
    lengths: tuple[float, float]

    @property
    def size(self) -> float:
        return sum(self.lengths)


class Measures:
    """Taken on a few frames, since some files leave their offsets at zero and have no natural zero pose."""

    def __init__(self, take: Take) -> None:
        self.up = take.space.up_index
        self.skeleton = skeleton = take.skeleton
        self.points = world_pose(replace(take, layers=()), spread_frames(take, 12)).points
        self.zero_pose = zero_pose(take).points
        self.words = [_meanings(name) for name in skeleton.names]
        starts = [j if parent < 0 else parent for j, parent in enumerate(skeleton.parents)]
        starts += skeleton.point_joints[len(skeleton) :]
        self.bones: list[float] = np.median(vectors.length(self.points - self.points[:, starts]), axis=1).tolist()
        """The length of the bone that leads to each point."""
        self._distances: dict[tuple[int, int], float] = {}
        self.reach = [0.0] * len(self.bones)
        """From each point to its farthest tip."""
        for point in reversed(range(len(starts))):
            if starts[point] != point and not self._is_control(point):
                self.reach[starts[point]] = max(self.reach[starts[point]], self.extent(point))

    def extent(self, point: int) -> float:
        return self.bones[point] + self.reach[point]

    def children(self, joint: int) -> list[int]:
        return [child for child in self.skeleton.children[joint] if not self._is_control(child)]

    def line(self, top: int) -> list[int]:
        """Down to the farthest tip."""
        line = [top]
        while below := self.children(line[-1]):
            line.append(max(below, key=self.extent))
        return line

    def way(self, start: int, end: int) -> Array:
        """(3, frames)."""
        return self.points[:, end] - self.points[:, start]

    def distance(self, start: int, end: int) -> float:
        if (start, end) not in self._distances:
            self._distances[start, end] = median(vectors.length(self.way(start, end)).tolist())
        return self._distances[start, end]

    def limb(self, top: int) -> Chain | None:
        line = self.line(top)
        along = np.cumsum([0, *(self.bones[joint] for joint in line[1:])]).tolist()
        places = combinations(range(min(len(line), _LONGEST_LIMB)), 3)
        cost, (u, m, e) = min(((self._cost(line, along, *p), p) for p in places), default=(np.inf, (0, 0, 0)))
        if cost > 1.2:
            return None
        return Chain(tuple(line), line[u], line[m], line[e], (along[m] - along[u], along[e] - along[m]))

    def _cost(self, line: list[int], along: list[float], u: int, m: int, e: int) -> float:
        """A limb is two bones of about one length, with little before or after them, and only twist joints within."""
        upper, lower = along[m] - along[u], along[e] - along[m]
        if min(upper, lower) <= 0.3 * max(upper, lower):
            return np.inf
        cost = abs(log(upper / lower / 1.15))
        cost += 4 * max(0, self.reach[line[e]] / (upper + lower) - 0.45)
        cost += 2 * max(0, self.distance(line[0], line[u]) / (upper + lower) - 0.55)
        cost += sum(0.15 + (len(self.children(j)) > 1) for j in line[u + 1 : m] + line[m + 1 : e])
        for first, last, length in ((u, m, upper), (m, e, lower)):
            if last > first + 1:
                cost += 30 * max(0, 1 - vectors.length(self.way(line[first], line[last])).min() / length)
        cost += 2 * sum(bool(self.words[line[place]] & _NO_HINGE) for place in (u, m, e))
        cost -= 0.2 * (len(self.children(line[e])) > 1)  # fingers
        return cost - bool(self.words[line[m]] & _LOWER) - bool(self.words[line[e]] & _END)

    def _is_control(self, point: int) -> bool:
        return point < len(self.words) and bool(self.words[point] & _CONTROLS)


def _meanings(name: str) -> set[str]:
    """Its words, and those that are fused to a side, as in `lfemur`."""
    found = set(words(name))
    return found | ({word[1:] for word in found if word[0] in "lr"} & (LEG_WORDS | ARM_WORDS | _NO_HINGE))
