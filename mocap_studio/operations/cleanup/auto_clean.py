"""The usual repairs, all in one step."""

from __future__ import annotations

from dataclasses import astuple, dataclass, replace

from mocap_studio.errors import MocapError
from mocap_studio.model.body import bodies
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.base import Operation, Result, Scope
from mocap_studio.operations.cleanup.despike import Despike
from mocap_studio.operations.cleanup.euler_repair import EulerRepair
from mocap_studio.operations.cleanup.freezes import MendFreezes
from mocap_studio.operations.cleanup.jitter import MendJitter
from mocap_studio.operations.contacts.foot_lock import FootLock
from mocap_studio.operations.markers.fill_gaps import FillGaps
from mocap_studio.operations.markers.fix_swaps import FixSwaps, labelled
from mocap_studio.operations.markers.label import Label
from mocap_studio.operations.parameters import parameter
from mocap_studio.progress import Progress, part


@dataclass(frozen=True)
class AutoClean(Operation):
    """Mend flips, freezes, jitter and pops, lock the feet, and label, unswap and fill markers, in one step.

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
    labels: bool = parameter(True, "Label the fragments that surely belong to a marker.", label="Label fragments")
    swaps: bool = parameter(True, "Give swapped markers their own labels back.", label="Fix swaps")
    gaps: bool = parameter(True, "Fill the gaps in labelled markers.", label="Fill gaps")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if not any(astuple(self)):
            raise MocapError("Every repair is switched off. Switch on at least one.")
        result = self._labelled(take, selection, part(progress, 0, 0.1))
        done, warnings, places = [result.summary] * (result.take is not take), [*result.warnings], [*result.places]
        take, progress = result.take, part(progress, 0.1, 1)
        repairs = self._repairs(take, selection)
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

    def _labelled(self, take: Take, selection: Selection, progress: Progress) -> Result:
        """Before all else, so that no gap is filled where the marker was in fact seen. It cannot be confined."""
        if not self.labels or selection.joints or selection.markers or selection.has_range:
            return Result(take)
        if labelled(take) == take.markers:
            return Result(take)
        try:
            return Label(ghosts="keep").apply(take, selection, progress)
        except MocapError as error:
            return Result(take, warnings=(str(error),))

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
            (Despike(), self.pops, selection),
            (MendJitter(), self.jitter, only(others) if markers else selection),
            (FillGaps(), self.gaps, only(named)),
            (MendJitter(), self.jitter, only(markers)),
            (FootLock(), self.feet and joints and bodies(take), selection),
        ]
        return [(repair, chosen) for repair, on, chosen in wanted if on and chosen]
