"""Keypoints as a problem for the linkage: smooth paths, each tied to a joint's centre or to a place on a bone."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mocap_studio.algorithms.keypoints.anatomy import Site, sites
from mocap_studio.algorithms.keypoints.figure import Figure
from mocap_studio.algorithms.keypoints.layouts import SIDES
from mocap_studio.algorithms.keypoints.paths import likeliest_paths, noise_of
from mocap_studio.algorithms.keypoints.wild_points import wild_samples
from mocap_studio.algorithms.markers.marker_sets import SEGMENT_JOINTS
from mocap_studio.algorithms.solver.linkage.pose_solver import Problem
from mocap_studio.algorithms.solver.linkage.tracking import faded
from mocap_studio.algorithms.solver.subject import heading_from
from mocap_studio.algorithms.solver.template_skeleton import NAMES, OFFSETS, at_rest, habits_of, tree_for
from mocap_studio.maths import Array, quaternions, rigid
from mocap_studio.maths.signals import filters
from mocap_studio.maths.spans import closed

_BRIDGED_SECONDS, _BRIDGED_TRUST, _TRUST_SECONDS, _FADE_SECONDS = 0.35, 0.05, 0.04, 0.15
_HEADING_WEIGHTS = {"hip": 1.0, "shoulder": 0.2, "mid-shoulder": 0.1, "neck": 0.1}


@dataclass(frozen=True, eq=False)
class Tracked:
    """A figure, and what the solver makes of it."""

    figure: Figure

    @cached_property
    def trust(self) -> Array:
        """Of each sample. Wild ones have none."""
        return self.figure.trust * ~wild_samples(self.figure)

    @cached_property
    def paths(self) -> Figure:
        """Without noise and short gaps. A hand's points hang from the body's wrist, as another model tracked them."""
        figure, seen = self.figure, self.trust > 0
        noise = noise_of(figure.measured)
        points = likeliest_paths(np.where(seen, figure.points, np.nan), self.trust, noise, figure.fps)
        points[:, ~np.array([closed(row, _BRIDGED_SECONDS * figure.fps) for row in seen])] = np.nan
        for side in SIDES:
            if len(ends := figure.rows((f"{side}-palm", f"{side}-wrist"))) == 2:
                hand = [row for row, role in enumerate(figure.roles) if role.startswith(side) and role[-1].isdigit()]
                points[:, [ends[0], *hand]] += (points[:, ends[1]] - points[:, ends[0]])[:, None]
        return replace(figure, points=points, filled=np.zeros_like(seen))

    @cached_property
    def rows(self) -> list[int]:
        """Of the points that pose the body: those that have a site and are ever seen."""
        shown = np.isfinite(self.paths.points[0]).any(axis=1)
        return [row for row, role in enumerate(self.figure.roles) if role in sites() and shown[row]]

    @property
    def roles(self) -> list[str]:
        return [self.figure.roles[row] for row in self.rows]

    @property
    def sites(self) -> list[Site]:
        return [sites()[role] for role in self.roles]

    @cached_property
    def carriers(self) -> Array:
        return np.array([NAMES.index(SEGMENT_JOINTS[site.segment]) for site in self.sites], int)

    @cached_property
    def usual_shape(self) -> Array:
        """The template's, at the figure's size."""
        return np.column_stack([OFFSETS, *(site.at for site in self.sites)]) * self.figure.size

    @cached_property
    def heading(self) -> tuple[Array, Array] | None:
        """Roughly, the pelvis's rotation and place; None if the trunk is never seen. Poses are relative to it."""
        weights = np.array([_HEADING_WEIGHTS.get(sideless_role(role), 0.0) for role in self.roles])
        if (used := weights > 0).sum() < 3:
            return None
        bones, offsets = np.split(self.usual_shape, [len(NAMES)], axis=1)
        rest, points = at_rest(bones)[:, self.carriers] + offsets, self.paths.points[:, self.rows]
        turns, shifts = rigid.fit(rest[:, used, None], points[:, used], weights[used, None])
        known = np.isfinite(shifts[0])
        return heading_from(turns, shifts, known, self.figure.fps) if known.any() else None

    @cached_property
    def problem(self) -> Problem:
        """With the usual shape, and weights of at most 1. A joint whose turning moves no point stays at rest."""
        assert self.heading
        (rotations, places), points = self.heading, self.paths.points[:, self.rows]
        # A smoothed sample draws on those around it, and so does its weight.
        trust = filters.gaussian(self.trust[self.rows], _TRUST_SECONDS * self.figure.fps)
        trust = np.where(self.trust[self.rows] > 0, trust, np.maximum(trust, _BRIDGED_TRUST)).clip(1e-4, 1)
        weights = (
            faded(np.isfinite(points[0]), _FADE_SECONDS * self.figure.fps)
            * trust
            / np.array([[site.play**2] for site in self.sites])
        )
        weights[:, (weights > 0).sum(axis=0) < 3] = 0
        local = quaternions.rotate(quaternions.inverse(rotations)[:, None], points - places[:, None])
        tree = tree_for(self.carriers)
        centred = (self.carriers == np.arange(len(NAMES))[:, None]) & [site.is_joint for site in self.sites]
        tree = replace(tree, free=tree.free & (tree.moves & ~centred).any(axis=1))
        return Problem(tree, self.usual_shape, habits_of(tree), np.nan_to_num(local), weights / weights.max())

    @property
    def driven(self) -> Array:
        """A mask of the joints that the points turn."""
        return np.asarray(self.problem.tree.free.any(axis=0))


def sideless_role(role: str) -> str:
    return role.removeprefix("left-").removeprefix("right-")
