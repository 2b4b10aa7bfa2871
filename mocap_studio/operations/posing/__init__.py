"""Changes of the pose, by turning joints and by IK."""

from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.posing.adjusting import MoveJoint, Reach, Swivel, TurnJoint
from mocap_studio.operations.posing.apply_pose import ApplyPose
from mocap_studio.operations.posing.hand_pose import PoseHands
from mocap_studio.operations.posing.offsets import DeleteOffsetKey, MoveOffsetKey, OffsetLimb

OPERATIONS: list[type[Operation]] = [
    OffsetLimb,
    MoveOffsetKey,
    DeleteOffsetKey,
    Reach,
    Swivel,
    TurnJoint,
    MoveJoint,
    ApplyPose,
    PoseHands,
]
