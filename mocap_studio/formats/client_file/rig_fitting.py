"""A take's motion as the local transforms of the nodes of someone else's file.

The take's world pose is what counts, so whatever the file has above or between the joints comes out right.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mocap_studio.errors import MocapError
from mocap_studio.formats.client_file.rig_nodes import ORIGIN, Local, RigNode, World, matched, rest_worlds
from mocap_studio.formats.game_notes import is_written, shape_scalars
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.model import tracks
from mocap_studio.model.pose import Pose, world_pose
from mocap_studio.model.skeleton import SCALES, TRANSLATIONS, Skeleton
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, counted
from mocap_studio.wording import listed

_BONE_SLACK = 0.01
"""As a share of the skeleton's size: a bone that differs by more belongs to another skeleton."""
_FRAMES_COMPARED = 24
_UP_CHANGES = tuple(quaternions.exp(np.array([[turn * np.pi / 2], [0], [0]])) for turn in (0, 1, -1))
"""None, and from Y to Z and back."""
_Turns = dict[int, Array]


@dataclass(frozen=True)
class _Bone:
    """The way to a node from the driven one above it, in the axes of that one."""

    above: int
    in_take: Array
    """At rest, and on some frames."""
    in_file: Array


class RigFit:
    """Which node each joint drives. Refuses a take on another skeleton."""

    def __init__(self, take: Take, nodes: Sequence[RigNode], file: Path, warn: Callable[[str], None]) -> None:
        """take: in the file's units and axes."""
        self.take, self.nodes, self._file = take, nodes, file
        self.joints = matched(take.skeleton, nodes)
        """The joint of each node that has one."""
        self.still = {node for node, joint in self.joints.items() if not is_written(take, joint)}
        """Those whose motion the clip leaves out."""
        if len(take.skeleton):
            self._check_names(warn)
            added = {node: self.joints.pop(node) for node in list(self.joints) if nodes[node].is_added}
            self._corrections = self._fitting_axes()
            self._corrections |= {node: self._root_axes(node, joint) for node, joint in added.items()}
            self.joints |= added

    def motion(self, progress: Progress, paths: Mapping[int, Array] | None = None) -> Iterator[tuple[int, Local]]:
        """paths: in the world, for nodes that only travel, as markers do."""
        pose, worlds, scales = world_pose(self.take), {-1: ORIGIN}, {-1: np.ones((3, 1))}
        last_child = {node.parent: index for index, node in enumerate(self.nodes)}
        for index, node in enumerate(counted(self.nodes, progress)):
            above, local = worlds[node.parent], node.rest
            if (joint := self.joints.get(index)) is not None:
                rotation = quaternions.multiply(pose.rotations[:, joint], self._corrections[index])
                local = Local(
                    above.translation_to(pose.positions[:, joint]),
                    vectors.unit(quaternions.between(above.rotation, rotation)),
                    self._scale(node, joint, scales[node.parent]),
                )
                if index not in self.still:
                    yield index, local
            elif paths and index in paths:
                local = replace(local, translation=above.translation_to(paths[index]))
                yield index, local
            if index in last_child:
                worlds[index], scales[index] = above.below(local, node.inheritance), local.scale
            if last_child[node.parent] == index:
                del worlds[node.parent], scales[node.parent]

    def _scale(self, node: RigNode, index: int, parents: Array) -> Array:
        joint = self.take.skeleton[index]
        if not set(SCALES) & set(joint.channels):
            return node.rest.scale
        rest = np.array(joint.scale)[:, None]
        factor = np.divide(node.rest.scale, rest, out=np.ones((3, 1)), where=rest != 0)
        return (
            tracks.track(self.take, index, SCALES) * factor * (parents if node.inheritance == "without parent" else 1)
        )

    def _refusal(self, cause: str) -> MocapError:
        return MocapError(
            f"{self.take.name} is not on the skeleton of {self._file.name}: {cause}. "
            f"Put it on that skeleton first, with: retarget onto={self._file.name}"
        )

    def _check_names(self, warn: Callable[[str], None]) -> None:
        names, found = self.take.skeleton.names, set(self.joints.values())
        lost = [name for joint, name in enumerate(names) if joint not in found]
        idle = [node.name for index, node in enumerate(self.nodes) if node.is_bone and index not in self.joints]
        if not found or len(found) < min(len(lost), len(idle)):
            raise self._refusal(f"the file has no {listed(lost, 4)}")
        if lost:
            warn(f"{self._file.name} has no joint for {listed(lost, 4)}.")
        if idle:
            warn(f"{self.take.name} has no motion for {listed(idle, 4)}, which keep the file's pose.")

    def _fitting_axes(self) -> _Turns:
        """For each node, the turn from its joint's axes to its own: of the likely ones, those that fit the bones."""
        skeleton, count = self.take.skeleton, min(self.take.frames, _FRAMES_COMPARED)
        rest = world_pose(_at_rest(self.take))
        played = world_pose(self.take, np.linspace(0, self.take.frames - 1, count).astype(int))
        poses = Pose(*(np.concatenate(pair, axis=2) for pair in zip(_parts(rest), _parts(played))))
        stated, zeroed = (rest_worlds(self.nodes, zero) for zero in (False, True))
        bones = dict(self._bones(poses, stated))
        slack = _BONE_SLACK * float(np.ptp(poses.positions, axis=1).max())
        same, *other_up = (dict.fromkeys(self.joints, turn) for turn in _UP_CHANGES)
        by_rest_pose = [
            {n: quaternions.between(rest.rotations[:, joint], worlds[n].rotation) for n, joint in self.joints.items()}
            for worlds in (stated, zeroed)
        ]
        tried = [self._tried(turns, bones, slack) for turns in (same, *by_rest_pose, *other_up)]
        least = min(sum(errors.values()) for _, errors in tried)
        turns, errors = next(pair for pair in tried if sum(pair[1].values()) <= least + slack / 10)
        rigid = {node: error for node, error in errors.items() if not self._travels(self.joints[node], slack)}
        if rigid and rigid[worst := max(rigid, key=rigid.__getitem__)] > slack + 1e-9:
            size, name = rigid[worst] * self.take.space.cm_per_unit, skeleton[self.joints[worst]].name
            raise self._refusal(f"its bones have other lengths or directions, by {size:.1f} cm at {name}")
        return turns

    def _root_axes(self, node: int, joint: int) -> Array:
        """So that it is not turned while the take's root is not."""
        skeleton, parent = self.take.skeleton, self.nodes[node].parent
        turn = skeleton[joint].oriented(quaternions.identity(1))
        if self.joints.get(parent) == skeleton.parents[joint]:
            return quaternions.between(turn, self._corrections[parent])
        for above in reversed(skeleton.lineage(joint)[:-1]):
            turn = quaternions.multiply(skeleton[above].at_rest()[:, None], turn)
        return quaternions.between(turn, rest_worlds(self.nodes, zero=False)[node].rotation)

    def _tried(self, turns: _Turns, bones: dict[int, _Bone], slack: float) -> tuple[_Turns, dict[int, float]]:
        """With how far each bone then is off. Exporters stand the group above a rig upright, and leave its bones."""
        for group in {bone.above for bone in bones.values() if not self.nodes[bone.above].is_bone}:
            choices, held = (turns[group], *_UP_CHANGES), [n for n, bone in bones.items() if bone.above == group]
            costs = np.array([sum(self._misfit(node, bones[node], turn) for node in held) for turn in choices])
            turns = turns | {group: choices[np.argmax(costs <= costs.min() + slack)]}
        return turns, {node: self._misfit(node, bone, turns[bone.above]) for node, bone in bones.items()}

    def _misfit(self, node: int, bone: _Bone, turn: Array) -> float:
        if turn is _UP_CHANGES[0] and self._has_own_offset(node):
            return 0.0
        return float(vectors.length(bone.in_take - quaternions.rotate(turn, bone.in_file)).min())

    def _bones(self, poses: Pose, stated: Sequence[World]) -> Iterator[tuple[int, _Bone]]:
        skeleton = self.take.skeleton
        for node, joint in self.joints.items():
            above = self.nodes[node].parent
            while above >= 0 and above not in self.joints:
                above = self.nodes[above].parent
            if above < 0:
                continue
            if (upper := self.joints[above]) not in skeleton.lineage(joint):
                raise self._refusal(f"the file has {self.nodes[node].name} below {self.nodes[above].name}")
            ours = _seen_from(poses.rotations[:, upper], poses.positions[:, joint] - poses.positions[:, upper])
            theirs = _seen_from(stated[above].rotation, stated[node].position - stated[above].position)
            yield node, _Bone(above, ours, theirs)

    def _has_own_offset(self, node: int) -> bool:
        joint, stated = self.take.skeleton[self.joints[node]], self.nodes[node].rest.translation[:, 0]
        return bool(np.abs(stated - joint.offset).max() <= 1e-5 * np.abs(stated).max())

    def _travels(self, index: int, slack: float) -> bool:
        skeleton = self.take.skeleton
        return skeleton[index].translates and (
            index in skeleton.trunk(skeleton.lineage(index)[0])
            or np.ptp(tracks.track(self.take, index, TRANSLATIONS), axis=1).max() > slack
        )


def check_driven(take: Take, driven: set[str], file: Path, warn: Callable[[str], None]) -> None:
    """driven: the scalar channels that the file has a place for."""
    if lost := [name for name in shape_scalars(take) if name not in driven]:
        if not driven and not len(take.skeleton):
            raise MocapError(f"{file.name} has none of the blend shapes of {take.name}: {listed(lost, 4)}.")
        warn(f"{file.name} has no blend shape for {listed(lost, 4)}.")


def warn_of_replacing(clips: Sequence[str], file: Path, warn: Callable[[str], None]) -> None:
    if clips:
        warn(f"{file.name} already has {listed(clips, 4)}; the copy has the new motion under that name.")


def _parts(pose: Pose) -> tuple[Array, Array]:
    return pose.positions, pose.rotations


def _seen_from(rotation: Array, way: Array) -> Array:
    return quaternions.rotate(quaternions.inverse(rotation), way)


def _at_rest(take: Take) -> Take:
    still = Skeleton(tuple(replace(joint, channels=()) for joint in take.skeleton.joints))
    return Take(take.name, 1, take.timebase, still, {}, take.space)
