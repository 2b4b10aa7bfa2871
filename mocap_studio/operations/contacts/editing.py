"""Finding, adding, moving and removing contacts. None of these moves the body."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.contacts import Contact, Point
from mocap_studio.algorithms.contacts.supports import supporting_joints
from mocap_studio.errors import MocapError
from mocap_studio.maths.spans import Span
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.core.supports import all_contacts, detect_all
from mocap_studio.progress import Progress
from mocap_studio.wording import plural

PartChoice = Literal["auto", "heel", "toe", "joint"]
_PART_HELP = "Auto is heel and toe for an ankle, the toe for a joint below it, and any other joint itself."


def _points(take: Take, selection: Selection, part: PartChoice) -> set[Point]:
    legs = [leg for body in bodies(take) for leg in body.legs]
    ankles = {joint: leg.end for leg in legs for joint in take.skeleton.branch(leg.end)}
    names, points = take.skeleton.names, set[Point]()
    for joint in selection.joint_indices(take):
        if part == "joint" or (part == "auto" and joint not in ankles):
            points.add((names[joint], "joint"))
        elif joint in ankles:
            points.add((names[ankles[joint]], "toe" if part == "auto" else part))
            if part == "auto" and joint == ankles[joint]:
                points.add((names[joint], "heel"))
    if not points:
        raise MocapError(f"Only a foot has a {part}, and none is selected." if len(names) else "There are no joints.")
    return points


def _without(contacts: Iterable[Contact], points: set[Point], span: Span) -> list[Contact]:
    """A contact that reaches beyond the span keeps that part."""
    left = []
    for contact in contacts:
        before = replace(contact, end=min(contact.end, span[0] - 1))
        after = replace(contact, start=max(contact.start, span[1] + 1))
        left += [rest for rest in (before, after) if rest.start <= rest.end] if contact.point in points else [contact]
    return left


def _joined(contacts: Iterable[Contact], reach: int = 0) -> list[Contact]:
    """Those of one point that overlap, or are within `reach` frames, become one."""
    joined: list[Contact] = []
    for contact in sorted(contacts, key=lambda contact: (contact.point, contact.start)):
        if joined and joined[-1].point == contact.point and contact.start <= joined[-1].end + reach:
            joined[-1] = replace(joined[-1], end=max(joined[-1].end, contact.end))
        else:
            joined.append(contact)
    return joined


def _storing(take: Take, contacts: Iterable[Contact], summary: str) -> Result:
    stored = tuple(sorted(_joined(contacts)))
    return Result(take if stored == take.contacts else replace(take, contacts=stored), summary)


@dataclass(frozen=True)
class FindContacts(Operation):
    """Detect when heels, toes, hands, knees and the seat rest, and store that in the take.

    It replaces the contacts of the selected joints, or of all, in the range. Stored contacts no longer change with the
    motion, and they follow trims and retimes.
    """

    name = "find-contacts"
    label = "Find contacts"
    group = "Contacts"
    scope = Scope.JOINTS | Scope.RANGE
    shows_contacts = True
    keeps_capture = True

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        start, end = selection.span(take)
        sought = {take.skeleton.names[joint] for body in bodies(take) for joint in supporting_joints(body)}
        points = {
            (joint, part) for joint, part in _points(take, selection, "auto") if part != "joint" or joint in sought
        }
        if not points:
            raise MocapError("Contacts are found for feet, hands, knees and hips. Add contact serves any other joint.")
        found = [c for c in detect_all(take) if c.point in points and c.start <= end and c.end >= start]
        inside = [replace(contact, start=max(contact.start, start), end=min(contact.end, end)) for contact in found]
        kept = _without(all_contacts(take), points, (start, end))
        # The range's ends must not cut a step in two.
        renewed = _joined([*inside, *(c for c in kept if c.point in points)], reach=1)
        of = "heels and toes" if all(contact.part != "joint" for contact in found) else "the body"
        summary = f"Found {plural(len(found), 'contact')} of {of} in frames {start} to {end}."
        return _storing(take, [*renewed, *(c for c in kept if c.point not in points)], summary)


@dataclass(frozen=True)
class AddContact(Operation):
    """Mark the selected joints as resting over the range.

    Feet, hands or any other joint can have contacts. Contacts that overlap become one.
    """

    name = "add-contact"
    label = "Add contact"
    group = "Contacts"
    scope = Scope.JOINTS | Scope.RANGE
    shows_contacts = True
    keeps_capture = True
    part: PartChoice = parameter("auto", _PART_HELP)

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if not selection.joints:
            raise MocapError("Select the foot, hand or other joint that rests.")
        start, end = selection.span(take)
        added = [Contact(joint, start, end, part) for joint, part in _points(take, selection, self.part)]
        return _storing(
            take, [*all_contacts(take), *added], f"Added {plural(len(added), 'contact')}, frames {start} to {end}."
        )


@dataclass(frozen=True)
class MoveContact(Operation):
    """Give a contact of the selected joints other first and last frames."""

    name = "move-contact"
    label = "Move contact"
    group = "Contacts"
    scope = Scope.JOINTS
    shows_contacts = True
    by_hand = True
    keeps_capture = True
    at: int = parameter(0, "Any frame of the contact as it is.", low=0, frames=True)
    first: int | None = parameter(None, "Its new first frame.", low=0, unset="same", frames=True)
    last: int | None = parameter(None, "Its new last frame.", low=0, unset="same", frames=True)
    part: PartChoice = parameter("auto", _PART_HELP)

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        points, contacts = _points(take, selection, self.part), all_contacts(take)
        held = [contact for contact in contacts if contact.point in points and contact.start <= self.at <= contact.end]
        if not held:
            raise MocapError(f"There is no contact of {', '.join(selection.joints) or take.name} on frame {self.at}.")
        moved = []
        for contact in held:
            first = contact.start if self.first is None else self.first
            start, end = Selection(start=first, end=contact.end if self.last is None else self.last).span(take)
            moved.append(replace(contact, start=start, end=end))
        spans = ", ".join(dict.fromkeys(f"{contact.start} to {contact.end}" for contact in moved))
        others = [contact for contact in contacts if contact not in held]
        return _storing(take, [*others, *moved], f"Moved {plural(len(moved), 'contact')} to frames {spans}.")


@dataclass(frozen=True)
class RemoveContacts(Operation):
    """Clear the range of the selected joints' contacts, or of all.

    A contact that reaches beyond the range keeps that part.
    """

    name = "remove-contacts"
    label = "Remove contacts"
    group = "Contacts"
    scope = Scope.JOINTS | Scope.RANGE
    shows_contacts = True
    keeps_capture = True
    part: PartChoice = parameter("auto", _PART_HELP)

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        points, contacts, span = _points(take, selection, self.part), all_contacts(take), selection.span(take)
        if self.part == "auto":
            points |= _points(take, selection, "joint")
        left = _without(contacts, points, span)
        if not (touched := len(set(contacts) - set(left))):
            return Result(take, "There is no contact here to remove.")
        return _storing(take, left, f"Cleared {plural(touched, 'contact')} from frames {span[0]} to {span[1]}.")
