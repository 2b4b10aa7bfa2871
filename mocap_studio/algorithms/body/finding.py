"""The bodies of a take: guessed, corrected by the user, and remembered."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from mocap_studio.algorithms.body.chains import Measures
from mocap_studio.algorithms.body.guessing import guessed_roles, is_quadruped
from mocap_studio.algorithms.body.parts import ROLES, Body, assembled
from mocap_studio.errors import MocapError
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import correction_key
from mocap_studio.model.take import Take

_MOST_REMEMBERED = 256


@dataclass(frozen=True)
class RoleReading:
    """What is known of one actor or prop."""

    root: int
    roles: Mapping[str, int]
    body: Body | None
    problem: str = ""
    """Why it has no body, as a clause."""


_remembered: dict[Hashable, tuple[RoleReading, ...]] = {}


def readings(take: Take) -> tuple[RoleReading, ...]:
    """One for each root."""
    key = (take.id, take.skeleton, tuple(take.roles.items()))
    if (found := _remembered.get(key)) is None:
        if len(_remembered) >= _MOST_REMEMBERED:
            _remembered.clear()
        measures = Measures(take) if len(take.skeleton) else None
        found = _remembered[key] = tuple(_read(take, measures, root) for root in take.skeleton.roots if measures)
    return found


def bodies(take: Take) -> tuple[Body, ...]:
    """One for each humanoid or quadruped; quick enough for every move of a drag."""
    return tuple(reading.body for reading in readings(take) if reading.body)


def humanoids(take: Take) -> tuple[Body, ...]:
    return tuple(body for body in bodies(take) if not body.is_quadruped)


def body_of(take: Take, joint: int | None = None) -> Body:
    """The body that has this joint; without one, the first."""
    found = [one for one in readings(take) if joint is None or one.root == take.skeleton.lineage(joint)[0]]
    if body := next((one.body for one in found if one.body), None):
        return body
    if not found:
        raise MocapError(f"{take.name} has no skeleton.")
    nearest = max(found, key=lambda one: len(one.roles))
    subject = take.name if len(take.skeleton.roots) == 1 else f"{take.skeleton.names[nearest.root]} in {take.name}"
    raise MocapError(
        f"This needs a humanoid, and {subject} does not look like one: {nearest.problem}. "
        "If it is one, set its roles in the Body panel, or with set-role."
    )


def _read(take: Take, measures: Measures, root: int) -> RoleReading:
    skeleton, roles = take.skeleton, guessed_roles(measures, root)
    own = {skeleton.names[joint]: joint for joint in skeleton.branch(root)}
    corrected = {role: take.roles.get(correction_key(skeleton, root, role)) for role in ROLES}
    chosen = {role: own[name] for role, name in corrected.items() if name in own}
    roles = {role: j for role, j in roles.items() if corrected[role] != "" and j not in chosen.values()} | chosen
    try:
        return RoleReading(root, roles, assembled(skeleton, root, roles, is_quadruped(measures, roles)))
    except MocapError as error:
        return RoleReading(root, roles, None, str(error))


def part_joints(take: Take, part: str, selection: Selection) -> list[int]:
    """Of one actor, the selected one or else the first. part: body, left-hand, right-hand or selected."""
    skeleton, chosen = take.skeleton, selection.joint_indices(take)
    if not chosen or (part == "selected" and not selection.joints):
        raise MocapError("No joints are selected.")
    root = skeleton.lineage(chosen[0])[0] if selection.joints or not bodies(take) else bodies(take)[0].root
    if part in ("body", "selected"):
        return [joint for joint in skeleton.branch(root) if part == "body" or joint in chosen]
    if (hand := body_of(take, root).roles.get(part)) is None:
        raise MocapError(f"{take.name} has no {part}. Set it in the Body panel, or with set-role.")
    return skeleton.branch(hand)[1:] or [hand]
