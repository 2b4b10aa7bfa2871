"""Which joint of the source drives each joint of the rig."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from mocap_studio.algorithms.body import Body, bodies
from mocap_studio.algorithms.body.opposites import sideless
from mocap_studio.algorithms.body.parts import between
from mocap_studio.algorithms.body.pose_matching import body_at
from mocap_studio.algorithms.retarget.fingers import fingers
from mocap_studio.algorithms.retarget.ik_foot_rigs import with_feet_on_shins
from mocap_studio.algorithms.retarget.twist_joints import beside_their_bones
from mocap_studio.errors import MocapError, did_you_mean
from mocap_studio.maths import Array, vectors
from mocap_studio.model.names import side_of
from mocap_studio.model.pose import pose_at
from mocap_studio.model.take import Take


@dataclass(frozen=True)
class JointMap:
    """By joint index, from the rig to the source."""

    source_root: int
    rig_root: int
    twins: dict[int, int] = field(default_factory=dict)
    mixes: dict[int, tuple[int, int, float]] = field(default_factory=dict)
    """Where spines or necks differ in number: two joints of the source, and the share of the second."""
    aimed: set[int] = field(default_factory=set)
    """Fingers and corrected joints, whose bones the reference poses do not already lay on their twins'."""
    followers: set[int] = field(default_factory=set)
    """Twist joints that have their bone's twin, since they do not hang from that bone."""
    corrected: set[int] = field(default_factory=set)


def joint_map(source: Take, rig: Take, corrections: Mapping[str, str] | None = None, actor: str = "") -> dict[str, str]:
    """The source's joint for each joint of the rig that has one, in the rig's order.

    corrections: a source joint, `none` or `auto` for any of the rig's joints. actor: as for `actor_root`.
    """
    source, rig = with_feet_on_shins(source), with_feet_on_shins(rig)
    twins = map_joints(source, rig, corrections or {}, actor).twins
    return {rig.skeleton.names[joint]: source.skeleton.names[twins[joint]] for joint in sorted(twins)}


def actor_root(take: Take, actor: str = "") -> int:
    """By its prefix, or any of its joints. Without one: the first humanoid, or else the largest hierarchy."""
    skeleton = take.skeleton
    if not len(skeleton):
        raise MocapError(f"{take.name} has no skeleton." + (" Solve its markers first." if take.markers else ""))
    ranked = [body.root for body in bodies(take)]
    ranked += sorted(set(skeleton.roots) - set(ranked), key=lambda root: (-len(skeleton.branch(root)), root))
    if not actor:
        return ranked[0]
    if actor in skeleton.indices:
        return skeleton.lineage(skeleton.indices[actor])[0]
    prefix = re.compile(re.escape(actor.rstrip(":_")) + r"($|[:_| .])", re.IGNORECASE)
    for root in ranked:
        if any(prefix.match(skeleton.names[joint]) for joint in skeleton.trunk(root)):
            return root
    known = ", ".join(skeleton.names[root] for root in ranked[:8])
    raise MocapError(f"{take.name} has no actor named {actor}. Give a prefix, or one of its roots: {known}.")


def map_joints(source: Take, rig: Take, corrections: Mapping[str, str], actor: str = "") -> JointMap:
    links = JointMap(actor_root(source, actor), actor_root(rig))
    ours, theirs = body_at(rig, links.rig_root), body_at(source, links.source_root)
    settled: set[int] = set()
    if ours and theirs:
        settled = _by_role(links, source, theirs, rig, ours)
    _by_name(links, source, rig, settled)
    for joint, top in beside_their_bones(rig, ours).items() if ours else ():
        if joint not in links.twins and top in links.twins:
            links.twins[joint] = links.twins[top]
            links.followers.add(joint)
    for name, partner in corrections.items():
        joint = named_joint(rig, links.rig_root, name)
        if partner.lower() == "auto" and partner not in source.skeleton.indices:
            continue
        if partner.lower() in ("", "none") and partner not in source.skeleton.indices:
            links.twins.pop(joint, None)
            links.mixes.pop(joint, None)
            links.corrected.add(joint)
        elif (twin := named_joint(source, links.source_root, partner)) != links.twins.get(joint):
            links.twins[joint] = twin
            links.mixes.pop(joint, None)
            links.aimed.add(joint)
            links.corrected.add(joint)
    if not (ours and theirs):
        links.aimed.update(links.twins)
    return links


def named_joint(take: Take, root: int, name: str) -> int:
    """A name fits whatever its case and namespace, so that one map serves all performers."""
    names = take.skeleton.names

    def bare(text: str) -> str:
        return re.split(r"[:|]", text)[-1].casefold()

    own = take.skeleton.branch(root)
    found = [j for j in own if names[j] == name] or [j for j in own if bare(names[j]) == bare(name)]
    if found or name in names:
        return found[0] if found else names.index(name)
    raise MocapError(f"{take.name} has no joint named {name}.{did_you_mean(name, names)}")


