"""Loops, root motion and mirroring."""

from mocap_studio.operations.base import Operation
from mocap_studio.operations.loops.cycle import Cycle
from mocap_studio.operations.loops.match_pose import MatchPose
from mocap_studio.operations.loops.mirror import Mirror
from mocap_studio.operations.loops.root_motion import RootMotion

OPERATIONS: list[type[Operation]] = [Cycle, RootMotion, Mirror, MatchPose]
