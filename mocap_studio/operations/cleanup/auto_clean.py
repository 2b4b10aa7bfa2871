"""The usual repairs, all in one step."""

from __future__ import annotations

from dataclasses import dataclass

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
from mocap_studio.operations.parameters import parameter
from mocap_studio.progress import Progress, part


@dataclass(frozen=True)
class AutoClean(Operation):
    """Mend flips, freezes, jitter and pops, and lock the feet, in one step.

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

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        repairs = self._repairs(take, selection)
        if not (self.flips or self.freezes or self.jitter or self.pops or self.feet):
            raise MocapError("Every repair is switched off. Switch on at least one.")
        done: list[str] = []
        warnings: list[str] = []
        places: list[Place] = []
        for index, repair in enumerate(repairs):
            result = repair.apply(take, selection, part(progress, index / len(repairs), (index + 1) / len(repairs)))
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

    def _repairs(self, take: Take, selection: Selection) -> list[Operation]:
        """In this order no fault passes for another: a freeze ends in a jump, and jitter is all pops."""
        joints = bool(selection.joint_indices(take))
        wanted = [
            (EulerRepair(), self.flips and joints),
            (MendFreezes(), self.freezes),
            (MendJitter(), self.jitter),
            (Despike(), self.pops),
            (FootLock(), self.feet and joints and bool(bodies(take))),
        ]
        return [repair for repair, on in wanted if on]
