"""Loops, root motion and mirroring."""

from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.loops.cycle import Cycle, MarkLoop
from mocap_studio.operations.posing.match_pose import MatchPose
from mocap_studio.operations.posing.mirror import Mirror
from mocap_studio.operations.root_motion import RootMotion

OPERATIONS: list[type[Operation]] = [Cycle, MarkLoop, RootMotion, Mirror, MatchPose]
