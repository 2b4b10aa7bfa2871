"""A take's performance on another skeleton."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.body import Body, twisting
from mocap_studio.algorithms.body.limb_ik import moved_in_world
from mocap_studio.algorithms.body.pose_matching import body_at
from mocap_studio.algorithms.body.t_pose import opens_on_a_pose
from mocap_studio.algorithms.contacts import contacts_of
from mocap_studio.algorithms.contacts.foot_lock import Miss
from mocap_studio.algorithms.retarget import rotations
from mocap_studio.algorithms.retarget.floor_clearance import with_unseen_toes_clear
from mocap_studio.algorithms.retarget.foot_planting import stand_and_hold_feet, standing_heights
from mocap_studio.algorithms.retarget.ik_foot_rigs import with_feet_on_shins, with_loose_feet
from mocap_studio.algorithms.retarget.joint_map import JointMap, actor_root, map_joints, past_twist_joints
from mocap_studio.algorithms.retarget.pose_offsets import Offsets, with_offsets
from mocap_studio.algorithms.retarget.reference_pose import ReferencePose, as_modelled, reference, staged
from mocap_studio.algorithms.retarget.twist_joints import limb_bones
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, vectors
from mocap_studio.model import layer_evaluation, restructure, tracks
from mocap_studio.model.channels import VALUE
from mocap_studio.model.skeleton import ROTATIONS, TRANSLATIONS, Channel, Skeleton
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Transfer:
    take: Take
    names: Mapping[str, str]
    """As from `joint_map`."""
    scale: float
    """The rig's size over the source's: that of the legs, for humanoids."""
    unreached: tuple[Miss, ...] = ()
    """Where a planted foot is out of reach."""


class StageScale(NamedTuple):
    """How paths over the floor grow."""

    factor: float
    centre: Array
    """(3, 1) on the stage's floor."""


def leg_ratio(source: Take, body: Body, rig: Take) -> float:
    """The rig's legs over this body's; 1 for a rig that is no humanoid."""
    whole = with_feet_on_shins(rig)
    if (ours := body_at(whole, actor_root(whole))) is None:
        return 1.0
    return _leg_cm(reference(whole, ours), ours) / _leg_cm(reference(source, body), body)


def retarget(
    source: Take,
    rig: Take,
    corrections: Mapping[str, str] | None = None,
    *,
    actor: str = "",
    scale_travel: bool = True,
    plant_feet: bool = True,
    progress: Progress = silent,
) -> Take:
    """With the rig's skeleton, space and character, and all of the source's that belongs to time."""
    return transfer_motion(source, rig, corrections or {}, actor, scale_travel, plant_feet, progress).take


def transfer_motion(
    source: Take,
    rig: Take,
    corrections: Mapping[str, str],
    actor: str = "",
    scale_travel: bool = True,
    plant_feet: bool = True,
    progress: Progress = silent,
    stage: StageScale | None = None,
    offsets: Offsets | None = None,
) -> Transfer:
    """`retarget`, with what there is to tell about it. stage: that of a scene, in place of the actor's own."""
    whole = with_feet_on_shins(rig)
    travel = stage or scale_travel
    done = _transferred(
        with_feet_on_shins(source), whole, corrections, offsets or {}, actor, travel, plant_feet, progress
    )
    return done if whole is rig else replace(done, take=with_loose_feet(done.take, rig))


