"""Rigid bodies, or whole actors, that the tracking took for one another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.markers.swaps import Swap, find_swaps, sources_of
from mocap_studio.maths import Array, euler
from mocap_studio.model.channels import SEEN
from mocap_studio.model.markers import joint_seen
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import TRANSLATIONS, Channel, Joint, Skeleton, rotation_kinds
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress


def body_swaps(take: Take, progress: Progress) -> tuple[tuple[str, ...], Array, list[Swap]]:
    """The roots, their positions in centimetres with NaN where they were not seen, and the swaps among them."""
    roots = list(take.skeleton.roots)
    if len(roots) < 2:
        return (), np.empty((3, 0, take.frames)), []
    names = tuple(take.skeleton.names[root] for root in roots)
    seen = np.array([joint_seen(take, name) for name in names])
    places = np.where(seen, take.space.to_stage(world_pose(take, joints=roots).positions), np.nan)
    return names, places, find_swaps(places, take.fps, False, progress)


def unswap_bodies(take: Take, swaps: Sequence[Swap]) -> Take:
    """The base curves change places. The joints below a root go with it, if both hierarchies are built alike."""
    skeleton, curves = take.skeleton, dict[Channel, Array]()
    sources = sources_of(swaps, (len(skeleton.roots), take.frames))
    for label in sorted({label for swap in swaps for label in swap.labels}):
        root = skeleton.roots[label]
        others = {int(row): skeleton.roots[row] for row in np.unique(sources[label]) if row != label}
        for place, joint in enumerate(skeleton.branch(root)):
            givers = [
                (skeleton[skeleton.branch(other)[place]], sources[label] == row)
                for row, other in others.items()
                if joint == root or _build(skeleton, other) == _build(skeleton, root)
            ]
            if givers:
                curves |= _received(take, skeleton[joint], givers)
    seen = {channel: samples for channel, samples in curves.items() if channel.kind == SEEN}
    return replace(take, curves={**take.curves, **seen}).with_curves(curves)


def _build(skeleton: Skeleton, root: int) -> list[int]:
    branch = list(skeleton.branch(root))
    return [branch.index(skeleton[joint].parent) for joint in branch[1:]]


def _received(take: Take, joint: Joint, givers: list[tuple[Joint, Array]]) -> dict[Channel, Array]:
    """A joint's curves with others' motion on the masked frames. Their rotation orders and axes may differ."""
    places, turns, seen = _table(take, joint, TRANSLATIONS), _turns(take, joint), joint_seen(take, joint.name)
    for giver, frames in givers:
        if joint.translates:
            places = np.where(frames, _table(take, giver, TRANSLATIONS), places)
        turns = np.where(frames, _turns(take, giver), turns)
        seen = np.where(frames, joint_seen(take, giver.name), seen)
    kinds, changed = rotation_kinds(joint.order), np.any([frames for _, frames in givers], axis=0)
    angles = euler.nearest_curve(joint.unoriented(turns), joint.order, _table(take, joint, kinds), changed)
    # A curve that was unwrapped across the swap's two leaps may come back whole turns away.
    angles = np.unwrap(angles, period=360)
    rows = dict(zip((*TRANSLATIONS, *kinds), (*places, *angles)))
    if not seen.all() or Channel(joint.name, SEEN) in take.curves:
        rows[SEEN] = seen * 1.0
    return {Channel(joint.name, kind): row.copy() for kind, row in rows.items() if kind in (*joint.channels, SEEN)}


def _table(take: Take, joint: Joint, kinds: Sequence[str]) -> Array:
    rest = np.ones(take.frames)
    return np.array([take.curves.get(Channel(joint.name, kind), rest * joint.rest_value(kind)) for kind in kinds])


def _turns(take: Take, joint: Joint) -> Array:
    return joint.oriented(euler.to_quaternions(_table(take, joint, rotation_kinds(joint.order)), joint.order))
