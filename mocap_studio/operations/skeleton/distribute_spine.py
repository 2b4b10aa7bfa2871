"""Sharing a bend among the joints of a spine, a neck or a tail."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from mocap_studio.algorithms.body import Body, bending, bodies, body_of, limb_ik
from mocap_studio.algorithms.body.t_pose import opens_on_a_pose
from mocap_studio.algorithms.body.twisting import bind_pose
from mocap_studio.algorithms.contacts.foot_lock.leg_ik import written
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.algorithms.root_motion.root_joints import hips_joints
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.signals import filters
from mocap_studio.maths.spans import runs
from mocap_studio.model.annotations import Place
from mocap_studio.model.pose import world_pose
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress, counted

_LAYER = "Spine"
_IN_PLACE_CM, _WORTH_A_LOOK_CM = 0.005, 0.5
_HIPS_HZ = 10.0
"""The hips follow nothing faster, or the noise of the spine's joints would shake them."""


@dataclass(frozen=True)
class DistributeSpine(Operation):
    """Spread the bend of the spine, or of the selected chain, over its joints.

    The last joint keeps its orientation. A chain that curves differently spans another distance, so to keep that joint
    in place too, the hips give way while the feet stay. Any remainder is reported.
    """

    name = "distribute-spine"
    label = "Distribute spine bend"
    group = "Skeleton"
    scope = Scope.JOINTS | Scope.RANGE | Scope.FEATHER
    sweeping = True
    remembered = False

    weights: tuple[float, ...] = parameter(
        (), "Each joint's share, from the base on, such as 3,2,1. Equal if empty.", low=0, high=1e6, unset="equal"
    )
    limits: tuple[float, ...] = parameter(
        (),
        "The most that a joint bends: one number for all, or one for each. None if empty.",
        unset="none",
        unit="°",
        low=0,
        high=180,
    )
    method: Literal["weighted", "pivot"] = parameter(
        "weighted", "Weighted bends all joints together. Pivot bends each to its limit before the next begins."
    )
    hold: Literal["auto", "move-hips", "aim", "orientation"] = parameter(
        "auto",
        "How the end stays in place: the hips move, or the chain is aimed at it from its base, which may pass the"
        " limits. Orientation lets it move. Auto moves the hips for a spine, and aims any other chain.",
        label="Hold the end",
    )
    strength: float = parameter(1.0, "How far the joints go towards their shares.", low=0, high=1)

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if self.method == "pivot" and not self.limits:
            raise MocapError("The pivot method needs limits, such as 15.")
        weights, edited = self.strength * selection.weights(take), take
        results = []
        for chain, body in counted(_chains(take, selection), progress):
            results.append(self._spread(edited, chain, body, weights))
            edited = results[-1].take
        if edited is take:
            return Result(take, "Nothing changed." if not weights.any() else "The bend is spread already.")
        places = tuple(place for result in results for place in result.places)
        return Result(edited, " ".join(result.summary for result in results), places=places)

    def _spread(self, take: Take, chain: list[int], body: Body | None, weights: Array) -> Result:
        skeleton, names = take.skeleton, [take.skeleton.names[joint] for joint in chain]
        shares, limits = self._shares(names)
        hold = self.hold if self.hold != "auto" else "move-hips" if body and chain[0] in body.spine else "aim"
        pose = world_pose(take, joints=chain)
        rotations, bends = bending.spread(take, chain, bind_pose(take, body), shares, limits, self.method == "pivot")
        rotations = quaternions.slerp(pose.rotations, rotations, weights)
        span = pose.positions[:, -1] - pose.positions[:, 0]
        if hold == "aim":
            aim = quaternions.shortest_arc(bending.chord(pose, rotations), span)
            rotations[:, :-1] = quaternions.multiply(aim[:, None], rotations[:, :-1])
        above = np.concatenate([world_pose(take, joints=[skeleton.parents[chain[0]]]).rotations, rotations], axis=1)
        turned = {
            j: skeleton[j].unoriented(quaternions.between(above[:, n], above[:, n + 1])) for n, j in enumerate(chain)
        }
        edited = written(take, limb_ik.Reached(turned, {}, np.zeros(0)), weights, None, _LAYER)
        gap, cm, how = span - bending.chord(pose, rotations), take.space.cm_per_unit, ""
        if hold == "move-hips" and edited is not take:
            edited, shift = _with_hips_moved(edited, body or body_of(take, chain[0]), chain, gap, weights)
            gap, how = gap - shift, f" The hips gave way by up to {centimetres(vectors.length(shift).max() * cm)}."
        left = vectors.length(gap) * cm
        stays = "and place" if left.max() < _IN_PLACE_CM else f"and is within {centimetres(left.max())} of its place"
        excess = np.degrees(bends - limits[shares > 0].sum()) * (weights > 0)
        places = [
            Place(names[-1], a, b, f"is up to {centimetres(left[a : b + 1].max())} from its place")
            for a, b in runs((left > _WORTH_A_LOOK_CM) & (hold != "orientation"))
        ] + [
            Place(names[0], a, b, f"the bend passes the limits by {excess[a : b + 1].max():.1f}°, which is shared out")
            for a, b in runs(excess > 0.05)
        ]
        summary = f"Spread up to {np.degrees(bends[weights > 0].max(initial=0)):.0f}° of bend over {', '.join(names)}."
        return Result(edited, f"{summary} {names[-1]} keeps its orientation {stays}.{how}", places=tuple(places))

    def _shares(self, names: list[str]) -> tuple[Array, Array]:
        """The weights, which sum to one, and the limits in radians."""
        each = f"for each of the {len(names)} joints ({', '.join(names)})"
        weights = np.array(self.weights or [1.0] * len(names))
        if len(weights) != len(names) or not weights.any():
            raise MocapError(f"weights needs a number {each}, not all of them 0.")
        if len(self.limits) not in (0, 1, len(names)):
            raise MocapError(f"limits needs one number, or one {each}.")
        return weights / weights.sum(), np.broadcast_to(np.radians(self.limits or 360), len(names))


