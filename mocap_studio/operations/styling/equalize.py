"""An equalizer for motion."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.body.t_pose import opens_on_a_pose
from mocap_studio.algorithms.root_motion.root_joints import hips_joints
from mocap_studio.algorithms.root_motion.trajectory import hips_path
from mocap_studio.algorithms.synthesis.joint_limits import bent_forwards, with_feet_kept
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.signals import bands
from mocap_studio.model import tracks
from mocap_studio.model.annotations import Place
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress, counted, part
from mocap_studio.wording import plural

_BANDS = ("above 8 Hz", "4–8 Hz", "2–4 Hz", "1–2 Hz", "0.5–1 Hz", "below 0.5 Hz")
_OUT_OF_REACH_CM = 30.0
_SPINNING = np.cos(np.radians(150) / 2)
"""A joint that gets further from its mean rotation has no mean pose to swing about."""


def _gain(band: int, help: str) -> Any:
    label = _BANDS[band].replace("above", ">").replace("below", "<")
    return parameter(1.0, f"The gain of the band {_BANDS[band]}: {help}", low=0, high=5, slider=(0, 2), label=label)


def _strayed(take: Take, edited: Take) -> float:
    """Centimetres between the two paths, at most."""
    return float(vectors.length(hips_path(edited) - hips_path(take)).max()) * take.space.cm_per_unit


@dataclass(frozen=True)
class Equalize(Operation):
    """Strengthen or calm each frequency band of the motion.

    A gain of 1 leaves a band as it is, 0 removes it, and 2 doubles it. The middle bands exaggerate the action, and the
    top ones make it nervous. Knees and elbows do not bend backwards.
    """

    name = "equalize"
    label = "Equalize"
    group = "Style"
    scope = Scope.JOINTS | Scope.RANGE | Scope.FEATHER
    remembered = False

    tremor: float = _gain(0, "shiver and noise.")
    snap: float = _gain(1, "impacts and sharp stops.")
    gesture: float = _gain(2, "quick gestures and bounce.")
    stride: float = _gain(3, "the swing of a run or a brisk walk.")
    sway: float = _gain(4, "the swing of a slow walk, and shifts of weight.")
    posture: float = _gain(5, "slow changes of pose, about the mean pose.")
    high_pass: float = parameter(
        0.0,
        "Drift slower than this is removed, and the mean pose kept. 0 is off.",
        unit="Hz",
        low=0,
        slider=(0, 1),
        label="High-pass",
    )
    travel: bool = parameter(False, "Also change the root's path and its slow turns.", label="Include travel")
    lock_feet: bool = parameter(True, "Keep planted feet where they are.")

    @property
    def gains(self) -> tuple[float, ...]:
        return self.tremor, self.snap, self.gesture, self.stride, self.sway, self.posture

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if self.high_pass >= take.fps / 2:
            raise MocapError(f"high-pass must be below {take.fps / 2:g} Hz, half the rate of {take.name}.")
        joints, weights = selection.joint_indices(take), selection.weights(take)
        if set(self.gains) == {1} and not self.high_pass:
            return Result(take, "All gains are 1, so nothing changed. Move a band's slider.")
        first = int(opens_on_a_pose(take))
        weights[:first] = 0
        curves = self._curves(take, joints, weights, first, part(progress, 0, 0.6)) if weights.any() else {}
        edited = take.with_curves(curves)
        if edited is take:
            return Result(take, "The selected joints do not move in those bands, so nothing changed.")
        changed = {take.skeleton.index(c.target) for c in edited.changed_since(take)}
        missed: tuple[Place, ...] = ()
        if self.lock_feet and self.travel and _strayed(take, edited) > _OUT_OF_REACH_CM:
            warning = "The path changed too much for the feet to stay where they were. Use Lock feet if they slide."
            return Result(edited, self._summary(len(changed)), (warning,))
        if self.lock_feet:
            edited, missed = with_feet_kept(take, edited, changed, weights > 0, lower_hips=self.travel)
        return Result(edited, self._summary(len(changed)), places=missed)

    def _curves(
        self, take: Take, joints: list[int], weights: Array, first: int, progress: Progress
    ) -> dict[Channel, Array]:
        skeleton, seen, curves = take.skeleton, slice(first, None), dict[Channel, Array]()
        carrying = set() if self.travel else {j for hips in hips_joints(take) for j in skeleton.lineage(hips)}
        hinges = {limb.lower: limb for body in bodies(take) for limb in body.limbs}
        start, end = np.flatnonzero(weights)[[0, -1]].tolist()
        weights, inside = weights[seen], slice(start - first, end + 1 - first)
        for joint in counted(joints, progress):
            if np.ptp(tracks.angles(take, joint, seen), axis=1).any():
                before = tracks.rotations(take, joint, seen)
                after = self._turned(before, weights, take.fps, joint in carrying)
                if joint in hinges:
                    after = bent_forwards(take, hinges[joint], before, after)
                curves |= tracks.rotation_curves(take, joint, after[:, inside], start)
            for kind in () if joint in carrying else skeleton[joint].channels:
                channel = Channel(skeleton.names[joint], kind)
                if kind[0] == "t" and np.ptp(values := take.curves[channel][seen]):
                    moved = values + self._change(values, weights, take.fps)
                    curves |= tracks.track_curves(take, joint, [kind], moved[None, inside], start)
        return curves

    def _turned(self, rotations: Array, weights: Array, fps: float, keep_facing: bool) -> Array:
        rotations = quaternions.continuous(rotations)
        mean = vectors.unit(rotations.mean(axis=1, keepdims=True))
        about = quaternions.between(mean, rotations)
        if about[0].min() > _SPINNING and not keep_facing:
            swings = quaternions.log(about)
            return quaternions.multiply(mean, quaternions.exp(swings + self._change(swings, weights, fps)))
        turns = quaternions.steps(rotations)
        path = np.cumsum(np.pad(turns, ((0, 0), (1, 0))), axis=1)
        change = bands.weighted(path, fps, [*(gain - 1 for gain in self.gains[:-1]), 0])
        return quaternions.multiply(rotations, quaternions.exp(change * weights))

    def _change(self, signal: Array, weights: Array, fps: float) -> Array:
        """The mean pose is that of the range."""
        shares = weights / weights.sum()
        signal = signal - (signal @ shares)[..., None]
        wanted = bands.weighted(signal, fps, self.gains)
        if self.high_pass:
            wanted = wanted - bands.below(wanted, fps, self.high_pass)
            wanted -= (wanted @ shares)[..., None]
        return (wanted - signal) * weights

    def _summary(self, joints: int) -> str:
        done = [f"{band} × {gain:g}" for band, gain in zip(_BANDS, self.gains) if gain != 1]
        if self.high_pass:
            done.append(f"drift below {self.high_pass:g} Hz removed")
        return f"Equalized {plural(joints, 'joint')}: {', '.join(done)}."
