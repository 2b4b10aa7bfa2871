"""Takes single repairs back out of a step that made many."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.body import bodies
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array
from mocap_studio.maths.spans import extended, falloff
from mocap_studio.model.annotations import Place
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Result
from mocap_studio.operations.core.restoring import restored
from mocap_studio.wording import plural

FRAMES = r"(?<=:)\d+(?=-\d+$)|\d+$"
"""Finds them in the name of a repair."""
_REJECTED = ", rejected"
_NAME = re.compile(r"(.*):(\d+)-(\d+)")
_MARGIN_SECONDS, _EASE_SECONDS = 0.1, 0.2
"""A repair eases into the motion round its fault, and its rejection out of the repairs beside it."""


def name_of(place: Place) -> str:
    return f"{place.joint}:{place.start}-{place.end}"


def is_named(place: Place, name: str) -> bool:
    """It shares most of its frames with the one that was rejected, which a replay may have shifted a little."""
    if not (match := _NAME.fullmatch(name)):
        raise MocapError(f"A repair is named by its joint and frames, like LeftFoot:120-140, not {name}.")
    first, last = int(match[2]), int(match[3])
    shared = min(last, place.end) - max(first, place.start) + 1
    return match[1] == place.joint and 2 * shared >= max(last - first, place.end - place.start) + 1


def is_rejected(place: Place) -> bool:
    return place.text.endswith(_REJECTED)


def toggled(names: Sequence[str], place: Place) -> tuple[str, ...]:
    others = tuple(name for name in names if not is_named(place, name))
    return others if len(others) < len(names) else (*others, name_of(place))


def without(before: Take, result: Result, names: Sequence[str]) -> Result:
    """Those repairs are still listed, as rejected."""
    rejected = [place for place in result.places if any(is_named(place, name) for name in names)]
    kept, take = [place for place in result.places if place not in rejected], result.take
    warnings = [
        f"It made no repair {name} to reject." for name in names if not any(is_named(p, name) for p in rejected)
    ]
    for place in list(rejected):
        targets, as_it_was = _changed_by(take, place), take
        reach = (_MARGIN_SECONDS + 2 * _EASE_SECONDS) * take.fps
        near = (one for one in kept if one.timed and max(one.start - place.end, place.start - one.end) <= reach)
        rivals = [(other, _changed_by(take, other)) for other in near if _yields(take, place, other)]
        for target in targets:
            spared = [other for other, theirs in rivals if target in theirs]
            chosen = Selection((target,))
            channels = [*chosen.channel_list(take), *chosen.non_joint_channels(take)]
            take = restored(take, before, channels, _weights(take, place, spared))
        if take is as_it_was:
            warnings.append(f"The repair of {place} did not move the body, so there is nothing to take back.")
            rejected.remove(place)
    return replace(
        result,
        take=take,
        summary=result.summary + (f" {plural(len(rejected), 'repair')} rejected." if rejected else ""),
        warnings=(*result.warnings, *warnings),
        places=tuple(replace(one, text=one.text + _REJECTED) if one in rejected else one for one in result.places),
    )


def _changed_by(take: Take, place: Place) -> list[str]:
    """A limb is mended as a whole, and the joints below a mended one hold their paths."""
    skeleton = take.skeleton
    if place.joint not in skeleton.indices:
        return [place.joint] if place.joint in take.non_joint_names else list(skeleton.names)
    joint = skeleton.index(place.joint)
    trunk = {
        one
        for body in bodies(take)
        for role in ("head", "hips")
        if role in body.roles
        for one in skeleton.lineage(body.roles[role])
    }
    top = next((one for one in skeleton.lineage(joint) if trunk and one not in trunk), joint)
    return [skeleton.names[one] for one in skeleton.branch(top)]


def _yields(take: Take, place: Place, other: Place) -> bool:
    """Whether the other repair stays. On the same frames of the same limb it cannot: half of each is no true pose."""
    apart = other.end < place.start or other.start > place.end
    return apart or len(_changed_by(take, other)) < len(_changed_by(take, place))


def _weights(take: Take, place: Place, spared: Sequence[Place]) -> Array:
    if not place.timed:
        return np.ones(take.frames)
    margin, ease = round(_MARGIN_SECONDS * take.fps), _EASE_SECONDS * take.fps
    weights = falloff(take.frames, extended((place.start, place.end), margin, take.frames), ease)
    for other in spared:
        apart = max(other.start - place.end, place.start - other.end)
        weights *= 1 - falloff(take.frames, (other.start, other.end), min(ease, apart - 1) if apart > 0 else ease)
    return weights