def _transferred(
    source: Take,
    rig: Take,
    corrections: Mapping[str, str],
    offsets: Offsets,
    actor: str,
    travel: StageScale | bool,
    plant_feet: bool,
    progress: Progress,
) -> Transfer:
    links = map_joints(source, rig, corrections, actor)
    theirs, ours = body_at(source, links.source_root), body_at(rig, links.rig_root)
    if not links.twins:
        raise MocapError(_unmapped(source, rig, links))
    names = {rig.skeleton.names[joint]: source.skeleton.names[links.twins[joint]] for joint in sorted(links.twins)}
    pair = (theirs, ours) if theirs and ours else None
    top = pair[1].hips if pair else _top(rig, links)
    rig = _movable(rig, links, top)
    if pair:
        there, here = reference(source, pair[0]), reference(rig, pair[1])
        scale = _leg_cm(here, pair[1]) / _leg_cm(there, pair[0])
        links = past_twist_joints(links, source, *pair)
    else:
        there, here = as_modelled(source, links.twins[top]), as_modelled(rig, top)
        scale = _size_ratio(there, here, links)
    same_rig, same_shape = rotations.likeness(there.rest, here.rest, links, top)
    progress(0.1)
    pose = staged(source)
    matched = rotations.in_the_same_axes(here, there, links) if same_rig else rotations.aim_bones(here, there, links)
    matched = with_offsets(matched, links, offsets)
    progress(0.25)
    take = _dressed(source, matched.rest, names, rotations.rotation_curves(pose.rotations, there, matched, links))
    if same_shape:
        take = _stretching_alike(take, source, there.rest, links, top)
    progress(0.5)
    # Humanoids are placed by the point between their thighs, since a hips joint may be anywhere near it.
    anchors = [[leg.upper for leg in body.legs] for body in pair] if pair else [[links.twins[top]], [top]]
    path = pose.points[:, anchors[0]].mean(axis=1)
    own = StageScale(scale if travel else 1.0, path[:, [int(opens_on_a_pose(source))]] * [[1], [0], [1]])
    stride, start = travel if isinstance(travel, StageScale) else own
    path = start + (path - start) * [[stride], [scale], [stride]]
    if not pair or (same_shape and not offsets and np.isclose(stride, scale)):
        return Transfer(_placed(take, top, anchors[1], path), names, scale)
    ankle_cm, ball_cm = standing_heights(rig, pair[1], here)
    path[1] += ankle_cm - scale * standing_heights(source, pair[0], there)[0]
    take, misses = _placed(take, top, anchors[1], path), tuple[Miss, ...]()
    progress(0.6)
    if plant_feet and take.contacts:
        take, misses = stand_and_hold_feet(take, pair[1], source, pair[0], ball_cm, scale, stride)
        if rig.media.character:
            take = with_unseen_toes_clear(take, pair[1], here, ankle_cm)
    progress(0.9)
    take = with_twist_spread(take, rig, pair[1], links)
    return Transfer(without_new_channels(take, rig.skeleton), names, scale, misses)


def _stretching_alike(take: Take, source: Take, rest: Take, links: JointMap, top: int) -> Take:
    """On a copy of the source's own rig, bones that are animated stay so. rest: that of the source."""
    moved = {}
    for joint in take.skeleton.branch(top)[1:]:
        twin = links.twins[joint]
        if take.skeleton[joint].translates and (size := vectors.length(tracks.translations(rest, twin))[0]):
            own = vectors.length(tracks.translations(take, joint, slice(1)))[0]
            moved[joint] = layer_evaluation.local_translations(source, twin) * (own / size)
    return tracks.with_tracks(take, moved=moved)


def _unmapped(source: Take, rig: Take, links: JointMap) -> str:
    for take, root in ((rig, links.rig_root), (source, links.source_root)):
        if body_at(take, root) is None:
            return (
                f"No joint of {rig.name} has a partner in {source.name}, and {take.name} does not look like a "
                "humanoid. If it is one, set its roles in the Body panel, or with set-role. "
                "Otherwise pair the joints, as in names=RIGJOINT=SOURCEJOINT."
            )
    return f"Every joint of {rig.name} is set to none, so there is nothing to move."


def _top(rig: Take, links: JointMap) -> int:
    """The highest joint that is driven: it takes its twin's path."""
    return min(links.twins, key=lambda joint: (len(rig.skeleton.lineage(joint)), joint))


def _movable(rig: Take, links: JointMap, top: int) -> Take:
    """A rig that was saved without motion may have no channels at all, or none to travel by."""
    joints = list(rig.skeleton.joints)
    if not any(joints[joint].rotates for joint in links.twins):
        joints = [joint.with_channels(ROTATIONS) if n in links.twins else joint for n, joint in enumerate(joints)]
    mover = next((joint for joint in reversed(rig.skeleton.lineage(top)) if joints[joint].translates), top)
    joints[mover] = joints[mover].with_channels(TRANSLATIONS)
    if (skeleton := Skeleton(tuple(joints))) == rig.skeleton:
        return rig
    return rig.with_skeleton(skeleton, {channel: np.array(rig.samples(channel)) for channel in skeleton.channels})


