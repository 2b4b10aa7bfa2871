"""Adding a capture's fine detail to keyed joints."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.algorithms.contacts.foot_lock import Miss
from mocap_studio.algorithms.synthesis import fragments
from mocap_studio.algorithms.synthesis.contacts import held_as_sketched
from mocap_studio.algorithms.synthesis.detail import sparing
from mocap_studio.algorithms.synthesis.fragment_paths import joined
from mocap_studio.algorithms.synthesis.matching import Demands
from mocap_studio.algorithms.synthesis.signals import above_hips, moves
from mocap_studio.errors import MocapError
from mocap_studio.maths.signals import bands
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.styling.texturing_base import (
    Borrowing,
    counted_joints,
    on_new_layer,
    signal_span,
    sketch_of,
)
from mocap_studio.progress import Progress, part
from mocap_studio.wording import plural

_USUAL_BANDS = 3


@dataclass(frozen=True)
class Texture(Borrowing):
    """Add a capture's fine detail to the keyed joints, or to the selected ones.

    The sketch is cut into fragments, and each is matched with one of the sources that moves alike. The sketch keeps its
    own slow motion, and gets the upper frequency bands of those fragments, on a new layer.
    """

    name = "texture"
    label = "Texture"
    scope = Scope.JOINTS | Scope.RANGE | Scope.FEATHER

    bands: int | None = parameter(
        None,
        "How many bands are replaced: 1 is all above 8 Hz, 2 above 4, 3 above 2, 4 above 1 and 5 above 0.5. Auto is 3, "
        "or fewer to stay above the matching band.",
        low=1,
        high=len(bands.EDGES_HZ),
        label="Bands replaced",
    )
    strength: float = parameter(1.0, "How much of the detail is taken; above 1 exaggerates it.", low=0, high=3)
    spare: bool = parameter(
        True,
        "Take less of the slowest detail, so that the matching band changes less. Off is nearer to the source.",
        label="Spare the sketch's rhythm",
    )
    contacts: bool = parameter(
        False,
        "Match only steps that fall as the sketch's do, and keep hands and feet where it has them during its contacts.",
        label="Keep contacts",
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if not self.source:
            raise MocapError("This needs a capture. Open one and choose it, or give its file as source=PATH.")
        sketch = sketch_of(take)
        flat, span, carrying = sketch.take, signal_span(sketch, selection), above_hips(sketch.take)
        joints = [joint for joint in selection.joint_indices(take) if joint not in carrying]
        if not (joints := [joint for joint in joints if selection.joints or moves(flat, joint, sketch.first)]):
            raise MocapError(f"{take.name} has no keyed joint to texture. Key or select some, from the hips down.")
        library = self._library(sketch)
        centres = library.centres(joints)
        demands = Demands(library.read(lambda signals: signals.poses(centres)))
        found = self._found(sketch, library, span, demands, (), self.contacts, part(progress, 0.1, 0.6))

        count = self.bands or min(_USUAL_BANDS, found.band)
        inside, weights = slice(span[0], span[1] + 1), selection.weights(take)
        borrowed = joined(library.read(lambda signals: signals.changes(joints)), found.path, take.fps, relative=True)
        edge = bands.EDGES_HZ[count - 1]
        own = sketch.changes(joints)[:, inside]
        detail = fragments.above(borrowed - own, take.fps, edge, found.rhythm)
        # The band next to the replaced ones overlaps them so far that sparing it would leave no detail.
        if self.spare and count < found.band:
            detail = sparing(detail, own, take.fps, found.band, edge)
        detail *= self.strength * weights[sketch.first :][inside]
        edited = sketch.written({j: sketch.turns(j)[:, inside] for j in joints}, detail, span[0], sway_added=True)
        progress(0.8)

        misses: tuple[Miss, ...] = ()
        if self.contacts:
            edited, misses = held_as_sketched(
                flat, edited, (weights > 0) & (np.arange(take.frames) >= sketch.first), ()
            )
        layer = take.free_layer_name("Texture")
        layered = on_new_layer(take, flat, edited, selection.span(take), layer)
        did = f"Textured {counted_joints(take, joints)} above {edge:g} Hz ({plural(count, 'band')})"
        result = self._result(layered, sketch, library, found, layer, did, misses)
        assert isinstance(result.resolved, Texture)
        return replace(result, resolved=replace(result.resolved, bands=count))
