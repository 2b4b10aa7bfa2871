"""Edits of one clip."""

from __future__ import annotations

from dataclasses import dataclass, replace

from mocap_studio.algorithms.sequence.seams import seams_of
from mocap_studio.errors import MocapError
from mocap_studio.model.limits import MAX_FRAMES
from mocap_studio.model.selection import Selection
from mocap_studio.model.sequence import MAX_REPEATS, MAX_TRACKS, MIDDLES, SPEEDS, Curve, Match, Sequence
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Result
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.sequences.base import ClipEdit
from mocap_studio.progress import Progress


@dataclass(frozen=True)
class MoveClip(ClipEdit):
    """Move a clip of a sequence in time, or to another track."""

    name = "move-clip"
    label = "Move clip"
    reframes = True
    at: int | None = parameter(None, "Its first frame in the sequence.", low=0, unset="same")
    track: int | None = parameter(None, "A higher track covers a lower one.", low=1, high=MAX_TRACKS, unset="same")
    ripple: bool = parameter(False, "The later clips of its track move with it.")

    def edited(self, sequence: Sequence) -> Sequence:
        clip = sequence.clip(self.clip)
        moved = replace(clip, start=clip.start if self.at is None else self.at, track=self.track or clip.track)
        return sequence.rippled(moved) if self.ripple else sequence.with_clips(moved)


@dataclass(frozen=True)
class NudgeClip(ClipEdit):
    """Move a clip a little from where it is: in time, on the floor, or in its heading. The later clips go with it.

    The body makes up a change of place or heading during the transition into the clip.
    """

    name = "nudge-clip"
    label = "Nudge clip"
    reframes = True
    frames: int = parameter(0, "Later by so many frames.", low=-MAX_FRAMES, high=MAX_FRAMES)
    x: float = parameter(0.0, "Along the world's X axis.", unit="cm", low=-1e6, high=1e6)
    z: float = parameter(0.0, "Along the world's Z axis, with Y up.", unit="cm", low=-1e6, high=1e6)
    turn: float = parameter(0.0, "Anticlockwise from above.", unit="°", low=-360, high=360)

    def edited(self, sequence: Sequence) -> Sequence:
        clip = sequence.clip(self.clip)
        x, z, turn = (round(value, 6) for value in (clip.x + self.x, clip.z + self.z, clip.turn + self.turn))
        turn = turn if abs(turn) <= 180 else (turn + 180) % 360 - 180
        return sequence.rippled(replace(clip, start=max(clip.start + self.frames, 0), x=x, z=z, turn=turn))

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        result = super().apply(take, selection, progress)
        seam = next((seam for seam in seams_of(result.take) if seam.clips[1] == self.clip), None)
        told = seam and f"Where clip {self.clip} starts, the poses differ by {seam.pose_cm:.1f} cm."
        return replace(result, summary=told) if told and result.take is not take else result


@dataclass(frozen=True)
class TrimClip(ClipEdit):
    """Move the ends of a clip. Its motion stays where it is in time, so this also sets a transition's length."""

    name = "trim-clip"
    label = "Trim clip"
    reframes = True
    in_: float | None = parameter(None, "The first frame of its take.", low=0, unset="same")
    out: float | None = parameter(None, "The last frame of its take.", low=0, unset="same")

    def edited(self, sequence: Sequence) -> Sequence:
        clip = sequence.clip(self.clip)
        (first, last), step = sequence.source_span(clip), sequence.step(clip)
        cut = 0 if self.in_ is None else round((self.in_ - first) / step)
        last = last if self.out is None else min(self.out, clip.take.frames - 1)
        trimmed = sequence.spanning(clip, first + cut * step, last)
        return sequence.with_clips(replace(trimmed, start=max(clip.start + cut, 0)))


