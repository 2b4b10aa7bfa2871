"""A skeleton from markers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from mocap_studio.algorithms.keypoints.recognition import keypoint_sets
from mocap_studio.algorithms.markers.marker_sets import subjects
from mocap_studio.algorithms.solver.calibrating import Calibration, calibrate
from mocap_studio.algorithms.solver.motion import solve_motion
from mocap_studio.algorithms.solver.subject import Performer
from mocap_studio.algorithms.solver.takes import calibration_in, joint_names, skeleton_take
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import SolveSettings, Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.solving.from_keypoints import solved_from_keypoints
from mocap_studio.operations.solving.report import fit_places, fit_summary, fit_warnings
from mocap_studio.operations.solving.subjects import cast_of, performers, prefix_of, with_actor
from mocap_studio.progress import Progress, part
from mocap_studio.wording import listed

_CALIBRATION_FRAMES = 60


@dataclass(frozen=True)
class Solve(Operation):
    """Fit a skeleton of fixed bone lengths to each performer's markers, or keypoints.

    Its rest pose is a symmetric T-pose. The markers and props stay in the take, and solving again replaces the
    skeleton. Without a calibration, the bones are measured on the take itself.

    Keypoints from video or a generator are taken as the joints' centres. They are weighted by their confidence and
    freed of noise, and where there are points of the hands, the skeleton gets fingers.
    """

    name = "solve"
    label = "Solve skeleton"
    group = "Markers"
    scope = Scope.NONE
    remembered = False
    menu_section = (4, 3)
    marker_toolbar = (9, "human")
    reframes = True

    calibration: OtherTake | None = parameter(
        None, "A take made by calibrate, or a solved take, whose skeleton is used.", unset="none", suggested=False
    )
    refit: Literal["nothing", "markers"] = parameter(
        "nothing", "With a calibration: markers keeps its bones, but finds anew where the markers sit on them."
    )
    limits: bool = parameter(True, "Keep the joints within a human range.", label="Joint limits")
    actor: str = parameter("", "Only this performer: the prefix of their markers.")
    stand: bool = parameter(
        True, "For keypoints: move the take, so that it stands upright on the floor.", label="Stand on the floor"
    )

    def is_quick(self, take: Take, selection: Selection) -> bool:
        return False

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        cast, source = cast_of(take, self.actor), self.calibration.load() if self.calibration else None
        settings = SolveSettings(str(self.calibration or ""), self.refit == "markers", self.limits)
        tracked = [one for one in keypoint_sets(take) if any(s.keypoints and s.name == one.name for s in cast)]
        results, share = [Result(replace(take, posed_off_markers=False))], 1 - len(tracked) / len(cast)
        if share:
            results.append(self._from_markers(results[-1].take, source, settings, part(progress, 0, share)))
        if tracked:
            own = part(progress, share, 1)
            results.append(solved_from_keypoints(results[-1].take, tracked, source, settings, self.stand, own))
        solved, warnings = results[-1].take, [warning for result in results for warning in result.warnings]
        if source and len(cast) > max(len(subjects(source)), 1):
            warnings.append(f"{source.name} holds one performer, so all were given that skeleton. Choose an actor.")
        if gone := [name for name in take.skeleton.names if name not in solved.skeleton.indices]:
            warnings.append(f"The skeleton that had the same names was replaced, with its joints {listed(gone, 8)}.")
        if lost := len(take.layers) - len(solved.layers):
            warnings.append(f"Layers on the earlier skeleton ({lost}) went with it.")
        places = tuple(place for result in results for place in result.places)
        return Result(solved, " ".join(result.summary for result in results[1:]), tuple(warnings), places)

    def _from_markers(self, take: Take, source: Take | None, settings: SolveSettings, progress: Progress) -> Result:
        cast, warnings = performers(take, self.actor)
        solved, told, places = take, [], []
        for index, performer in enumerate(cast):
            own, prefix = part(progress, index / len(cast), (index + 1) / len(cast)), prefix_of(take, performer.name)
            calibration = calibrate(
                performer, _CALIBRATION_FRAMES, part(own, 0, 0.3), self._known(take, source, performer)
            )
            motion = solve_motion(performer, calibration, self.limits, part(own, 0.3, 1))
            solved = with_actor(solved, skeleton_take(take, prefix, calibration, motion))
            solved = replace(solved, solves={**solved.solves, joint_names(prefix)[0]: settings})
            verb = "Solved again" if joint_names(prefix)[0] in take.skeleton.indices else "Solved"
            told.append(f"{verb}{' ' if prefix else ''}{prefix}: {fit_summary(performer, motion.residuals)}")
            warnings += fit_warnings(performer, motion.residuals)
            places += fit_places(performer, joint_names(prefix), motion.residuals)
        return Result(solved, " ".join(told), tuple(warnings), tuple(places))

    def _known(self, take: Take, source: Take | None, performer: Performer) -> Calibration | None:
        if source is None:
            return None
        known = calibration_in(source, performer, take.markers)
        return replace(known, markers={}) if self.refit == "markers" else known
