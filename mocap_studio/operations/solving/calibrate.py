"""A performer's skeleton, measured once for all their takes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from mocap_studio.algorithms.solver.calibrating import Calibration, calibrate
from mocap_studio.algorithms.solver.takes import calibration_take
from mocap_studio.algorithms.solver.template_skeleton import NAMES, sideless
from mocap_studio.maths import vectors
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.actors.uniting import unite
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.solving.subjects import performers, prefix_of
from mocap_studio.progress import Progress, part
from mocap_studio.wording import listed

_FRAMES = 160
_LENGTHS = {"thigh": "LeftLeg", "shin": "LeftFoot", "upper arm": "LeftForeArm", "forearm": "LeftHand"}
_CENTRES = ("UpLeg", "Leg", "Arm", "ForeArm")
_ENOUGH_RADIANS = np.radians(30)


@dataclass(frozen=True)
class Calibrate(Operation):
    """Measure each performer's skeleton on a range-of-motion take.

    The result is a new take of one frame: the T-pose with its markers. Save it as .mocap and give it to solve as
    its calibration, so that all takes of a performer share one skeleton.
    """

    name = "calibrate"
    label = "Calibrate skeleton"
    group = "Markers"
    scope = Scope.NONE
    remembered = False
    menu_section = (4, 2)

    makes_takes = True
    actor: str = parameter("", "Only this performer: the prefix of their markers.")

    def is_quick(self, take: Take, selection: Selection) -> bool:
        return False

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        cast, warnings = performers(take, self.actor)
        poses, told = [], []
        for index, performer in enumerate(cast):
            found = calibrate(performer, _FRAMES, part(progress, index / len(cast), (index + 1) / len(cast)))
            prefix = prefix_of(take, performer.name)
            poses.append(calibration_take(take, prefix, performer, found))
            told.append(f"Calibrated{' ' if prefix else ''}{prefix}: {_measures(found)}.")
            if still := _hardly_moved(found):
                warnings.append(
                    f"These turn by under 30°, so their centres are mostly from anatomy: {listed(still, 8)}."
                )
        first = np.zeros(1) if take.capture_frames is None else take.capture_frames[:1]
        piece = replace(reduce(unite, poses), name=f"{take.name}_calibration", capture_frames=first)
        return Result(take, " ".join(told), tuple(warnings), pieces=(piece,))


def _measures(calibration: Calibration) -> str:
    lengths = vectors.length(calibration.bones)
    return ", ".join(f"{bone} {lengths[NAMES.index(end)]:.1f} cm" for bone, end in _LENGTHS.items())


def _hardly_moved(calibration: Calibration) -> list[str]:
    turns = calibration.ranges
    return [name for name in turns if sideless(name) in _CENTRES and turns[name] < _ENOUGH_RADIANS]
