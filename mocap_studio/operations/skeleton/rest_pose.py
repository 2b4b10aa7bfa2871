"""Another rest pose under the same motion."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, quaternions
from mocap_studio.model import layer_evaluation, tracks
from mocap_studio.model.pose import world_pose
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import NO_ROTATION, Skeleton, as_vector
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress


def _rebased(take: Take, rest: Array, offsets: Array) -> Take:
    """rest: (4, joints), the world rotations that become zero. offsets: (3, joints), the translations in that pose."""
    joints, turned, moved = [], {}, {}
    for index, joint in enumerate(take.skeleton.joints):
        above = rest[:, joint.parent] if joint.parent >= 0 else quaternions.identity()
        local = joint.oriented(tracks.rotations(take, index))
        turned[index] = quaternions.multiply(quaternions.multiply(above, local), quaternions.inverse(rest[:, index]))
        if joint.translates:
            moved[index] = quaternions.rotate(above, tracks.translations(take, index))
        offset = joint.offset if joint.parent < 0 else as_vector(quaternions.rotate(above, offsets[:, index]))
        tips = tuple(as_vector(quaternions.rotate(rest[:, index], np.array(tip))) for tip in joint.tips)
        plain = replace(joint, pre_rotation=NO_ROTATION, post_rotation=NO_ROTATION, rest_rotation=NO_ROTATION)
        joints.append(replace(plain, offset=offset, tips=tips))
    # From zero, so that the new angles lie near it rather than near the old ones.
    zeroed = {c: np.zeros(take.frames) if c.kind[0] == "r" else samples for c, samples in take.curves.items()}
    return tracks.with_tracks(take.with_skeleton(Skeleton(tuple(joints)), zeroed), turned, moved)


@dataclass(frozen=True)
class SetRestPose(Operation):
    """Make one frame's pose the rest pose, in which all rotations are zero. The motion stays as it is."""

    name = "set-rest-pose"
    label = "Set rest pose from frame"
    group = "Skeleton"
    scope = Scope.NONE
    reframes = True

    at: int = parameter(0, "The frame whose pose becomes the rest pose.", low=0, playhead=True)
    keep_facing: bool = parameter(True, "The rest pose faces as it did, whichever way the body faces on that frame.")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        skeleton, frame = take.skeleton, Selection(start=self.at, end=self.at).frames(take)
        if not len(skeleton):
            raise MocapError(f"{take.name} has no skeleton.")
        if scaling := [joint.name for joint in skeleton.joints if joint.scales]:
            raise MocapError(f"{scaling[0]} is scaled along its own axes, which another rest pose would change.")
        rest, up = world_pose(take, frame).rotations[..., 0], take.space.up_vector
        for root in skeleton.roots if self.keep_facing else ():
            facing_back = quaternions.exp(-up * quaternions.twist(rest[:, skeleton.trunk(root)[-1]], up))
            rest[:, skeleton.branch(root)] = quaternions.multiply(facing_back, rest[:, skeleton.branch(root)])
        offsets = np.hstack([layer_evaluation.local_translations(take, joint, frame) for joint in range(len(skeleton))])
        rebased = layer_evaluation.relayered(take, partial(_rebased, rest=rest, offsets=offsets))
        return Result(rebased, f"The pose of frame {self.at} is the rest pose.")
