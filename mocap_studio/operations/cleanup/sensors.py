"""Faults of a suit's single sensors."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.body import body_of
from mocap_studio.algorithms.body.mirroring import mirror_motion
from mocap_studio.algorithms.drift.dead_limbs import dead_limbs, half_stride
from mocap_studio.algorithms.drift.sensors import drift_rates, sensor_drifts, without_drift
from mocap_studio.algorithms.motion.motion import Motion, write_motion
from mocap_studio.algorithms.motion.passages import motions, passages
from mocap_studio.model import tracks
from mocap_studio.model.annotations import Place
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress, counted
from mocap_studio.wording import all_of


def longest_passage(take: Take, motion: Motion) -> Motion:
    """Without a T-pose at either end, which would pass for movement."""
    return max((piece for piece, *_ in passages(take, motion)), key=lambda piece: piece.frames, default=motion)


@dataclass(frozen=True)
class FixSensors(Operation):
    """Turn back a sensor whose heading drifts against its neighbours', and give motion to a limb that has none.

    A dead limb gets its twin's motion as in a mirror, half a stride later in a walk or run. That is invented, so look
    at it. Selected joints say which actors.
    """

    name = "fix-sensors"
    label = "Fix sensors"
    group = "Clean"
    scope = Scope.JOINTS
    sweeping = True
    moves_pose_off_markers = True

    drift: bool = parameter(True, "Of the trunk, the head and the legs.", label="Drifting sensors")
    dead_limbs: bool = parameter(True, "An arm or leg that never moves while the other does.")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        body_of(take)
        edited, places, warnings = take, [], []
        for whole in counted([one for one in motions(take, selection) if one.actor.body], progress):
            motion, names = longest_passage(take, whole), whole.actor.names
            span = motion.start, motion.start + motion.frames - 1
            drifts = drift_rates(motion) if self.drift else {}
            if found := list(sensor_drifts(motion, drifts)):
                edited = write_motion(edited, motion, without_drift(motion, drifts))
                places += [Place(names[one.joint], *span, f"sensor drift of {one.degrees:.0f}°") for one in found]
            for limb in dead_limbs(motion) if self.dead_limbs else ():
                edited = _like_its_twin(edited, motion, limb.upper, half_stride(motion, limb))
                places.append(Place(names[limb.upper], *span, "a dead limb"))
                warnings.append(f"{names[limb.upper]} never moved. Its motion is invented from the other side's.")
        if not places:
            return Result(take, "Found no sensor that drifts, and no dead limb.")
        told = all_of(f"{place.text} at {place.joint}" for place in places)
        return Result(edited, f"Mended {told}.", tuple(warnings), tuple(places))


def _like_its_twin(take: Take, motion: Motion, top: int, delay: int) -> Take:
    actor = motion.actor
    assert actor.body
    frames = np.arange(motion.frames) - delay
    frames = motion.start + np.where(frames < 0, frames + 2 * delay, frames)
    turned = mirror_motion(flatten(take), actor.body, frames)[0]
    limb = [joint for joint in take.skeleton.branch(actor.joints[top]) if joint in turned]
    return tracks.with_tracks(take, {joint: turned[joint] for joint in limb}, start=motion.start)
