"""Keeps a body on the floor, and out of it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.body import bodies, body_of
from mocap_studio.algorithms.cleanup import floor
from mocap_studio.algorithms.cleanup.faults import Repair
from mocap_studio.algorithms.cleanup.skin_floor import clear_skin, skin_offset
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.algorithms.motion.actor import actors_of
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.passages import motions
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.algorithms.root_motion import placement
from mocap_studio.maths import Array
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.cleanup.penetration import planted_ends
from mocap_studio.operations.core.base import Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.core.repairing import Mending, Outcome, repair_body
from mocap_studio.operations.core.supports import off_floor
from mocap_studio.operations.core.volumes import flesh_on
from mocap_studio.progress import Progress, part


def standing_offset(take: Take, motion: Motion, counted: Array) -> float:
    """As `floor.offset`, but of the skin where the actor has one."""
    flesh = flesh_on(take, motion.actor)
    return skin_offset(motion, flesh, counted) if flesh else floor.offset(motion, counted)


@dataclass(frozen=True)
class ClearFloor(Mending):
    """Lift a hand, foot or head that goes through the floor, and stand a body on it that is wholly above or below.

    A character is judged by its skin. Hands and feet that bear weight stay where they are. A whole body is raised or
    lowered only when no range is set; its markers and props go with it, unless another actor stands at another height.
    Where layers play, a lift goes on a layer.
    """

    name = "clear-floor"
    label = "Clear the floor"
    group = "Clean"
    scope = Scope.JOINTS | Scope.RANGE
    moves_pose_off_markers = True
    nothing = "Found nothing of that kind at the floor."

    least_depth: float = parameter(
        floor.LEAST_DEPTH_CM,
        "Shallower faults stay. It is for an adult, and grows with the body.",
        unit="cm",
        low=floor.LEAST_DEPTH_CM,
        slider=(1, 10),
    )
    stand: bool = parameter(True, "Raise or lower a body that stands off the floor.", label="Stand on the floor")
    lift: bool = parameter(True, "Lift what dips below the level that the body stands on.", label="Lift dips")
    floating: bool = parameter(
        False,
        "Lower a body that is aloft for longer than any jump. Stairs and the set carry it.",
        label="Lower floating",
    )

    def mend(self, take: Take, selection: Selection, progress: Progress) -> Outcome:
        body_of(take)
        off = {body.root: off_floor(take, body) for body in bodies(take)}
        whole = {one.actor.joints[0]: one for one in motions(take, played=True)}
        levels = {root: standing_offset(take, whole[root], ~off[root].either) for root in off}
        stood = self._stood(take, selection, levels) if self.stand and not selection.has_range else Outcome(take)

        def cleared(motion: Motion, region: Region) -> Repair:
            if (level := levels.get(motion.actor.joints[0])) is None:
                return Repair(motion)
            flesh = flesh_on(take, motion.actor)
            own, frames = off[motion.actor.joints[0]], slice(motion.start, motion.start + motion.frames)
            repair = (
                floor.lower_floating(motion, region, level, ~own.either[frames], flesh)
                if self.floating
                else Repair(motion)
            )
            if not self.lift:
                return repair
            ground = np.where(own.below[frames], floor.NO_FLOOR_CM, min(level, 0))
            if flesh:
                planted = planted_ends(take, motion)
                return repair.then(clear_skin(repair.motion, region, flesh, planted, ground, self.least_depth))
            return repair.then(floor.clear_floor(repair.motion, region, ground, self.least_depth))

        return stood.then(repair_body(stood.take, selection, cleared, part(progress, 0.2, 1), layer="Floor"))

    def _stood(self, take: Take, selection: Selection, levels: dict[int, float]) -> Outcome:
        """The levels are brought up to date."""
        chosen, outcome = set(selection.joint_indices(take)), Outcome(take)
        least = {actor.joints[0]: self.least_depth * actor.stature for actor in actors_of(take)}
        off = [body for body in bodies(take) if body.hips in chosen and abs(levels[body.root]) >= least[body.root]]
        together = len(off) == len(levels) and np.ptp([*levels.values()]) < floor.LEAST_DEPTH_CM
        for body in off:
            level, levels[body.root] = levels[body.root], 0
            if not together or body is off[0]:
                shift = -level / take.space.cm_per_unit * take.space.up_vector[:, None]
                outcome.take = placement.placed(outcome.take, shift, only=None if together else body.root)
            who = "the body" if len(levels) == 1 else take.skeleton.names[body.hips]
            outcome.told.append(
                f"{'Raised' if level < 0 else 'Lowered'} {who} {centimetres(abs(level))} onto the floor."
            )
        return outcome
