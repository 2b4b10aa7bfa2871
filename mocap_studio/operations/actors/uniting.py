"""Two takes of the same frames and space as one."""

from __future__ import annotations

from dataclasses import replace
from itertools import count

import numpy as np

from mocap_studio.algorithms.body import ROLES, correction_key
from mocap_studio.algorithms.contacts import contacts_of
from mocap_studio.maths import Array
from mocap_studio.model.building import unique_names
from mocap_studio.model.channels import Analog
from mocap_studio.model.layers import Layer
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.model.take import Take
from mocap_studio.operations.skeleton.renaming import renamed
from mocap_studio.wording import plural


def carried_roles(take: Take, skeleton: Skeleton) -> dict[str, str]:
    """The take's corrections to its roles, for a skeleton in which its roots have other places."""
    roots = {skeleton.names[root]: root for root in skeleton.roots}
    return {
        correction_key(skeleton, roots[take.skeleton.names[root]], role): joint
        for root in take.skeleton.roots
        if take.skeleton.names[root] in roots
        for role in ROLES
        if (joint := take.roles.get(correction_key(take.skeleton, root, role))) is not None
        if not joint or joint in skeleton.indices
    }


def without_clashes(other: Take, take: Take) -> tuple[Take, str]:
    """And the prefix, if one was needed. Joints and markers get it together, so that they stay one actor."""
    taken = {*take.skeleton.names, *take.markers, *take.scalars}
    groups = ((*other.skeleton.names, *other.markers), other.scalars)
    names = [name for group in groups if not taken.isdisjoint(group) for name in group]
    if not names:
        return other, ""
    taken.update(*groups)
    stem = "_".join(other.name.replace(":", " ").split()) or "take"
    prefixes = (f"{stem}{number if number > 1 else ''}:" for number in count(1))
    prefix = next(prefix for prefix in prefixes if not any(name.startswith(prefix) for name in taken))
    return renamed(other, {name: prefix + name for name in names}), prefix


def unite(take: Take, other: Take) -> Take:
    """No name of a joint, marker or scalar channel may be in both."""
    shift = len(take.skeleton)
    added = (replace(joint, parent=joint.parent + shift * (joint.parent >= 0)) for joint in other.skeleton.joints)
    skeleton = Skeleton((*take.skeleton.joints, *added))
    undetected = take.contacts is None and other.contacts is None
    ranges = [*take.ranges, *(named for named in other.ranges if named not in take.ranges)]
    return replace(
        take,
        skeleton=skeleton,
        curves={**take.curves, **other.curves},
        keys={**take.keys, **other.keys},
        layers=_layers(take, other),
        roles=carried_roles(take, skeleton) | carried_roles(other, skeleton),
        marker_roles={**take.marker_roles, **other.marker_roles},
        contacts=None if undetected else tuple(sorted((*contacts_of(take), *contacts_of(other)))),
        ranges=tuple(replace(r, name=name) for r, name in zip(ranges, unique_names(r.name for r in ranges))),
        notes=tuple(sorted({*take.notes, *other.notes})),
        accepted=tuple(dict.fromkeys((*take.accepted, *other.accepted))),
        events=(*take.events, *(event for event in other.events if event not in take.events)),
        analog=_analog(take.analog, other.analog) if take.analog and other.analog else take.analog or other.analog,
        extras={**other.extras, **take.extras},
    )


def _layers(take: Take, other: Take) -> tuple[Layer, ...]:
    """A solo would silence the other take's layers, so it becomes mutes."""
    if not (take.layers and other.layers):
        return take.layers or other.layers
    layers = [replace(x, solo=False, muted=x not in owner.playing) for owner in (take, other) for x in owner.layers]
    return tuple(replace(layer, name=name) for layer, name in zip(layers, unique_names(x.name for x in layers)))


def _analog(a: Analog, b: Analog) -> Analog:
    """At the higher of the two rates. What both got from one recording is kept once."""
    if a.names == b.names and np.array_equal(a.values, b.values):
        return a
    each = max(a.values.shape[2], b.values.shape[2])
    values = np.concatenate([_with_samples(analog.values, each) for analog in (a, b)])
    return Analog(tuple(unique_names(a.names + b.names)), a.units + b.units, values)


def _with_samples(values: Array, each: int) -> Array:
    channels, frames, own = values.shape
    times = np.arange(frames * each) * own / each
    rows = [np.interp(times, np.arange(frames * own), row) for row in values.reshape(channels, -1)]
    return np.reshape(rows, (channels, frames, each))


def contents(take: Take) -> str:
    """Such as `24 joints, 1 marker`."""
    counts = {"joint": len(take.skeleton), "marker": len(take.markers), "scalar channel": len(take.scalars)}
    counts["analog channel"] = len(take.analog.names) if take.analog else 0
    return ", ".join(plural(number, word) for word, number in counts.items() if number)
