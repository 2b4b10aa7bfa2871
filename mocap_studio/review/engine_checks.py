"""Whether a game could use a clip, as it was read from its file."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.body.followers import ik_bones
from mocap_studio.algorithms.measure.loop_seam import SEEN_CM, seam_gap, seam_gap_about
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.algorithms.root_motion.root_joints import root_bone
from mocap_studio.maths import quaternions, vectors
from mocap_studio.model.annotations import Event, Place
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.model.take import Take
from mocap_studio.review.conformance import Check, some
from mocap_studio.review.joint_axes import joint_axes_check
from mocap_studio.review.read_back import counterparts
from mocap_studio.review.spec import Spec
from mocap_studio.wording import plural

_STILL_CM, _STILL_DEGREES = 0.01, 0.01
_ROOT_REACH_CM = 75.0
"""How far over the floor the hips may get from a root that carries the travel."""
_USUAL_IK_CM, _USUAL_AXES_DEGREES = 0.1, 1.0


def engine_checks(
    take: Take, spec: Spec, rig: Skeleton | None, for_engine: bool, meant: Take | None = None
) -> Iterator[Check]:
    """What the spec asks for; for an engine, all that applies. rig: the client's. meant: the take that was written."""
    if spec.root_bone or (for_engine and bodies(take)):
        yield _root_bone(take, spec.root_bone)
    if loop := take.loop or (meant.loop if meant and meant.frames == take.frames else ""):
        yield _loop_seam(replace(take, loop=loop), spec.loop_seam, for_engine)
    if (pairs := ik_bones(take)) and (spec.ik_bones is not None or (for_engine and _has_unreal_names(take, pairs))):
        yield _ik_bones(take, pairs, _USUAL_IK_CM if spec.ik_bones is None else spec.ik_bones)
    elif spec.ik_bones is not None:
        yield Check("IK bones", False, "the file has none")
    if rig is not None and (spec.joint_axes is not None or for_engine):
        yield joint_axes_check(take.skeleton, rig, _USUAL_AXES_DEGREES if spec.joint_axes is None else spec.joint_axes)
    elif spec.joint_axes is not None:
        yield Check("Joint axes", None, "the spec names no skeleton, and no file to write into")
    if spec.events or (for_engine and meant and meant.events):
        yield _events(take, spec.events, meant)


def _root_bone(take: Take, wanted: str) -> Check:
    if not (found := bodies(take)):
        return Check("Root bone", None, "the file holds no human skeleton")
    skeleton, hips = take.skeleton, found[0].hips
    named = counterparts([wanted], skeleton.names).get(wanted, "")
    root = root_bone(replace(take, root_bone=named) if wanted else take, hips)
    if wanted and (root is None or skeleton.names[root] != named):
        return Check("Root bone", False, f"there is no {wanted} above {skeleton.names[hips]}")
    line = skeleton.lineage(hips)
    pose = world_pose(take, joints=line)
    places = take.space.to_stage(pose.positions) * np.array([1, 0, 1])[:, None, None]
    turns = np.degrees(quaternions.angle(pose.rotations, pose.rotations[..., :1])).max(axis=1)
    moves = (vectors.length(places - places[..., :1]).max(axis=1) > _STILL_CM) | (turns > _STILL_DEGREES)
    above = [joint for joint in line if skeleton[joint].is_group] if root is None else line[: line.index(root)]
    if moving := [skeleton.names[joint] for joint in above if moves[line.index(joint)]]:
        return Check("Root bone", False, f"{moving[0]} moves, and is above the root bone. Root motion mends that")
    if root is None or not (wanted or moves[line.index(root)]):
        return Check("Root bone", True, "there is no root motion")
    apart, name = vectors.length(places[:, -1] - places[:, line.index(root)]), skeleton.names[root]
    if apart.max() > _ROOT_REACH_CM:
        place = Place(name, int(apart.argmax()), int(apart.argmax()), "")
        return Check("Root bone", False, f"the body gets {centimetres(apart.max())} from {name}", place)
    travel = vectors.length(np.diff(places[:, line.index(root)])).sum()
    return Check("Root bone", True, f"{name} travels {travel:.0f} cm, beneath the body")


def _loop_seam(take: Take, limit: float | None, for_engine: bool) -> Check:
    gap, limit, about = seam_gap(take), SEEN_CM[take.loop] if limit is None else limit, ""
    if gap <= limit and for_engine and take.loop == "closed" and (root := _travelling_root(take)) is not None:
        gap, about = seam_gap_about(take, root), f" about {take.skeleton.names[root]}"
    if gap <= limit:
        return Check("Loop seam", True, f"the ends meet within {centimetres(gap)}")
    place = Place("", take.frames - 1, take.frames - 1, "")
    return Check("Loop seam", False, f"the ends are {centimetres(gap)} apart{about}; {limit:g} cm is allowed", place)


def _travelling_root(take: Take) -> int | None:
    root = root_bone(take, found[0].hips) if (found := bodies(take)) else None
    if root is None:
        return None
    travel = vectors.length(np.diff(world_pose(take, joints=[root]).positions)).sum() * take.space.cm_per_unit
    return root if travel > _STILL_CM else None


def _has_unreal_names(take: Take, pairs: dict[int, int]) -> bool:
    """Other rigs' IK controls are the animator's, and no engine reads them."""
    return any(take.skeleton.names[joint].rpartition(":")[2].lower().startswith("ik_") for joint in pairs)


def _ik_bones(take: Take, pairs: dict[int, int], limit: float) -> Check:
    own, ends = (world_pose(take, joints=list(joints)).positions for joints in (pairs, pairs.values()))
    apart = vectors.length(own - ends) * take.space.cm_per_unit
    if apart.max() <= limit:
        return Check("IK bones", True, f"all {len(pairs)} within {centimetres(apart.max())} of their feet and hands")
    row, frame = map(int, np.unravel_index(apart.argmax(), apart.shape))
    bone, end = (take.skeleton.names[joint] for joint in list(pairs.items())[row])
    text = f"{bone} is {centimetres(apart.max())} from {end} on frame {frame}; {limit:g} cm is allowed"
    return Check("IK bones", False, text, Place(bone, frame, frame, ""))


def _events(take: Take, wanted: tuple[str, ...], meant: Take | None) -> Check:
    if missing := [label for label in wanted if all(event.label != label for event in take.events)]:
        return Check("Events", False, f"missing: {some(missing)}")

    def arrived(event: Event) -> bool:
        return any(own.label == event.label and abs(own.frame - event.frame) < 0.5 for own in take.events)

    if lost := [event for event in (meant.events if meant else ()) if not arrived(event)]:
        frame = min(round(lost[0].frame), take.frames - 1)
        text = f"{plural(len(lost), 'event')} did not arrive, such as {lost[0].label} on frame {frame}"
        return Check("Events", False, text, Place("", frame, frame, ""))
    return Check("Events", True, f"{plural(len(take.events), 'event')} read back")
