"""A take on another character."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from mocap_studio.algorithms.blend.feet import out_of_reach
from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.body.pose_matching import body_at
from mocap_studio.algorithms.retarget import Transfer, actor_root, transfer_motion
from mocap_studio.algorithms.retarget.hand_contact_solver import touching
from mocap_studio.algorithms.retarget.ik_foot_rigs import with_feet_on_shins
from mocap_studio.model.annotations import Place
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.other_take import OtherTake, needed
from mocap_studio.operations.core.pairs import PairTable, parse_pairs
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.retargeting.map_table import map_table
from mocap_studio.progress import Progress
from mocap_studio.wording import plural


@dataclass(frozen=True)
class Retarget(Operation):
    """Put the performance on another character's skeleton.

    Joints are paired by their role in the body, whatever their names, rest pose and axes. The path is scaled to the
    rig's legs, and feet stay planted on the floor. A pair in names overrules that: with none the rig's joint is not
    driven, and with auto the program chooses again.
    """

    name = "retarget"
    label = "Retarget"
    group = "Skeleton"
    scope = Scope.NONE
    reframes = True

    onto: OtherTake | None = parameter(None, "The character: any take or file with a skeleton.", unset="none", rig=True)
    actor: str = parameter("", "Whose performance, if there are several: a prefix, or the name of a root.")
    travel: Literal["scaled", "unscaled"] = parameter(
        "scaled", "scaled: the path grows with the legs. unscaled: the character hits the performer's marks."
    )
    feet: bool = parameter(True, "Hold planted feet still, and stand them on the floor.", label="Plant feet")
    hands: bool = parameter(
        True, "Hands that touch each other, the body or the floor still do.", label="Keep hand contacts"
    )
    names: tuple[str, ...] = parameter(
        (), "Corrections such as RIGJOINT=SOURCEJOINT, or a .toml file of them.", pairs=True
    )

    def is_quick(self, take: Take, selection: Selection) -> bool:
        return False

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        rig, corrections = needed(self.onto, "onto"), parse_pairs(self.names, "names")
        done = transfer_motion(take, rig, corrections, self.actor, self.travel == "scaled", self.feet, progress)
        summary = (
            f"Drove {len(done.names)} of the {len(rig.skeleton)} joints of {rig.name}, "
            f"which is {done.scale:.2f} times the size."
        )
        places = tuple(out_of_reach(done.unreached))
        result = Result(done.take, summary, self._warnings(take, rig, done), places)
        return with_hand_contacts(result, take, rig, self.actor) if self.hands else result

    def pair_table(self, take: Take) -> PairTable:
        return map_table(take, needed(self.onto, "onto"), parse_pairs(self.names, "names"), self.actor)

    def _warnings(self, take: Take, rig: Take, done: Transfer) -> tuple[str, ...]:
        root, told = actor_root(take, self.actor), []
        if len(bodies(take)) > 1 and not self.actor:
            told.append(f"{take.name} has several actors, and this is {take.skeleton.names[root]}. Choose with actor.")
        for one, actor in ((with_feet_on_shins(take), self.actor), (with_feet_on_shins(rig), "")):
            if body_at(one, actor_root(one, actor)) is None:
                told.append(
                    f"{one.name} does not look like a humanoid, so only names pair joints, and no foot is held."
                )
        if done.unreached:
            worst = max(miss.cm for miss in done.unreached)
            told.append(f"The legs of {rig.name} cannot reach every step, by up to {worst:.1f} cm.")
        if take.markers:
            told.append("Markers were left out, since they do not fit another body.")
        if take.layers:
            told.append("The layers were baked as they play.")
        return tuple(told)


def with_hand_contacts(result: Result, source: Take, rig: Take, actor: str) -> Result:
    theirs, ours = body_at(source, actor_root(source, actor)), body_at(rig, actor_root(rig))
    if theirs is None or ours is None or not (done := touching(source, result.take, theirs, ours)).touches:
        return result
    missed = [touch.after for touch in done.touches if touch.missed]
    kept, count = len(done.touches) - len(missed), len(done.touches)
    told = f"Kept {f'{kept} of ' if missed else ''}{plural(count, 'hand contact')}."
    warnings = (f"The arms cannot make every contact, by up to {max(missed):.1f} cm.",) if missed else ()
    # Those that failed come first, since a long take has many that did not.
    touches = sorted(done.touches, key=lambda touch: not touch.missed)
    return replace(
        result,
        take=done.take,
        summary=f"{result.summary} {told}",
        warnings=result.warnings + warnings,
        places=result.places + tuple(Place(touch.joint, touch.start, touch.end, str(touch)) for touch in touches),
    )
