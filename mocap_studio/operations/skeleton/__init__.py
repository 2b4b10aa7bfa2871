"""Edits of the skeleton that keep the motion."""

from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.skeleton.capsules import AdjustCapsules, LeaveOut
from mocap_studio.operations.skeleton.following import FollowJoint
from mocap_studio.operations.skeleton.removal import RemoveJoints
from mocap_studio.operations.skeleton.renaming import RenameJoints
from mocap_studio.operations.skeleton.rest_pose import SetRestPose
from mocap_studio.operations.skeleton.roles import SetRole
from mocap_studio.operations.skeleton.t_pose_frame import AddTPose, RemoveTPose

OPERATIONS: list[type[Operation]] = [
    RenameJoints,
    RemoveJoints,
    SetRestPose,
    AddTPose,
    RemoveTPose,
    SetRole,
    FollowJoint,
    AdjustCapsules,
    LeaveOut,
]
