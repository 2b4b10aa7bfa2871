"""Swapping, cutting, renaming, merging and deleting trajectories."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, vectors
from mocap_studio.maths.spans import Span, runs
from mocap_studio.model import restructure
from mocap_studio.model.annotations import Place
from mocap_studio.model.channels import POSITIONS
from mocap_studio.model.marker_labels import fragment_name, is_unlabelled
from mocap_studio.model.markers import (
    marker_confidences,
    marker_filled,
    marker_positions,
    with_confidences,
    with_markers,
    without_markers,
)
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.markers.naming import existing, new_name, picked
from mocap_studio.progress import Progress
from mocap_studio.wording import plural

_SAME_CM = 1.0
"""Two samples this near are one marker, reconstructed twice."""


def _range_or_onward(take: Take, selection: Selection, at: int) -> Span:
    if not selection.has_range:
        take.check_frame(at)
    return selection.span(take) if selection.has_range else (at, take.frames - 1)


@dataclass(frozen=True)
class SwapMarkers(Operation):
    """Exchange two markers' samples over the range, or with no range from the playhead on."""

    name = "swap-markers"
    label = "Swap two markers"
    group = "Markers"
    scope = Scope.JOINTS | Scope.MARKERS | Scope.RANGE
    shortcut = "Shift+S"
    menu_section = (2, 1)

    at: int = parameter(0, "With no range, the first frame to swap.", low=0, playhead=True, label="From")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        names = picked(take, selection, "two markers", 2, 2)
        start, end = _range_or_onward(take, selection, self.at)
        positions, filled = marker_positions(take, names=names), marker_filled(take, names=names)
        confidences = marker_confidences(take, names)
        for table in (positions, filled, confidences):
            table[..., start : end + 1] = table[..., ::-1, start : end + 1].copy()
        summary = f"Swapped {names[0]} and {names[1]} on frames {start}–{end}."
        return Result(with_confidences(with_markers(take, names, positions, filled), names, confidences), summary)


@dataclass(frozen=True)
class CutMarkers(Operation):
    """Take the range out of the selected markers, or with no range all from the playhead on.

    That leaves a gap. With `split`, the samples become an unlabelled fragment, to merge or label afterwards.
    """

    name = "cut-markers"
    label = "Cut markers"
    group = "Markers"
    scope = Scope.JOINTS | Scope.MARKERS | Scope.RANGE
    shortcut = "Shift+U"
    menu_section = (2, 2)

    split: bool = parameter(False, "Keep the samples as a new unlabelled fragment.", label="Split off")
    at: int = parameter(0, "With no range, the first frame to cut.", low=0, playhead=True, label="From")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        names = picked(take, selection, "the markers to cut")
        start, end = _range_or_onward(take, selection, self.at)
        positions, filled = marker_positions(take, names=names), marker_filled(take, names=names)
        inside = np.zeros(filled.shape, bool)
        inside[:, start : end + 1] = np.isfinite(positions[0, :, start : end + 1])
        if not inside.any():
            return Result(take, f"There are no samples to cut on frames {start}–{end}.")
        edited, places = with_markers(take, names, np.where(inside, np.nan, positions), filled), []
        for row in np.flatnonzero(inside.any(axis=1) & self.split):
            fragment = fragment_name(edited.non_joint_names)
            edited = with_markers(edited, [fragment], np.where(inside[row], positions[:, [row]], np.nan), filled[[row]])
            places.append(Place(fragment, start, end, f"split off {names[row]}"))
        samples = plural(int(inside.sum()), "sample", commas=True)
        what = f"{samples} of {plural(int(inside.any(axis=1).sum()), 'marker', commas=True)}"
        summary = f"{'Split off' if self.split else 'Removed'} {what} on frames {start}–{end}."
        return Result(edited, summary, places=tuple(places))


@dataclass(frozen=True)
class RenameMarker(Operation):
    """Give the selected marker a new name. That is also how a fragment is labelled by hand."""

    name = "rename-marker"
    label = "Rename marker"
    group = "Markers"
    scope = Scope.JOINTS | Scope.MARKERS
    shortcut = "Shift+R"
    remembered = False
    menu_section = (2, 3)
    reframes = True

    to: str = parameter("", "The new name.")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        (old,) = picked(take, selection, "one marker", 1, 1)
        if self.to.strip() in ("", old):
            return Result(take, f"Give {old} a new name.")
        new = new_name(take, self.to, "Merge markers joins two trajectories.")
        return Result(restructure.rename(take, markers={old: new}), f"{old} is now {new}.")


