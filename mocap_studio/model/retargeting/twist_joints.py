"""Twist joints that only one of the two skeletons has."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.model import tracks, twisting
from mocap_studio.model.body import Body
from mocap_studio.model.take import Take

if TYPE_CHECKING:
    from mocap_studio.model.retargeting.mapping import Links

_known_bones: WeakKeyDictionary[Take, dict[int, list[twisting.Bone]]] = WeakKeyDictionary()


def beside_their_bones(take: Take, body: Body) -> dict[int, int]:
    """A Biped's twist joints hang beside the joint that they must follow: for each, that joint."""
    bones = _bones(take, body)
    return {j: bone.line[0] for bone in bones for j in bone.places if bone.line[0] not in take.skeleton.lineage(j)}


def past_twist_joints(links: Links, source: Take, theirs: Body, ours: Body) -> Links:
    """A bone takes the twist of the source's twist joints that drive nothing, so that its elbow or knee is a hinge."""
    twins, used = dict(links.twins), set(links.twins.values())
    for limb in ours.limbs:
        for other in theirs.limbs:
            carrier = source.skeleton.parents[other.lower]
            if twins.get(limb.upper) == other.upper and carrier not in used:
                twins[limb.upper] = carrier
    return replace(links, twins=twins)


def with_twist_spread(take: Take, rig: Take, body: Body, links: Links) -> Take:
    """Over the rig's twist joints, on each bone where the source has none for them and the user chose none."""
    rest, bones = twisting.bind_pose(rig, body), []
    for bone in _bones(rig, body):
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


def _bones(take: Take, body: Body) -> list[twisting.Bone]:
    known = _known_bones.setdefault(take, {})
    if body.root not in known:
        rest = twisting.bind_pose(take, body)
        known[body.root] = [bone for limb in body.limbs for bone in twisting.bones_of(take, limb, rest)]
    return known[body.root]