def _chains(take: Take, selection: Selection) -> list[tuple[list[int], Body | None]]:
    """From the first selected joint to the last; otherwise each body's spine."""
    skeleton, chosen = take.skeleton, selection.joint_indices(take)
    owners = {joint: body for body in bodies(take) for joint in skeleton.branch(body.root)}
    if 1 < len(chosen) < len(skeleton):
        line = skeleton.lineage(chosen[-1])
        if astray := [joint for joint in chosen if joint not in line]:
            first, last = skeleton.names[astray[0]], skeleton.names[chosen[-1]]
            raise MocapError(f"Select one chain: {last} does not hang from {first}.")
        carrying = {joint for hips in hips_joints(take) for joint in skeleton.lineage(hips)}
        found = [([j for j in line[line.index(chosen[0]) :] if j not in carrying], owners.get(chosen[0]))]
    else:
        everyone = [body_of(take, chosen[0])] if len(chosen) == 1 else bodies(take) or [body_of(take)]
        found = [([j for j in body.spine if not _moves_a_leg(take, body, j)], body) for body in everyone]
    if not (found := [(chain, body) for chain, body in found if len(chain) > 1]):
        raise MocapError("A bend is spread over two joints or more, apart from the hips. Select a longer chain's ends.")
    return found


def _moves_a_leg(take: Take, body: Body, joint: int) -> bool:
    """Some rigs hang the thighs from the first joint of the spine."""
    return any(joint in take.skeleton.lineage(leg.end) for leg in body.legs)


def _with_hips_moved(take: Take, body: Body, chain: list[int], wanted: Array, weights: Array) -> tuple[Take, Array]:
    """As far as the legs allow; and by how much."""
    if _moves_a_leg(take, body, chain[0]):
        raise MocapError("The hips cannot give way for a chain that moves a leg. Hold its end by aim.")
    first = int(opens_on_a_pose(take))
    wanted = np.c_[wanted[:, :first], filters.butterworth(wanted[:, first:], take.fps, _HIPS_HZ)] * (weights > 0)
    shift = limb_ik.shift_within_reach(take, body.hips, body.legs, slice(None), wanted)
    reached = limb_ik.reach(take, [limb_ik.Goal(leg) for leg in body.legs], hips_shift=shift, hips=body.hips)
    return written(take, reached, weights, None, _LAYER), shift
