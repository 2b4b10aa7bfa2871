"""What the edits of a path share: read the path, reshape it, and let the body follow."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from mocap_studio.algorithms.body.t_pose import opens_on_a_pose
from mocap_studio.algorithms.measure.paths import stage_paths
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.paths.following import chosen_handles, followed
from mocap_studio.progress import Progress, part
from mocap_studio.wording import frames_text

Axes = Literal["xyz", "xz", "xy", "yz", "x", "y", "z"]
AXES_HELP = "The world axes that may change. Y is up, so xz is along the floor."
_QUICK_FRAMES = 2500
"""Of one limb, which can be solved between two moves of the mouse."""


def on_axes(shift: Array, axes: Axes) -> Array:
    return shift * np.array([[axis in axes] for axis in "xyz"])


def with_context(take: Take, span: Span, seconds: float) -> slice:
    frames = max(3, round(seconds * take.fps))
    return slice(max(span[0] - frames, 0), min(span[1] + frames + 1, take.frames))


def after_opening_pose(take: Take, window: slice) -> slice:
    """Less a first frame of T-pose, which a filter would smear into the motion."""
    return slice(1, window.stop) if window.start == 0 and opens_on_a_pose(take) else window


@dataclass(frozen=True)
class PathOperation(Operation):
    group = "Pose"
    scope = Scope.JOINTS | Scope.RANGE | Scope.LAYER
    moves_pose_off_markers = True
    verb: ClassVar[str]
    needs_joints: ClassVar[bool] = True
    """Otherwise no selection means the hips, hands and feet."""

    @abstractmethod
    def window(self, take: Take, selection: Selection) -> slice:
        """The frames that it reads."""

    @abstractmethod
    def shift(self, path: Array, take: Take, selection: Selection, window: slice) -> Array:
        """What to add to the window's part of a path, (3, frames) on the stage. Frames with zero are left alone."""

    def is_quick(self, take: Take, selection: Selection) -> bool:
        """On a layer it is not, as keys must be fitted."""
        window = self.window(take, selection)
        return not selection.layer and (window.stop - window.start) * max(len(selection.joints), 1) <= _QUICK_FRAMES

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        joints, warnings = chosen_handles(take, selection, self.needs_joints)
        window = self.window(take, selection)
        paths = stage_paths(take, joints, window, part(progress, 0, 0.2))
        shifts = np.array([self.shift(paths[:, row], take, selection, window) for row in range(len(joints))])
        touched = np.flatnonzero(np.abs(shifts).max(axis=(0, 1)) > 1e-9)
        if not len(touched):
            return Result(take, "No path changed.", warnings)
        span = window.start + int(touched[0]), window.start + int(touched[-1])
        shifts = shifts[..., touched[0] : touched[-1] + 1]
        result = followed(take, dict(zip(joints, shifts)), span[0], selection.layer, part(progress, 0.2, 1))
        what = f"the path of {take.skeleton.names[joints[0]]}" if len(joints) == 1 else f"{len(joints)} paths"
        summary = f"{self.verb} {what} on {frames_text(*span)}."
        return Result(result.take, summary, (*warnings, *result.warnings), result.places)
