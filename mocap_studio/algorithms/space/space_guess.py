"""The units and the up axis of a take whose file states neither, from the shape and the poses of the body."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from mocap_studio.algorithms.space.keypoint_guess import hangs_head_down
from mocap_studio.algorithms.space.marker_guess import guess_marker_space
from mocap_studio.maths import Array, vectors
from mocap_studio.model.names import words
from mocap_studio.model.pose import spread_frames, world_pose
from mocap_studio.model.skeleton import Channel, Skeleton
from mocap_studio.model.space import CM_PER_UNIT, Space, UpAxis
from mocap_studio.model.take import Take

CMU_UNIT_CM = 5.6444
NAMED_UNITS = {**CM_PER_UNIT, "cmu": CMU_UNIT_CM}
"""The units that a take can be said to be in, as centimetres per unit."""
_USUAL_HEIGHT_CM = 172
_UNITS = (*((size, 100, 235) for size in CM_PER_UNIT.values()), (CMU_UNIT_CM, 125, 215))
"""Centimetres per unit, and the heights in centimetres that make it believable."""
_HEIGHT_PER_REACH = 0.71
"""Standing height over the way from a toe through the trunk to a fingertip."""
_AXES: tuple[UpAxis, ...] = ("x", "y", "z")
_HABIT = np.array([-0.5, 0.3, 0.15])
"""How usual each up axis is; settles a tie."""
_POSES = 48
_SEGMENTS_OF_A_BODY = 10
"""So many free segments are judged as a cloud of markers."""


@dataclass(frozen=True)
class _Limbs:
    """Two branches of one length, from one joint."""

    joint: int
    branches: tuple[int, int]
    reach: float


@dataclass(frozen=True)
class _Figure:
    legs: list[int]
    chest: int
    joints: list[int]
    """Without those above the hips, which may stay at the origin."""
    height: float
    paws: list[int]
    """The far end of each limb, for a figure with a tail; it may go on all fours."""

    def upward(self, points: Array) -> Array:
        """(3, frames): along the trunk, or from the paws to the back where all four are beneath a level one."""
        trunk = self.trunk(points)
        if not self.paws:
            return trunk
        back = (points[:, self.chest] + points[:, self.joints[0]]) / 2
        rise = vectors.unit(back - points[:, self.paws].mean(axis=1))
        on_all_fours = (
            np.median(np.abs(vectors.dot(rise, vectors.unit(points[:, self.chest] - points[:, self.joints[0]])))) < 0.6
        )
        return rise if on_all_fours else trunk

    def trunk(self, points: Array) -> Array:
        """(3, frames): the direction from the legs to the chest."""
        return vectors.unit(points[:, self.chest] - points[:, self.legs].mean(axis=1))


def guess_space(take: Take) -> Space:
    """What has no arms and legs is taken to be Y up, in the metric unit that gives it an everyday size."""
    with np.errstate(all="ignore"):
        points = world_pose(take, spread_frames(take, _POSES)).points
        if not points.size or not np.isfinite(points).all():
            return Space(guessed=True)
        figure = _figure(take.skeleton, points)
        if figure is None:
            size = float(np.median(vectors.length(np.ptp(points, axis=1))))
            unit = 100.0 if 0 < size < 3 else 0.1 if size > 1000 else 1.0
            if len(take.skeleton.roots) >= _SEGMENTS_OF_A_BODY:
                return guess_marker_space(points, unit)
            return Space("y", unit, guessed=True)
        return Space(_up_axis(take, figure, points), _unit(figure.height), guessed=True)


def downward_axis(take: Take) -> UpAxis | None:
    """The axis along which a body hangs head down throughout. One on its hands has the floor beneath it."""
    if not len(take.skeleton):
        return take.space.up if hangs_head_down(take) else None
    with np.errstate(all="ignore"):
        points = world_pose(take, spread_frames(take, _POSES // 4)).points
        if not points.size or not np.isfinite(points).all() or not (figure := _figure(take.skeleton, points)):
            return None
    trunk = figure.upward(points)
    axis = 1 + int(trunk[1:].mean(axis=1).argmin())
    on_the_floor = np.abs(np.median(points[axis, figure.joints].min(axis=0))) < 0.15 * figure.height
    return _AXES[axis] if trunk[axis].mean() < -0.75 and trunk[axis].max() < 0 and not on_the_floor else None


def _unit(height: float) -> float:
    fitting = (size for size, shortest, tallest in _UNITS if shortest <= height * size <= tallest)
    return next(fitting, float(f"{_USUAL_HEIGHT_CM / height:.2g}"))


def _paired_limbs(skeleton: Skeleton, points: Array) -> list[_Limbs]:
    """Each joint's best-matched pair of branches, longest first."""
    owners = [*skeleton.parents, *skeleton.point_joints[len(skeleton) :]]
    reach = np.median(vectors.length(points - points[:, owners]), axis=1).tolist()
    below, links = [0.0] * len(owners), [1] * len(owners)
    for point, owner in reversed(list(enumerate(owners))):
        reach[point] += below[point]
        if owner >= 0:
            below[owner], links[owner] = max(below[owner], reach[point]), max(links[owner], links[point] + 1)
    found = []
    for joint, children in enumerate(skeleton.children):
        limbs = sorted((child for child in children if links[child] >= 3 and reach[child] > 0), key=reach.__getitem__)
        pairs = [(a, b) for a, b in pairwise(limbs) if reach[a] > 0.88 * reach[b] and reach[b] > 0.4 * below[joint]]
        if pairs:
            a, b = max(pairs, key=lambda pair: reach[pair[0]] / reach[pair[1]] + (links[pair[0]] == links[pair[1]]))
            found.append(_Limbs(joint, (a, b), reach[b]))
    return sorted(found, key=lambda limbs: -limbs.reach)


