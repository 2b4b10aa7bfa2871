"""What the repairs of the body share: going through a take's passages under the guard, and telling what was done."""

from __future__ import annotations

from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from mocap_studio.algorithms.cleanup.faults import Fault, Repair
from mocap_studio.algorithms.cleanup.guard import guard_repair
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.algorithms.motion.cache import motion_of
from mocap_studio.algorithms.motion.motion import Motion, write_motion
from mocap_studio.algorithms.motion.passages import motions, passages
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.model import layer_evaluation
from mocap_studio.model.annotations import Place
from mocap_studio.model.segments import census
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result
from mocap_studio.progress import Progress, counted
from mocap_studio.wording import all_of, plural

Method = Callable[[Motion, Region], Repair]


@dataclass(frozen=True)
class Mended:
    kind: str
    place: Place
    size: float


@dataclass
class Outcome:
    take: Take
    mended: list[Mended] = field(default_factory=list)
    left: dict[str, list[Mended]] = field(default_factory=lambda: defaultdict(list))
    """By the reason."""
    cuts: set[int] = field(default_factory=set)
    """The frames in the range that the whole body leaps to."""
    told: list[str] = field(default_factory=list)
    """Sentences on what was done to a whole take."""

    def then(self, later: Outcome) -> Outcome:
        """What a later try leaves is all that is left."""
        return Outcome(later.take, self.mended + later.mended, later.left, later.cuts, self.told + later.told)

    @property
    def places(self) -> tuple[Place, ...]:
        return tuple(one.place for one in sorted(self.mended, key=lambda one: one.place.start))

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(
            f"Left {_listing(left)} {reason} ({max(left, key=lambda one: one.size).place})."
            for reason, left in self.left.items()
        )

    def summary(self, nothing: str) -> str:
        if not self.mended:
            return " ".join(self.told) or ("Mended nothing." if self.left else nothing)
        listing, names = _listing(self.mended), {one.place.joint for one in self.mended} - {""}
        placed = names and all(one.kind not in ("noise", "junk end", "held pose", "flight") for one in self.mended)
        where = f" on {census(self.take, names)}" if placed else ""
        return " ".join([f"Mended {listing}{where}.", *self.told])


@dataclass(frozen=True)
class Mending(Operation):
    """A repair that finds its own faults."""

    guarded = True
    keeps_holds = True
    nothing: ClassVar[str]
    """What it says where it finds none."""

    @abstractmethod
    def mend(self, take: Take, selection: Selection, progress: Progress) -> Outcome: ...

    def told(self, outcome: Outcome) -> Result:
        return Result(outcome.take, outcome.summary(self.nothing), outcome.warnings, outcome.places)

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        return self.told(self.mend(take, selection, progress))


def repair_body(
    take: Take, selection: Selection, method: Method, progress: Progress, across_cuts: bool = False, layer: str = ""
) -> Outcome:
    """layer: for a repair of the take as it plays, the name of a layer to put it on, should layers play."""
    outcome, (first, last) = Outcome(take), selection.span(take)
    on_layer = bool(layer and take.playing)
    for whole in counted(list(motions(take, selection, on_layer)), progress):
        for motion, region, cut in passages(take, whole, selection, across_cuts, still=bool(layer)):
            outcome.cuts |= {motion.start} if cut and first <= motion.start <= last else set()
            repair = guard_repair(motion, method(motion, region), region)
            progress(0)
            if repair.motion is not motion:
                edited, name = _with_layer(outcome.take, layer) if on_layer else (outcome.take, None)
                outcome.take = write_motion(edited, motion, repair.motion, name)
            outcome.mended += described(motion, repair.mended)
            for fault, reason in repair.left:
                outcome.left[reason] += described(motion, [fault])
    return outcome


def under_guard(before: Take, after: Take, selection: Selection) -> Outcome:
    """For a repair that was made without the guard, to the take as it plays."""
    outcome = Outcome(after)
    layer = next((one.name for one in after.layers if not any(one is other for other in before.layers)), None)
    for whole in motions(before, selection, played=True):
        edited = motion_of(after, whole.actor.joints[0], slice(whole.start, whole.start + whole.frames), played=True)
        touched = Selection(tuple(whole.actor.names), start=selection.start, end=selection.end)
        for motion, region, _ in passages(before, whole, touched):
            first = motion.start - whole.start
            result = edited.part(slice(first, first + motion.frames))
            turned = np.any(motion.rotations != result.rotations, axis=(0, 2))
            moved = np.any(motion.translations != result.translations, axis=2)
            region = replace(region, turns=region.turns & turned, moves=region.moves & moved)
            repair = guard_repair(motion, Repair(result), region)
            outcome.take = (
                outcome.take if repair.motion is result else write_motion(outcome.take, result, repair.motion, layer)
            )
            for fault, reason in repair.left:
                outcome.left[reason] += described(motion, [fault])
    return outcome


def described(motion: Motion, faults: Iterable[Fault]) -> list[Mended]:
    found = []
    for fault in faults:
        size = f"{fault.size:.1f}°" if fault.unit == "°" else centimetres(fault.size)
        first, last = (motion.start + frame for frame in fault.span)
        place = Place(motion.actor.names[fault.joint], first, last, fault.text or f"{fault.kind} of {size}")
        found.append(Mended(fault.kind, place, fault.size))
    return found


def _listing(faults: list[Mended]) -> str:
    counts = Counter(one.kind for one in faults)
    return all_of(_counted(count, kind) for kind, count in sorted(counts.items()))


def _counted(count: int, kind: str) -> str:
    if kind == "jitter":
        return f"{plural(count, 'stretch')} of jitter"
    return "steady noise" if kind == "noise" else plural(count, kind)


def _with_layer(take: Take, stem: str) -> tuple[Take, str]:
    top = take.playing[-1]
    return layer_evaluation.posing_layer(
        take, top.name if top.name == stem and top.mask is None else take.free_layer_name(stem)
    )
