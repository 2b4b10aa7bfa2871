"""Jumps that fall as a body does."""

from __future__ import annotations

from dataclasses import dataclass

from mocap_studio.algorithms.body import body_of
from mocap_studio.algorithms.cleanup.faults import Repair
from mocap_studio.algorithms.cleanup.flight import fix_flight
from mocap_studio.algorithms.measure.mass import GRAVITY
from mocap_studio.algorithms.motion.actor import Actor
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.core.repairing import Mending, Outcome, repair_body
from mocap_studio.progress import Progress


def gravities(take: Take, actor: Actor) -> tuple[float, float]:
    """The least and the most that are right. A character's jumps are a performer's, scaled with its legs."""
    scaled = GRAVITY * (actor.stature if take.media.character else 1)
    return min(GRAVITY, scaled), max(GRAVITY, scaled)


@dataclass(frozen=True)
class FixFlight(Mending):
    """Put a body that sags, floats or swerves in the air on a ballistic path.

    Take-off and landing keep their places and frames, and the pose in the air stays. The legs make up the change of
    speed just before and after, with the feet held. Not for wire work. Where layers play, the change goes on a layer.
    """

    name = "fix-flight"
    label = "Fix flight"
    group = "Clean"
    scope = Scope.JOINTS | Scope.RANGE
    moves_pose_off_markers = True
    sweeping = True
    nothing = "No flight leaves a ballistic path."

    least: float | None = parameter(
        None,
        "Flights that are nearer to one stay. By default, those that Check does not list.",
        unit="cm",
        low=0.3,
        slider=(0.5, 10),
        label="Least error",
    )

    def mend(self, take: Take, selection: Selection, progress: Progress) -> Outcome:
        body_of(take)

        def thrown(motion: Motion, region: Region) -> Repair:
            if not motion.actor.body:
                return Repair(motion)
            return fix_flight(motion, region, gravities(take, motion.actor), self.least)

        return repair_body(take, selection, thrown, progress, layer="Flight")
