"""Roles for markers that no set names, from how they move with the markers that have one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product

import numpy as np

from mocap_studio.algorithms.keypoints.recognition import keypoint_names
from mocap_studio.algorithms.markers.marker_sets.catalogue import aliases, spelling
from mocap_studio.algorithms.markers.marker_sets.landmarks import landmarks
from mocap_studio.algorithms.markers.marker_sets.names import split_names
from mocap_studio.algorithms.markers.marker_sets.recognition import subjects
from mocap_studio.maths import Array
from mocap_studio.model.marker_labels import is_unlabelled
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.take import Take

_FRAMES = 120
_FEWEST_SHARED = 0.25
"""Of those frames, on which two markers must both be seen to be compared."""
_LOOSEST_CM = 1.5
"""The deviation of its distances to a segment's markers, beyond which a marker is not on that segment."""
_OFF_LANDMARK_CM = 3.5
_CLEAR_LEAD_CM = 1.5
"""By which a landmark must fit better than the next, as the outer ankle must than the inner."""
_FARTHEST_CM = 32.0
_NEAR_JOINT_CM = 14.0
"""A landmark this near a joint keeps its distance to the segments on both sides."""
_HINGES = {"elbow": ("upper-arm", "forearm"), "knee": ("thigh", "shin")}
_OFF_HINGE_CM = 5.0
_TRUNK = {
    "pelvis": ("", (0, 0, 0)),
    "spine": ("pelvis", (0, 21, 0)),
    "chest": ("spine", (0, 12, 0)),
    "head": ("chest", (0, 29, 1)),
}
_LIMBS = {
    "clavicle": ("chest", (3, 13, 0)),
    "upper-arm": ("clavicle", (15, 0, 0)),
    "forearm": ("upper-arm", (29, 0, 0)),
    "hand": ("forearm", (25, 0, 0)),
    "thigh": ("pelvis", (9, -6, 0)),
    "shin": ("thigh", (0, -44, 0)),
    "foot": ("shin", (0, -43, 0)),
    "toes": ("foot", (0, -6, 14)),
}
"""Each segment's parent, and its joint from the parent's, on the performer of `landmarks.toml`."""


def suggested_roles(take: Take) -> dict[str, str]:
    """By marker. Those that the user gave no role, or that stay with no segment, are left out."""
    found, names = [one for one in subjects(take) if not one.keypoints], split_names(take.markers)
    placed = {marker for subject in found for marker in subject.roles} | take.marker_roles.keys() | keypoint_names(take)
    strays = [marker for marker in take.markers if is_unlabelled(marker) and marker not in placed]
    suggested: dict[str, str] = {}
    for subject in found:
        if unknown := [*subject.unknown, *(strays if len(found) == 1 else [])]:
            suggested |= _by_motion(take, subject.roles, unknown)
    spelt = {**aliases(), **{spelling(role): role for role in landmarks()}}
    named = {marker: spelt.get(spelling(names[marker][1])) for marker in take.markers if marker not in placed}
    return suggested | {marker: role for marker, role in named.items() if role}


def _by_motion(take: Take, roles: Mapping[str, str], unknown: Sequence[str]) -> dict[str, str]:
    frames = np.unique(np.linspace(0, take.frames - 1, _FRAMES).astype(int))
    known = marker_positions(take, frames, list(roles)) * take.space.cm_per_unit
    worn = list(roles.values())
    size, options, outwards = _size(known, worn), [], {}
    for marker in unknown:
        lengths, spreads = _distances(marker_positions(take, frames, [marker]) * take.space.cm_per_unit, known)
        options += [(cost, marker, role) for cost, role in _options(lengths / size, spreads, worn)]
        for cost, role in _hinge_options(lengths / size, spreads, worn):
            options.append((cost, marker, role))
            outwards[marker, role] = np.nansum(lengths[_opposite_rows(role, worn)])
    chosen: dict[str, str] = {}
    for _, marker, role in sorted(options):
        if marker not in chosen and not (landmarks()[role].at and role in chosen.values()):
            chosen[marker] = role
    # Of two markers on one hinge, the outer is further from the other side of the body.
    wearers = {role: marker for marker, role in chosen.items() if (marker, role) in outwards}
    for role, marker in wearers.items():
        other = wearers.get(inner := role.replace("outer", "inner"))
        if other and outwards[marker, role] < outwards[other, inner]:
            chosen[marker], chosen[other] = inner, role
    return chosen


def _distances(one: Array, others: Array) -> tuple[Array, Array]:
    """The mean and the deviation of each; NaN for markers that are too seldom seen together."""
    apart = np.linalg.norm(others - one, axis=0)
    counts = np.isfinite(apart).sum(axis=1).astype(float)
    counts[counts < max(1, _FEWEST_SHARED * apart.shape[1])] = np.nan
    means = np.nansum(apart, axis=1) / counts
    return means, np.sqrt(np.nansum((apart - means[:, None]) ** 2, axis=1) / counts)


