"""An actor's roles, from the shape of its hierarchy and from names."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from mocap_studio.algorithms.body.chains import ARM_WORDS, LEG_WORDS, Chain, Measures
from mocap_studio.algorithms.body.parts import LIMB_ROLES, SIDES, Kind, between
from mocap_studio.maths import Array, vectors
from mocap_studio.model.names import side_of

_ANIMAL_WORDS = {"tail", "paw", "hoof", "hock", "hind", "foreleg"}


@dataclass(frozen=True)
class _Pair:
    fork: int
    chains: tuple[Chain, Chain]

    @property
    def size(self) -> float:
        return self.chains[0].size


def guessed_roles(measures: Measures, root: int) -> dict[str, int]:
    """Empty unless it has one pair of legs and one of arms, at the two ends of a spine."""
    pairs, skeleton = _pairs(measures, root), measures.skeleton
    if len(pairs) > 2:  # wings or a skirt; a spider has no names to tell its legs apart
        pairs = [p for p in pairs if _is_named(measures, p, LEG_WORDS | ARM_WORDS)]
    if len(pairs) != 2:
        return {}
    hips = max(set(skeleton.lineage(pairs[0].fork)) & set(skeleton.lineage(pairs[1].fork)))
    legs, arms = sorted(pairs, key=lambda pair: (pair.fork != hips, measures.distance(hips, pair.chains[0].upper)))
    if arms.fork == hips:  # a depth camera's trunk is a star, in which only names tell arms from legs
        legs, arms = sorted(pairs, key=lambda pair: _is_named(measures, pair, ARM_WORDS))
        if not (_is_named(measures, legs, LEG_WORDS) and _is_named(measures, arms, ARM_WORDS)):
            return {}
    shape = _Shape(measures, *([(chain.upper, chain.end) for chain in pair.chains] for pair in (legs, arms)))
    if shape.trunk < 0.25 * legs.size or not (shape.is_upright or shape.is_quadruped):
        return {}
    hips = next((j for j in reversed(skeleton.lineage(hips)) if measures.words[j] & {"hips", "hip", "pelvis"}), hips)
    spine = [j for j in between(skeleton, hips, arms.fork) if "neck" not in measures.words[j]]
    roles = {"hips": hips, "chest": spine[-1] if spine else None, "head": _head(measures, arms, legs)}
    left_leg_first = _first_is_left(measures, legs, _leftness_of_legs(measures, legs))
    agreement = vectors.dot(_across(measures, legs), _across(measures, arms)).sum()
    left_arm_first = _first_is_left(measures, arms, agreement if left_leg_first else -agreement)
    roles |= _limb_roles(measures, "leg", legs, left_leg_first) | _limb_roles(measures, "arm", arms, left_arm_first)
    return {role: joint for role, joint in roles.items() if joint is not None}


def is_quadruped(measures: Measures, roles: Mapping[str, int]) -> bool:
    """Then the arms' roles are those of the forelegs."""
    ends = [
        [(f"{side}-{top}", f"{side}-{end}") for side in SIDES]
        for top, end in (("thigh", "foot"), ("upper-arm", "hand"))
    ]
    if not {role for pair in ends for limb in pair for role in limb} <= roles.keys():
        return False
    return _Shape(measures, *([(roles[top], roles[end]) for top, end in pair] for pair in ends)).is_quadruped


def _is_named(measures: Measures, pair: _Pair, words: set[str]) -> bool:
    return any(measures.words[joint] & words for joint in pair.chains[0].joints)


def _pairs(measures: Measures, root: int) -> list[_Pair]:
    """Like limbs that hang from one joint, without fingers and other small ones."""
    skeleton, pairs = measures.skeleton, list[_Pair]()
    for fork in reversed(skeleton.branch(root)):
        if len(tops := measures.children(fork)) < 2:
            continue
        limbs = [limb for top in tops if (limb := measures.limb(top))]
        limbs = [x for x in limbs if not any(p.fork in x.joints and p.size > 0.45 * x.size for p in pairs)]
        for a, b in sorted(combinations(limbs, 2), key=lambda two: _unlikeness(*two)):
            if a in limbs and b in limbs and _unlikeness(a, b) < 0.2:
                pairs.append(_Pair(fork, (a, b)))
                limbs = [limb for limb in limbs if limb not in (a, b)]
    largest = max((pair.size for pair in pairs), default=0)
    return [pair for pair in pairs if pair.size > 0.35 * largest]


def _unlikeness(a: Chain, b: Chain) -> float:
    return sum(abs(x - y) for x, y in zip(a.lengths, b.lengths)) / max(a.size, b.size)


