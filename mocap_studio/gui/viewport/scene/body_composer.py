"""The part of a scene that is about volume and weight."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.core.measured import Measured
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.viewport.scene.bodies import Fleshed, PosedCapsule, Weight, fleshed, weight_of
from mocap_studio.gui.viewport.scene.figure import Figure
from mocap_studio.gui.viewport.scene.scene import OverlayOptions
from mocap_studio.maths import Array
from mocap_studio.model.take import Take
from mocap_studio.operations.core.supports import all_contacts
from mocap_studio.operations.core.volumes import meshes_left_out


class BodyComposer:
    def __init__(self, session: Session, queue: JobQueue | None, measured: Callable[[], None]) -> None:
        self._session = session
        self._bodies = Measured(lambda take, _: fleshed(take), _body_shape, queue, measured)
        self._contacts = Measured(lambda take, _: all_contacts(take), _contact_shape, queue, measured)
        self._no_flesh = Measured(lambda take, _: meshes_left_out(take), _body_shape, queue, measured)

    def forget(self) -> None:
        self._bodies.forget()
        self._contacts.forget()
        self._no_flesh.forget()

    def weights(self, take: Take, trail: Array, frame: int) -> list[Weight]:
        committed = self._session.take or take
        contacts = self._contacts.of(committed if _contact_shape(committed) == _contact_shape(take) else take) or ()
        return [weight_of(take, one.actor, contacts, trail, frame) for one in self.of(take)]

    @property
    def _previews_volume(self) -> bool:
        return bool(self._session.preview and self._session.preview.of_capsules)

    def of(self, take: Take) -> Sequence[Fleshed]:
        committed = self._session.take or take
        fits = (_body_shape(committed), committed.shape) == (_body_shape(take), take.shape)
        found = self._bodies.of(committed if fits else take) or ()
        return found if all(take.skeleton.names[b.actor.joints[0]] == b.actor.names[0] for b in found) else ()

    def capsules(self, take: Take, figure: Figure, frame: int, options: OverlayOptions) -> list[PosedCapsule]:
        """All of them also while a preview adjusts them, which marks those that it changes."""
        session, before = self._session, (self._session.take or take).shape
        every = "capsules" in options.shown or self._previews_volume or take.shape != before
        marks = () if session.ghost or take.shape != before else session.marks
        changed = [edit.segment for edit in {*take.shape.edits} ^ {*before.edits}]
        chosen = changed if self._previews_volume else session.selection.joints
        faults = [one for one in marks if one.kind == "penetration" and one.start <= frame <= one.end]
        found = self.of(take) if every or faults else ()
        return [one for body in found for one in body.outlines(figure, every, chosen, faults)]

    def hidden_meshes(self, take: Take) -> tuple[str, ...]:
        return (self._no_flesh.of(take) or ()) if self._previews_volume else ()


def _body_shape(take: Take) -> object:
    """Not the user's corrections: the last capsules stand in while a slider moves, or the figure would flicker."""
    return take.id, take.skeleton, take.space, take.roles, take.media.character


def _contact_shape(take: Take) -> object:
    return take.id, take.frames, take.skeleton.names