@dataclass(frozen=True)
class MergeMarkers(Operation):
    """Join the selected fragments into one marker.

    A measured sample always replaces a filled one. Where two were measured on one frame, over 1 cm apart, `overlap`
    decides. The samples that lose stay behind in the fragment.
    """

    name = "merge-markers"
    label = "Merge markers"
    group = "Markers"
    scope = Scope.JOINTS | Scope.MARKERS | Scope.RANGE
    shortcut = "Shift+J"
    remembered = False
    menu_section = (2, 4)

    into: str = parameter("", "The marker that stays. By default the labelled one, or the first.", marker=True)
    overlap: Literal["refuse", "keep", "replace"] = parameter(
        "refuse", "Where both were measured: refuse, keep the marker's samples, or replace them with the fragment's."
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        names = picked(take, selection, "the markers to merge", 1 if self.into else 2)
        into = existing(take, self.into) if self.into else min(names, key=is_unlabelled)
        names = [into, *(name for name in names if name != into)]
        if len(names) < 2:
            raise MocapError(f"Select a fragment to merge into {into}.")
        positions, filled = marker_positions(take, names=names), marker_filled(take, names=names)
        inside, places, samples = np.zeros(take.frames, bool), list[Place](), 0
        inside[selection.frames(take)] = True
        for row, name in enumerate(names[1:], 1):
            given, seen = inside & np.isfinite(positions[0, row]), np.isfinite(positions[0, 0])
            apart = vectors.length(positions[:, row] - positions[:, 0]) * take.space.cm_per_unit
            clash = given & (apart > _SAME_CM) & ~filled[0] & ~filled[row]
            if clash.any() and self.overlap == "refuse":
                raise MocapError(_overlap_text(into, name, clash, apart))
            taken = given & (~seen | (filled[0] & ~filled[row]) | (clash & (self.overlap == "replace")))
            losers = np.where(taken, positions[:, 0], positions[:, row])
            positions[:, 0, taken], filled[0, taken] = positions[:, row, taken], filled[row, taken]
            positions[:, row, given] = np.where(clash, losers, np.nan)[:, given]
            places += [Place(name, *span, f"holds the samples that {into} has no room for") for span in runs(clash)]
            samples += int(taken.sum())
        empty = [name for name, row in zip(names[1:], positions[0, 1:]) if np.isnan(row).all()]
        edited = with_markers(take, names, positions, filled)
        if empty:
            role = next(({into: take.marker_roles[name]} for name in empty if take.marker_roles.get(name)), {})
            edited = without_markers(replace(edited, marker_roles={**role, **take.marker_roles}), empty)
        what = names[1] if len(names) == 2 else plural(len(names) - 1, "fragment", commas=True)
        return Result(
            edited, f"Merged {plural(samples, 'sample', commas=True)} of {what} into {into}.", places=tuple(places)
        )


def _overlap_text(into: str, name: str, clash: Array, apart: Array) -> str:
    frames = plural(int(clash.sum()), "frame", commas=True)
    return (
        f"{into} and {name} were both measured on {frames} from frame {clash.argmax()}, "
        f"up to {apart[clash].max():.1f} cm apart. Set overlap to keep or replace, or cut one of them first."
    )


@dataclass(frozen=True)
class DeleteMarkers(Operation):
    """Delete the selected markers, all the unlabelled ones, or those that were never seen."""

    name = "delete-markers"
    label = "Delete markers"
    group = "Markers"
    scope = Scope.JOINTS | Scope.MARKERS
    remembered = False
    menu_section = (2, 5)

    which: Literal["selected", "unlabelled", "empty"] = parameter("selected", "The markers to delete.")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if self.which == "selected":
            names = picked(take, selection, "the markers to delete")
        elif self.which == "unlabelled":
            names = list(filter(is_unlabelled, take.markers))
        else:
            names = [name for name in take.markers if np.isnan(take.curves[Channel(name, POSITIONS[0])]).all()]
        if not names:
            return Result(take, f"{take.name} has no {self.which} markers.")
        edited = without_markers(take, names)
        if not edited.markers and not edited.scalars and not len(take.skeleton):
            raise MocapError(f"That would delete every marker of {take.name}, and leave nothing.")
        return Result(
            edited, f"Deleted {', '.join(names) if len(names) < 5 else plural(len(names), 'marker', commas=True)}."
        )
