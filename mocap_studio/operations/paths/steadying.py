"""Calms the hips over feet that stay where they are."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mocap_studio.algorithms.body import Body, body_of
from mocap_studio.algorithms.body.limb_ik import shift_within_reach
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.signals import filters
from mocap_studio.model.pose import world_pose
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.paths.base import AXES_HELP, Axes, after_opening_pose, on_axes, with_context
from mocap_studio.operations.paths.following import followed, places_beyond
from mocap_studio.operations.paths.smoothing import FILTER_PERIODS
from mocap_studio.progress import Progress, counted, part
from mocap_studio.wording import frames_text

_ROUNDS, _GIVING_SECONDS = 4, 0.04


@dataclass(frozen=True)
class SteadyHips(Operation):
    """Take the wobble out of the hips while the feet stay exactly where they are.

    Where the legs could not reach, the hips are steadied less. With several actors, select a joint of one.
    """

    name = "steady-hips"
    label = "Steady hips"
    group = "Pose"
    scope = Scope.JOINTS | Scope.RANGE | Scope.FEATHER | Scope.LAYER
    moves_pose_off_markers = True

    cutoff: float = parameter(
        3.0, "Motion faster than this is removed.", unit="Hz", low=0.05, high=500, slider=(0.5, 10)
    )
    strength: float = parameter(1.0, "How much of the smoothing is used.", low=0, high=1)
    turning: bool = parameter(False, "Smooth the turning of the hips too, and so of the upper body.")
    axes: Axes = parameter("xyz", AXES_HELP)

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        body = body_of(take, selection.joint_indices(take)[0] if selection.joints else None)
        first, last = selection.span(take)
        window = after_opening_pose(take, with_context(take, (first, last), FILTER_PERIODS / self.cutoff))
        span = max(first, window.start), last
        frames = slice(span[0], last + 1)
        inside = slice(frames.start - window.start, frames.stop - window.start)
        pose, weights = world_pose(take, window, [body.hips]), self.strength * selection.weights(take)[frames]
        smooth = partial(filters.butterworth, fps=take.fps, cutoff=self.cutoff)
        path = take.space.to_stage(pose.points[:, 0])
        wanted = on_axes(smooth(path) - path, self.axes)[:, inside] * weights
        turn = _turn(pose.rotations[:, 0], smooth, inside, weights) if self.turning else None
        if not wanted.any() and (turn is None or not turn[1:].any()):
            return Result(take, "The hips did not change.")
        shift = _within_reach(take, body, frames, wanted, turn, weights, part(progress, 0.1, 0.6))
        result = followed(take, {body.hips: shift}, span[0], selection.layer, part(progress, 0.6, 1), turn)
        name = take.skeleton.names[body.hips]
        eased = places_beyond(take, name, vectors.length(shift - wanted), span[0], "gave way {:.1f} cm")
        return replace(result, summary=f"Steadied {name} on {frames_text(*span)}.", places=(*result.places, *eased))


def _turn(rotations: Array, smooth: Callable[[Array], Array], inside: slice, weights: Array) -> Array:
    """In world axes."""
    change = quaternions.multiply(filters.on_rotations(rotations, smooth), quaternions.inverse(rotations))
    return quaternions.exp(quaternions.log(change[:, inside]) * weights)


def _within_reach(
    take: Take, body: Body, frames: slice, shift: Array, turn: Array | None, weights: Array, progress: Progress
) -> Array:
    """The hips give way early and gently: a limit met frame by frame would put a kink in their path."""

    def allowed(wanted: Array) -> Array:
        own = take.space.from_stage(wanted)
        return take.space.to_stage(shift_within_reach(take, body.hips, body.legs, frames, own, turn))

    for _ in counted(range(_ROUNDS), progress):
        missing = allowed(shift) - shift
        if np.abs(missing).max() < 1e-6:
            break
        shift = shift + 1.5 * weights * filters.gaussian(missing, _GIVING_SECONDS * take.fps)
    return allowed(shift)
