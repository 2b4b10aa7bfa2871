"""Tells when an edit leaves a pop in the body. The edit stands all the same: the person decides."""

from __future__ import annotations

from collections.abc import Iterator

from mocap_studio.algorithms.measure.harm import added_shakes
from mocap_studio.algorithms.measure.shake import context
from mocap_studio.algorithms.motion.actor import actors_of
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.passages import passages
from mocap_studio.maths import Array
from mocap_studio.maths.spans import closed, runs
from mocap_studio.model.movement import centimetres
from mocap_studio.model.take import Take
from mocap_studio.operations.base import Place
from mocap_studio.progress import Progress, counted
from mocap_studio.wording import frames_text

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
    where = f"{place.joint} is {centimetres(size)} off its path on {frames_text(place.start, place.end)}"
    return (f"This adds a pop: {where}.",)


def _in_chunk(before: Take, after: Take, first: int, last: int) -> Iterator[tuple[float, Place]]:
    margin = 4 * context(before.fps)
    frames = slice(max(first - margin, 0), min(last + margin + 1, before.frames))
    for actor in actors_of(before):
        whole, edited = (Motion.of(take, actor, frames, played=True) for take in (before, after))
        for motion, *_ in passages(before, whole):
            start = motion.start - whole.start
            for harm in added_shakes(motion, edited.part(slice(start, start + motion.frames)), _LEAST_CM):
                name = actor.names[actor.skin.joints[harm.point]]
                yield harm.size, Place(name, motion.start + harm.span[0], motion.start + harm.span[1], "pop")
