"""Putting hands and feet in places, by IK. All is in the world, in the take's units, on the pose as it plays.

What comes out goes straight into `layer_evaluation.posed` or `layer_evaluation.keyed`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.body import Limb, body_of
from mocap_studio.maths import AXES, Array, ik, quaternions, vectors
from mocap_studio.model import layer_evaluation, tracks
from mocap_studio.model.caching import per_take
from mocap_studio.model.offsets import Chain
from mocap_studio.model.pose import Pose, frame_numbers, spread_frames, world_pose
from mocap_studio.model.skeleton import SCALES, as_vector
from mocap_studio.model.take import Take
from mocap_studio.model.tracks import ALL, Frames

_HINGE_FRAMES = 120
"""A drag solves the same take on every move."""


class Goal(NamedTuple):
    limb: Limb
    positions: Array | None = None
    """(3, frames) for the limb's end; None keeps it where it is."""
    rotations: Array | None = None
    """(4, frames); None keeps its world rotation."""
    swivel: Array | float = 0.0
    """Radians by which the knee or elbow goes round the line from the limb's root to its end."""
    bend: Array | None = None
    """(4, frames): the turn of the lower bone in world axes, if that is already chosen."""


@dataclass(frozen=True, eq=False)
class Reached:
    turned: dict[int, Array]
    moved: dict[int, Array]
    shortfall: Array
    """(goals, frames): how far each end stays from its place."""


def reach(
    take: Take,
    goals: Sequence[Goal],
    frames: Frames = ALL,
    hips_shift: Array | None = None,
    hips_turn: Array | None = None,
    hips: int | None = None,
) -> Reached:
    """The hips are first shifted (3, frames), and turned (4, frames) about themselves, in world axes.

    hips: their joint; by default that of the first goal's body.
    """
    numbers = frame_numbers(take, frames)
    reached = Reached({}, {}, np.zeros((len(goals), len(numbers))))
    carry = _Carry(take, _hips(take, goals) if hips is None else hips, numbers, hips_shift, hips_turn)
    if hips_shift is not None:
        reached.moved[carry.mover] = moved_in_world(take, carry.mover, hips_shift, numbers)
    if hips_turn is not None:
        reached.turned[carry.hips] = turned_in_world(take, carry.hips, hips_turn, numbers)
    for row, goal in enumerate(Goal(*goal) for goal in goals):
        limb = goal.limb
        pose = _limb_pose(take, limb, numbers)
        root, middle, end = pose.points[:, :3].swapaxes(0, 1)
        # The limb is solved where it is, towards a goal from which the move of the hips has been taken out.
        target, facing = carry.undone(
            limb,
            end if goal.positions is None else goal.positions,
            pose.rotations[:, 2] if goal.rotations is None else goal.rotations,
        )
        bend, swing, reached.shortfall[row] = ik.two_bone(
            root, middle, end, target, _hinge(take, limb, pose), goal.swivel, goal.bend
        )
        carried = quaternions.between(quaternions.multiply(swing, bend), facing)
        level = quaternions.multiply(carried, quaternions.inverse(pose.rotations[:, 2]))
        for place, (joint, turn) in enumerate(((limb.upper, swing), (limb.lower, bend), (limb.end, level))):
            reached.turned[joint] = _turned(take, joint, turn, pose.rotations[:, place], numbers)
    return reached


def shift_within_reach(
    take: Take, hips: int, limbs: Sequence[Limb], frames: Frames, shift: Array, turn: Array | None = None
) -> Array:
    """A shift of the hips (3, frames), near the wanted one, from which these limbs can keep their ends in place."""
    joints = [joint for limb in limbs for joint in (limb.upper, limb.lower, limb.end)]
    pivot, *places = world_pose(take, frames, [hips, *joints]).positions.swapaxes(0, 1)
    centres, radii = [], []
    for limb, root, middle, end in zip(limbs, places[::3], places[1::3], places[2::3]):
        turns = turn is not None and hips in take.skeleton.lineage(limb.upper)
        centres.append(end - (pivot + quaternions.rotate(turn, root - pivot) if turn is not None and turns else root))
        radii.append(ik.easy_reach(root, middle, end))
    return ik.into_balls(shift, centres, radii)


def pole_directions(take: Take, limb: Limb, frames: Frames = ALL) -> Array:
    """(3, frames): where the knee or elbow points."""
    pose = _limb_pose(take, limb, frame_numbers(take, frames))
    root, middle, end = pose.points[:, :3].swapaxes(0, 1)
    return ik.pole_direction(root, middle, end, _hinge(take, limb, pose))


