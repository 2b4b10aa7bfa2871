"""The root's true path, from the feet."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mocap_studio.algorithms.body import body_of
from mocap_studio.algorithms.drift import known_places
from mocap_studio.algorithms.drift.correction import Drift, Kind, correction, steered
from mocap_studio.algorithms.drift.footing import Footing
from mocap_studio.algorithms.markers.parenting import carry_markers, find_parents
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.passages import motions, passages
from mocap_studio.algorithms.root_motion import trajectory
from mocap_studio.algorithms.root_motion.root_joints import carriers
from mocap_studio.algorithms.root_motion.trajectory import GroundTransform
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, quaternions
from mocap_studio.model.annotations import Place
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.layer_transfer import with_layers
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress, counted
from mocap_studio.wording import all_of, listed

_MOST_TOLD = 5
_NUMBER = r"\s*(-?\d+(?:\.\d+)?)\s*"
_PLACE = re.compile(rf"\s*(\d+)\s*:{_NUMBER}/{_NUMBER}")
_WORDS: dict[Kind, str] = {
    "height": "a height that wanders by {}",
    "tilt": "a world that is tilted by {}",
    "travel": "travel that creeps by {}",
    "no travel": "{} of missing travel",
    "in place": "{} of travel that is done in place",
    "tremble": "trembling in depth of up to {}",
    "heading": "a heading that turns by {}",
}


def described(drift: Drift) -> str:
    return _WORDS[drift.kind].format(f"{drift.size:.1f}°" if drift.is_angle else centimetres(drift.size))


@dataclass(frozen=True)
class FixDrift(Operation):
    """Find the root's true path from the feet, as motion from suits, video and generators needs.

    No pose changes: the whole body is moved, so that the feet that bear it stand still on a level floor. Jumps, stairs
    and boxes stay. Only the kinds of drift that the take has are mended, so a sound take is left alone. Mend heavy
    jitter first, and lock the feet afterwards. Selected joints say which actors.
    """

    name = "fix-drift"
    label = "Fix drift"
    group = "Clean"
    scope = Scope.JOINTS
    sweeping = True
    remembered = False

    height: bool = parameter(True, "Stand the feet on their levels, where the height wanders or is missing.")
    tilt: bool = parameter(True, "Level a world that is tilted. Off for a ramp.")
    travel: bool = parameter(True, "Take creep out of the path, or rebuild a path that is missing.")
    in_place: bool = parameter(
        False, "Also give travel to a walk on a treadmill, or one that was put in place.", when=("travel", (True,))
    )
    tremble: bool = parameter(True, "Steady a body that trembles towards the camera and away.")
    heading: bool = parameter(True, "Take out a slow turn that planted feet share.")
    ends: Literal["anywhere", "start", "start-heading"] = parameter(
        "anywhere", "It ends where it began; with start-heading, also facing as it did."
    )
    places: tuple[str, ...] = parameter(
        (),
        "Where the hips are known to be over the floor, as FRAME:X/Z in cm with Y up: 0:0/0,480:150/-20.",
        label="Known places",
        frames=r"\d+(?=\s*:)",
    )

    def kinds(self) -> set[Kind]:
        switches: dict[Kind, bool] = {"height": self.height, "tilt": self.tilt, "travel": self.travel}
        switches |= {"no travel": self.travel, "in place": self.travel and self.in_place}
        switches |= {"tremble": self.tremble, "heading": self.heading}
        return {kind for kind, on in switches.items() if on}

    def is_quick(self, take: Take, selection: Selection) -> bool:
        return False

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        body_of(take)
        known, edited, places, warnings = self._known(take), take, list[Place](), tuple[str, ...]()
        for motion in counted([one for one in motions(take, selection, played=True) if one.actor.body], progress):
            turn, shift, found = self._of_actor(take, motion)
            turn, shift = self._through(take, motion, known, turn, shift)
            if shift.any():
                edited, told = _moved(edited, motion, turn, shift)
                places, warnings = places + found, warnings + told
        if edited is take:
            return Result(take, "Found no drift.")
        texts = list(dict.fromkeys(place.text for place in places))
        told_of = [f"Mended {listed(texts, _MOST_TOLD) if texts[_MOST_TOLD:] else all_of(texts)}."] if texts else []
        told_of += ["Drew the path through its known places."] if known or self.ends != "anywhere" else []
        return Result(carry_markers(take, edited, find_parents(take)), " ".join(told_of), warnings, tuple(places))

    def _of_actor(self, take: Take, motion: Motion) -> tuple[Array, Array, list[Place]]:
        """On the stage. Each stretch between cuts is judged by itself; stray frames go with the motion beside them."""
        turn, shift, places = quaternions.identity(take.frames), np.zeros((3, take.frames)), []
        kinds = self.kinds() - ({"no travel"} if take.loop and not self.in_place else set())
        reached = 0
        for piece, *_ in passages(take, motion):
            fix = correction(Footing.of(take, piece), kinds)
            last = piece.start + piece.frames - 1
            if fix.drifts:
                frames = np.clip(np.arange(reached, take.frames) - piece.start, 0, piece.frames - 1)
                turn[:, reached:], shift[:, reached:] = fix.turn[:, frames], fix.shift[:, frames] * motion.actor.stature
                hips = motion.actor.names[motion.actor.hips]
                places += [Place(hips, piece.start, last, described(drift)) for drift in fix.drifts]
            elif piece.frames > take.fps:
                turn[:, reached:], shift[:, reached:] = quaternions.identity(1), 0
            reached = last + 1 if fix.drifts or piece.frames > take.fps else reached
        return turn, shift, places

    def _known(self, take: Take) -> dict[int, Array]:
        known = {}
        for text in self.places:
            if not (match := _PLACE.fullmatch(text)):
                raise MocapError(f"A place is written FRAME:X/Z, such as 480:150/-20, not {text}.")
            take.check_frame(int(match[1]), "places")
            known[int(match[1])] = np.array([float(match[2]), float(match[3])])
        return known

    def _through(
        self, take: Take, motion: Motion, known: dict[int, Array], turn: Array, shift: Array
    ) -> tuple[Array, Array]:
        if not known and self.ends == "anywhere":
            return turn, shift
        captured = take.space.stage_axes @ motion.positions[:, motion.actor.hips]
        path = captured + shift
        if self.ends == "start-heading":
            ways = quaternions.rotate(turn, take.space.to_stage(trajectory.facing(take)))[:, [0, -1]]
            first, last = np.arctan2(ways[0], ways[2])
            turn, path = steered(turn, path, np.linspace(0, (first - last + np.pi) % (2 * np.pi) - np.pi, take.frames))
        if self.ends != "anywhere":
            known = {take.frames - 1: known.get(0, path[::2, 0])} | known
        return turn, path + known_places.through(path, known, take.fps) - captured


def _moved(take: Take, motion: Motion, turn: Array, shift: Array) -> tuple[Take, tuple[str, ...]]:
    """turn: about the hips. Both are on the stage."""
    space, actor = take.space, motion.actor
    hips = motion.positions[:, actor.hips] / space.cm_per_unit
    own_turn = np.vstack([turn[:1], space.stage_axes.T @ turn[1:]])
    move = GroundTransform.between(hips, hips + space.from_stage(shift), own_turn)
    movers = [joint for joint in carriers(take) if joint in actor.rows]
    return with_layers(take, lambda bare: move.of_take(bare, movers))
