"""An empty take, to be keyed from nothing."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from mocap_studio.algorithms.body import bodies
from mocap_studio.errors import MocapError
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.layers import Layer
from mocap_studio.model.media import Media
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import ROTATIONS, TRANSLATIONS, Channel, Skeleton
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import retime
from mocap_studio.model.timebase import Timebase, exact_rate, rate_text
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.other_take import OtherTake, needed_rig
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.skeleton.t_pose_frame import AddTPose
from mocap_studio.progress import Progress, silent

_MOST_SAMPLES = 100_000_000


def is_keyed_from_nothing(take: Take) -> bool:
    """Whether all its motion is on layers, over a pose that is held by one key a curve."""
    return bool(take.layers and take.keys) and all(len(take.keys.get(c, ())) == 1 for c in take.skeleton.channels)


def _in_pose(take: Take, pose: Literal["t", "rest", "current"], frame: int = 0) -> Take:
    """A short take without layers, whose first frame is that pose."""
    still = flatten(retime(take, np.array([frame])))
    return still if pose == "current" else AddTPose(pose).apply(still, Selection(), silent).take


def _first_keys(skeleton: Skeleton) -> Layer:
    """Without these, a joint's first pose would hold over the whole take, and there would be nothing to move from."""
    trunks = {joint for root in skeleton.roots for joint in skeleton.trunk(root)}
    channels = (
        Channel(joint.name, kind)
        for index, joint in enumerate(skeleton.joints)
        for kind in (TRANSLATIONS if joint.translates and index in trunks else ())
        + (ROTATIONS if joint.rotates else ())
    )
    return Layer("Animation", curves=dict.fromkeys(channels, Keys.of(0, 0.0)))


@dataclass(frozen=True)
class NewTake(Operation):
    """Add a take that holds one pose, to be keyed from nothing.

    Every curve has one key, on frame 0. So has its layer Animation, which takes the poses that you key.
    """

    name = "new-take"
    label = "New empty take"
    group = "Take"
    scope = Scope.NONE

    makes_takes = True
    skeleton: OtherTake | None = parameter(
        None, "The take whose skeleton it gets.", unset="current", suggested=False, rig=True
    )
    length: float = parameter(4.0, "From the first frame to the last.", unit="s", low=0, high=3600, slider=(1, 30))
    fps: float | None = parameter(
        None, "The rate; auto is that of the skeleton's take.", unit="fps", low=0.1, high=10_000, label="Rate"
    )
    pose: Literal["t", "rest", "current"] = parameter(
        "t", "A T or the rest pose, on the floor at the origin, or the pose on a frame of the skeleton's take."
    )
    at: int = parameter(0, "That frame.", low=0, playhead=True, when=("pose", ("current",)))

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        rig = needed_rig(self.skeleton, "skeleton") if self.skeleton else take
        if not len(rig.skeleton):
            raise MocapError(f"{rig.name} has no skeleton. Choose a take that has one.")
        rate = rig.timebase.rate if self.fps is None else exact_rate(self.fps)
        frames, (posed, warnings) = round(self.length * rate) + 1, self._posed(rig)
        if frames * len(posed.skeleton.channels) > _MOST_SAMPLES:
            raise MocapError(f"{frames} frames of this skeleton are too many. Choose a shorter length or a lower rate.")
        keys = {channel: Keys.of(0, posed.curves[channel][0]) for channel in posed.skeleton.channels}
        empty = Take(
            f"{rig.name}_new",
            frames,
            Timebase(rate),
            posed.skeleton,
            {channel: own.sampled(frames) for channel, own in keys.items()},
            rig.space,
            keys=keys,
            layers=(_first_keys(posed.skeleton),),
            roles=rig.roles,
            media=Media(character=rig.media.character, scenery=rig.media.scenery),
        )
        summary = f"A new take of {len(empty.skeleton)} joints and {frames} frames at {rate_text(rate)} fps."
        return Result(take, summary, warnings, pieces=(empty,))

    def _posed(self, rig: Take) -> tuple[Take, tuple[str, ...]]:
        """A take whose first frame is the pose, and warnings."""
        frame = self.at if self.pose == "current" else 0
        rig.check_frame(frame)
        if self.pose == "t" and not bodies(rig):
            return _in_pose(rig, "rest"), (f"{rig.name} has no human body, so it stands in its rest pose.",)
        return _in_pose(rig, self.pose, frame), ()
