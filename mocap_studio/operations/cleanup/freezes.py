"""Frames on which a whole body was held amid motion, and then caught up: finding and redrawing them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.algorithms.cleanup import freezes
from mocap_studio.algorithms.cleanup.faults import Fault, Left, Repair
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.passages import motions, passages
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.maths import Array, vectors
from mocap_studio.maths.signals import curve_edits
from mocap_studio.maths.spans import Span
from mocap_studio.model.annotations import Place
from mocap_studio.model.channels import POSITIONS
from mocap_studio.model.markers import marker_curves, marker_positions
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.core.repairing import Mended, Mending, Outcome, repair_body
from mocap_studio.progress import Progress, counted, part
from mocap_studio.wording import plural

_SAME = 1e-7


def find_freezes(take: Take) -> list[Span]:
    """The held frames of each actor, limb and of the markers. The frames before and after a span are good."""
    spans = set(marker_freezes(take))
    for motion, *_ in (one for whole in motions(take) for one in passages(take, whole, across_cuts=True)):
        spans |= {(motion.start + first, motion.start + last) for (first, last), _ in freezes.find_freezes(motion)}
    return sorted(spans)


@dataclass(frozen=True)
class MendFreezes(Mending):
    """Redraw dropped frames, on which the whole body, or one limb, holds still amid motion and then catches up.

    Only the held frames change, and they meet the motion on both sides in place and speed. A planted foot keeps its
    spot, and a still pose stays.
    """

    name = "mend-freezes"
    label = "Mend freezes"
    group = "Clean"
    scope = Scope.JOINTS | Scope.MARKERS | Scope.RANGE
    nothing = "Found no freezes."

    longest: float = parameter(
        0.5, "Longer freezes stay: too much would be invented.", unit="s", low=0, slider=(0, 2), label="Longest freeze"
    )

    def mend(self, take: Take, selection: Selection, progress: Progress) -> Outcome:
        outcome = repair_body(take, selection, self._of_body, part(progress, 0, 0.7), across_cuts=True)
        outcome.mended = [_unnamed(one) for one in outcome.mended]
        self._mend_markers(outcome, selection, part(progress, 0.7, 1))
        outcome.mended = list(dict.fromkeys(outcome.mended))
        return outcome

    @property
    def _reason(self) -> str:
        return f"longer than {self.longest:g} s or partly outside the range"

    def _mends(self, span: Span, within: Span, fps: float) -> bool:
        return within[0] <= span[0] and span[1] <= within[1] and span[1] - span[0] + 1 <= self.longest * fps

    def _of_body(self, motion: Motion, region: Region) -> Repair:
        every = freezes.find_freezes(motion)
        touched = [f for f in every if region.touches(f.span) and region.chosen[list(f.joints) or slice(None)].any()]
        wanted = [freeze for freeze in touched if self._mends(freeze.span, region.span, motion.fps)]
        left = [Left(_fault(freeze), self._reason) for freeze in touched if freeze not in wanted]
        return Repair(
            freezes.mend_freezes(motion, region, wanted, every) if wanted else motion, [*map(_fault, wanted)], left
        )

    def _mend_markers(self, outcome: Outcome, selection: Selection, progress: Progress) -> None:
        take, (first, last) = outcome.take, selection.span(outcome.take)
        markers = sorted({c.target for c in selection.non_joint_channels(take) if c.kind in POSITIONS})
        every = marker_freezes(take) if markers else []
        touched = [span for span in every if span[0] <= last and span[1] >= first]
        wanted, curves = (
            [span for span in touched if self._mends(span, (first, last), take.fps)],
            dict[Channel, Array](),
        )
        for name in counted(markers if wanted else [], progress):
            positions = freezes.bridged(marker_positions(take, names=[name])[:, 0], wanted, every, curve_edits.bridge)
            curves |= marker_curves([name], positions[:, None])
        outcome.take = take.with_curves(curves)
        for span in touched:
            fault = _fault(freezes.Freeze(span))
            own = outcome.mended if span in wanted else outcome.left[self._reason]
            own.append(Mended(fault.kind, Place("", *span, fault.text), fault.size))


def _fault(freeze: freezes.Freeze) -> Fault:
    (first, last), kind = freeze.span, "stuck limb" if freeze.joints else "freeze"
    text = f"{'stuck for' if freeze.joints else 'freeze of'} {plural(last - first + 1, 'frame')}"
    return Fault(kind, min(freeze.joints, default=0), freeze.span, freeze.span, last - first + 1, "cm", text)


def _unnamed(one: Mended) -> Mended:
    """A freeze is of no one joint, and is the same for all that it holds."""
    return replace(one, place=replace(one.place, joint="")) if one.kind == "freeze" else one


def marker_freezes(take: Take) -> list[Span]:
    if not take.markers:
        return []

    def steps(frames: Array) -> Array:
        moves = marker_positions(take, frames) - marker_positions(take, frames - 1)
        return np.nan_to_num(vectors.length(moves)) * take.space.cm_per_unit

    held = np.arange(take.frames) > 0
    for channel in (Channel(name, kind) for name in take.markers for kind in POSITIONS):
        held[1:] &= ~(np.abs(np.diff(take.curves[channel])) > _SAME)
        if not held.any():
            return []
    seen = np.any([~np.isnan(take.curves[Channel(name, POSITIONS[0])]) for name in take.markers], axis=0)
    return freezes.caught_up(held & seen & np.roll(seen, 1), steps)
