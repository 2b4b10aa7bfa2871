"""The unbroken stretches of a take's motion that a selection touches."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.motion.actor import Actor
from mocap_studio.algorithms.motion.breaks import cuts, stray_frames
from mocap_studio.algorithms.motion.cache import motion_of
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.maths import Array
from mocap_studio.model.markers import joint_seen
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take

CONTEXT_SECONDS = 7.0
"""Enough motion on either side of a range for its faults to be judged as they are in the whole take."""


class Passage(NamedTuple):
    motion: Motion
    region: Region
    cut: bool
    """The body leaps to its first frame."""


def motions(take: Take, selection: Selection = Selection(), played: bool = False) -> Iterator[Motion]:
    """Of each selected actor, over the range and its context."""
    (first, last), chosen = selection.span(take), set(selection.joint_indices(take))
    margin = round(CONTEXT_SECONDS * take.fps)
    frames = slice(max(first - margin, 0), min(last + margin + 1, take.frames))
    roots = (root for root in take.skeleton.roots if not chosen.isdisjoint(take.skeleton.branch(root)))
    return (motion_of(take, root, frames, played) for root in roots)


def passages(
    take: Take, motion: Motion, selection: Selection = Selection(), across_cuts: bool = False, still: bool = False
) -> Iterator[Passage]:
    """Between gaps, cuts and the stray frames at the take's ends. still: as in `Region.of`."""
    first, last = selection.span(take)
    seen = _seen(take, motion.actor, slice(motion.start, motion.start + motion.frames))
    edges = np.flatnonzero(np.diff(seen).any(axis=0)) + 1
    for start, stop in pairwise([0, *edges.tolist(), motion.frames]):
        if not seen[:, start].any():
            continue
        whole = motion.part(slice(start, stop))
        for low, high in pairwise([0, *([] if across_cuts else _breaks(take, whole)), whole.frames]):
            if whole.start + low <= last and whole.start + high > first:
                piece = whole.part(slice(low, high))
                region, known = Region.of(take, piece, selection, still), seen[:, start]
                region = replace(region, chosen=region.chosen & known, turns=region.turns & known)
                yield Passage(piece, replace(region, moves=region.moves & known), low > 0)


def _seen(take: Take, actor: Actor, frames: slice) -> Array:
    return np.array([joint_seen(take, name, frames) for name in actor.names])


def _breaks(take: Take, motion: Motion) -> list[int]:
    leading, trailing = stray_frames(motion)
    leading *= motion.start == 0
    trailing *= motion.start + motion.frames == take.frames
    inner = (cut for cut in cuts(motion) if leading < cut < motion.frames - trailing)
    return sorted({leading, *inner, motion.frames - trailing} - {0, motion.frames})
