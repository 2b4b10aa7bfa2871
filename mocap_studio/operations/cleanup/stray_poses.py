"""Carries the motion on over the frames at a take's ends that are no part of it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from mocap_studio.algorithms.cleanup.faults import OUTSIDE, Left, Repair
from mocap_studio.algorithms.cleanup.stray_poses import carry_on, stray_ends
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.core.repairing import Mending, Outcome, repair_body
from mocap_studio.progress import Progress


@dataclass(frozen=True)
class MendEnds(Mending):
    """Redraw junk frames at the start or end of a take, such as those of a solver that has not yet settled.

    The motion is carried on over them, so the take keeps its length and its timecode.
    """

    name = "mend-ends"
    label = "Mend ends"
    group = "Clean"
    scope = Scope.JOINTS | Scope.RANGE
    nothing = "Found no junk frames at either end."

    t_pose: bool = parameter(False, "Also redraw a T-pose or other held pose there.", label="Replace a T-pose")

    def mend(self, take: Take, selection: Selection, progress: Progress) -> Outcome:
        return repair_body(take, selection, partial(self._carried, take.frames), progress, across_cuts=True)

    def _carried(self, frames: int, motion: Motion, region: Region) -> Repair:
        strays = stray_ends(motion, motion.start == 0, motion.start + motion.frames == frames)
        strays = [stray for stray in strays if region.touches(stray.span) and (self.t_pose or not stray.deliberate)]
        wanted = [stray for stray in strays if region.holds(stray.span)]
        left = [Left(stray.fault(motion), OUTSIDE) for stray in strays if stray not in wanted]
        return Repair(carry_on(motion, region, wanted), [stray.fault(motion) for stray in wanted], left)
