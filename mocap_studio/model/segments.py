"""The stretches of a curve that were measured, between its gaps."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.spans import runs
from mocap_studio.model.channels import NON_JOINT_KINDS, VALUE
from mocap_studio.model.markers import joint_seen
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.wording import plural


def measured(take: Take, channel: Channel) -> Array:
    """A mask of frames, for a curve of a marker, a scalar channel or a joint."""
    return ~np.isnan(take.curves[channel]) if channel.kind in NON_JOINT_KINDS else joint_seen(take, channel.target)


def segments(mask: Array, within: slice) -> list[slice]:
    start = within.start or 0
    return [slice(start + first, start + last + 1) for first, last in runs(mask[within])]


def non_joint_tracks(channels: Iterable[Channel]) -> list[tuple[Channel, ...]]:
    """Curves that go together: those of one marker, or one scalar channel."""
    tracks = defaultdict(list)
    for channel in channels:
        tracks[channel.target, channel.kind == VALUE].append(channel)
    return [tuple(track) for track in tracks.values()]


def full_scale(samples: Array) -> float:
    """What counts as all of a scalar channel: 1, as for a weight, unless it spans more."""
    return float(np.fmax(np.fmax.reduce(samples) - np.fmin.reduce(samples), 1))


def census(take: Take, names: Iterable[str]) -> str:
    """Such as `2 joints and 1 marker`."""
    scalars = set(take.scalars)
    counts = Counter("joint" if n in take.skeleton.indices else "channel" if n in scalars else "marker" for n in names)
    *others, last = [plural(n, noun) for noun in ("joint", "marker", "channel") if (n := counts[noun])]
    return f"{', '.join(others)} and {last}" if others else last
