"""Whether a file's joints have the axes of a client's rig. An engine takes each bone's transform as it is."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.review.conformance import Check, some
from mocap_studio.review.read_back import counterparts

_SHORTEST_BONE = 0.01
"""As a share of the longest: the way of a shorter one says nothing."""
_SAME_POSE_DEGREES = 1.0


def joint_axes_check(found: Skeleton, rig: Skeleton, limit: float) -> Check:
    """Bones must lie in their parents' axes as the rig's do. A twist about a bone shows only in the rest pose."""
    if not (pairs := _bones(found, rig)):
        return Check("Joint axes", False, "the file has none of the rig's bones")
    theirs, ours = zip(*pairs)
    lengths = vectors.length(_offsets(rig, theirs))
    counted = lengths > _SHORTEST_BONE * lengths.max()
    degrees = _degrees_between(_offsets(rig, theirs), _offsets(found, ours)) * counted
    joints, remark = [found.parents[joint] for joint in ours], ""
    if degrees.max() <= limit:
        if (twists := _rest_differences(found, ours, rig, theirs, counted)) is None:
            remark = "; twists about the bones are not judged, as the file rests in another pose"
        else:
            degrees, joints = np.r_[degrees, twists], [*joints, *joints, *ours]
    if degrees.max() <= limit:
        return Check("Joint axes", True, f"the rig's, within {degrees.max():.2f}°{remark}")
    wrong = list(dict.fromkeys(found.names[joint] for joint, off in zip(joints, degrees) if off > limit))
    return Check("Joint axes", False, f"up to {degrees.max():.0f}° from the rig's, at {some(wrong)}")


def _bones(found: Skeleton, rig: Skeleton) -> list[tuple[int, int]]:
    """The rig's joints and the file's that hang from the same parent, at a place that is no matter of animation."""
    names = counterparts(rig.names, found.names)
    pairs = []
    for index, theirs in enumerate(rig.joints):
        if theirs.name not in names or theirs.parent < 0 or rig[theirs.parent].is_group:
            continue
        ours = found[own := found.index(names[theirs.name])]
        same_parent = ours.parent >= 0 and names.get(rig.names[theirs.parent]) == found.names[ours.parent]
        travels = (theirs.translates or ours.translates) and theirs.parent in rig.trunk(0)[:-1]
        if same_parent and not travels:
            pairs.append((index, own))
    return pairs


def _rest_differences(
    found: Skeleton, ours: Sequence[int], rig: Skeleton, theirs: Sequence[int], counted: Array
) -> Array | None:
    """Degrees between the axes at rest: of the joints' parents, then their own. None if the two rest otherwise."""
    from scipy.spatial.transform import Rotation

    (their_ways, their_turns), (our_ways, our_turns) = _at_rest(rig, theirs), _at_rest(found, ours)
    their_ways, our_ways = their_ways[:, counted], our_ways[:, counted]
    if np.linalg.matrix_rank(our_ways, 0.01) < 2:
        return None
    # The files may differ in their up axis.
    whole = np.roll(Rotation.align_vectors(their_ways.T, our_ways.T)[0].as_quat(), 1)[:, None]
    if _degrees_between(their_ways, quaternions.rotate(whole, our_ways)).max() > _SAME_POSE_DEGREES:
        return None
    return np.degrees(quaternions.angle(their_turns, quaternions.multiply(whole, our_turns)))


def _at_rest(skeleton: Skeleton, joints: Sequence[int]) -> tuple[Array, Array]:
    """In the world: the ways (3, n) of the bones that end in these joints, and the rotations (4, 2n) at their ends."""
    turns = {-1: quaternions.identity()}
    for index, joint in enumerate(skeleton.joints):
        turns[index] = quaternions.multiply(turns[joint.parent], joint.at_rest())
    ends = np.array([turns[end] for end in (*(skeleton.parents[joint] for joint in joints), *joints)]).T
    return vectors.unit(quaternions.rotate(ends[:, : len(joints)], _offsets(skeleton, joints))), ends


def _offsets(skeleton: Skeleton, joints: Sequence[int]) -> Array:
    return np.array([skeleton[joint].offset for joint in joints]).T


def _degrees_between(one: Array, other: Array) -> Array:
    return np.degrees(np.arctan2(vectors.length(vectors.cross(one, other)), vectors.dot(one, other)))
