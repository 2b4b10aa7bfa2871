"""The motion of a sequence: its stints placed, blended, and with the feet held through the blends."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.spans import ease
from mocap_studio.model.conforming import on_rig_of
from mocap_studio.model.contacts import contacts_of
from mocap_studio.model.foot_locking import locked
from mocap_studio.model.joining import check_joinable, conformed, cross_faded, inertialized, matched
from mocap_studio.model.layering import flattened
from mocap_studio.model.sequence import Clip, Sequence
from mocap_studio.model.sequence_stints import Stint, stints
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import check_length, retimed
from mocap_studio.model.timebase import Timebase, exact_rate
from mocap_studio.progress import Progress, counted, part, silent

_LOCK_EASE = 0.4
"""Seconds on each side of a transition over which the feet return to their takes."""


def empty_sequence(like: Take) -> Take:
    """It shows one pose of a take until it has a clip."""
    pose = flattened(retimed(like, np.array([like.frames // 2]), Timebase(like.timebase.rate)))
    pose = replace(pose, notes=(), accepted=(), status="raw")
    return replace(pose, name="Sequence", ranges=(), history=(), contacts=None, sequence=Sequence(like.fps))


def rendered(take: Take, sequence: Sequence, progress: Progress = silent) -> Take:
    """The take, with this sequence and its motion. The clip that was added first gives the skeleton."""
    if not sequence.clips:
        return replace(flattened(retimed(take, np.zeros(1))), sequence=sequence)
    check_joinable(sequence.sources)
    check_length(sequence.clips[0].take, sequence.frames)
    played = stints(sequence)
    first = played[0]
    motion = clip_motion(sequence, first.clip, np.maximum(np.arange(first.stop), first.start) - first.origin)
    for stint in counted(played[1:], part(progress, 0, 0.7)):
        motion = _followed_by(motion, sequence, stint)
    if sequence.lock_feet and (weights := _lock_weights(sequence, played)).any():
        motion = locked(motion, contacts_of(motion), weights, progress=part(progress, 0.7, 1)).take
    last = motion.frames - 1
    return replace(
        motion,
        name=take.name,
        id=take.id,
        history=take.history,
        timebase=take.timebase if take.fps == sequence.fps else motion.timebase,
        ranges=tuple(replace(named, end=min(named.end, last)) for named in take.ranges if named.start <= last),
        notes=tuple(replace(note, start=min(note.start, last), end=min(note.end, last)) for note in take.notes),
        accepted=take.accepted,
        status="in work" if take.status == "approved" else take.status,
        capture_frames=np.arange(motion.frames, dtype=float),
        sequence=sequence,
    )


def clip_motion(sequence: Sequence, clip: Clip, frames: Array) -> Take:
    """On the sequence's skeleton and at its rate. frames: counted from the start of a lap."""
    like = sequence.clips[0].take
    whole = like if clip.take is like else on_rig_of(clip.take, like)
    source = replace(flattened(whole), contacts=contacts_of(whole), keys={}, ranges=())
    timebase = Timebase(exact_rate(sequence.fps))
    motion = retimed(source, sequence.source_frames(clip, frames), timebase)
    return motion if clip.take is like else conformed(motion, replace(like, timebase=timebase))


def _followed_by(motion: Take, sequence: Sequence, stint: Stint) -> Take:
    clip, frames = stint.clip, np.arange(stint.start, stint.stop) - stint.origin
    if stint.overlap:
        middle = int(stint.overlap * clip.middle)
        piece = _placed(clip_motion(sequence, clip, frames), middle, motion, stint.start + middle, clip)
        return cross_faded(motion, piece, stint.overlap, clip.weights)
    if motion.frames < stint.start:
        motion = retimed(motion, np.minimum(np.arange(stint.start), motion.frames - 1), motion.timebase)
    piece = _placed(_with_lead_in(clip_motion(sequence, clip, frames)), 0, motion, stint.start - 1, clip)
    if (eased := round(clip.fade * sequence.fps)) >= 2:
        return inertialized(motion, piece, eased)
    return cross_faded(motion, retimed(piece, np.arange(1, piece.frames)), 0)


def _with_lead_in(piece: Take) -> Take:
    """With the frame before its first, to lay on the last frame of what comes before: no frame's travel is lost."""
    longer = retimed(piece, np.maximum(np.arange(-1, piece.frames), 0))
    if piece.frames == 1:
        return longer
    return longer.with_curves({c: np.append(2 * own[0] - own[1], own) for c, own in piece.curves.items()})


def _placed(piece: Take, frame: int, motion: Take, at: int, clip: Clip) -> Take:
    return piece if clip.match == "none" else matched(piece, frame, motion, at, clip.match)


def _lock_weights(sequence: Sequence, played: list[Stint]) -> Array:
    """Not where a clip stays as captured: the body may have to travel through that blend."""
    frames, weights = np.arange(sequence.frames), np.zeros(sequence.frames)
    for stint in played[1:]:
        half = 0 if stint.overlap else stint.clip.fade * sequence.fps / 2
        if stint.clip.match != "none" and (stint.overlap or half):
            outside = np.maximum(stint.start - half - frames, frames - (stint.start + stint.overlap + half))
            weights = np.maximum(weights, ease(np.clip(1 - outside / (_LOCK_EASE * sequence.fps), 0, 1)))
    return weights
