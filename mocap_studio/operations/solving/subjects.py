"""Who is to be solved in a take, and how their skeletons enter it."""

from __future__ import annotations

from dataclasses import replace

from mocap_studio.algorithms.contacts import contacts_of
from mocap_studio.algorithms.markers.marker_sets import Subject, subjects
from mocap_studio.algorithms.solver.subject import Performer
from mocap_studio.algorithms.solver.takes import joint_names
from mocap_studio.algorithms.solver.template_skeleton import HEIGHT_CM
from mocap_studio.errors import MocapError, did_you_mean
from mocap_studio.model.take import Take
from mocap_studio.operations.actors.extract import only_roots
from mocap_studio.operations.actors.uniting import unite
from mocap_studio.wording import listed

_USUAL_SIZES = (0.55, 1.35)


def cast_of(take: Take, actor: str) -> tuple[Subject, ...]:
    if not take.markers:
        raise MocapError(f"{take.name} has no markers. Open a C3D, a TRC or a file of keypoints to solve.")
    found = subjects(take)
    if not found:
        raise MocapError(
            f"The markers of {take.name} are of no known marker set. Label them, or give them roles on the body."
        )
    if actor:
        names = [subject.name for subject in found]
        if (actor := actor.removesuffix(":")) not in names:
            hint = did_you_mean(actor, names) or f" It has {', '.join(filter(None, names)) or 'one without a name'}."
            raise MocapError(f"{take.name} has no performer named {actor}.{hint}")
        found = (found[names.index(actor)],)
    return found


def performers(take: Take, actor: str) -> tuple[list[Performer], list[str]]:
    """Those who wear markers, with warnings. One who cannot be placed does not stop the others."""
    if not (found := [subject for subject in cast_of(take, actor) if not subject.keypoints]):
        raise MocapError(f"{take.name} has keypoints, which need no calibration. Any solved take can lend its bones.")
    usable, refusals, warnings = [], [], []
    for subject in found:
        performer = Performer.of(take, subject)
        try:
            performer.check()
        except MocapError as error:
            refusals.append(str(error))
            continue
        usable.append(performer)
        warnings += size_warnings(performer.name, performer.size)
        if subject.unknown:
            warnings.append(f"These markers have no role, and were not used: {listed(subject.unknown, 8)}.")
    if not usable:
        raise MocapError(f"{take.name} cannot be solved. {refusals[0]}")
    return usable, refusals + warnings


def size_warnings(name: str, size: float) -> list[str]:
    if _USUAL_SIZES[0] < size < _USUAL_SIZES[1]:
        return []
    return [f"{name or 'The performer'} is about {HEIGHT_CM * size:.0f} cm tall. Check the take's units."]


def prefix_of(take: Take, name: str) -> str:
    """A lone performer's joints have plain names, unless an earlier solve gave them the prefix."""
    prefixed = joint_names(name)[0] in take.skeleton.indices
    return name if prefixed or len(subjects(take)) > 1 else ""


def with_actor(take: Take, actor: Take) -> Take:
    """In place of any hierarchy that has one of its names."""
    skeleton = take.skeleton
    clashing = {skeleton.lineage(skeleton.index(name))[0] for name in actor.skeleton.names if name in skeleton.indices}
    kept = {skeleton.names[joint] for root in skeleton.roots if root not in clashing for joint in skeleton.branch(root)}
    rest = only_roots(take, kept, take.non_joint_names) if clashing else take
    both = unite(replace(rest, contacts=None), actor)
    contacts = (*rest.contacts, *contacts_of(actor)) if rest.contacts else None
    return replace(both, contacts=contacts and tuple(sorted(contacts)))