def _by_role(links: JointMap, source: Take, theirs: Body, rig: Take, ours: Body) -> set[int]:
    """Returns the joints that names must not pair: a Shoulder or a Leg is another bone in another convention."""
    roles = theirs.roles
    links.twins.update({joint: roles[role] for role, joint in ours.roles.items() if role in roles})
    here, there = (pose_at(take, 0).positions[..., 0] for take in (rig, source))

    def along(own: Sequence[int], other: Sequence[int]) -> None:
        """Both run from one paired joint to another."""
        if len(own) == len(other):
            links.twins.update(zip(own[1:-1], other[1:-1]))
            return
        for joint, place in zip(own[1:-1], np.interp(_shares(here, own), _shares(there, other), range(len(other)))[1:]):
            below = min(int(place), len(other) - 2)
            links.mixes[joint] = other[below], other[below + 1], float(place - below)
            links.twins[joint] = other[min(max(round(place), 1), len(other) - 1)]

    if ours.spine and theirs.spine:
        along(_spine(rig, ours), _spine(source, theirs))
        links.twins.update({j: theirs.hips for j in ours.spine[:-1] if j not in _spine(rig, ours)})
    if ours.head is not None and theirs.head is not None:
        along(*([body.roles.get("chest", body.hips), *body.neck, body.roles["head"]] for body in (ours, theirs)))
    others = {(limb.kind, limb.side): limb for limb in theirs.limbs}
    for limb in ours.limbs:
        if (other := others.get((limb.kind, limb.side))) is None:
            continue
        for top, bottom in (("upper", "lower"), ("lower", "end")):
            own, twists = (
                between(take.skeleton, getattr(one, top), getattr(one, bottom))[:-1]
                for take, one in ((rig, limb), (source, other))
            )
            links.twins.update(zip(own, twists) if len(own) == len(twists) else ())
        their_fingers = fingers(source.skeleton, other)
        for finger, own_line in fingers(rig.skeleton, limb).items() if limb.kind == "arm" else ():
            line = their_fingers.get(finger, [])
            # One joint that stands for a whole mitten must not wag a single finger.
            if len(line) > 1 or len(line) == len(own_line):
                links.twins.update(zip(own_line, line))
                links.aimed.update(own_line[: len(line)] if len(line) > 1 else ())
    knuckles = {j for arm in ours.arms for line in fingers(rig.skeleton, arm).values() for j in line}
    return knuckles | {joint for end in ours.roles.values() for joint in rig.skeleton.lineage(end)}


def _spine(take: Take, body: Body) -> list[int]:
    """From the hips up. A Biped's legs hang from its first spine joint, which is then part of the pelvis."""
    pelvis = set(take.skeleton.lineage(body.legs[0].upper))
    return [body.hips, *(joint for joint in body.spine[:-1] if joint not in pelvis), body.spine[-1]]


def _shares(places: Array, line: Sequence[int]) -> Array:
    """From 0 to 1 along a chain: its ends, and the middle of each bone between."""
    lengths = vectors.length(np.diff(places[:, line]))
    lengths = lengths + 0.01 * lengths.sum() + 1e-9
    starts = np.cumsum(lengths)
    return np.r_[0, (starts[:-1] + lengths[1:] / 2) / (starts[-1] + lengths[-1] / 2), 1]


def _by_name(links: JointMap, source: Take, rig: Take, settled: set[int]) -> None:
    """For what has no role, such as a jaw, a tail or a whole animal."""

    def key(name: str) -> tuple[str | None, str]:
        return side_of(name), "".join(sideless(name)) or name

    used = set(links.twins.values())
    free = [joint for joint in source.skeleton.branch(links.source_root) if joint not in used]
    exact = {source.skeleton.names[joint]: joint for joint in free}
    alike = {key(name): joint for name, joint in reversed(exact.items())}
    for joint in rig.skeleton.branch(links.rig_root):
        name = rig.skeleton.names[joint]
        if joint in settled or joint in links.twins or (twin := exact.get(name, alike.get(key(name)))) is None:
            continue
        above = next((links.twins[j] for j in reversed(rig.skeleton.lineage(joint)) if j in links.twins), None)
        if above is None or above in source.skeleton.lineage(twin):
            links.twins[joint] = twin


def past_twist_joints(links: JointMap, source: Take, theirs: Body, ours: Body) -> JointMap:
    """A bone takes the twist of the source's twist joints that drive nothing, so that its elbow or knee is a hinge."""
    twins, used = dict(links.twins), set(links.twins.values())
    for limb in ours.limbs:
        for other in theirs.limbs:
            carrier = source.skeleton.parents[other.lower]
            if twins.get(limb.upper) == other.upper and carrier not in used:
                twins[limb.upper] = carrier
    return replace(links, twins=twins)
