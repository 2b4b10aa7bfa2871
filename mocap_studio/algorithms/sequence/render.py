"""The motion of a sequence: its stints placed, blended, and with the feet held through the blends."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from mocap_studio.algorithms.blend.conforming import conform, on_rig_of
from mocap_studio.algorithms.blend.joining import (
    check_joinable,
    cross_fade,
    fade,
    inertialize,
    matched,
    played,
)
from mocap_studio.algorithms.blend.transition import Handover, carry_through
from mocap_studio.algorithms.body.followers import keep_following
from mocap_studio.algorithms.contacts import contacts_of
from mocap_studio.algorithms.contacts.foot_lock import lock_feet
from mocap_studio.algorithms.markers.parenting import Parents, find_parents, parent_markers, unparent_markers
from mocap_studio.algorithms.sequence.nudging import nudged
from mocap_studio.algorithms.sequence.segments import ClipSegment, stints
from mocap_studio.algorithms.sequence.timing import Timed, timed
from mocap_studio.maths import Array
from mocap_studio.maths.spans import ease
from mocap_studio.model import restructure
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.sequence import Clip, Sequence
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import check_length, retime, with_timebase
from mocap_studio.model.timebase import Timebase, exact_rate
from mocap_studio.progress import Progress, counted, part, silent

_LOCK_EASE = 0.4
"""Seconds on each side of a transition over which the feet return to their takes."""


class _Opening(NamedTuple):
    """The first stints of a sequence, joined."""

    stints: int
    motion: Take
    parents: Parents


_openings: WeakKeyDictionary[Take, _Opening] = WeakKeyDictionary()
"""Of the take last edited. A drag edits it over and over, and what comes before the dragged clip stays the same."""


def empty_sequence(like: Take) -> Take:
    """It shows one pose of a take until it has a clip."""
    pose = flatten(retime(like, np.array([like.frames // 2]), Timebase(like.timebase.rate)))
    pose = replace(
        pose, notes=(), accepted=(), status="raw", events=(), media=replace(like.media, video=None, sound=None)
    )
    return replace(pose, name="Sequence", ranges=(), history=(), contacts=None, sequence=Sequence(like.fps))


def render_sequence(take: Take, sequence: Sequence, progress: Progress = silent) -> Take:
    """The take, with this sequence and its motion. The clip that was added first gives the skeleton."""
    if not sequence.clips:
        return replace(flatten(retime(take, np.zeros(1))), sequence=sequence)
    check_joinable(sequence.sources)
    check_length(sequence.clips[0].take, sequence.frames)
    listed = timed(sequence, stints(sequence))
    like = sequence.clips[0].take
    parents = find_parents(*(own if own is like else on_rig_of(own, like) for own in sequence.sources))
    motion = _joined(take, sequence, listed, parents, part(progress, 0, 0.7))
    if sequence.lock_feet and (weights := _lock_weights(sequence, [own.stint for own in listed])).any():
        motion = lock_feet(motion, contacts_of(motion), weights, progress=part(progress, 0.7, 1)).take
    motion = with_timebase(
        unparent_markers(motion, parents), take.timebase if take.fps == sequence.fps else motion.timebase
    )
    return restructure.replace_motion(take, replace(keep_following(like, motion), sequence=sequence))


def clip_motion(sequence: Sequence, clip: Clip, frames: Array) -> Take:
    """On the sequence's skeleton and at its rate. frames: counted from the start of a lap."""
    like = sequence.clips[0].take
    whole = like if clip.take is like else on_rig_of(clip.take, like)
    source = replace(flatten(whole), contacts=contacts_of(whole), keys={}, ranges=())
    timebase = Timebase(exact_rate(sequence.fps))
    play = played if sequence.step(clip) == 1 else retime
    motion = play(source, sequence.source_frames(clip, frames), timebase)
    return motion if clip.take is like else conform(motion, replace(like, timebase=timebase))


def _joined(take: Take, sequence: Sequence, listed: list[Timed], parents: Parents, progress: Progress) -> Take:
    unchanged, first = _unchanged(take.sequence, sequence, listed), listed[0]
    if (opening := _openings.get(take)) and opening.stints <= unchanged and opening.parents == parents:
        done, motion, _ = opening
    else:
        frames = np.pad(first.frames, (first.stint.start, 0), mode="edge")
        done, motion = 1, parent_markers(clip_motion(sequence, first.stint.clip, frames), parents)
        motion = nudged(motion, first.stint.clip)
    for index in counted(range(done, len(listed)), progress):
        if index == unchanged:
            _openings.clear()
            _openings[take] = _Opening(index, motion, parents)
        motion = _followed_by(motion, sequence, listed[index - 1], listed[index], parents)
        motion = _nudged_in(motion, sequence, listed, index)
    return motion


