"""Inventing the joints that were not keyed, or were lost."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.contacts.foot_lock import Miss
from mocap_studio.algorithms.root_motion.root_joints import hips_joints
from mocap_studio.algorithms.synthesis.consensus import agreed
from mocap_studio.algorithms.synthesis.contacts import foot_points, held_as_sketched, plant_feet, resting
from mocap_studio.algorithms.synthesis.fragment_paths import Path, joined, lead_from
from mocap_studio.algorithms.synthesis.fragments import local_mean
from mocap_studio.algorithms.synthesis.library import Library
from mocap_studio.algorithms.synthesis.matching import Demands
from mocap_studio.algorithms.synthesis.signals import Signals, above_hips, moves
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, quaternions
from mocap_studio.model import layer_evaluation, tracks
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Result, Scope
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.styling.texturing_base import (
    Borrowing,
    counted_joints,
    on_new_layer,
    signal_span,
    sketch_of,
)
from mocap_studio.progress import Progress, part

_LOCK_FEATHER_SECONDS, _POSTURE_SECONDS = 0.25, 0.7
_LEAST_POSE = np.radians(0.01)


@dataclass(frozen=True)
class Synthesize(Borrowing):
    """Invent the joints that were not keyed, or the selected ones, from captures that move alike.

    The joints that do move are cut into fragments and matched with the sources, whose other joints then play on a new
    layer. To repair a lost limb, select its joints and the range: the rest of the take is the source unless another is
    chosen, and both ends are joined smoothly.
    """

    name = "synthesize"
    label = "Synthesize joints"
    scope = Scope.JOINTS | Scope.RANGE
    reframes = True

    source: tuple[OtherTake, ...] = parameter(
        (),
        "The captures to take the motion from. Without any, this take outside the range.",
        unset="the rest of this take",
        suggested=False,
    )
    adapt: bool = parameter(
        True,
        "Swing more where the sketch is brisker than the source, and less where it is calmer, by up to 40%.",
        label="Follow the sketch's vigour",
    )
    contacts: bool = parameter(
        True,
        "Match only steps that fall as the sketch's do, keep its hands and feet in place during their contacts, and "
        "plant the feet of invented legs.",
        label="Keep contacts",
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if not (self.source or selection.has_range):
            raise MocapError(
                "Choose a capture as the source (source=PATH). To repair a limb from the rest of this take, select its "
                "joints and the range."
            )
        sketch = sketch_of(take)
        start, end = signal_span(sketch, selection)
        library = self._library(sketch, selection.span(take) if selection.has_range else None)
        joints = _wanted(take, sketch, library, selection)
        centres = library.centres(joints)
        own, poses = sketch.poses(centres), library.read(lambda signals: signals.poses(centres))

        # The path takes in the sound frame on each side of the range, and is bent to meet it.
        first, last = max(start - 1, 0), min(end + 1, sketch.frames - 1)
        ends = (own[:, first] if first < start else None, own[:, last] if last > end else None)
        demands = Demands(poses, ends)
        found = self._found(sketch, library, (first, last), demands, joints, self.contacts, part(progress, 0.1, 0.6))
        # Later paths are wanted for what sets them apart, which a mean would take away.
        rows = (agreed if found.number == 1 else joined)(poses, found.path, take.fps)
        if self.adapt:
            rows += (found.vigour - 1) * (rows - local_mean(rows, _POSTURE_SECONDS * take.fps))
        if first < start:
            lead_from(rows, own[:, first], own[:, first] - own[:, max(first - 1, 0)], take.fps)
        if last > end:
            lead_from(rows[:, ::-1], own[:, last], own[:, last] - own[:, min(last + 1, sketch.frames - 1)], take.fps)
        edited = sketch.written(centres, rows[:, start - first : end - first + 1], start)
        progress(0.8)

        misses: tuple[Miss, ...] = ()
        if self.contacts:
            weights = replace(selection, feather=_LOCK_FEATHER_SECONDS).weights(take)
            weights[: sketch.first] = 0
            edited, misses = held_as_sketched(sketch.take, edited, weights > 0, joints)
            edited, unreached = _with_feet_planted(edited, sketch, library, found.path, joints, weights)
            misses += unreached
        layer = take.free_layer_name("Synthesis")
        layered = on_new_layer(take, sketch.take, edited, selection.span(take), layer)
        result = self._result(
            layered, sketch, library, found, layer, f"Synthesized {counted_joints(take, joints)}", misses
        )
        return replace(result, warnings=(*_lone_joint_warning(take, selection), *result.warnings))


def _lone_joint_warning(take: Take, selection: Selection) -> tuple[str, ...]:
    """The joint that was posed last is still selected when the sketch is done."""
    joints = selection.joint_indices(take)
    if selection.has_range or len(joints) != 1:
        return ()
    name = take.skeleton.names[joints[0]]
    keyed = any(len(keys) > 1 for layer in take.layers for c, keys in layer.curves.items() if c.target == name)
    if not (keyed or _is_posed(take, joints[0])):
        return ()
    return (f"Only {name} is selected, and its keys are overridden. Select nothing to get the unkeyed joints.",)


def _wanted(take: Take, sketch: Signals, library: Library, selection: Selection) -> list[int]:
    """The selected joints; or else those that only the sources move, apart from the hips and what a layer poses."""
    carrying = above_hips(sketch.take)
    joints = [joint for joint in selection.joint_indices(take) if joint not in carrying]
    if not selection.joints:
        posed = {joint for joint in joints if _is_posed(take, joint)}
        joints = [
            joint
            for joint in sorted(set(joints) - posed - set(hips_joints(sketch.take)))
            if not moves(sketch.take, joint, sketch.first)
            and any(moves(source.signals.take, joint, source.signals.first) for source in library.sources)
        ]
    if not joints:
        raise MocapError(f"{take.name} has no unkeyed joint that the source moves. Select the joints to synthesize.")
    return joints


def _is_posed(take: Take, joint: int) -> bool:
    """Whether layers turn it. Keys alone do not tell, as a new take has one on every curve."""
    played, captured = (read(take, joint, slice(1)) for read in (layer_evaluation.local_rotations, tracks.rotations))
    return bool(quaternions.angle(played, captured)[0] > _LEAST_POSE)


def _with_feet_planted(
    edited: Take, sketch: Signals, library: Library, path: Path, joints: Sequence[int], weights: Array
) -> tuple[Take, tuple[Miss, ...]]:
    """An invented leg's foot rests where it did in the fragments."""
    legs = [leg for body in bodies(edited) for leg in body.legs if {leg.upper, leg.lower, leg.end} <= set(joints)]
    if not legs:
        return edited, ()
    points = foot_points(edited, legs)
    theirs = library.read(lambda signals: resting(signals.take, points)[:, signals.first :])
    rests = np.zeros((len(points), edited.frames), bool)
    for run in path.runs:
        rests[:, run.cuts[0] + sketch.first : run.cuts[-1] + sketch.first + 1] = theirs[
            :, run.times.round().astype(int)
        ]
    return plant_feet(edited, points, rests, weights)
