"""One joint on another."""

from __future__ import annotations

from dataclasses import dataclass, replace

from mocap_studio.algorithms.body import followers
from mocap_studio.errors import MocapError
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress
from mocap_studio.wording import listed


@dataclass(frozen=True)
class FollowJoint(Operation):
    """Make the selected joints follow another, through every later edit.

    IK bones such as ik_foot_l and ik_hand_gun follow their feet and hands by themselves, unless they have an animation
    of their own. Without a leader, the joints keep their curves and stop following.
    """

    name = "follow"
    label = "Follow a joint"
    group = "Skeleton"
    scope = Scope.JOINTS
    remembered = False

    leader: str = parameter("", "The joint to follow.", joint=True, unset="none")
    keep_offset: bool = parameter(False, "Stay where they are beside the leader, rather than on it.")
    at: int = parameter(0, "The frame that gives the offset.", low=0, playhead=True, when=("keep_offset", (True,)))

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if not selection.joints:
            raise MocapError("Select the joints that are to follow.")
        skeleton, joints = take.skeleton, selection.joint_indices(take)
        names = [skeleton.names[joint] for joint in joints]
        if self.leader not in skeleton.indices and self.leader.lower() in ("", "none"):
            freed = replace(take, follows={**take.follows, **dict.fromkeys(names, "")})
            return Result(freed, f"{listed(names, 4)} will follow no joint.")
        take.check_frame(self.at)
        leader = skeleton.index(self.leader)
        offsets = {j: followers.offset_at(take, j, leader, self.at) for j in joints if self.keep_offset}
        edited = replace(take, follows={**take.follows, **dict.fromkeys(names, self.leader)})
        for joint in filter(joints.__contains__, followers.in_order(skeleton, followers.leaders(edited))):
            edited = followers.follow(edited, joint, leader, offsets.get(joint, followers.NO_OFFSET))
        return Result(edited, f"{listed(names, 4)} will follow {self.leader}.")