def _leg_cm(pose: ReferencePose, body: Body) -> float:
    bones = (np.diff(pose.points[:, [leg.upper, leg.lower, leg.end]]) for leg in body.legs)
    return float(sum(vectors.length(leg).sum() for leg in bones)) / 2 or 1.0


def _size_ratio(theirs: ReferencePose, ours: ReferencePose, links: JointMap) -> float:
    """From the distances between paired joints and the paired joints above them."""
    own = other = 0.0
    for joint, twin in links.twins.items():
        for above in [j for j in ours.rest.skeleton.lineage(joint)[:-1] if j in links.twins][-1:]:
            own += float(vectors.length(ours.points[:, joint] - ours.points[:, above]))
            other += float(vectors.length(theirs.points[:, twin] - theirs.points[:, links.twins[above]]))
    return own / other if own and other else 1.0


def _dressed(source: Take, rest: Take, names: Mapping[str, str], turned: Mapping[Channel, Array]) -> Take:
    """What names a joint of the source now names the rig's."""
    renamed = {theirs: ours for ours, theirs in reversed(list(names.items()))}
    curves = {c: turned[c] if c in turned else rest.curves[c] for c in rest.skeleton.channels}
    curves = {
        c: values if len(values) == source.frames else np.full(source.frames, values[0]) for c, values in curves.items()
    }
    scalars = {channel: values for channel, values in source.curves.items() if channel.kind == VALUE}
    unpaired = [name for name in source.skeleton.names if name not in renamed]
    paired = restructure.remove(replace(source, contacts=contacts_of(source)), unpaired, source.markers)
    carried = restructure.rename(paired, joints=renamed)
    return replace(
        carried,
        skeleton=rest.skeleton,
        curves=curves | scalars,
        keys={channel: keys for channel, keys in source.keys.items() if channel in scalars},
        layers=(),
        space=rest.space,
        roles=rest.roles,
        root_bone=rest.root_bone,
        follows=rest.follows,
        shape=rest.shape,
        contacts=tuple(sorted(carried.contacts or ())),
        solves={},
        sequence=None,
        extras=rest.extras,
        media=replace(source.media, character=rest.media.character),
    )


def _placed(take: Take, top: int, anchors: list[int], path: Array) -> Take:
    """With the middle of the anchors on a path (3, frames) of the stage."""
    mover = next(joint for joint in reversed(take.skeleton.lineage(top)) if take.skeleton[joint].translates)
    shift = take.space.from_stage(path - staged(take, joints=anchors).positions.mean(axis=1))
    return tracks.with_tracks(take, moved={mover: moved_in_world(take, mover, shift)})


def without_new_channels(take: Take, skeleton: Skeleton) -> Take:
    """IK gives a hinge more channels, which the rig does not have."""
    if take.skeleton == skeleton:
        return take
    curves = {channel: take.curves[channel] for channel in skeleton.channels}
    for index, joint in enumerate(skeleton.joints):
        if joint != take.skeleton[index]:
            curves |= rotations.within_channels(joint, tracks.rotations(take, index))[0]
    return take.with_skeleton(skeleton, curves)


def with_twist_spread(take: Take, rig: Take, body: Body, links: JointMap) -> Take:
    """Over the rig's twist joints, on each bone where the source has none for them and the user chose none."""
    rest, bones = twisting.bind_pose(rig, body), []
    for bone in limb_bones(rig, body):
        free = [j for j in bone.places if (j not in links.twins or j in links.followers) and j not in links.corrected]
        if free and len(free) == len(bone.places) and not any(rig.skeleton[joint].is_hinge for joint in free):
            bones.append(bone)
    if not bones:
        return take
    # An upper bone's roll leaves the joint that carries the lower one as it is, so no bone disturbs another.
    poses, turned = twisting.poses_around(take, bones), dict[int, Array]()
    for bone in bones:
        turned |= twisting.spread(take, bone, rest, np.ones(take.frames), 0.5, poses)[0]
    return tracks.with_tracks(take, turned)