class _Shape:
    """How the limbs lie to the spine, on some frames and in the zero pose. Each limb is its top and its end."""

    def __init__(self, measures: Measures, legs: list[tuple[int, int]], arms: list[tuple[int, int]]) -> None:
        points, up = np.concatenate([measures.points, measures.zero_pose], axis=2), measures.up
        (hips, feet), (shoulders, hands) = (points[:, pair].mean(axis=1).swapaxes(0, 1) for pair in (legs, arms))
        back, down, front = (vectors.unit(way) for way in (shoulders - hips, feet - hips, hands - shoulders))
        in_line = -vectors.dot(back, down)
        # A gallop throws the hind legs back in line with the spine, which stays level all the same.
        level = down[up, -1] < -0.8 and np.median(np.abs(back[up])) < 0.6
        modelled_so = abs(in_line[-1]) < 0.6 and vectors.dot(down, front)[-1] > 0.8
        built_so = modelled_so and (level or np.median(in_line) < 0.6)
        goes_so = ((np.abs(back[up]) < 0.6) & (down[up] < -0.3) & (front[up] < -0.3))[:-1].mean() > 0.8
        root = measures.skeleton.lineage(legs[0][0])[0]
        named_so = any(measures.words[joint] & _ANIMAL_WORDS for joint in measures.skeleton.branch(root))
        self.trunk = float(np.median(vectors.length(shoulders - hips)))
        self.is_quadruped = bool((built_so and (level or goes_so)) or (goes_so and named_so))
        """A human who crawls is built upright."""
        self.is_upright = bool(in_line.max() > 0.3 and not built_so)
        """The legs continue the spine at some time; a hand's fingers never do."""


def _head(measures: Measures, arms: _Pair, legs: _Pair) -> int | None:
    skeleton, taken = measures.skeleton, {chain.joints[0] for chain in (*arms.chains, *legs.chains)}
    tops = [top for top in measures.children(arms.fork) if top not in taken]
    if named := [j for top in tops for j in skeleton.branch(top) if "head" in measures.words[j]]:
        return named[0]
    tops = [top for top in tops if side_of(skeleton.names[top]) is None]
    if not tops:
        return None
    line = measures.line(max(tops, key=measures.extent))
    if forks := [joint for joint in line if len(measures.children(joint)) > 1]:
        return forks[0]
    is_marker = (
        not skeleton[line[-1]].rotates
        or measures.bones[line[-1]] > 1.3 * measures.bones[line[-2:][0]] > 99 * measures.reach[line[-1]]
    )
    return line[-2] if is_marker and len(line) > 2 else line[-1]


def _across(measures: Measures, pair: _Pair) -> Array:
    return vectors.unit(measures.way(pair.chains[1].upper, pair.chains[0].upper))


def _leftness_of_legs(measures: Measures, legs: _Pair) -> float:
    """Positive if the first is the left one: knees and feet point forwards."""
    total, owners = 0.0, measures.skeleton.point_joints
    for leg in legs.chains:
        tip = max(point for point, owner in enumerate(owners) if owner == leg.joints[-1])
        shin = vectors.unit(measures.way(leg.lower, leg.end))
        knee = vectors.cross(vectors.unit(measures.way(leg.upper, leg.lower)), shin)
        ankle = vectors.cross(vectors.unit(measures.way(leg.end, tip)), shin)
        total += vectors.dot(knee + ankle, _across(measures, legs)).sum()
    return total


def _first_is_left(measures: Measures, pair: _Pair, leftness: float) -> bool:
    first, second = (side_of(measures.skeleton.names[chain.upper]) for chain in pair.chains)
    return first == "left" or second == "right" if first != second else bool(leftness >= 0)


def _limb_roles(measures: Measures, kind: Kind, pair: _Pair, left_first: bool) -> dict[str, int | None]:
    roles: dict[str, int | None] = {}
    for side, chain in zip(SIDES, pair.chains if left_first else pair.chains[::-1]):
        base = None if chain.upper == chain.joints[0] else measures.skeleton.parents[chain.upper]
        joints = (base, chain.upper, chain.lower, chain.end, _toe(measures, chain))
        roles |= {f"{side}-{part}": joint for part, joint in zip(LIMB_ROLES[kind], joints)}
    return roles


def _toe(measures: Measures, leg: Chain) -> int | None:
    below = [j for j in measures.skeleton.branch(leg.end)[1:] if measures.distance(leg.end, j) > 0.01 * leg.size]
    named = [j for j in below if measures.words[j] & {"toe", "toes", "ball"}]
    return next(iter(named or [j for j in below if j in leg.joints and "heel" not in measures.words[j]]), None)
