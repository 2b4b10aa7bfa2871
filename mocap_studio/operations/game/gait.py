"""Footsteps and curves, read off the gait."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from mocap_studio.algorithms.body import Body, bodies
from mocap_studio.algorithms.game import travel
from mocap_studio.algorithms.game.footfalls import feet_down, strikes
from mocap_studio.errors import MocapError
from mocap_studio.model import restructure
from mocap_studio.model.annotations import Event
from mocap_studio.model.channels import VALUE
from mocap_studio.model.game_clip import FOOTSTEP
from mocap_studio.model.names import words
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Result
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.game.base import GameOperation, with_events
from mocap_studio.progress import Progress
from mocap_studio.wording import plural

CONTACT_CURVES = {side: f"{side}FootContact" for side in ("Left", "Right", "LeftFront", "RightFront")}
SPEED_CURVE, DISTANCE_CURVE = "Speed", "Distance"


def _walker(take: Take) -> tuple[Body, tuple[str, ...]]:
    """The body, and any warning."""
    if not (found := bodies(take)):
        raise MocapError(f"{take.name} has no body with two legs. If it should, correct its body roles.")
    if take.frames < 2:
        raise MocapError(f"{take.name} is a single pose, so it has no gait.")
    first = take.skeleton.names[found[0].hips]
    return found[0], (f"A clip is of one character: only the actor with {first} was read.",) * (len(found) > 1)


@dataclass(frozen=True)
class Footsteps(GameOperation):
    """Put an event on each foot strike, with Left or Right as its context.

    They come from the contacts, and replace the events of the same name. In a loop, a contact across the seam is one
    strike.
    """

    name = "footsteps"
    label = "Footsteps"
    menu_section = (0, 0)
    shows_contacts = True

    event: str = parameter(FOOTSTEP, "The events' name.", label="Name")
    sync: bool = parameter(True, "They are also sync markers, which keep blended loops in step.", label="Sync markers")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if not (label := self.event.strip()):
            raise MocapError("The footsteps need a name.")
        body, warnings = _walker(take)
        frames = {side: strikes(take, down) for side, down in feet_down(take, body).items()}
        steps = [Event(label, float(frame), side, self.sync) for side, own in frames.items() for frame in own]
        edited = with_events(take, (*(event for event in take.events if event.label != label), *steps))
        sides = " and ".join(f"{len(own)} {' '.join(words(side))}" for side, own in frames.items())
        return Result(edited, f"{plural(len(steps), 'footstep')}: {sides}." if steps else "No foot strikes.", warnings)


@dataclass(frozen=True)
class GameCurves(GameOperation):
    """Add curves for foot contact, speed and distance, which an engine reads as plain properties.

    LeftFootContact and RightFootContact are 0 or 1. Speed is in cm/s. Distance is in cm along the path: negative up to
    a stop, positive after a start. Both are the root bone's where that travels; in a clip that is in place, the feet
    tell them. Run it again after an edit of the motion.
    """

    name = "game-curves"
    label = "Game curves"
    menu_section = (0, 1)
    bakes = True

    contact: bool = parameter(True, "A curve for each foot.")
    speed: bool = parameter(True, "A curve of the speed over the ground.")
    distance: Literal["auto", "start", "stop", "none"] = parameter(
        "auto", "Count from the start, or up to the stop. Auto counts from where the body stands."
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        body, warnings = _walker(take)
        feet = feet_down(take, body) if self.contact else {}
        curves = {CONTACT_CURVES[side]: down.astype(float) for side, down in feet.items()}
        told = ["contact"] * self.contact
        if self.speed:
            speed = curves[SPEED_CURVE] = travel.speeds(take, body)
            told.append(f"speed (up to {speed.max():.0f} cm/s)")
        if self.distance != "none":
            origin = {"start": 0, "stop": take.frames - 1}.get(self.distance, travel.standstill(take, body))
            distance = curves[DISTANCE_CURVE] = travel.distances(take, body, origin)
            told.append(f"distance ({round(distance[0])} to {round(distance[-1])} cm)")
        if taken := sorted(curves.keys() & {*take.markers, *take.skeleton.names}):
            raise MocapError(f"{take.name} has a joint or marker named {taken[0]}. Rename it first.")
        ours = {*CONTACT_CURVES.values(), SPEED_CURVE, DISTANCE_CURVE}.intersection(take.game.curves)
        bare = restructure.remove(take, scalars=(ours | curves.keys()) & set(take.scalars))
        edited = replace(
            bare,
            curves={**bare.curves, **{Channel(name, VALUE): samples for name, samples in curves.items()}},
            game=replace(bare.game, curves=(*bare.game.curves, *curves)),
        )
        return Result(edited, f"Curves for {', '.join(told)}." if told else "No game curves.", warnings)
