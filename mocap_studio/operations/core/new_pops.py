"""Tells when an edit leaves a pop in the body. The edit stands all the same: the person decides."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mocap_studio.algorithms.measure.harm import added_shakes
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.algorithms.measure.shake import filter_reach, shake
from mocap_studio.algorithms.motion.actor import actors_of
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.passages import passages
from mocap_studio.maths import Array
from mocap_studio.maths.spans import around, closed, runs
from mocap_studio.model.annotations import Place
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, counted

_LEAST_CM = 0.6
"""Of added shake, on an adult: a leap of a little over a centimetre."""
_CHUNK_FRAMES = 4000


def new_pops(before: Take, after: Take, changed: Array, progress: Progress) -> tuple[str, ...]:
    """A warning, if there are any. changed: a mask of the frames that differ."""
    spans = runs(closed(changed, before.fps))
    chunks = [
        (low, min(low + _CHUNK_FRAMES, last)) for first, last in spans for low in range(first, last + 1, _CHUNK_FRAMES)
    ]
    found = [pop for chunk in counted(chunks, progress) for pop in _in_chunk(before, after, *chunk)]
    if not found:
        return ()
    size, place = max(found, key=lambda pop: pop[0])
    where = f"{place.joint}, frame {place.start}"
    return (f"This adds a pop at {where}: the body shakes {centimetres(size)} more than it did.",)


def _in_chunk(before: Take, after: Take, first: int, last: int) -> Iterator[tuple[float, Place]]:
    margin = 4 * filter_reach(before.fps)
    frames = slice(max(first - margin, 0), min(last + margin + 1, before.frames))
    for actor in actors_of(before):
        whole, edited = (Motion.of(take, actor, frames, played=True) for take in (before, after))
        for motion, *_ in passages(before, whole):
            start = motion.start - whole.start
            result = edited.part(slice(start, start + motion.frames))
            for harm in added_shakes(motion, result, _LEAST_CM):
                line, near = actor.lineage(actor.skin.joints[harm.point]), around(harm.span, margin)
                changed = motion.part(near).differs(result.part(near))[line].any(axis=1)
                frame = motion.start + near.start + int(shake(result.skin[:, harm.point, near], motion.fps).argmax())
                yield harm.size, Place(actor.names[line[np.argmax(changed)]], frame, frame, "pop")
