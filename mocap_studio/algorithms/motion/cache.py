"""Reads an actor's motion from a take. Repairs in a row work out only what the one before them changed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from mocap_studio.algorithms.motion.actor import Actor, actors_of
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.model import tracks
from mocap_studio.model.skeleton import ROTATIONS, TRANSLATIONS
from mocap_studio.model.take import Take

_latest: ContextVar[dict[int, tuple[Take, Motion]] | None] = ContextVar("latest", default=None)


@contextmanager
def reusing_motions() -> Iterator[None]:
    """They are large, so none is kept for longer than this."""
    token = _latest.set({})
    try:
        yield
    finally:
        _latest.reset(token)


def motion_of(take: Take, root: int, frames: slice, played: bool = False) -> Motion:
    latest = _latest.get()
    if latest is None or (played and take.playing):
        return Motion.of(take, _actor(take, root), frames, played)
    updated = _updated(*latest[root], take, frames) if root in latest else None
    latest[root] = take, updated or Motion.of(take, _actor(take, root), frames)
    return latest[root][1]


def _actor(take: Take, root: int) -> Actor:
    return actors_of(take)[take.skeleton.roots.index(root)]


def _updated(before: Take, motion: Motion, take: Take, frames: slice) -> Motion | None:
    """None where the bones themselves may differ."""
    actor, same_frames = motion.actor, (frames.start, frames.stop) == (motion.start, motion.start + motion.frames)
    if not same_frames or take.skeleton is not before.skeleton or any(bone.scales for bone in actor.bones):
        return None
    changed = [channel for channel in take.changed_since(before) if channel.target in actor.names]
    turned, moved = (
        {actor.names.index(c.target) for c in changed if c.kind in kinds} for kinds in (ROTATIONS, TRANSLATIONS)
    )
    if not changed or max(moved, default=0) > actor.hips:
        return None if changed else motion
    rotations, translations = motion.rotations.copy(), motion.translations.copy()
    for row in turned:
        rotations[:, row] = actor.bones[row].oriented(tracks.rotations(take, actor.joints[row], frames))
    for row in moved:
        translations[:, row] = tracks.translations(take, actor.joints[row], frames) * actor.cm_per_unit
    return motion.posed(rotations, translations)