def _figure(skeleton: Skeleton, points: Array) -> _Figure | None:
    """The first actor that has a pair of legs and a pair of arms."""
    paired = _paired_limbs(skeleton, points)
    for root in skeleton.roots:
        joints = skeleton.branch(root)
        members = set(joints)
        own = [limbs for limbs in paired if limbs.joint in members][:2]
        if len(own) < 2 or own[1].reach < 0.35 * own[0].reach:
            continue
        legs, arms = sorted(own, key=lambda limbs: len(skeleton.lineage(limbs.joint)))
        trunk = float(np.median(vectors.length(points[:, arms.joint] - points[:, legs.joint])))
        above = set(skeleton.lineage(legs.joint)[:-1])
        return _Figure(
            [joint for branch in legs.branches for joint in skeleton.branch(branch)],
            arms.joint,
            [joint for joint in joints if joint not in above],
            _HEIGHT_PER_REACH * (legs.reach + trunk + arms.reach),
            [
                max(skeleton.branch(top), key=lambda j: len(skeleton.lineage(j)))
                for top in (*legs.branches, *arms.branches)
            ]
            if any("tail" in words(skeleton.names[joint]) for joint in joints)
            else [],
        )
    return None


def _up_axis(take: Take, figure: _Figure, points: Array) -> UpAxis:
    """No one sign is enough: a body may lie or cartwheel, its floor be anywhere, and its rest pose be a heap."""
    trunk = figure.upward(points).clip(0)
    upright = trunk.mean(axis=1) + np.sort(trunk, axis=1)[:, -1 - trunk.shape[1] // 10]
    lowest = points[:, figure.joints].min(axis=1) / figure.height
    on_floor = np.exp(-((np.sort(lowest, axis=1)[:, lowest.shape[1] // 5] / 0.07) ** 2))
    wander = lowest.std(axis=1) + 0.03
    level = 1 - wander / wander.max()
    rest = world_pose(replace(take, frames=1, curves=rest_curves(take.skeleton)))
    at_rest = figure.upward(rest.points)[:, 0].clip(0) ** 2
    return _AXES[int(np.argmax(upright + 1.8 * on_floor + level + at_rest + _HABIT))]


def rest_curves(skeleton: Skeleton) -> dict[Channel, Array]:
    """One frame of the rest pose."""
    return {Channel(j.name, kind): np.full(1, j.rest_value(kind)) for j in skeleton.joints for kind in j.channels}
