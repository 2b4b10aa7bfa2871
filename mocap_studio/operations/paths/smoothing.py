"""Takes faults out of a path: smoothing, bridging and brushing."""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil, floor

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.signals import curve_edits, filters
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.curves.bridge import SETTLING_SECONDS, check_bridgeable, context_parameter
from mocap_studio.operations.curves.brush import LARGEST_RADIUS, blur_frames
from mocap_studio.operations.paths.base import AXES_HELP, Axes, PathOperation, after_opening_pose, on_axes, with_context

FILTER_PERIODS = 4
"""Of the cutoff, which a filter reads on either side of the range."""


@dataclass(frozen=True)
class SmoothPath(PathOperation):
    """Smooth the path of a hand, a foot or the hips through the world. The limbs follow.

    With no joint selected it smooths all five. Hands and feet keep the way that they face.
    """

    name = "smooth-path"
    label = "Smooth path"
    scope = PathOperation.scope | Scope.FEATHER
    verb = "Smoothed"
    needs_joints = False

    cutoff: float = parameter(6.0, "Motion faster than this is removed.", unit="Hz", low=0.05, high=500, slider=(1, 20))
    strength: float = parameter(1.0, "How much of the smoothing is used.", low=0, high=1)
    axes: Axes = parameter("xyz", AXES_HELP)

    def window(self, take: Take, selection: Selection) -> slice:
        return after_opening_pose(take, with_context(take, selection.span(take), FILTER_PERIODS / self.cutoff))

    def shift(self, path: Array, take: Take, selection: Selection, window: slice) -> Array:
        change = filters.butterworth(path, take.fps, self.cutoff) - path
        return on_axes(change, self.axes) * self.strength * selection.weights(take)[window]


@dataclass(frozen=True)
class BridgePath(PathOperation):
    """Replace the range of a hand's, a foot's or the hips' path by a smooth arc. The limbs follow.

    The arc meets the path on both sides in place and speed. With no joint selected it bridges all five paths.
    """

    name = "bridge-path"
    label = "Bridge path"
    verb = "Bridged"
    needs_joints = False

    context: float = context_parameter()
    axes: Axes = parameter("xyz", AXES_HELP)

    def window(self, take: Take, selection: Selection) -> slice:
        check_bridgeable(take, selection.span(take))
        return with_context(take, selection.span(take), self.context)

    def shift(self, path: Array, take: Take, selection: Selection, window: slice) -> Array:
        first, last = (frame - window.start for frame in selection.span(take))
        bridged = path.copy()
        bridged[:, first : last + 1] = curve_edits.bridge(path, (first, last), SETTLING_SECONDS * take.fps)
        return on_axes(bridged - path, self.axes)


@dataclass(frozen=True)
class BrushPath(PathOperation):
    """Smooth a path under a stroke of the brush. Where it passes again, it smooths more."""

    name = "brush-path"
    label = "Smoothing brush on a path"
    scope = Scope.JOINTS | Scope.LAYER
    by_hand = True
    verb = "Smoothed"

    dabs: tuple[float, ...] = parameter(
        (),
        "The frames that the brush touched. Dabs a quarter of the radius apart make one pass.",
        low=-1e8,
        high=1e8,
        frames=True,
    )
    radius: float = parameter(0.1, "How far each dab reaches.", unit="s", low=1e-4, high=LARGEST_RADIUS)
    strength: float = parameter(0.5, "How much one pass smooths.", low=0, high=1)
    axes: Axes = parameter("xyz", AXES_HELP)

    def window(self, take: Take, selection: Selection) -> slice:
        dabs = np.clip(self.dabs or [0], 0, take.frames - 1)
        context = curve_edits.BRUSH_CONTEXT * blur_frames(self.radius, take.fps) / take.fps
        return with_context(take, (floor(dabs.min()), ceil(dabs.max())), self.radius + context)

    def shift(self, path: Array, take: Take, selection: Selection, window: slice) -> Array:
        passes = curve_edits.stroke_passes(take.frames, np.array(self.dabs), self.radius * take.fps)[window]
        brushed = curve_edits.brushed(path, self.strength**2 * passes, blur_frames(self.radius, take.fps))
        return on_axes(brushed - path, self.axes)
