"""Segments and new markers that ride on measured markers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

import numpy as np

from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, quaternions, rigid, vectors
from mocap_studio.maths.spans import runs
from mocap_studio.model.annotations import Place
from mocap_studio.model.building import free_segments
from mocap_studio.model.markers import marker_filled, marker_positions, with_markers
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.markers.naming import existing, new_name, picked
from mocap_studio.progress import Progress
from mocap_studio.wording import plural

_BENT_CM = 1.0
_ON_A_LINE = "The markers lie on one line, or three are never seen together, so they cannot tell a rotation."


def _named(take: Take, given: str, stem: str) -> str:
    taken = take.non_joint_names | set(take.skeleton.names)
    return new_name(take, given or next(name for n in count(1) if (name := f"{stem}{n if n > 1 else ''}") not in taken))


def _nearest(usable: Array, frame: int) -> int:
    frames = np.flatnonzero(usable)
    return int(frames[np.abs(frames - frame).argmin()])


def _shape(points: Array, at: int) -> tuple[Array, int]:
    """The markers' median shape (3, n, 1) about its centre, lying as on the nearest frame that shows most of them."""
    shown = np.isfinite(points[0]).sum(axis=0)
    frame = _nearest(shown == shown.max(), at)
    shape = points[..., [frame]]
    for _ in range(2):
        local = rigid.held(*rigid.fit(shape, points), points)
        known = np.isfinite(local[0]).any(axis=1)
        if known.sum() < 3:
            raise MocapError(_ON_A_LINE)
        shape = np.full(shape.shape, np.nan)
        shape[:, known, 0] = np.nanmedian(local[:, known], axis=2)
    return shape - np.nanmean(shape, axis=1, keepdims=True), frame


def _robust_fit(shape: Array, points: Array) -> tuple[Array, Array, Array]:
    """Turns, shifts and each marker's residual (n, frames). A marker that strays loses its weight."""
    weights: Array | float = 1.0
    for _ in range(4):
        turns, shifts = rigid.fit(shape, points, weights)
        residuals = vectors.length(rigid.carried(turns, shifts, shape) - points)
        weights = 1 / np.maximum(np.nan_to_num(residuals), _BENT_CM / 2)
    return turns, shifts, residuals


@dataclass(frozen=True)
class RigidBody(Operation):
    """Make a prop's segment from three or more markers.

    The segment is a new root joint with six channels. Where fewer than three markers are seen, its curves bridge the
    gap and it counts as not seen.
    """

    name = "rigid-body"
    label = "Make rigid body"
    group = "Markers"
    scope = Scope.JOINTS | Scope.MARKERS
    remembered = False
    menu_section = (3, 1)
    reframes = True

    called: str = parameter("", "The segment's name. By default Prop, with a number if that is taken.", label="Name")
    pivot: str = parameter("", "The marker at the segment's origin.", marker=True, unset="centre")
    at: int = parameter(0, "The frame on which its rotation is zero.", low=0, playhead=True, label="Level at")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        names, name = picked(take, selection, "three or more markers", 3), _named(take, self.called, "Prop")
        size = take.space.cm_per_unit
        points = marker_positions(take, names=names) * size
        shape, frame = _shape(points, self.at)
        turns, shifts, residuals = _robust_fit(shape, points)
        seen = np.isfinite(shifts[0])
        if not seen.any():
            raise MocapError(_ON_A_LINE)
        if self.pivot:
            local = rigid.held(turns, shifts, marker_positions(take, names=[existing(take, self.pivot)]) * size)
            if np.isnan(local).all():
                raise MocapError(f"{self.pivot} is never seen together with three of the markers.")
            shifts = rigid.carried(turns, shifts, np.nanmedian(local, axis=2, keepdims=True))[:, 0]
        rotations = np.full((4, take.frames), np.nan)
        rotations[:, seen] = quaternions.from_matrix(turns[..., seen])
        body, curves = free_segments([name], shifts[:, None] / size, rotations[:, None])
        skeleton = Skeleton((*take.skeleton.joints, *body.joints))
        places = [Place(name, *span, "not seen, so bridged") for span in runs(~seen)]
        worst = np.nan_to_num(residuals)
        for start, end in runs(worst.max(axis=0) > _BENT_CM):
            furthest = worst[:, start : end + 1].max(axis=1)
            places.append(Place(names[furthest.argmax()], start, end, f"{furthest.max():.1f} cm off the rigid shape"))
        summary = (
            f"{name} follows {len(names)} markers on {seen.sum():,} of {plural(take.frames, 'frame', commas=True)}. "
            f"Residual: {np.sqrt(np.nanmean(residuals**2)):.2f} cm RMS, {worst.max():.2f} cm at most."
        )
        warnings = [f"{n} is never seen with three others." for n, x in zip(names, shape[0, :, 0]) if np.isnan(x)]
        if np.nanmedian(residuals) > _BENT_CM:
            warnings.append("These markers do not keep their shape. Check that they are all on one rigid object.")
        edited = replace(take, skeleton=skeleton, curves={**take.curves, **curves})
        return Result(edited, summary, tuple(warnings), tuple(places), resolved=replace(self, called=name, at=frame))


