"""A take on another character."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from mocap_studio.algorithms.blend.feet import out_of_reach
from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.body.followers import keep_following
from mocap_studio.algorithms.body.pose_matching import body_at
from mocap_studio.algorithms.retarget import Transfer, actor_root, transfer_motion
from mocap_studio.algorithms.retarget.hand_contact_solver import Touched, touching
from mocap_studio.algorithms.retarget.ik_foot_rigs import with_feet_on_shins, with_loose_feet
from mocap_studio.algorithms.retarget.scene import prop_shift, stage_scale
from mocap_studio.algorithms.retarget.transfer import StageScale
from mocap_studio.algorithms.root_motion.placement import placed
from mocap_studio.algorithms.space.space_change import in_space
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.actors.extract import only_roots
from mocap_studio.operations.actors.uniting import unite, without_clashes
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.other_take import OtherTake, needed_rig
from mocap_studio.operations.core.pairs import PairTable, parse_pairs
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.core.supports import with_supports
from mocap_studio.operations.core.turns import parse_turns
from mocap_studio.operations.retargeting.holds import with_holds
from mocap_studio.operations.retargeting.map_table import map_table
from mocap_studio.operations.retargeting.on_skin import on_skin
from mocap_studio.operations.retargeting.reports import with_skin_report, with_slides, with_touches
from mocap_studio.progress import Progress, part
from mocap_studio.wording import listed


@dataclass(frozen=True)
class Retarget(Operation):
    """Put the performance on another character's skeleton.

    Joints are paired by their role in the body, whatever their names, rest pose and axes. The path is scaled to the
    rig's legs, and feet stay planted on the floor. A pair in names overrules that: with none the rig's joint is not
    driven, and with auto the program chooses again. In a scene each actor gets a copy of the rig, and the props come
    along: those in a hand stay in it.
    """

    name = "retarget"
    label = "Retarget"
    group = "Skeleton"
    scope = Scope.NONE
    reframes = True

    onto: OtherTake | None = parameter(None, "The character: any take or file with a skeleton.", unset="none", rig=True)
    actor: str = parameter("", "One actor alone, by a prefix or the name of a root. Without one, the whole scene.")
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
    mesh: bool = parameter(
        True,
        "Keep a character's skin out of the floor and its arms out of its body, and land hands on the skin.",
        label="Fit to the mesh",
    )
    pose: tuple[str, ...] = parameter(
        (),
        "Turns of the rig's joints from its T-pose, such as Head=-10:0:0: degrees about its left, up and forward axes.",
        label="Pose",
        turns=True,
    )

    def is_quick(self, take: Take, selection: Selection) -> bool:
        return False

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        rig, found = needed_rig(self.onto, "onto"), bodies(take)
        take = with_supports(take)
        if self.actor or not found or len(take.skeleton.roots) == 1:
            return self._of_actor(take, rig, self.actor, None, progress)
        stage, results = stage_scale(take, rig, self.travel == "scaled"), []
        for number, body in enumerate(found):
            alone = _alone(take, [body.root], take.non_joint_names if number == 0 else ())
            results.append(
                self._of_actor(alone, rig, "", stage, part(progress, number / len(found), (number + 1) / len(found)))
            )
        scene = _as_scene(take, results, stage)
        return with_holds(scene, take, [result.take for result in results], stage.factor) if self.hands else scene

    def _of_actor(self, take: Take, rig: Take, actor: str, stage: StageScale | None, progress: Progress) -> Result:
        pairs = parse_pairs(self.names, "names")
        if stage:  # a pair that names another actor's joint is that actor's
            pairs = {ours: theirs for ours, theirs in pairs.items() if theirs in (*take.skeleton.names, "none", "auto")}
        scaled, offsets = self.travel == "scaled", parse_turns(self.pose, "pose")
        done = transfer_motion(take, rig, pairs, actor, scaled, self.feet, part(progress, 0, 0.4), stage, offsets)
        summary = (
            f"Drove {len(done.names)} of the {len(rig.skeleton)} joints of {rig.name}, "
            f"which is {done.scale:.2f} times the size."
        )
        result = Result(done.take, summary, _warnings(take, rig, actor, done), tuple(out_of_reach(done.unreached)))
        result = self._touching(result, with_feet_on_shins(take), rig, actor, part(progress, 0.4, 1))
        return replace(result, take=keep_following(rig, result.take))

    def _touching(self, result: Result, source: Take, rig: Take, actor: str, progress: Progress) -> Result:
        """With the hands on what they touch, and the skin out of what it must not."""
        whole = with_feet_on_shins(result.take)
        theirs, ours = body_at(source, actor_root(source, actor)), body_at(whole, actor_root(whole))
        if theirs is None or ours is None:
            return result
        done = touching(source, whole, theirs, ours) if self.hands else Touched(whole)
        # A character's own animation is as its artist wants it.
        fits = self.mesh and source.media.character != rig.media.character and not ours.is_quadruped
        if fits and (fitted := on_skin(source, theirs, done.take, ours, done.touches, self.feet, progress)):
            done, result = Touched(fitted.take, fitted.touches), with_skin_report(result, fitted)
        if self.feet:
            result = with_slides(result, done.take, ours)
        if done.take is not whole:
            result = replace(result, take=done.take if whole is result.take else with_loose_feet(done.take, rig))
        return with_touches(result, done.touches)

    def pair_table(self, take: Take) -> PairTable:
        return map_table(take, needed_rig(self.onto, "onto"), parse_pairs(self.names, "names"), self.actor)


def _warnings(take: Take, rig: Take, actor: str, done: Transfer) -> tuple[str, ...]:
    told = []
    for one, chosen in ((with_feet_on_shins(take), actor), (with_feet_on_shins(rig), "")):
        if body_at(one, actor_root(one, chosen)) is None:
            told.append(f"{one.name} does not look like a humanoid, so only names pair joints, and no foot is held.")
    if done.unreached:
        worst = max(miss.cm for miss in done.unreached)
        told.append(f"The legs of {rig.name} cannot reach every step, by up to {worst:.1f} cm.")
    if take.markers:
        told.append("Markers were left out, since they do not fit another body.")
    if take.layers:
        told.append("The layers were baked as they play.")
    return tuple(told)


def _alone(take: Take, roots: Sequence[int], loose: Collection[str]) -> Take:
    names = {take.skeleton.names[joint] for root in roots for joint in take.skeleton.branch(root)}
    return only_roots(take, names, loose)


def _as_scene(take: Take, results: Sequence[Result], stage: StageScale) -> Result:
    """The first actor has the rig's own names, and wears its mesh. The others' names get a prefix."""
    skeleton, characters = take.skeleton, [result.take for result in results]
    scene, places, told = characters[0], list(results[0].places), [results[0].summary]
    for body, result in list(zip(bodies(take), results))[1:]:
        actor = skeleton.names[body.root].rpartition(":")[0] or skeleton.names[body.root]
        other, prefix = without_clashes(replace(result.take, name=actor), scene)
        scene = unite(scene, other)
        places += [replace(place, joint=prefix + place.joint) for place in result.places]
        told.append(f"{actor} is on a copy with the prefix {prefix[:-1]}.")
    if roots := [root for root in skeleton.roots if root not in {body.root for body in bodies(take)}]:
        props = flatten(take)
        for root in roots:
            props = placed(props, take.space.from_stage(prop_shift(take, root, characters, stage)), only=root)
        props = replace(in_space(_alone(props, roots, ()), scene.space), name="prop", analog=None)
        scene = unite(scene, without_clashes(props, scene)[0])
        told.append(f"Carried {listed([skeleton.names[root] for root in roots], 4)} along.")
    warnings = dict.fromkeys(warning for result in results for warning in result.warnings)
    return Result(scene, " ".join(told), tuple(warnings), tuple(places))
