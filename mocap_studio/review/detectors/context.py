"""What the detectors share: where the body is, and how much a fault would show."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from mocap_studio.algorithms.body import Body, bodies
from mocap_studio.algorithms.cleanup.despiking import near, put_back
from mocap_studio.algorithms.cleanup.faults import Fault, Repair
from mocap_studio.algorithms.cleanup.roughness import Roughness
from mocap_studio.algorithms.cleanup.sound_paths import hold_sound_paths
from mocap_studio.algorithms.markers.swaps import Swap
from mocap_studio.algorithms.motion.actor import Actor
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.passages import Passage, motions, passages
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span, around, extended
from mocap_studio.model.pose import world_pose
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.cleanup.auto_clean import AutoClean
from mocap_studio.operations.cleanup.despike import Despike
from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.core.parameters import parameters_of
from mocap_studio.progress import Progress, counted, silent
from mocap_studio.review.findings import Severity

_DIGIT_SHARE = 0.1
_MARGIN_SECONDS = 0.1


def graded(amount: float, warning: float, error: float) -> Severity:
    return "error" if amount >= error else "warning" if amount >= warning else "note"


class DetectionContext:
    """Detectors run from cause to effect. Each claims the frames that it explains, and later ones pass those by."""

    def __init__(self, take: Take) -> None:
        self.take = take
        self.progress: Progress = silent
        self.names = take.skeleton.names
        self.claimed = {name: np.zeros(take.frames, bool) for name in (*self.names, *take.markers)}
        self.shakes = {name: np.zeros(take.frames, np.float32) for name in self.names}
        """Centimetres of known jitter at or above each joint."""
        self.swaps: list[Swap] = []
        """Among the labelled markers, once they have been sought."""

    def claim(self, names: Iterable[str], span: Span) -> None:
        for name in names:
            self.claimed[name][around(span)] = True

    def shaken(self, names: Iterable[str], span: Span, cm: float) -> None:
        for name in names:
            np.maximum(self.shakes[name][around(span)], cm, out=self.shakes[name][around(span)])

    def explains(self, name: str, span: Span) -> bool:
        """Whether a claim touches these frames, or the one on either side."""
        return bool(self.claimed[name][around((span[0] - 1, span[1] + 1))].any())

    def sound(self, joint: int) -> Array:
        """A mask of the frames on which no known fault moves a joint."""
        claims = [self.claimed[self.names[above]] for above in self.take.skeleton.lineage(joint)]
        return ~np.any([*claims, self.shakes[self.names[joint]] > 0], axis=0)

    def is_explained(self, motion: Motion, joint: int, span: Span) -> bool:
        """Whether known faults of an actor's joint cover most of these frames of its motion."""
        return bool(self.claimed[motion.actor.names[joint]][around(in_take(motion, span))].mean() >= 0.5)

    def selection(self, names: Iterable[str], span: Span, margin: float = 0.0) -> Selection:
        """margin: seconds more on either side."""
        start, end = extended(span, round(margin * self.take.fps), self.take.frames)
        return Selection(tuple(names), start=start, end=end)

    def branch(self, joint: int) -> list[str]:
        return [self.names[below] for below in self.take.skeleton.branch(joint)]

    def body(self, joint: int) -> Body | None:
        root = self.take.skeleton.lineage(joint)[0]
        return next((body for body in bodies(self.take) if body.root == root), None)

    def is_digit(self, joint: int) -> bool:
        limb = body.limb_of(joint) if (body := self.body(joint)) else None
        return limb is not None and joint in (*limb.digits, limb.toe)

    @cached_property
    def points(self) -> Array:
        """(3, points, frames) in centimetres, with Y up."""
        return self.take.space.to_stage(world_pose(self.take).points)

    @cached_property
    def captured(self) -> list[Motion]:
        """Of each actor, without the layers."""
        return list(motions(self.take))

    @cached_property
    def bodies(self) -> list[Motion]:
        """Of each humanoid, as it plays."""
        return [
            one for one in (motions(self.take, played=True) if self.take.playing else self.captured) if one.actor.body
        ]

    @cached_property
    def passages(self) -> list[Passage]:
        return [passage for motion in self.captured for passage in passages(self.take, motion)]

    @cached_property
    def put_back(self) -> list[Repair]:
        """For each passage, what Despike would do to it before it smooths anything."""
        repairs = []
        for motion, region, _ in counted(self.passages, self.progress):
            repair = put_back(motion, region)
            repairs.append(replace(repair, motion=hold_sound_paths(motion, repair.motion, region)))
        return repairs

    @cached_property
    def roughness(self) -> list[Roughness]:
        """For each passage, what is left after that."""
        return [Roughness(repair.motion, passage.region) for passage, repair in zip(self.passages, self.put_back)]

    def repair_of(self, passage: int, operation: Operation, faults: list[Fault]) -> tuple[Operation, Selection]:
        """For faults of a passage. What shows only once other pops are out is mended together with those."""
        motion, mended = self.passages[passage].motion, self.put_back[passage].mended
        in_line = motion.actor.carries | motion.actor.carries.T
        others = [
            other
            for other in mended
            if other not in faults
            and any(in_line[one.joint, other.joint] and near(one.span, [other.changed], 2) for one in faults)
        ]
        if others and not isinstance(operation, Despike):
            repairs = (one.name for one in parameters_of(AutoClean) if one.kind is bool)
            switches: dict[str, Any] = {name: name in ("pops", "jitter", "noise") for name in repairs}
            operation = AutoClean(**switches)
        ends = [frame for one in (*faults, *others) for frame in (*one.span, *one.changed)]
        names = dict.fromkeys(motion.actor.names[one.joint] for one in (*faults, *others))
        return operation, self.selection(names, in_take(motion, (min(ends), max(ends))), _MARGIN_SECONDS)


def in_take(motion: Motion, span: Span) -> Span:
    return motion.start + span[0], motion.start + span[1]


def severity_on(actor: Actor, joint: int, cm: float, warning: float, error: float) -> Severity:
    """Of a fault that moves the body this far. The limits are for an adult; fingers and toes draw the eye less."""
    return graded(cm / actor.stature * (_DIGIT_SHARE if actor.weights[joint] < 1 else 1), warning, error)
