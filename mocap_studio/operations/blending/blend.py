"""Mixing takes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.algorithms.blend.feet import paced_by_feet, plant_feet
from mocap_studio.algorithms.blend.joining import left_out
from mocap_studio.algorithms.blend.mixing import mixed_contacts, with_mixed_joints
from mocap_studio.algorithms.blend.registration import SMOOTHING, Registration, register
from mocap_studio.algorithms.blend.root_paths import with_mixed_path
from mocap_studio.algorithms.blend.schedule import NO_WEIGHT, Schedule, on_mixed_timing, on_own_timing
from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.contacts import contacts_of
from mocap_studio.algorithms.markers.parenting import unparent_markers
from mocap_studio.algorithms.measure.pose_distance import FAR_APART
from mocap_studio.algorithms.root_motion.root_joints import hips_joints
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span
from mocap_studio.model import restructure
from mocap_studio.model.annotations import Place
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import retime
from mocap_studio.operations.blending.inputs import input_warnings, prepare_inputs
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.keyed_values import parse_keys
from mocap_studio.operations.core.other_take import OtherTake, needed
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress, counted, part
from mocap_studio.wording import plural


@dataclass(frozen=True)
class Blend(Operation):
    """Mix this take with others, after aligning them in time and on the floor.

    The result covers the stretch that the takes share, with their paths and tempos mixed and the feet planted. With
    joints selected only those are mixed, and this take keeps its length, timing and path: select the spine and all
    above it to put another take's upper body on these legs.
    """

    name = "blend"
    label = "Blend"
    group = "Blend"
    scope = Scope.JOINTS | Scope.RANGE | Scope.FEATHER
    remembered = False
    reframes = True

    with_: tuple[OtherTake, ...] = parameter((), "The takes to mix in.")
    weight: str = parameter(
        "0.5",
        "The other takes' share, 0 to 1: a number, or frame:value keys on this take's frames.",
        slider=(0, 1),
        curve=True,
    )
    shares: tuple[float, ...] = parameter(
        (), "How several takes divide that weight, such as 2,1. Equally if empty.", low=0, high=1e6
    )
    below: bool = parameter(False, "Mix all that hangs from the selected joints too.", label="Include children")
    align: bool = parameter(True, "Pair the takes' moments by dynamic time warping.", label="Align in time")
    offset: int = parameter(
        0,
        "The frame of this take on which the others start.",
        low=-(10**7),
        high=10**7,
        slider=(-240, 240),
        when=("align", (False,)),
        frames=True,
    )
    lock_feet: bool = parameter(True, "Keep the feet planted.")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        others = [needed(other, "with") for other in self.with_ or [None]]
        shares = self._shares(take, selection)
        takes, parents = prepare_inputs(take, others)
        mixed_in = np.flatnonzero(shares.sum(axis=0) > NO_WEIGHT)
        if not len(mixed_in):
            return Result(take, "The weight is 0, so the take stays as it is.")
        span = (int(mixed_in[0]), int(mixed_in[-1]))
        found = [
            self._registered(takes[0], other, span, part(progress, 0.4 * n / len(others), 0.4 * (n + 1) / len(others)))
            for n, other in enumerate(takes[1:])
        ]
        joints = self._joints(take, selection)
        whole = len(joints) == len(take.skeleton)
        schedule = (on_mixed_timing if whole else on_own_timing)(takes, found, shares)
        mixed = self._mixed(takes, schedule, joints, part(progress, 0.4, 0.9))
        mixed, missed = self._planted(mixed, schedule.weights, joints)
        what = f"{mixed.frames} frames" if whole else plural(len(joints), "joint")
        used = ", ".join(
            _frames_used(own, times[weights > NO_WEIGHT] * own.fps / take.fps)
            for own, times, weights in zip((take, *others), *schedule)
            if weights.max() > NO_WEIGHT
        )
        warnings = input_warnings(take, others) + left_out(others if whole else (), take)
        for other, own in zip(others, found):
            if not whole and (other.non_joint_names or other.events):
                warnings += (
                    f"Only joints are mixed in: the markers, channels and events of {other.name} are left out.",
                )
            if whole and own.distance > FAR_APART:
                warnings += (
                    f"{other.name} stays {own.distance:.0f} cm from this take, so the mix may look like neither.",
                )
            if not whole and (own.start > span[0] or own.end < span[1]):
                warnings += (f"{other.name} covers only frames {own.start}–{own.end}, and fades out beyond them.",)
        return Result(
            unparent_markers(mixed, parents),
            f"Blended {what} from {used}.",
            warnings,
            missed,
            source_frames=schedule.sources[0].round() if whole else None,
        )

    def _shares(self, take: Take, selection: Selection) -> Array:
        """(other takes, frames)."""
        keys, shares = parse_keys(self.weight, "weight"), np.array(self.shares or [1.0] * len(self.with_))
        if keys.values.min() < 0 or keys.values.max() > 1:
            raise MocapError(f"weight must lie between 0 and 1, not {self.weight}.")
        if len(shares) != len(self.with_) or not shares.any():
            raise MocapError(f"shares needs a number for each of the {len(self.with_)} other takes, not all of them 0.")
        return np.outer(shares / shares.sum(), np.clip(keys.sampled(take.frames), 0, 1) * selection.weights(take))

    def _joints(self, take: Take, selection: Selection) -> list[int]:
        """Short of the whole skeleton, the hips and what carries them are left out: they are the take's path."""
        skeleton, joints = take.skeleton, set(selection.joint_indices(take))
        if self.below:
            joints = {below for joint in joints for below in skeleton.branch(joint)}
        if len(joints) < len(skeleton):
            joints -= {joint for hips in hips_joints(take) for joint in skeleton.lineage(hips)}
        if not joints:
            raise MocapError("The hips are blended only with the whole body. Select no joints, or include children.")
        return sorted(joints)

    def _registered(self, take: Take, other: Take, span: Span, progress: Progress) -> Registration:
        if self.align:
            return register(take, other, span, True, SMOOTHING, progress)
        frames = np.arange(max(self.offset, 0), min(take.frames, other.frames + self.offset))
        if not len(frames):
            raise MocapError(f"With offset={self.offset}, {other.name} has no frames in common with {take.name}.")
        return Registration(int(frames[0]), frames - float(self.offset), 0.0)

    def _mixed(self, takes: Sequence[Take], schedule: Schedule, joints: Sequence[int], progress: Progress) -> Take:
        first, (sources, weights) = takes[0], schedule
        whole = len(joints) == len(first.skeleton)
        parts = [retime(own, times) for own, times in counted(list(zip(takes, sources)), part(progress, 0, 0.4))]
        base = restructure.mix(parts, weights) if whole else first
        mixed = with_mixed_joints(base, parts, weights, joints, part(progress, 0.4, 0.9))
        if whole:
            mixed = with_mixed_path(
                mixed, parts, weights, anchor=max(int(np.argmax(sources[0] > sources[0, 0])) - 1, 0)
            )
            lengths, contacts = [own.frames for own in takes], [contacts_of(own) for own in takes]
            mixed = replace(mixed, contacts=mixed_contacts(contacts, sources, weights, lengths, first.fps))
        return mixed

    def _planted(self, mixed: Take, weights: Array, joints: Sequence[int]) -> tuple[Take, tuple[Place, ...]]:
        legs = {joint for body in bodies(mixed) for leg in body.legs for joint in mixed.skeleton.lineage(leg.end)}
        if not self.lock_feet or legs.isdisjoint(joints):
            return mixed, ()
        if len(joints) < len(mixed.skeleton):
            return plant_feet(mixed, weights[0] < 1 - NO_WEIGHT)
        several = weights.max(axis=0) < 1 - NO_WEIGHT
        return plant_feet(paced_by_feet(mixed, several), several)


def _frames_used(take: Take, times: Array) -> str:
    return f"{take.name} {round(times[0])}–{round(times[-1])}"
