"""Two takes of the same frames and space as one."""

from __future__ import annotations

from dataclasses import replace
from itertools import count

from mocap_studio.algorithms.contacts import contacts_of
from mocap_studio.model import restructure
from mocap_studio.model.take import Take
from mocap_studio.operations.skeleton.renaming import renamed
from mocap_studio.wording import plural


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
    if take.contacts is not None or other.contacts is not None:
        take, other = (replace(own, contacts=contacts_of(own)) for own in (take, other))
    return restructure.merge(take, other)


def contents(take: Take) -> str:
    """Such as `24 joints, 1 marker`."""
    counts = {"joint": len(take.skeleton), "marker": len(take.markers), "scalar channel": len(take.scalars)}
    counts["analog channel"] = len(take.analog.names) if take.analog else 0
    return ", ".join(plural(number, word) for word, number in counts.items() if number)