def _nudged_in(motion: Take, sequence: Sequence, listed: list[Timed], index: int) -> Take:
    """Once for a clip, as its later laps go on from its first."""
    stint, (first, last) = listed[index].stint, listed[index].join
    if stint.clip.match == "none" or any(own.stint.clip is stint.clip for own in listed[:index]):
        return motion
    half = 0 if stint.overlap else round(stint.clip.fade * sequence.fps / 2)
    return nudged(motion, stint.clip, (first - half - 1, last + half + 1))


def _unchanged(old: Sequence | None, new: Sequence, listed: list[Timed]) -> int:
    """How many of the first stints an edit leaves as they were."""
    if not (old and old.clips and (old.fps, old.lock_feet) == (new.fps, new.lock_feet)):
        return 0
    if old.clips[0].take is not new.clips[0].take:
        return 0
    same = [a.plays_as(b) for a, b in zip(timed(old, stints(old)), listed)]
    return [*same, False].index(False)


def _followed_by(motion: Take, sequence: Sequence, old: Timed, new: Timed, parents: Parents) -> Take:
    stint, clip = new.stint, new.stint.clip
    piece = parent_markers(clip_motion(sequence, clip, new.frames), parents)
    if stint.overlap:
        middle = int(stint.overlap * clip.middle)
        piece = _placed(piece, middle, motion, stint.start + middle, clip)
        joined = cross_fade(motion, piece, stint.overlap, clip.weights)
        rates = np.array([_rates(own, np.arange(new.join[0], new.join[1] + 1)) for own in (old, new)])
        handover = Handover(motion, piece, new.join, fade(stint.overlap, clip.weights), rates)
    else:
        if motion.frames < stint.start:
            motion = _held_until(motion, stint.start, round(clip.fade * sequence.fps))
        piece = _placed(_with_lead_in(piece), 0, motion, stint.start - 1, clip)
        if (eased := round(clip.fade * sequence.fps)) < 2:
            return cross_fade(motion, retime(piece, np.arange(1, piece.frames)), 0)
        joined, cut = inertialize(motion, piece, eased), stint.start - 1
        handover = Handover(
            motion, piece, (max(cut - eased // 2, 0), min(cut + eased // 2, joined.frames - 1)), fade(1)
        )
    if clip.match == "none":
        return joined
    return carry_through(joined, handover, clip.match == "foot", sequence.lock_feet)


def _held_until(motion: Take, stop: int, fade_frames: int) -> Take:
    """It slows into its last pose. Only its timing changes, so the feet stay on their prints."""
    last = motion.frames - 1
    half = min(fade_frames // 2, (stop - last) // 2, last)
    left = np.maximum(last + half - np.arange(stop), 0)
    times = np.where(left < 2 * half, last - left**2 / max(4 * half, 1), np.minimum(np.arange(stop), last))
    return played(motion, times, motion.timebase)


def _rates(own: Timed, frames: Array) -> Array:
    """How much faster than its clip's speed it plays on these frames of the sequence."""
    rates = np.gradient(own.frames) if len(own.frames) > 1 else np.ones(1)
    return rates[np.clip(frames - own.stint.start, 0, len(rates) - 1)]


def _with_lead_in(piece: Take) -> Take:
    """With the frame before its first, to lay on the last frame of what comes before: no frame's travel is lost."""
    longer = retime(piece, np.maximum(np.arange(-1, piece.frames), 0))
    longer = replace(longer, events=tuple(replace(event, frame=event.frame + 1) for event in piece.events))
    if piece.frames == 1:
        return longer
    joints = {channel: piece.curves[channel] for channel in piece.skeleton.channels}
    return longer.with_curves({c: np.append(2 * own[0] - own[1], own) for c, own in joints.items()})


def _placed(piece: Take, frame: int, motion: Take, at: int, clip: Clip) -> Take:
    return nudged(piece, clip) if clip.match == "none" else matched(piece, frame, motion, at, clip.match)


def _lock_weights(sequence: Sequence, listed: list[ClipSegment]) -> Array:
    """Not where a clip stays as captured: the body may have to travel through that blend."""
    frames, weights = np.arange(sequence.frames), np.zeros(sequence.frames)
    for stint in listed[1:]:
        half = 0 if stint.overlap else stint.clip.fade * sequence.fps / 2
        if stint.clip.match != "none" and (stint.overlap or half):
            outside = np.maximum(stint.start - half - frames, frames - (stint.start + stint.overlap + half))
            weights = np.maximum(weights, ease(np.clip(1 - outside / (_LOCK_EASE * sequence.fps), 0, 1)))
    return weights
