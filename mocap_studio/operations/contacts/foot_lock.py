"""Holding contacts still."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

from mocap_studio.algorithms.body import bodies, body_of
from mocap_studio.algorithms.cleanup.euler_jumps import find_jumps, without_jumps
from mocap_studio.algorithms.cleanup.kneeling import hold_knees
from mocap_studio.algorithms.contacts import Contact, mask
from mocap_studio.algorithms.contacts.foot_lock import FootLockResult, Miss, lock_feet
from mocap_studio.algorithms.measure.slides import Slide, skids
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span, extended, runs
from mocap_studio.model import tracks
from mocap_studio.model.annotations import Place
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel, rotation_kinds
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Alternative, Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.core.repairing import repair_body, under_guard
from mocap_studio.operations.core.supports import all_contacts
from mocap_studio.progress import Progress, silent
from mocap_studio.wording import plural

HIPS_HELP = "Lower the hips where a leg could not reach otherwise."
_EASE_SECONDS = 0.25


@dataclass(frozen=True)
class FootLock(Operation):
    """Hold heels, toes and other contacts still, by IK.

    It uses the take's contacts, or detects and stores them. The roll from heel to toe and pivots are kept, and no bone
    stretches. Select any joint of a limb to lock only that limb. Where layers play, the change goes on a layer.
    """

    name = "foot-lock"
    label = "Lock feet"
    group = "Contacts"
    scope = Scope.JOINTS | Scope.RANGE | Scope.FEATHER | Scope.LAYER
    moves_pose_off_markers = True
    shows_contacts = True
    shortcut = "Shift+F"
    icon = "shoe-print"
    guarded = True
    keeps_holds = True

    max_slide: float | None = parameter(
        None,
        "A contact that slides further is taken as intended, and left. Auto is 15 cm on an adult, plus a quarter of "
        "the distance that the hips travel meanwhile.",
        unit="cm",
        low=0,
        slider=(2, 100),
        label="Longest slide",
    )
    floor: float | None = parameter(
        None,
        "The height that feet are kept above. Auto is 0, unless the take stands below that.",
        unit="cm",
        slider=(-20, 20),
    )
    hips: bool = parameter(
        True, "Move the hips a little where a leg could not reach, or its knee would swing.", label="Move the hips"
    )
    skids: bool = parameter(
        False, "Also hold a foot that skids along the ground from one contact to the next.", label="Hold skids"
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        body_of(take)
        contacts = _with_skids(take, selection) if self.skids else all_contacts(take)
        chosen, loose = _chosen(take, contacts, selection)
        left = list[str]()

        def guard(before: Take, after: Take) -> Take:
            outcome = under_guard(before, after, selection)
            left.extend(outcome.warnings)
            return outcome.take

        def kneel(locked: Take, knees: list[Contact]) -> Take:
            actor = Selection((take.skeleton.names[take.skeleton.lineage(take.skeleton.index(knees[0].joint))[0]],))
            actor = replace(actor, start=selection.start, end=selection.end)
            method = partial(hold_knees, knees=knees, others=contacts, shift=self.hips)
            outcome = repair_body(locked, actor, method, silent, layer=selection.layer or "Foot lock")
            left.extend(outcome.warnings)
            return outcome.take

        lock = lock_feet(
            take,
            chosen,
            selection.weights(take),
            selection.layer,
            progress,
            max_slide_cm=self.max_slide,
            floor_cm=self.floor,
            lower_hips=self.hips,
            sway_hips=self.hips,
            guard=guard,
            kneel=kneel,
        )
        warnings = (*miss_warnings(lock.unreached), *left)
        if loose:
            warnings += (f"Contacts of {', '.join(loose)} are not held, as only those of a humanoid can be.",)
        places = miss_places(lock.unreached)
        places += tuple(Place(s.joint, s.start, s.end, f"slides {s.cm:.0f} cm, and is left") for s in lock.slides)
        longest = max((slide.cm for slide in lock.slides), default=0)
        alternatives = (Alternative("Lock the long slides too", replace(self, max_slide=int(longest) + 1)),)
        edited = replace(_unflipped(take, lock.take, selection.span(take)), contacts=contacts) if lock.held else take
        return Result(edited, _summary(lock), warnings, places, alternatives if lock.slides else ())


def lock_for(take: Take, slide: Slide) -> tuple[FootLock, Selection]:
    """What holds this one slide, however long it is."""
    more = round(_EASE_SECONDS * take.fps)
    start, end = extended(slide.span, more, take.frames)
    lock = FootLock(max_slide=2 * round(slide.size) + 15, skids=slide.skids)
    return lock, Selection((slide.joint,), start=start, end=end)


def _with_skids(take: Take, selection: Selection) -> tuple[Contact, ...]:
    (first, last), every = selection.span(take), [*all_contacts(take)]
    found = [skid for body in bodies(take) for leg in body.legs for skid in skids(take, body, leg)]
    every += [skid for skid in _chosen(take, found, selection)[0] if first <= skid.start and skid.end <= last]
    return tuple(
        sorted(
            Contact(joint, *span, part) for (joint, part), rests in mask(take, every).items() for span in runs(rests)
        )
    )


def miss_places(misses: Iterable[Miss]) -> tuple[Place, ...]:
    return tuple(Place(miss.joint, miss.start, miss.end, f"out of reach by {miss.cm:.1f} cm") for miss in misses)


def miss_warnings(misses: Iterable[Miss]) -> tuple[str, ...]:
    frames = len({frame for miss in misses for frame in range(miss.start, miss.end + 1)})
    return (f"A limb cannot reach its place on {plural(frames, 'frame')}.",) if frames else ()


def _unflipped(before: Take, after: Take, span: Span) -> Take:
    """A joint that now passes gimbal lock on its other side rejoins its old curves in a flip."""
    around, curves = slice(max(span[0] - 1, 0), span[1] + 2), dict[Channel, Array]()
    inside = slice(span[0] - around.start, span[1] + 1 - around.start)
    changed = {channel.target for channel in after.changed_since(before)}
    for joint, bone in enumerate(before.skeleton.joints):
        if bone.name not in changed or bone.is_hinge:
            continue
        old, new = (tracks.angles(take, joint, around) for take in (before, after))
        if len(find_jumps(new, bone.order)) > len(find_jumps(old, bone.order)):
            new[:, inside] = without_jumps(new, bone.order, anchor=0 if span[0] else None)[:, inside]
            curves |= tracks.track_curves(after, joint, rotation_kinds(bone.order), new, around.start)
    return after.with_curves(curves) if curves else after


def _chosen(take: Take, contacts: Iterable[Contact], selection: Selection) -> tuple[list[Contact], list[str]]:
    """The contacts of the selected joints and of their limbs, and the joints among those that are part of no body."""
    skeleton, joints = take.skeleton, set(selection.joint_indices(take))
    for body in bodies(take):
        limbs = {body.limb_of(joint) for joint in joints}
        joints |= {joint for joint, limb in body.members.items() if limb in limbs}
    chosen = [contact for contact in contacts if skeleton.index(contact.joint) in joints]
    members = {skeleton.names[joint] for body in bodies(take) for joint in skeleton.branch(body.root)}
    return chosen, sorted({contact.joint for contact in chosen} - members)


def _summary(lock: FootLockResult) -> str:
    left = f" Left {plural(len(lock.slides), 'long slide')} alone." if lock.slides else ""
    if not lock.held:
        return left.strip() or "The selected joints have no contacts on these frames."
    return (
        f"Locked {plural(len(lock.held), 'contact')}. Slide went from {lock.slide_before_cm:.2f} to "
        f"{lock.slide_after_cm:.2f} cm on average, and from {lock.worst_before_cm:.2f} to {lock.worst_after_cm:.2f} cm "
        f"at worst.{left}"
    )
