"""What the edits of a sequence share: each changes the clips, and the take is rendered anew."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from mocap_studio.model.selection import Selection
from mocap_studio.model.sequence import Sequence
from mocap_studio.model.take import Take, sequence_of
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.sequences.repairs import rendered_anew
from mocap_studio.progress import Progress
from mocap_studio.wording import plural


@dataclass(frozen=True)
class SequenceEdit(Operation):
    group = "Blend"
    scope = Scope.NONE
    by_hand = True

    @abstractmethod
    def edited(self, sequence: Sequence) -> Sequence: ...

    def draft(self, sequence: Sequence) -> Sequence:
        """Near enough to draw during a drag, and found at once."""
        return self.edited(sequence)

    def summary(self, sequence: Sequence) -> str:
        """Of the edited sequence."""
        count = len(sequence.clips)
        return f"The sequence has {plural(count, 'clip')} and lasts {sequence.frames / sequence.fps:.2f} s."

    def warnings(self, sequence: Sequence) -> tuple[str, ...]:
        return overrun_warnings(sequence)

    def is_quick(self, take: Take, selection: Selection) -> bool:
        return False

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        sequence = self.edited(sequence_of(take))
        if sequence == take.sequence:
            return Result(take, "Nothing changed.")
        result, lost = rendered_anew(take, sequence, progress)
        frames = np.arange(result.frames, dtype=float)
        frames[take.frames if take.sequence is None or take.sequence.clips else 0 :] = np.nan
        warnings = (*lost, *self.warnings(sequence))
        if take.sequence and take.sequence.clips and result.skeleton.names != take.skeleton.names:
            warnings += (f"The sequence now has the skeleton of {sequence.clips[0].take.name}.",)
        return Result(result, self.summary(sequence), warnings, source_frames=frames)


@dataclass(frozen=True)
class ClipEdit(SequenceEdit):
    clip: int = parameter(1, "The clip's number. Clips count from 1 as they are added.", low=1)


def overrun_warnings(sequence: Sequence) -> tuple[str, ...]:
    return tuple(
        f"Clip {clip.number} reaches past an end of {clip.take.name}, and holds the pose there."
        for clip in sequence.clips
        if sequence.overruns(clip)
    )
