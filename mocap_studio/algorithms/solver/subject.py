"""One performer's markers, as the solver needs them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mocap_studio.algorithms.markers.marker_sets import Subject, landmarks
from mocap_studio.algorithms.solver.attachment import carriers_of, usual_carriers
from mocap_studio.algorithms.solver.linkage.pose_solver import Problem
from mocap_studio.algorithms.solver.linkage.tracking import without_flicker
from mocap_studio.algorithms.solver.template_skeleton import (
    BONES,
    HEIGHT_CM,
    NAMES,
    OFFSETS,
    PARENTS,
    TIPS,
    at_rest,
    habits_of,
    sideless,
    tree_for,
)
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, gaps, quaternions, rigid, vectors
from mocap_studio.maths.signals import filters
from mocap_studio.model.markers import marker_filled, marker_positions
from mocap_studio.model.take import Take

_SIZES = (0.3, 2.0)
_FILLED_WEIGHT = 0.3
_FLICKER_SECONDS = 0.03
_HEADING_HZ = 4.0
_TRUNK = {"Hips": 1.0, "Spine1": 0.1, "Spine2": 0.1, "Shoulder": 0.05, "UpLeg": 0.005}
"""How much the landmarks of these joints say about where the pelvis is."""


@dataclass(frozen=True, eq=False)
class Performer:
    name: str
    markers: tuple[str, ...]
    roles: tuple[str, ...]
    points: Array
    """(3, markers, frames), NaN in gaps."""
    filled: Array
    fps: float

    @classmethod
    def of(cls, take: Take, subject: Subject) -> Performer:
        """Without the markers that are never seen."""
        names = list(subject.roles)
        points = take.space.to_stage(marker_positions(take, names=names))
        shown = np.isfinite(points[0]).any(axis=1)
        markers = tuple(name for name, seen in zip(names, shown) if seen)
        roles = tuple(subject.roles[name] for name in markers)
        return cls(subject.name, markers, roles, points[:, shown], marker_filled(take, names=markers), take.fps)

    def check(self) -> None:
        """Refuses markers that no body can be fitted to."""
        if not _SIZES[0] < self.size < _SIZES[1]:
            raise MocapError(
                f"{self.name or 'The performer'} would be about {HEIGHT_CM * self.size:,.0f} cm tall. "
                "Check the take's units and the markers' roles."
            )
        _ = self.heading

    @cached_property
    def carriers(self) -> Array:
        return carriers_of(self.roles, self.points)

    @cached_property
    def on_landmark(self) -> Array:
        return np.array([landmarks()[role].at is not None for role in self.roles], bool)

    @cached_property
    def at_rest(self) -> Array:
        """(3, markers) on the template's T-pose. One that may be anywhere on its segment is in the bone's middle."""
        usual = usual_carriers(self.roles)
        places = [landmarks()[role].at or _middle(joint) for role, joint in zip(self.roles, usual)]
        return np.array(places, float).reshape(-1, 3).T + at_rest(OFFSETS)[:, usual]

    @cached_property
    def nominal(self) -> Array:
        """(3, markers) on the template, each from the joint that carries it."""
        return self.at_rest - at_rest(OFFSETS)[:, self.carriers]

    @cached_property
    def size(self) -> float:
        """Against the template, from the distances between landmarks on the same or neighbouring bones."""
        rest, own = self.at_rest, usual_carriers(self.roles)
        above = np.array(PARENTS)[own]
        trunk = np.isin(own, [NAMES.index("Hips"), NAMES.index("Spine2")])
        near = (own[:, None] == own) | (own[:, None] == above) | (trunk[:, None] & trunk)
        a, b = np.nonzero(near & self.on_landmark & self.on_landmark[:, None])
        sample = self.points[..., :: max(1, self.points.shape[2] // 100)]
        apart = np.ma.median(np.ma.masked_invalid(vectors.length(sample[:, a] - sample[:, b])), axis=1)
        expected = vectors.length(rest[:, a] - rest[:, b]) * ~np.ma.getmaskarray(apart)
        return float(apart.filled(0) @ expected / (expected @ expected)) if expected.any() else 1.0

    @cached_property
    def heading(self) -> tuple[Array, Array]:
        """Roughly and smoothly, the pelvis's rotation (4, frames) and place (3, frames). Poses are relative to it."""
        weights = np.array([_TRUNK.get(sideless(NAMES[joint]), 0.0) for joint in usual_carriers(self.roles)])
        weights *= np.where(self.on_landmark, 1, 0.01)
        used, known = weights > 0, np.zeros(1, bool)
        if used.sum() >= 3:
            turns, shifts = rigid.fit(
                self.at_rest[:, used, None] * self.size, self.points[:, used], weights[used, None]
            )
            known = np.isfinite(shifts[0])
            # Thighs help out, but by themselves they would swing the pelvis about.
            firm = known & (np.isfinite(self.points[0, weights > _TRUNK["UpLeg"]]).sum(axis=0) >= 3)
            known = firm if firm.sum() > known.sum() / 2 else known
        if not known.any():
            raise MocapError(
                f"{self.name or 'The performer'} never shows three markers of the pelvis and trunk together, so the "
                "body cannot be placed. Fill their gaps, or give more markers a role."
            )
        return heading_from(turns, shifts, known, self.fps)

    @cached_property
    def problem(self) -> Problem:
        """With the template's shape, and weights of at most 1."""
        rotations, places = self.heading
        points = without_flicker(self.points, _FLICKER_SECONDS * self.fps)
        weights = np.where(self.filled, _FILLED_WEIGHT, 1.0) * np.isfinite(points[0])
        weights[:, (weights > 0).sum(axis=0) < 3] = 0  # so few would only drag the body about
        local = quaternions.rotate(quaternions.inverse(rotations)[:, None], points - places[:, None])
        tree, shape = tree_for(self.carriers), np.concatenate([OFFSETS, self.nominal], axis=1) * self.size
        return Problem(tree, shape, habits_of(tree), np.nan_to_num(local), weights)


def heading_from(turns: Array, shifts: Array, known: Array, fps: float) -> tuple[Array, Array]:
    """Smooth rotations and places on all frames, from a rigid fit that holds on those of the mask `known`."""
    rotations = np.full((4, len(known)), np.nan)
    rotations[:, known] = quaternions.continuous(quaternions.from_matrix(turns[..., known]))
    track = gaps.bridged(np.concatenate([rotations, shifts]))
    if len(known) > 4:
        track = filters.low_pass(track, fps, _HEADING_HZ, "gaussian")
    return vectors.unit(track[:4]), track[4:]


def _middle(joint: int) -> Array:
    if BONES[joint].tip:
        return TIPS[:, joint] / 2
    return OFFSETS[:, np.equal(PARENTS, joint)].mean(axis=1) / 2
