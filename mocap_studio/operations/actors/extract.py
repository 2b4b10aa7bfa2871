"""One actor, prop or kind of data as a take of its own."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

from mocap_studio.algorithms.markers.marker_sets import subjects
from mocap_studio.errors import MocapError, did_you_mean
from mocap_studio.model import restructure
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take, new_id
from mocap_studio.operations.actors.uniting import contents
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.skeleton.removal import RemoveJoints
from mocap_studio.progress import Progress, counted, silent
from mocap_studio.wording import plural


@dataclass(frozen=True)
class _Part:
    joints: tuple[str, ...] = ()
    loose: tuple[str, ...] = ()
    """Markers and scalar channels."""


def _subject(name: str) -> str:
    return name.rpartition(":")[0]


def _owners(take: Take) -> dict[str, str]:
    """Of the markers and scalar channels that have one. A marker set also shows prefixes without a colon."""
    worn = {marker: subject.name for subject in subjects(take) for marker in (*subject.roles, *subject.unknown)}
    return {name: owner for name in (*take.markers, *take.scalars) if (owner := _subject(name) or worn.get(name))}


def _actors(take: Take) -> dict[str, _Part]:
    """By the prefix before a colon, or else by the root's name. Markers without a prefix belong to nobody."""
    skeleton = take.skeleton
    joints: dict[str, list[str]] = {}
    loose: dict[str, list[str]] = {}
    for root in skeleton.roots:
        name = skeleton.names[root]
        joints.setdefault(_subject(name) or name, []).extend(skeleton.names[j] for j in skeleton.branch(root))
    for name, owner in _owners(take).items():
        loose.setdefault(owner, []).append(name)
    return {name: _Part(tuple(joints.get(name, ())), tuple(loose.get(name, ()))) for name in joints | loose}


def _named_actor(take: Take, name: str) -> tuple[str, _Part]:
    actors, skeleton = _actors(take), take.skeleton
    if (subject := name.removesuffix(":")) in actors:
        return subject, actors[subject]
    if skeleton.indices.get(name) in skeleton.roots:
        return name, _Part(tuple(skeleton.names[joint] for joint in skeleton.branch(skeleton.index(name))))
    hint = did_you_mean(name, actors) or f" It has {', '.join(list(actors)[:12]) or 'none'}."
    raise MocapError(f"{take.name} has no actor or prop named {name}.{hint}")


def only_roots(take: Take, joints: Collection[str], loose: Collection[str]) -> Take:
    """With whole hierarchies left out, so that no curve changes."""
    unwanted = ([name for name in names if name not in loose] for names in (take.markers, take.scalars))
    rest = restructure.remove(take, [name for name in take.skeleton.names if name not in joints], *unwanted)
    # A solo layer may go with its joints, and those that it silenced must stay silent.
    layers = (replace(layer, muted=layer not in rest.playing, solo=False) for layer in rest.layers if layer.curves)
    return replace(rest, layers=tuple(layers))


def _piece(take: Take, label: str, part: _Part) -> Take:
    skeleton = take.skeleton
    roots = {skeleton.lineage(skeleton.index(name))[0] for name in part.joints}
    whole = {skeleton.names[joint] for root in roots for joint in skeleton.branch(root)}
    piece = only_roots(take, whole, set(part.loose))
    if unwanted := whole.difference(part.joints):
        piece = RemoveJoints().apply(piece, Selection(tuple(unwanted)), silent).take
    absent = _actors(take).keys() - _actors(piece).keys()
    return replace(
        piece,
        name=f"{take.name}_{label.replace(':', '_')}",
        id=new_id(),
        events=tuple(event for event in take.events if _subject(event.label) not in absent),
        analog=take.analog if part.joints or piece.markers else None,
    )


@dataclass(frozen=True)
class Extract(Operation):
    """Copy each actor and prop, or one of them, or the markers or scalar channels, to a new take.

    An actor is a hierarchy, with the markers and scalar channels that have its prefix, as in Ann:LASI. With joints
    selected, only their actors are copied. The new takes keep the timecode, so that merge puts them together again.
    """

    name = "extract"
    label = "Extract"
    group = "Skeleton"
    scope = Scope.JOINTS | Scope.MARKERS
    remembered = False

    makes_takes = True
    keeps_capture = True
    what: Literal["actors", "markers", "scalars", "selection"] = parameter(
        "actors", "Whole actors and props, all markers, all scalar channels, or exactly what is selected."
    )
    actor: str = parameter("", "Only this one: its prefix, or the name of its root.", when=("what", ("actors",)))

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        parts = list(self._parts(take, selection).items())
        pieces = tuple(_piece(take, label, part) for label, part in counted(parts, progress))
        listed = "; ".join(f"{piece.name} ({contents(piece)})" for piece in pieces[:6]) + (
            "; …" if len(pieces) > 6 else ""
        )
        summary = f"{plural(len(pieces), 'new take')}: {listed}."
        warnings = []
        everyone = self.what == "actors" and not (self.actor or selection.joints or selection.markers)
        if everyone and (unowned := {*take.markers, *take.scalars} - _owners(take).keys()):
            warnings.append(
                f"Markers and scalar channels without a prefix ({len(unowned)}) belong to no actor. "
                "Extract them with what=markers or what=scalars."
            )
        return Result(take, summary, tuple(warnings), pieces=pieces)

    def _parts(self, take: Take, selection: Selection) -> dict[str, _Part]:
        if self.what in ("markers", "scalars"):
            if not (names := take.markers if self.what == "markers" else take.scalars):
                raise MocapError(f"{take.name} has no {'markers' if self.what == 'markers' else 'scalar channels'}.")
            return {self.what: _Part(loose=names)}
        if self.what == "actors" and self.actor:
            return dict([_named_actor(take, self.actor)])
        if not (selection.joints or selection.markers):
            if self.what == "selection":
                raise MocapError("Select the joints, markers or scalar channels to extract.")
            if not (actors := _actors(take)):
                raise MocapError(f"{take.name} has no skeleton, and no markers with a prefix such as Ann:LASI.")
            return actors
        joints = tuple(take.skeleton.names[index] for index in selection.joint_indices(take))
        if self.what == "selection" or not joints:
            return {"selection": _Part(joints, tuple(channel.target for channel in selection.non_joint_channels(take)))}
        return {name: actor for name, actor in _actors(take).items() if not set(actor.joints).isdisjoint(joints)}
