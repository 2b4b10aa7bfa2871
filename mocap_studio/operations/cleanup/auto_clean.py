"""The usual repairs, all in one step."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import reduce
from itertools import cycle, islice

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.keypoints.recognition import keypoint_names
from mocap_studio.algorithms.measure.harm import kicks
from mocap_studio.algorithms.motion.actor import actors_of
from mocap_studio.algorithms.motion.cache import reusing_motions
from mocap_studio.algorithms.motion.passages import motions
from mocap_studio.errors import MocapError
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.cleanup import rejecting
from mocap_studio.operations.cleanup.anatomy import FixBoneLengths, LimitJoints
from mocap_studio.operations.cleanup.despike import Despike
from mocap_studio.operations.cleanup.drift import FixDrift
from mocap_studio.operations.cleanup.euler_repair import EulerRepair
from mocap_studio.operations.cleanup.flight import FixFlight
from mocap_studio.operations.cleanup.floor import ClearFloor
from mocap_studio.operations.cleanup.foot_planting import PlantFeet
from mocap_studio.operations.cleanup.freezes import MendFreezes
from mocap_studio.operations.cleanup.gimbal import AvoidGimbalLock
from mocap_studio.operations.cleanup.jitter import MendJitter
from mocap_studio.operations.cleanup.penetration import FixPenetration
from mocap_studio.operations.cleanup.sensors import FixSensors
from mocap_studio.operations.cleanup.stray_poses import MendEnds
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter, parameters_of
from mocap_studio.operations.core.repairing import Mending, Outcome
from mocap_studio.operations.core.supports import all_contacts
from mocap_studio.operations.markers.fill_gaps import FillGaps
from mocap_studio.operations.markers.fix_body_swaps import FixBodySwaps
from mocap_studio.operations.markers.fix_swaps import FixSwaps, labelled
from mocap_studio.operations.markers.label import Label, is_wholly_unlabelled
from mocap_studio.operations.markers.mend_strays import MendStrays
from mocap_studio.progress import Progress, part

_ROUNDS = 6
_LEAST_DEPTH_CM = 2.9
"""Just under what Check warns of. A sole hides a lesser dip."""
_Steps = list[tuple[Operation, Selection]]


@dataclass(frozen=True)
class AutoClean(Operation):
    """Mend every fault that Check finds, in one step.

    Each repair changes only the faults that it finds, and lists them; where it would make the body worse, it leaves
    the motion as it was and says so. The repairs are repeated until none finds more, so a second run changes nothing.
    The take keeps its length. Feet, floor and bone lengths need a humanoid or a quadruped, and joint limits the former.
    Keypoints get their sides back, lose their wild points and have their gaps filled; Solve removes their noise.
    """

    name = "auto-clean"
    label = "Auto clean"
    group = "Clean"
    scope = Scope.JOINTS | Scope.MARKERS | Scope.RANGE
    shortcut = "Shift+A"
    icon = "auto-fix"
    sweeping = True
    guarded = True
    keeps_holds = True
    marker_toolbar = (1, icon)

    flips: bool = parameter(True, "Remove gimbal flips and 360° wraps.", label="Mend flips")
    freezes: bool = parameter(True, "Redraw dropped frames.", label="Mend freezes")
    jitter: bool = parameter(True, "Filter the stretches where a joint trembles.", label="Mend jitter")
    pops: bool = parameter(True, "Mend pops and steps.", label="Mend pops")
    feet: bool = parameter(True, "Hold planted feet still.", label="Lock feet")
    labels: bool = parameter(True, "Label the fragments that surely belong to a marker.", label="Label fragments")
    swaps: bool = parameter(True, "Give swapped markers and bodies their own labels back.", label="Fix swaps")
    gaps: bool = parameter(True, "Fill the gaps in labelled markers.", label="Fill gaps")
    ends: bool = parameter(True, "Carry the motion on over junk frames at either end.", label="Mend ends")
    t_pose: bool = parameter(
        False, "Also redraw a T-pose or other held pose there.", label="Replace a T-pose", when=("ends", (True,))
    )
    noise: bool = parameter(
        True, "Filter noise that visibly shakes a body throughout.", label="Steady noise", when=("jitter", (True,))
    )
    stretch: bool = parameter(True, "Give bones that stretch their usual length.", label="Fix bone lengths")
    limits: bool = parameter(True, "Straighten knees and elbows that bend backwards.", label="Limit joints")
    floor: bool = parameter(
        True,
        "Stand the body on the floor, and lift what goes through it. Only where the feet are locked too.",
        label="Clear the floor",
        when=("feet", (True,)),
    )
    gimbal: bool = parameter(
        True, "Change the rotation order of a joint whose gimbal lock shows between frames.", label="Avoid gimbal lock"
    )
    strays: bool = parameter(True, "Put back a marker that is far from its place for long.", label="Mend strays")
    drift: bool = parameter(
        True,
        "Find the root's true path, where it drifts. Only where the feet are locked too.",
        label="Fix drift",
        when=("feet", (True,)),
    )
    sensors: bool = parameter(
        True, "Turn back a drifting sensor, and move a dead limb like its twin.", label="Fix sensors"
    )
    penetration: bool = parameter(True, "Take a limb round what it goes through.", label="Fix penetration")
    flight: bool = parameter(
        True, "Make jumps ballistic. Only where the feet are locked too.", label="Fix flight", when=("feet", (True,))
    )
    reject: tuple[str, ...] = parameter(
        (), "Repairs of its list to leave out, like LeftFoot:120-140.", hidden=True, frames=rejecting.FRAMES
    )

    @classmethod
    def unsuited(cls, take: Take) -> set[str]:
        stretchy = any(bone.translates for actor in actors_of(take) for bone in actor.bones[actor.hips + 1 :])
        needs = (
            (len(take.skeleton), {"flips", "ends", "t_pose", "noise", "gimbal"}),
            (bodies(take), {"feet", "floor", "limits", "stretch", "drift", "sensors", "penetration", "flight"}),
            (stretchy, {"stretch"}),
            (take.markers, {"strays", "gaps"}),
            (take.markers or len(take.skeleton.roots) > 1, {"swaps"}),
            (labelled(take) != take.markers or is_wholly_unlabelled(take), {"labels"}),
        )
        return {name for met, names in needs if not met for name in names}

    @property
    def moves_pose_off_markers(self) -> bool:  # type: ignore[override]
        return self.feet

    @reusing_motions()
    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        switched_on = {
            one.name for one in parameters_of(AutoClean) if not (one.when or one.hidden) and getattr(self, one.name)
        }
        if not switched_on:
            raise MocapError("Every repair is switched off. Switch on at least one.")
        log = _Log(take)
        log.add(Label(), self._labelled(take, selection, part(progress, 0, 0.05)))
        once, repeated, last = self._steps(log.take, selection)
        for index, step in enumerate(once):
            log.run(*step, part(part(progress, 0.05, 0.2), index / len(once), (index + 1) / len(once)))
        idle = 0
        for index, step in enumerate(islice(cycle(repeated), _ROUNDS * len(repeated))):
            done, then = (0.95 - 0.75 * 0.5 ** (count / len(repeated)) for count in (index, index + 1))
            if (idle := 0 if log.run(*step, part(progress, done, then)) else idle + 1) == len(repeated):
                break
        for step in last:
            log.run(*step, part(progress, 0.95, 1))
        result = log.result()
        if switched_on <= self.unsuited(take):
            result = replace(result, summary="Every repair that suits this take is switched off.")
        if log.changed(PlantFeet):  # later edits may make the feet slide, and then these still know better
            result = replace(result, take=replace(result.take, contacts=all_contacts(result.take)))
        if self.feet and len(take.skeleton) and not bodies(take):
            unknown = "No feet were locked, as the skeleton is not known as a humanoid."
            result = replace(result, summary=f"{result.summary} {unknown}")
        return rejecting.without(take, result, self.reject) if self.reject else result

    def _labelled(self, take: Take, selection: Selection, progress: Progress) -> Result:
        """Before all else, so that no gap is filled where the marker was in fact seen. It cannot be confined."""
        if not self.labels or selection.joints or selection.markers or selection.has_range:
            return Result(take)
        if labelled(take) == take.markers and not is_wholly_unlabelled(take):
            return Result(take)
        try:
            return Label(ghosts="keep").apply(take, selection, progress)
        except MocapError as error:
            return Result(take, warnings=(str(error),))

    def _steps(self, take: Take, selection: Selection) -> tuple[_Steps, _Steps, _Steps]:
        """Those to run first, those to repeat, and those to end on.

        In this order no fault passes for another: a swap or freeze ends in a jump, and a jump would be blurred as
        jitter. Markers lose their spikes before a fill can follow one, and are filtered across the fills' seams.
        """
        loose = dict.fromkeys(channel.target for channel in selection.non_joint_channels(take))
        chosen = tuple(take.skeleton.names[joint] for joint in selection.joint_indices(take))

        def only(names: tuple[str, ...]) -> Selection | None:
            return replace(selection, joints=names, markers=()) if names else None

        # Keypoints lose their pops as strays. Their noise is left for the solve, which must know how great it is.
        tracked = keypoint_names(take)
        joints, others = only(chosen), only(tuple(name for name in loose if name not in tracked))
        named, body = only(tuple(name for name in labelled(take) if name in loose)), joints if bodies(take) else None
        # What is wrong with a whole take is not mended on a part of it.
        whole = None if selection.has_range or selection.joints or selection.markers else body
        floor, jitter = self.feet and self.floor, MendJitter(steady=self.noise)
        once = [
            (FixBodySwaps(), self.swaps and len(take.skeleton.roots) > 1, joints),
            (FixSwaps(), self.swaps, named),
            (MendStrays(), self.strays, named),
            (EulerRepair(), self.flips, joints),
            (MendEnds(self.t_pose), self.ends, joints),
            (MendFreezes(), self.freezes, selection),
            (FixSensors(drift=not take.solves), self.sensors, whole),
            (Despike(), self.pops, others),
            (FillGaps(), self.gaps, named),
            (jitter, self.jitter, others),
        ]
        repeated = [
            (Despike(), self.pops, joints),
            (jitter, self.jitter, joints),
            (FixBoneLengths(), self.stretch and "stretch" not in self.unsuited(take), body),
            (LimitJoints(), self.limits, body),
            (FixDrift(), self.feet and self.drift, whole),
            (ClearFloor(_LEAST_DEPTH_CM, lift=False), floor, body),
            (PlantFeet(), self.feet, body),
            (ClearFloor(_LEAST_DEPTH_CM, stand=False), floor, body),
        ]
        # A redrawn curve that passes gimbal lock on its other side ends in a flip.
        last = [
            (FixFlight(), self.feet and self.flight, body),
            (FixPenetration(), self.penetration, body),
            (AvoidGimbalLock(), self.gimbal, joints),
            (EulerRepair(), self.flips, joints),
        ]
        first, again, closing = (
            [(repair, where) for repair, on, where in steps if on and where] for steps in (once, repeated, last)
        )
        return first, again, closing


class _Log:
    """What the repairs did. One that ran several times tells it once."""

    def __init__(self, take: Take) -> None:
        self.take = take
        self._results: dict[type[Operation], Result] = {}
        self._outcomes: dict[type[Operation], Outcome] = {}
        self._searched: dict[tuple[Operation, Selection], Take] = {}
        self._changed: set[type[Operation]] = set()
        self._unlocked = take

    def run(self, repair: Operation, selection: Selection, progress: Progress) -> bool:
        """Whether it changed the take."""
        if isinstance(repair, FixDrift) and FixDrift in self._results:  # locked feet can no longer tell
            return False
        if isinstance(repair, PlantFeet):
            return self._lock(repair, selection, progress)
        if not isinstance(repair, Mending):
            return self.add(repair, repair.apply(self.take, selection, progress))
        searched, self._searched[repair, selection] = self._searched.get((repair, selection)), self.take
        if searched and isinstance(repair, Despike | MendJitter):  # only what has changed since can hold more
            changed = {channel.target for channel in self.take.changed_since(searched)}
            selection = replace(selection, joints=tuple(name for name in selection.joints if name in changed))
            if not selection.joints:
                return False
        earlier = self._outcomes.get(type(repair), Outcome(self.take))
        outcome = self._outcomes[type(repair)] = earlier.then(repair.mend(self.take, selection, progress))
        return self._keep(repair, repair.told(outcome))

    def add(self, repair: Operation, result: Result) -> bool:
        if type(repair) in self._changed:
            result = replace(self._results[type(repair)], take=result.take)
        return self._keep(repair, result)

    def changed(self, repair: type[Operation]) -> bool:
        return repair in self._changed

    def result(self) -> Result:
        results = self._results.values()
        warnings = tuple(dict.fromkeys(warning for result in results for warning in result.warnings))
        mended = reduce(Outcome.then, self._outcomes.values(), Outcome(self.take))
        others = (self._results[repair] for repair in self._results if repair in self._changed - {*self._outcomes})
        done = " ".join(filter(None, [replace(mended, left={}).summary(""), *(one.summary for one in others)]))
        places = sorted((place for result in results for place in result.places), key=lambda place: place.start)
        summary = done or ("Mended nothing." if warnings else "Found nothing to mend.")
        return Result(self.take, summary, warnings, tuple(places))

    def _lock(self, repair: PlantFeet, selection: Selection, progress: Progress) -> bool:
        """Each further lock of a noisy leg kicks its knee a little more, so they are judged together."""
        result = repair.apply(self.take, selection, progress)
        if not self.changed(PlantFeet):
            self._unlocked = self.take
        elif result.take is not self.take and any(map(kicks, motions(self._unlocked), motions(result.take))):
            return False
        return self.add(repair, result)

    def _keep(self, repair: Operation, result: Result) -> bool:
        changed, self.take = result.take is not self.take, result.take
        self._results[type(repair)] = result
        self._changed |= {type(repair)} if changed else set()
        return changed
