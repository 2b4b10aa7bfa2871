"""The usual repairs, all in one step."""

from __future__ import annotations

from dataclasses import dataclass, replace

from mocap_studio.errors import MocapError
from mocap_studio.model.body import bodies
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.base import Operation, Place, Result, Scope
from mocap_studio.operations.cleanup.despike import Despike
from mocap_studio.operations.cleanup.euler_repair import EulerRepair
from mocap_studio.operations.cleanup.freezes import MendFreezes
from mocap_studio.operations.cleanup.jitter import MendJitter
from mocap_studio.operations.contacts.foot_lock import FootLock
from mocap_studio.operations.markers.fill_gaps import FillGaps
from mocap_studio.operations.markers.fix_swaps import FixSwaps, labelled
from mocap_studio.operations.parameters import parameter
from mocap_studio.progress import Progress, part


@dataclass(frozen=True)
class AutoClean(Operation):
    """Mend flips, freezes, jitter, pops, and swaps and gaps of markers, and lock the feet, in one step.

    Each repair changes only the faults that it finds, and lists them. Steady noise stays: use Smooth for that.
    Feet are locked on humanoids only.
    """

    name = "auto-clean"
    label = "Auto clean"
    group = "Clean"
    scope = Scope.JOINTS | Scope.MARKERS | Scope.RANGE
    shortcut = "Shift+A"
    icon = "auto-fix"
    sweeping = True

    flips: bool = parameter(True, "Remove gimbal flips and 360° wraps.", label="Mend flips")
    freezes: bool = parameter(True, "Redraw dropped frames.", label="Mend freezes")
    jitter: bool = parameter(True, "Filter the stretches where a joint trembles.", label="Mend jitter")
    pops: bool = parameter(True, "Mend pops and steps.", label="Mend pops")
    feet: bool = parameter(True, "Hold planted feet still.", label="Lock feet")
    swaps: bool = parameter(True, "Give swapped markers their own labels back.", label="Fix swaps")
    gaps: bool = parameter(True, "Fill the gaps in labelled markers.", label="Fill gaps")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        repairs = self._repairs(take, selection)
        if not (self.flips or self.freezes or self.jitter or self.pops or self.feet or self.swaps or self.gaps):
            raise MocapError("Every repair is switched off. Switch on at least one.")
        done: list[str] = []
        warnings: list[str] = []
        places: list[Place] = []
        for index, (repair, chosen) in enumerate(repairs):
            result = repair.apply(take, chosen, part(progress, index / len(repairs), (index + 1) / len(repairs)))
            done += [result.summary] * (result.take is not take)
            warnings += result.warnings
            places += result.places
            take = result.take
        if self.flips and done:  # a redrawn curve that passes gimbal lock on its other side ends in a flip
            take = EulerRepair().apply(take, selection, part(progress, 1, 1)).take
        summary = " ".join(filter(None, done)) or ("Mended nothing." if warnings else "Found nothing to mend.")
        if self.feet and len(take.skeleton) and not bodies(take):
            summary += " No feet were locked, as the skeleton is not known as a humanoid."
        return Result(take, summary, tuple(warnings), tuple(sorted(places, key=lambda place: place.start)))

    def _repairs(self, take: Take, selection: Selection) -> list[tuple[Operation, Selection]]:
        """In this order no fault passes for another: a swap or freeze ends in a jump, and a joint's jitter is all pops.

        Markers lose their spikes before a fill can follow one, and are filtered last, across the fills' seams.
        """
        loose = dict.fromkeys(channel.target for channel in selection.loose_channels(take))
        joints = tuple(take.skeleton.names[joint] for joint in selection.joint_indices(take))
        markers = tuple(name for name in take.markers if name in loose)
        named = tuple(name for name in labelled(take) if name in loose)
        others = (*joints, *(name for name in loose if name not in markers))

        def only(names: tuple[str, ...]) -> Selection | None:
            return replace(selection, joints=names, markers=()) if names else None

        wanted = [
            (FixSwaps(), self.swaps, only(named)),
            (EulerRepair(), self.flips and joints, selection),
            (MendFreezes(), self.freezes, selection),
            (MendJitter(), self.jitter, only(others) if markers else selection),
            (Despike(), self.pops, selection),
            (FillGaps(), self.gaps, only(named)),
            (MendJitter(), self.jitter, only(markers)),
            (FootLock(), self.feet and joints and bodies(take), selection),
        ]
        return [(repair, chosen) for repair, on, chosen in wanted if on and chosen]
