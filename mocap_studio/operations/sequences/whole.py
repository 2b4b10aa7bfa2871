"""Edits of a sequence as a whole."""

from __future__ import annotations

from dataclasses import dataclass, replace

from mocap_studio.model.selection import Selection
from mocap_studio.model.sequence import Sequence
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.sequences.base import SequenceEdit
from mocap_studio.progress import Progress


@dataclass(frozen=True)
class SetSequence(SequenceEdit):
    """Set whether a sequence keeps the feet planted through its transitions."""

    name = "set-sequence"
    label = "Change sequence"
    reframes = True
    lock_feet: bool = parameter(True, "Hold planted feet with IK where clips are blended.")

    def edited(self, sequence: Sequence) -> Sequence:
        return replace(sequence, lock_feet=self.lock_feet)


@dataclass(frozen=True)
class BakeSequence(Operation):
    """Make a plain take of a sequence. In the window it is added beside the sequence."""

    name = "bake-sequence"
    label = "Bake to a take"
    group = "Blend"
    scope = Scope.NONE
    by_hand = True
    bakes = True

    makes_takes = True

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        return Result(replace(take, sequence=None), f"Made a plain take of {take.frames} frames.")
