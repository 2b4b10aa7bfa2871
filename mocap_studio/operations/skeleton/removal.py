"""Removing joints without moving the others."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mocap_studio.errors import MocapError
from mocap_studio.maths import quaternions
from mocap_studio.model import restructure, tracks
from mocap_studio.model.layer_evaluation import relayered
from mocap_studio.model.layers import Layer
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Joint, Skeleton, as_quaternion, as_vector
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress


def _removed_above(skeleton: Skeleton, joint: int, gone: set[int]) -> list[int]:
    """From its parent upwards, as far as they go."""
    line = []
    while (joint := skeleton.parents[joint]) in gone:
        line.append(joint)
    return line


def _resting_as_before(joint: Joint, removed: list[Joint]) -> Joint:
    offset, turn = np.array(joint.offset), joint.at_rest()
    for above in removed:
        offset = above.offset + quaternions.rotate(above.at_rest(), offset)
        turn = quaternions.multiply(above.at_rest(), turn)
    return replace(joint, offset=as_vector(offset), rest_rotation=as_quaternion(joint.unoriented(turn)))


def _without(take: Take, gone: set[int]) -> Take:
    old = take.skeleton
    kept = [joint for joint in range(len(old)) if joint not in gone]
    place = {-1: -1} | {joint: row for row, joint in enumerate(kept)}
    joints: list[Joint] = []
    turned, moved = {}, {}
    for index in kept:
        joint, above = old[index], _removed_above(old, index, gone)
        if old.children[index] and not joint.tips and gone.issuperset(old.branch(index)[1:]):
            joint = replace(joint, tips=(as_vector(np.mean([old[c].offset for c in old.children[index]], axis=0)),))
        parent = place[old.parents[above[-1] if above else index]]
        joints.append(_resting_as_before(replace(joint, parent=parent), [old[removed] for removed in above]))
        if above:
            rotations, translations = joint.oriented(tracks.rotations(take, index)), tracks.translations(take, index)
            for removed in above:
                turn = old[removed].oriented(tracks.rotations(take, removed))
                translations = tracks.translations(take, removed) + quaternions.rotate(turn, translations)
                rotations = quaternions.multiply(turn, rotations)
            turned[place[index]], moved[place[index]] = joint.unoriented(rotations), translations
    skeleton = Skeleton(tuple(joints))
    smaller = take.with_skeleton(skeleton, {channel: take.curves[channel] for channel in skeleton.channels})
    return tracks.with_tracks(smaller, turned, moved)


@dataclass(frozen=True)
class RemoveJoints(Operation):
    """Remove the selected joints; all others move as before.

    A removed joint's motion goes to its children, which gain translation curves where they need them.
    """

    name = "remove-joints"
    label = "Remove joints"
    group = "Skeleton"
    scope = Scope.JOINTS
    reframes = True

    below: bool = parameter(False, "Remove everything below them too.", label="With all below")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        skeleton, gone = take.skeleton, set(selection.joint_indices(take))
        if self.below:
            gone = {joint for top in gone for joint in skeleton.branch(top)}
        if len(gone) == len(skeleton):
            raise MocapError("That would remove every joint. Select the ones to remove.")
        for joint in (skeleton[j] for j in sorted(gone) if not gone.issuperset(skeleton.branch(j))):
            if joint.scales:
                raise MocapError(f"{joint.name} scales the joints below it, so it can only go with them.")
            if keyed := [layer.name for layer in take.layers if joint.name in _named_on(layer)]:
                raise MocapError(
                    f"{joint.name} moves the joints below it on the layer {keyed[0]}. Merge that layer first."
                )
        motion = relayered(take, partial(_without, gone=gone))
        rest = restructure.remove(replace(take, layers=motion.layers), joints=[skeleton.names[joint] for joint in gone])
        smaller = replace(rest, skeleton=motion.skeleton, curves=motion.curves, keys=motion.keys)
        warnings = []
        if sliding := [
            j.name for j in smaller.skeleton.joints if j.translates and not skeleton[skeleton.index(j.name)].translates
        ]:
            warnings.append(f"To keep their motion, these joints now have translation curves: {', '.join(sliding)}.")
        if len(smaller.skeleton.roots) > len(skeleton.roots):
            warnings.append(f"The skeleton now has {len(smaller.skeleton.roots)} roots, which some programs refuse.")
        summary = f"{len(gone)} of {len(skeleton)} joints are removed."
        return Result(smaller, summary, tuple(warnings))


def _named_on(layer: Layer) -> set[str]:
    return {channel.target for channel in layer.curves}.union(*(chain.joints for chain in layer.chains))
