"""One performer's keypoints as arrays, by role."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mocap_studio.algorithms.keypoints.layouts import SIDES
from mocap_studio.algorithms.keypoints.recognition import KeypointSet
from mocap_studio.maths import Array, vectors
from mocap_studio.model.markers import marker_confidences, marker_filled, marker_positions
from mocap_studio.model.take import Take

_LIMB_CM = {("hip", "knee"): 43.0, ("knee", "ankle"): 42.0, ("shoulder", "elbow"): 28.0, ("elbow", "wrist"): 25.0}
LIMB_BONES = {(f"{side}-{a}", f"{side}-{b}"): length for side in SIDES for (a, b), length in _LIMB_CM.items()}
"""The pairs of roles that keep their distance, with that of a performer of 175 cm."""
_HAND_BONES = {(f"{side}-palm", f"{side}-middle-1"): 9.0 for side in SIDES}
_FILLED_TRUST, _LEAST_TRUST = 0.05, 1e-3


@dataclass(frozen=True, eq=False)
class Figure:
    markers: tuple[str, ...]
    roles: tuple[str, ...]
    points: Array
    """(3, points, frames) on the stage, NaN in gaps."""
    confidences: Array
    """(points, frames), from 0 to 1."""
    filled: Array
    fps: float

    @classmethod
    def of(cls, take: Take, keypoints: KeypointSet) -> Figure:
        names = tuple(keypoints.roles)
        points = take.space.to_stage(marker_positions(take, names=names))
        confidences, filled = marker_confidences(take, names), marker_filled(take, names=names)
        return cls(names, tuple(keypoints.roles.values()), points, confidences, filled, take.fps)

    @cached_property
    def measured(self) -> Array:
        """The points without their fills."""
        return np.where(self.filled, np.nan, self.points)

    @cached_property
    def trust(self) -> Array:
        """(points, frames): the weight of each sample. Its error is taken to grow as its confidence falls."""
        weights = np.where(self.filled, _FILLED_TRUST, np.maximum(self.confidences**2, _LEAST_TRUST))
        return np.where(np.isfinite(self.points[0]), weights, 0.0)

    def rows(self, roles: Iterable[str]) -> list[int]:
        """Of those roles that it has."""
        return [self.roles.index(role) for role in roles if role in self.roles]

    def at(self, *roles: str) -> Array:
        """(3, frames): the first of these that it has, or NaN."""
        rows = self.rows(roles)
        return self.points[:, rows[0]] if rows else np.full((3, self.points.shape[2]), np.nan)

    def between(self, role: str) -> Array:
        """Midway between the left and the right one."""
        return (self.at(f"left-{role}") + self.at(f"right-{role}")) / 2

    @cached_property
    def size(self) -> float:
        """Against a performer of 175 cm. NaN where no bone is ever seen."""
        for bones in (LIMB_BONES, _HAND_BONES):
            lengths = np.array([usual(vectors.length(self.at(a) - self.at(b))) for a, b in bones])
            if (seen := lengths > 0).any():
                return float(lengths[seen].sum() / np.array([*bones.values()])[seen].sum())
        return np.nan


def usual(values: Array) -> float:
    """The median of those that are finite; NaN if none is."""
    finite = values[np.isfinite(values)]
    return float(np.median(finite)) if finite.size else np.nan
