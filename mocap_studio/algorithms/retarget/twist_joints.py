"""Twist joints that only one of the two skeletons has."""

from __future__ import annotations

from mocap_studio.algorithms.body import Body, twisting
from mocap_studio.model.caching import per_take
from mocap_studio.model.take import Take


def beside_their_bones(take: Take, body: Body) -> dict[int, int]:
    """A Biped's twist joints hang beside the joint that they must follow: for each, that joint."""
    bones = limb_bones(take, body)
    return {j: bone.line[0] for bone in bones for j in bone.places if bone.line[0] not in take.skeleton.lineage(j)}


@per_take
def limb_bones(take: Take, body: Body) -> list[twisting.Bone]:
    rest = twisting.bind_pose(take, body)
    return [bone for limb in body.limbs for bone in twisting.bones_of(take, limb, rest)]
