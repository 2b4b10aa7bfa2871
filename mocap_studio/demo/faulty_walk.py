"""The take that the window opens on: a generated walk with three faults to mend."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from mocap_studio.demo.walk import clean_walk
from mocap_studio.maths import Array, euler, quaternions
from mocap_studio.maths.spans import falloff
from mocap_studio.model import tracks
from mocap_studio.model.annotations import Place
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import rotation_kinds
from mocap_studio.model.take import Take

__all__ = ["DEMO_FAULTS", "clean_walk", "demo_take"]

POP = Place("RightArm", 150, 152, "a pop")
FLIP = Place("LeftForeArm", 300, 371, "a gimbal flip")
JITTER = Place("LeftUpLeg", 470, 589, "jitter")
DEMO_FAULTS = (POP, FLIP, JITTER)


def demo_take() -> Take:
    take = replace(clean_walk(), name="Demo walk")
    take = _disturbed(take, POP, np.array([[14.0, 16, 13], [-22, -25, -21], [-20, -23, -18]]), "RightHand")
    length = JITTER.end - JITTER.start + 1
    noise = np.random.default_rng(2).normal(0, 0.8, (3, length))
    take = _disturbed(take, JITTER, noise * falloff(length, (12, length - 13), 12), "LeftLeg")
    return _flipped(take, FLIP)


def _disturbed(take: Take, place: Place, degrees: Array, steady: str) -> Take:
    """As in a real solve, a joint further down makes up for it, and keeps its rotation in the world."""
    (joint, below), frames = map(take.skeleton.index, (place.joint, steady)), slice(place.start, place.end + 1)
    sound = world_pose(take, np.arange(place.start, place.end + 1)).rotations[:, below]
    turned = quaternions.multiply(tracks.rotations(take, joint, frames), quaternions.exp(np.radians(degrees)))
    take = tracks.with_tracks(take, {joint: turned}, start=place.start)
    above = world_pose(take, np.arange(place.start, place.end + 1)).rotations[:, take.skeleton.parents[below]]
    return tracks.with_tracks(take, {below: quaternions.between(above, sound)}, start=place.start)


def _flipped(take: Take, place: Place) -> Take:
    joint = take.skeleton.index(place.joint)
    other = euler.twin(tracks.angles(take, joint, slice(place.start, place.end + 1)))
    kinds = rotation_kinds(take.skeleton[joint].order)
    return take.with_curves(tracks.track_curves(take, joint, kinds, other, place.start))