def _size(known: Array, worn: Sequence[str]) -> float:
    """Of the performer, against the template."""
    ratios = []
    for row, role in enumerate(worn):
        if role in _places():
            lengths = _distances(known[:, [row]], known)[0]
            for other in _anchors(landmarks()[role].segment, worn):
                if worn[other] in _places() and (usual := _apart(role, worn[other])) > 20 and lengths[other] > 0:
                    ratios.append(lengths[other] / usual)
    return float(np.median(ratios)) if ratios else 1.0


def _options(lengths: Array, spreads: Array, worn: Sequence[str]) -> Iterator[tuple[float, str]]:
    """Roles with their costs. A free landmark at the right distances is cheaper than its bare segment."""
    for segment in _joints():
        rows = [row for row in _anchors(segment, worn) if np.isfinite(lengths[row])]
        if len(rows) < 2 or lengths[rows].min() > _FARTHEST_CM or (spread := spreads[rows].mean()) > _LOOSEST_CM:
            continue
        cost = float(spread + 0.03 * lengths[rows].min())
        own = sum(landmarks()[worn[row]].segment == segment for row in rows)
        if own:
            # Beside a joint a marker moves with both segments; the one that has more markers is the safer guess.
            yield cost + 0.6 / own, segment
        if len(fixed := [row for row in rows if worn[row] in _places()]) < 2:
            continue
        free = (role for role in _places() if landmarks()[role].segment == segment and role not in worn)
        misses = sorted((_miss(role, lengths, fixed, worn), role) for role in free)
        if misses and (miss := misses[0][0]) < _OFF_LANDMARK_CM:
            clear = len(misses) == 1 or misses[1][0] > miss + _CLEAR_LEAD_CM
            yield cost - 0.3 * (_OFF_LANDMARK_CM - miss), misses[0][1] if clear else segment


def _hinge_options(lengths: Array, spreads: Array, worn: Sequence[str]) -> Iterator[tuple[float, str]]:
    """An elbow or knee marker stays with both bones. Distances hardly tell its side, but a lone one is the outer."""
    for side, (hinge, bones) in product(("left", "right"), _HINGES.items()):
        above, below = ([r for r in _anchors(f"{side}-{bone}", worn) if np.isfinite(lengths[r])] for bone in bones)
        rows = sorted({*above, *below})
        fixed = [row for row in rows if worn[row] in _places()]
        if not above or not below or len(fixed) < 2 or (spread := spreads[rows].mean()) > _LOOSEST_CM:
            continue
        for rank, role in enumerate((f"{side}-outer-{hinge}", f"{side}-inner-{hinge}")):
            if role not in worn and (miss := _miss(role, lengths, fixed, worn)) < _OFF_HINGE_CM:
                yield float(spread + 0.1 * miss + 0.3 * rank - 0.8), role


def _opposite_rows(role: str, worn: Sequence[str]) -> list[int]:
    """The markers that are not on its side of the body."""
    side = role.partition("-")[0]
    return [row for row, other in enumerate(worn) if not other.startswith(side)]


def _miss(role: str, lengths: Array, rows: Sequence[int], worn: Sequence[str]) -> float:
    return float(np.sqrt(np.mean([(lengths[row] - _apart(role, worn[row])) ** 2 for row in rows])))


def _anchors(segment: str, worn: Sequence[str]) -> list[int]:
    return [row for row, role in enumerate(worn) if role in _moving_with(segment)]


@cache
def _moving_with(segment: str) -> frozenset[str]:
    """The roles on it, and the landmarks beside its joints."""
    parent, own = _joints()[segment]
    shared = {parent: own} | {child: place for child, (above, place) in _joints().items() if above == segment}
    return frozenset(
        role
        for role, landmark in landmarks().items()
        if landmark.segment == segment
        or (
            landmark.segment in shared
            and role in _places()
            and np.linalg.norm(_places()[role] - shared[landmark.segment]) < _NEAR_JOINT_CM
        )
    )


@cache
def _joints() -> Mapping[str, tuple[str, Array]]:
    """Each segment's parent, and where its joint is in the T-pose."""
    table = dict(_TRUNK)
    for side, sign in (("left", 1), ("right", -1)):
        for name, (parent, (x, y, z)) in _LIMBS.items():
            table[f"{side}-{name}"] = (parent if parent in _TRUNK else f"{side}-{parent}", (sign * x, y, z))
    joints: dict[str, tuple[str, Array]] = {}
    for name, (parent, offset) in table.items():
        joints[name] = parent, np.array(offset, float) + (joints[parent][1] if parent else 0)
    return joints


@cache
def _places() -> Mapping[str, Array]:
    return {role: _joints()[mark.segment][1] + mark.at for role, mark in landmarks().items() if mark.at}


@cache
def _apart(role: str, other: str) -> float:
    return float(np.linalg.norm(_places()[role] - _places()[other]))
