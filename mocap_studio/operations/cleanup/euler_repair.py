"""Removes flips and wraps from rotation curves."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace

from mocap_studio.algorithms.cleanup.euler_jumps import find_jumps, without_jumps
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span
from mocap_studio.model import tracks
from mocap_studio.model.annotations import Place
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel, rotation_kinds
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Alternative, Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress, counted
from mocap_studio.wording import all_of, plural

_NOUNS = {"flip": "gimbal flip", "wrap": "360° wrap", "lock": "gimbal lock jump"}


@dataclass(frozen=True)
class EulerRepair(Operation):
    """Remove gimbal flips and 360° wraps from the rotation curves, without changing any pose.

    Such jumps do not show on the frames, but ruin interpolation, blending and motion blur. A real spin keeps
    growing past 360°, and sound curves stay exactly as they are.
    """

    name = "euler-repair"
    label = "Euler repair"
    group = "Clean"
    scope = Scope.JOINTS | Scope.RANGE
    shortcut = "E"
    icon = "axis-arrow"

    whole_take: bool = parameter(False, "Repair every frame of the selected joints, whatever the range.")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        span = (0, take.frames - 1) if self.whole_take else selection.span(take)
        curves: dict[Channel, Array] = {}
        places: list[Place] = []
        unfinished = []
        for joint in counted(selection.joint_indices(take), progress):
            if found := euler_faults(take, joint, span):
                repaired, joins = _repaired(take, joint, span)
                curves |= repaired
                places += [place for place in found if joins or place.start <= span[1]]
                unfinished += [] if joins else [take.skeleton[joint].name]
        places.sort(key=lambda place: place.start)
        result = Result(take.with_curves(curves), _summary(places), places=tuple(places))
        if not unfinished:
            return result
        warning = (
            f"A jump must remain after frame {span[1]} in {', '.join(unfinished)}, because the frames beyond the range "
            "are spelt otherwise. Repair the whole take to remove it."
        )
        whole = Alternative("Repair the whole take", replace(self, whole_take=True))
        return replace(result, summary=result.summary if places else "", warnings=(warning,), alternatives=(whole,))


def euler_faults(take: Take, joint: int, span: Span) -> list[Place]:
    """A joint's jumps into, within and out of a span, each on the first frame after it."""
    around, bone = _with_neighbours(span), take.skeleton[joint]
    return [
        Place(bone.name, around.start + jump.frame, around.start + jump.frame, _NOUNS[jump.kind])
        for jump in find_jumps(tracks.angles(take, joint, around), bone.order, bone.is_hinge)
    ]


def _with_neighbours(span: Span) -> slice:
    return slice(max(span[0] - 1, 0), span[1] + 2)


def _repaired(take: Take, joint: int, span: Span) -> tuple[dict[Channel, Array], bool]:
    """The joint's new curves, and whether they join the frame after the span."""
    around, bone = _with_neighbours(span), take.skeleton[joint]
    angles = tracks.angles(take, joint, around)
    before, after = span[0] > 0, span[1] < take.frames - 1
    anchor = 0 if before else angles.shape[1] - 1 if after else None
    inside = slice(int(before), -1 if after else None)
    angles[:, inside] = without_jumps(angles, bone.order, bone.is_hinge, anchor)[:, inside]
    joins = not (after and find_jumps(angles[:, -2:], bone.order, bone.is_hinge))
    return tracks.track_curves(take, joint, rotation_kinds(bone.order), angles, around.start), joins


def _summary(places: list[Place]) -> str:
    if not places:
        return "Found no flips or wraps."
    counts = Counter(place.text.removeprefix("360° ") for place in places)  # "3 360° wraps" reads as one number
    kinds = [plural(count, noun) for noun, count in counts.items()]
    joints = {place.joint for place in places}
    return f"Removed {all_of(kinds)} in {places[0].joint if len(joints) == 1 else f'{len(joints)} joints'}."