@dataclass(frozen=True)
class SlipClip(ClipEdit):
    """Show an earlier or later part of a clip's take, in the same frames of the sequence."""

    name = "slip-clip"
    label = "Slip clip"
    reframes = True
    in_: float = parameter(0.0, "The first frame of its take.", low=0)

    def edited(self, sequence: Sequence) -> Sequence:
        clip = sequence.clip(self.clip)
        first, last = sequence.source_span(clip)
        latest = max(clip.take.frames - 1 - (last - first), 0)
        return sequence.with_clips(replace(clip, offset=min(self.in_, latest) / clip.take.fps))


@dataclass(frozen=True)
class ScaleClip(ClipEdit):
    """Play a clip faster or slower. The later clips of its track follow its end."""

    name = "scale-clip"
    label = "Scale clip"
    reframes = True
    speed: float = parameter(1.0, "2 is twice as fast as its take.", low=SPEEDS[0], high=SPEEDS[1])

    def edited(self, sequence: Sequence) -> Sequence:
        clip = sequence.clip(self.clip)
        return sequence.rippled(sequence.spanning(replace(clip, speed=self.speed), *sequence.source_span(clip)))


@dataclass(frozen=True)
class SetClip(ClipEdit):
    """Set how often a clip repeats, and how it takes over from the clip before it."""

    name = "set-clip"
    label = "Change clip"
    reframes = True
    repeats: int | None = parameter(None, "How many times it plays.", low=1, high=MAX_REPEATS, unset="same")
    match: Match | None = parameter(None, "What gives it its place and heading.", unset="same")
    fade: float | None = parameter(
        None, "Easing at a cut, between repeats and over a lower track.", unit="s", low=0, high=10, unset="same"
    )
    curve: Curve | None = parameter(None, "The shape of its transition.", unset="same")
    middle: float | None = parameter(
        None, "How far through its transition it has half the weight.", low=MIDDLES[0], high=MIDDLES[1], unset="same"
    )

    def edited(self, sequence: Sequence) -> Sequence:
        given = {name: value for name, value in vars(self).items() if name != "clip" and value is not None}
        return sequence.rippled(replace(sequence.clip(self.clip), **given))


@dataclass(frozen=True)
class SplitClip(ClipEdit):
    """Cut a clip in two. Away from transitions, the motion stays as it is."""

    name = "split-clip"
    label = "Split clip"
    reframes = True
    at: int = parameter(1, "The frame of the sequence on which the second part starts.", low=0, playhead=True)

    def edited(self, sequence: Sequence) -> Sequence:
        clip = sequence.clip(self.clip)
        if not clip.start < self.at < clip.stop:
            raise MocapError(f"Frame {self.at} is not inside clip {clip.number} ({clip.start}–{clip.stop - 1}).")
        laps, frames = divmod(self.at - clip.start, clip.lap)
        parts = [replace(clip, repeats=laps)]
        if frames:
            later = clip.offset + frames * clip.speed / sequence.fps
            parts += [
                replace(clip, lap=frames, repeats=1),
                replace(clip, lap=clip.lap - frames, repeats=1, offset=later),
            ]
        parts.append(replace(clip, repeats=clip.repeats - laps - bool(frames)))
        start, number = clip.start, clip.number
        for part in (part for part in parts if part.repeats):
            if number != clip.number:  # it goes on from the part before it, which has the nudge
                part = replace(part, split_from=clip.family, x=0.0, z=0.0, turn=0.0)
            sequence = sequence.with_clips(replace(part, start=start, number=number))
            start, number = start + part.lap * part.repeats, sequence.free_number
        return sequence


@dataclass(frozen=True)
class RemoveClip(ClipEdit):
    """Take a clip out of a sequence."""

    name = "remove-clip"
    label = "Delete clip"
    reframes = True
    ripple: bool = parameter(False, "The later clips of its track close the gap.")

    def edited(self, sequence: Sequence) -> Sequence:
        clip = sequence.clip(self.clip)
        if self.ripple and (later := sequence.after(clip)):
            sequence = sequence.shifted(later, clip.start - later[0].start)
        return sequence.without(clip)