_OFFSET = ("method", ("offset",))


@dataclass(frozen=True)
class VirtualMarker(Operation):
    """Compute a marker from the selected ones. Its samples count as filled.

    `mean` is their midpoint. `offset` takes three markers: the origin is the first, X points to the second, Y lies
    towards the third, and Z is square to both. `carry` continues a marker that was taken off or fell off: it rides on
    three or more markers as it did on the nearest frame to `at` that shows it with them.
    """

    name = "virtual-marker"
    label = "Add virtual marker"
    group = "Markers"
    scope = Scope.JOINTS | Scope.MARKERS
    remembered = False
    menu_section = (3, 3)
    reframes = True

    method: Literal["mean", "offset", "carry"] = parameter("mean", "How the marker follows from the selected ones.")
    called: str = parameter("", "Its name. By default Virtual.", label="Name", when=("method", ("mean", "offset")))
    x: float = parameter(
        0.0, "Towards the second marker.", unit="cm", low=-1e4, high=1e4, slider=(-50, 50), when=_OFFSET
    )
    y: float = parameter(
        0.0, "Towards the third marker.", unit="cm", low=-1e4, high=1e4, slider=(-50, 50), when=_OFFSET
    )
    z: float = parameter(0.0, "Out of their plane.", unit="cm", low=-1e4, high=1e4, slider=(-50, 50), when=_OFFSET)
    marker: str = parameter("", "The marker to carry.", marker=True, unset="none", when=("method", ("carry",)))
    at: int = parameter(0, "A frame that shows it.", low=0, playhead=True, label="As at", when=("method", ("carry",)))

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if self.method == "carry":
            return self._carried(take, selection)
        name = _named(take, self.called, "Virtual")
        if self.method == "mean":
            names = picked(take, selection, "two or more markers", 2)
            place = marker_positions(take, names=names).mean(axis=1)
        else:
            names = picked(take, selection, "three markers", 3, 3)
            place = self._offset(marker_positions(take, names=names) * take.space.cm_per_unit) / take.space.cm_per_unit
        if not (seen := np.isfinite(place[0])).any():
            raise MocapError(_ON_A_LINE if self.method == "offset" else "The markers are never all seen together.")
        summary = (
            f"{name} follows {len(names)} markers on {seen.sum():,} of {plural(take.frames, 'frame', commas=True)}."
        )
        return Result(with_markers(take, [name], place[:, None], seen[None]), summary)

    def _offset(self, points: Array) -> Array:
        origin, towards = points[:, 0], points[:, 2] - points[:, 0]
        x = vectors.unit(points[:, 1] - origin)
        normal = vectors.cross(x, towards)
        z = np.where(vectors.length(normal) > rigid.LEAST_WIDTH, vectors.unit(normal), np.nan)
        return origin + self.x * x + self.y * vectors.cross(z, x) + self.z * z

    def _carried(self, take: Take, selection: Selection) -> Result:
        if not self.marker:
            raise MocapError("Choose the marker to carry.")
        name, size = existing(take, self.marker), take.space.cm_per_unit
        names = [other for other in picked(take, selection, "three or more markers to carry it", 3) if other != name]
        points, own = marker_positions(take, names=names) * size, marker_positions(take, names=[name])
        turns, shifts, _ = _robust_fit(_shape(points, self.at)[0], points)
        measured = np.isfinite(own[0]) & ~marker_filled(take, names=[name])
        if not (usable := measured[0] & np.isfinite(shifts[0])).any():
            raise MocapError(f"{name} is never seen together with three of the selected markers.")
        frame = _nearest(usable, self.at)
        place = rigid.carried(turns, shifts, rigid.held(turns, shifts, own * size)[..., [frame]]) / size
        added = ~measured & np.isfinite(place[0])
        edited = with_markers(take, [name], np.where(added, place, own), ~measured)
        return Result(
            edited, f"Carried {name} from frame {frame} onto {plural(int(added.sum()), 'frame', commas=True)}."
        )