def chain_of(take: Take, limb: Limb) -> Chain:
    """The limb as an IK layer keeps it."""
    names = take.skeleton.names
    return Chain(names[limb.upper], names[limb.lower], names[limb.end], as_vector(_usual_hinge(take, limb)))


def turned_in_world(take: Take, joint: int, turn: Array, frames: Frames = ALL) -> Array:
    """The joint's local rotations once it is turned (4, frames) in world axes."""
    return _turned(take, joint, turn, world_pose(take, frames, [joint]).rotations[:, 0], frames)


def moved_in_world(take: Take, joint: int, shift: Array, frames: Frames = ALL) -> Array:
    """The joint's local translations once it is shifted (3, frames) in world axes."""
    *above, _ = take.skeleton.lineage(joint)
    if above:
        parent = world_pose(take, frames, above[-1:]).rotations[:, 0]
        scale = np.prod([tracks.track(take, ancestor, SCALES, frames) for ancestor in above], axis=0)
        shift = quaternions.rotate(quaternions.inverse(parent), shift) / np.where(scale == 0, 1, scale)
    return layer_evaluation.local_translations(take, joint, frames) + shift


class _Carry:
    """What a move of the hips does to the limbs that hang from them."""

    def __init__(self, take: Take, hips: int, frames: Array, shift: Array | None, turn: Array | None) -> None:
        self._skeleton, self.hips, self._shift, self._turn = take.skeleton, hips, shift, turn
        self.mover = next((j for j in reversed(take.skeleton.lineage(hips)) if take.skeleton[j].translates), hips)
        self._pivot = np.zeros((3, 1)) if turn is None else world_pose(take, frames, [hips]).points[:, 0]

    def undone(self, limb: Limb, positions: Array, rotations: Array) -> tuple[Array, Array]:
        above = self._skeleton.lineage(limb.upper)
        if self._shift is not None and self.mover in above:
            positions = positions - self._shift
        if self._turn is not None and self.hips in above:
            back = quaternions.inverse(self._turn)
            positions = self._pivot + quaternions.rotate(back, positions - self._pivot)
            rotations = quaternions.multiply(back, rotations)
        return positions, rotations


def _hips(take: Take, goals: Sequence[Goal]) -> int:
    return body_of(take, goals[0][0].upper if goals else None).hips


def _limb_pose(take: Take, limb: Limb, frames: Array) -> Pose:
    """Of the upper, lower and end joints, then of the joint that carries the hinge, which may be a twist joint."""
    return world_pose(take, frames, [limb.upper, limb.lower, limb.end, take.skeleton.parents[limb.lower]])


def _turned(take: Take, joint: int, turn: Array, world: Array, frames: Frames) -> Array:
    to_own = quaternions.multiply(np.array(take.skeleton[joint].post_rotation), quaternions.inverse(world))
    own = np.concatenate([np.broadcast_to(turn[:1], to_own[:1].shape), quaternions.rotate(to_own, turn[1:])])
    return quaternions.multiply(layer_evaluation.local_rotations(take, joint, frames), own)


def _hinge(take: Take, limb: Limb, pose: Pose) -> Array:
    """In world axes, on the frames of the pose. It is judged from the whole take, so all ranges agree."""
    return quaternions.rotate(pose.rotations[:, 3], _usual_hinge(take, limb)[:, None])


@per_take
def _usual_hinge(take: Take, limb: Limb) -> Array:
    """In the axes of the joint that carries it."""
    spread = _limb_pose(take, limb, spread_frames(take, _HINGE_FRAMES))
    to_own = quaternions.inverse(spread.rotations[:, 3])
    upper, lower = (quaternions.rotate(to_own, spread.points[:, n + 1] - spread.points[:, n]) for n in (0, 1))
    usual = ik.usual_hinge(upper, lower)
    if usual is None:
        ahead = quaternions.rotate(to_own[:, 0], _ahead(take, limb))
        usual = vectors.unit(vectors.cross(upper[:, 0], ahead))
        if vectors.length(usual) < 0.5:
            usual = vectors.unit(vectors.cross(upper[:, 0], AXES[np.abs(upper[:, 0]).argmin()]))
    return usual


def _ahead(take: Take, limb: Limb) -> Array:
    """For a limb that never bends: where its end should go as it does, on the first frame. Hands go forwards."""
    if limb.toe is not None:
        foot = world_pose(take, slice(1), [limb.end, limb.toe]).points[..., 0]
        return foot[:, 0] - foot[:, 1]
    root = world_pose(take, slice(1), take.skeleton.lineage(limb.end)[:1]).rotations[:, 0, 0]
    return quaternions.rotate(root, take.space.stage_axes[2])
