"""Adding clips and putting them in order, each joined to the one before where the two are most alike."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

from mocap_studio.algorithms.blend.joining import gap_warnings, misfits
from mocap_studio.algorithms.body.t_pose import opens_on_a_pose
from mocap_studio.algorithms.sequence.joins import best_join, plain_join
from mocap_studio.algorithms.sequence.sources import same_source
from mocap_studio.model.sequence import MAX_TRACKS, Clip, Sequence
from mocap_studio.model.take import as_source
from mocap_studio.operations.core.other_take import OtherTake, needed
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.sequences.base import ClipEdit, SequenceEdit

Join = Callable[[Sequence, Clip, Clip], tuple[Clip, Clip]]


@dataclass(frozen=True)
class AddClip(SequenceEdit):
    """Add a take to a sequence as a clip. A plain take becomes a sequence, with itself as clip 1.

    By default the clip goes to the end of its track, and overlaps the last clip where the two are most alike.
    """

    name = "add-clip"
    label = "Add clip"
    reframes = True
    take: OtherTake | None = parameter(None, "The take to add.", unset="none")
    at: int | None = parameter(None, "Its first frame in the sequence.", low=0, unset="end")
    track: int = parameter(1, "A higher track covers a lower one.", low=1, high=MAX_TRACKS)
    in_: int | None = parameter(None, "The first frame of the take to use. Auto skips an opening T-pose.", low=0)
    out: int | None = parameter(None, "The last frame of the take to use.", low=0, unset="last")

    def warnings(self, sequence: Sequence) -> tuple[str, ...]:
        unfit = misfits(sequence.clips[-1].take, sequence.clips[0].take)
        return (*unfit, *gap_warnings(sequence.sources), *super().warnings(sequence))

    def edited(self, sequence: Sequence) -> Sequence:
        take = as_source(needed(self.take, "take"))
        take = next((own for own in sequence.sources if same_source(own, take)), take)
        if not sequence.clips:
            sequence = replace(sequence, fps=take.fps)
        first = int(take.frames > 2 and opens_on_a_pose(take)) if self.in_ is None else self.in_
        last = take.frames - 1 if self.out is None else min(self.out, take.frames - 1)
        clip = sequence.spanning(Clip(sequence.free_number, take, self.at or 0, 1, track=self.track), first, last)
        if self.at is None and (row := sequence.on_track(self.track)):
            return sequence.with_clips(*best_join(sequence, max(row, key=lambda own: own.stop), clip))
        return sequence.with_clips(clip)


@dataclass(frozen=True)
class JoinClip(ClipEdit):
    """Overlap a clip with the one before it on its track, if there is one, where the two are most alike."""

    name = "join-clip"
    label = "Find the best transition"
    reframes = True

    def edited(self, sequence: Sequence) -> Sequence:
        clip = sequence.clip(self.clip)
        if (before := sequence.before(clip)) is None:
            return sequence
        before, clip = best_join(sequence, before, clip)
        return sequence.rippled(clip).with_clips(before)


@dataclass(frozen=True)
class ReorderClip(ClipEdit):
    """Give a clip another place in its track's order. Clips that become neighbours are joined anew."""

    name = "reorder-clip"
    label = "Reorder clips"
    reframes = True
    place: int = parameter(1, "1 is the first of its track.", low=1)

    def edited(self, sequence: Sequence) -> Sequence:
        return self._ordered(sequence, best_join)

    def draft(self, sequence: Sequence) -> Sequence:
        return self._ordered(sequence, plain_join)

    def _ordered(self, sequence: Sequence, join: Join) -> Sequence:
        moved = sequence.clip(self.clip)
        old = sequence.on_track(moved.track)
        order = [clip for clip in old if clip is not moved]
        order.insert(self.place - 1, moved)
        row = [replace(order[0], start=old[0].start)]
        for before, clip in pairwise(order):
            if sequence.before(clip) is before:
                row.append(replace(clip, start=max(row[-1].stop + clip.start - before.stop, row[-1].start + 1)))
            else:
                row[-1:] = join(sequence, row[-1], clip)
        return sequence.with_clips(*row)
