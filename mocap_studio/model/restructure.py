"""The edits that change what a take consists of. Every field follows each of them by its rule in `part_rules`.

Changes of time are in `time_map`. Markers follow a body that is moved through `algorithms.markers.parenting`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.model.names import channel_twins
from mocap_studio.model.part_rules import RULES, Join, Merger, Mix, Removal, Renaming, Shift
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import check_length, retime

Names = Mapping[str, str]


def _carry(takes: Sequence[Take], follow: Callable[..., Any]) -> Take:
    """follow: gets a field's rule, and its value in each take."""
    return Take(**{name: follow(rule, *(getattr(take, name) for take in takes)) for name, rule in RULES.items()})


def rename(take: Take, joints: Names | None = None, markers: Names | None = None, scalars: Names | None = None) -> Take:
    """Each gives new names by old."""
    names = Renaming(joints or {}, markers or {}, scalars or {})
    return _carry([take], lambda rule, value: rule.rename(value, names))


def remove(take: Take, joints: Iterable[str] = (), markers: Iterable[str] = (), scalars: Iterable[str] = ()) -> Take:
    """No curve changes: a joint whose parent goes hangs from the next one above."""
    old, gone = take.skeleton, frozenset(joints)
    places, kept = {-1: -1}, []
    for index, joint in enumerate(old.joints):
        if joint.name in gone:
            places[index] = places[joint.parent]
        else:
            kept.append(replace(joint, parent=places[joint.parent]))
            places[index] = len(kept) - 1
    removal = Removal(take, Skeleton(tuple(kept)) if gone else old, gone, frozenset(markers), frozenset(scalars))
    return _carry([take], lambda rule, value: rule.remove(value, removal))


def mirror(take: Take, joints: Names) -> Take:
    """Once the joints' motion is mirrored, all else that has a side changes it. joints: each one's twin."""
    twins = Renaming(joints, {}, channel_twins(take.scalars))
    return _carry([take], lambda rule, value: rule.mirror(value, twins))


def shift(take: Take, before: int, after: int) -> Take:
    """With so many frames added at each end, on which nothing was recorded. The timebase is the caller's to set."""
    if not (before or after):
        return take
    held = retime(replace(take, analog=None), np.pad(np.arange(float(take.frames)), (before, after), "edge"))
    change = Shift(take, held, before, after)
    return _carry([take], lambda rule, value: rule.shift(value, change))


def concatenate(first: Take, second: Take, middle: Take, shares: Array) -> Take:
    """Takes of the same joints, rate and space and without layers, one after the other.

    They overlap by the frames of the middle, which has the joints' motion there. shares: the second's, on those frames.
    """
    check_length(first, first.frames + second.frames - middle.frames)
    pairs = zip(middle.skeleton.joints, second.skeleton.joints)
    join = Join(first, second, middle, shares, Skeleton(tuple(a.with_channels(b.channels) for a, b in pairs)))
    return _carry([first, second], lambda rule, ours, theirs: rule.concatenate(ours, theirs, join))


def merge(first: Take, second: Take) -> Take:
    """Takes of the same frames and space, side by side. No name of a joint, marker or scalar channel may be in both."""
    count = len(first.skeleton)
    added = (replace(j, parent=j.parent + count) if j.parent >= 0 else j for j in second.skeleton.joints)
    merger = Merger(first, second, Skeleton((*first.skeleton.joints, *added)))
    return _carry([first, second], lambda rule, ours, theirs: rule.merge(ours, theirs, merger))


def mix(takes: Sequence[Take], weights: Array) -> Take:
    """Takes of the same frames and space by weights (takes, frames), but with the first one's joints and contacts."""
    change = Mix(weights, takes[0].fps)
    return _carry(takes, lambda rule, *values: rule.mix(values, change))


def loop(lap: Take, repeated: Take) -> Take:
    """repeated: the lap played over and over. What should not repeat is as in the lap."""
    return _carry([lap, repeated], lambda rule, once, often: rule.loop(once, often))


def replace_motion(take: Take, motion: Take) -> Take:
    """The take's name, history and annotations on another motion, as when a sequence is rendered anew."""
    return _carry([take, motion], lambda rule, own, given: rule.replace_motion(own, given, motion))
