"""Gives markers their own labels back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.keypoints.figure import Figure
from mocap_studio.algorithms.keypoints.recognition import keypoint_names, keypoint_sets
from mocap_studio.algorithms.keypoints.sides import find_exchanges
from mocap_studio.algorithms.markers.swaps import Move, Swap, find_swaps, sources_of
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span, runs
from mocap_studio.model.annotations import Place
from mocap_studio.model.marker_labels import is_unlabelled
from mocap_studio.model.markers import (
    marker_confidences,
    marker_filled,
    marker_positions,
    with_confidences,
    with_markers,
)
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress
from mocap_studio.wording import plural


def labelled(take: Take) -> tuple[str, ...]:
    """The markers that have a label. Where all are merely numbered, the numbers are their labels."""
    return tuple(name for name in take.markers if not is_unlabelled(name)) or take.markers


def marker_swaps(
    take: Take, progress: Progress, trusted: int | None = None
) -> tuple[tuple[str, ...], Array, list[Swap]]:
    """The labelled markers, their measured positions in centimetres, and the swaps among them."""
    names = labelled(take)
    points = marker_positions(take, names=names) * take.space.cm_per_unit
    points[:, marker_filled(take, names=names)] = np.nan
    if not (tracked := keypoint_names(take)):
        return names, points, find_swaps(points, take.fps, True, progress, trusted)
    worn = np.where(np.array([[name in tracked] for name in names]), np.nan, points)
    swaps = [] if tracked.issuperset(names) else find_swaps(worn, take.fps, True, progress, trusted)
    return names, points, sorted([*swaps, *_changed_sides(take, names)], key=lambda swap: swap.span)


def _changed_sides(take: Take, names: tuple[str, ...]) -> Iterator[Swap]:
    for figure in (Figure.of(take, keypoints) for keypoints in keypoint_sets(take)):
        rows = [names.index(marker) for marker in figure.markers]
        for part, pairs, span in find_exchanges(figure):
            moves = tuple(Move(rows[a], rows[b], span) for pair in pairs for a, b in (pair, pair[::-1]))
            yield Swap(tuple(move.label for move in moves), span, moves, part)


def mislabelled(names: Sequence[str], swaps: Sequence[Swap]) -> list[tuple[str, Span]]:
    return [(names[move.label], move.span) for swap in swaps for move in swap.moves]


def culprits(swap: Swap, points: Array) -> list[int]:
    """Its labels, with those last that are merely missing."""
    return sorted(
        swap.labels, key=lambda label: bool(np.isnan(points[0, label, swap.span[0] : swap.span[1] + 1]).all())
    )


def described(swap: Swap, names: Sequence[str], points: Array) -> str:
    if swap.part:
        return f"The left and right {swap.part} have changed sides"
    first, *others, last = (names[label] for label in culprits(swap, points))
    if others:
        return f"{', '.join([first, *others])} and {last} have one another's names"
    if np.isnan(points[0, names.index(last), swap.span[0] : swap.span[1] + 1]).all():
        return f"{first} is really {last}, which seems lost"
    return f"{first} and {last} have each other's names"


@dataclass(frozen=True)
class FixSwaps(Operation):
    """Give markers their own labels back, where the tracking took one for another.

    Swaps are told by the distances that a marker keeps from its neighbours, and by its leaps. They may begin or end
    in a gap, be there from the start, involve three markers or more, or give a lost marker's label to another.
    Samples only change labels. A swap is undone if any of its markers is selected.

    Of keypoints, the legs, arms or face are put back where left and right have changed sides. The toes and the nose
    tell which side is which, so no frame need be trusted.
    """

    name = "fix-swaps"
    label = "Fix swaps"
    group = "Markers"
    scope = Scope.MARKERS | Scope.RANGE
    sweeping = True
    menu_section = (1, 2)
    marker_toolbar = (3, "swap-horizontal")

    trusted: int | None = parameter(
        None,
        "A frame on which the labels are right. Default: a marker keeps the label that it wears longest.",
        low=0,
        unset="none",
        label="Trusted frame",
        frames=True,
    )

    def is_quick(self, take: Take, selection: Selection) -> bool:
        return False

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if not take.markers:
            raise MocapError(f"{take.name} has no markers.")
        if self.trusted is not None:
            take.check_frame(self.trusted, "trusted")
        chosen = {channel.target for channel in selection.non_joint_channels(take)}
        if chosen.isdisjoint(take.markers):
            raise MocapError("No marker is selected. Select some, or nothing for all of them.")
        names, points, swaps = marker_swaps(take, progress, self.trusted)
        whole, warnings = swaps_to_undo(swaps, names, points, chosen, selection.span(take))
        if not whole:
            return Result(take, "Mended nothing." if warnings else "Found no swaps.", tuple(warnings))
        edited, reopened = _undone(take, names, whole)
        if reopened:
            warnings.append(f"Cleared {plural(reopened, 'fill')} that led from one marker to another.")
        involved = len({label for swap in whole for label in swap.labels})
        summary = f"Undid {plural(len(whole), 'swap')} among {involved} markers."
        return Result(edited, summary, tuple(warnings), tuple(swap_place(swap, names, points) for swap in whole))


def swaps_to_undo(
    swaps: Sequence[Swap], names: Sequence[str], points: Array, chosen: set[str], span: Span
) -> tuple[list[Swap], list[str]]:
    """Those of the chosen that lie within the span, and a warning if it cuts through one."""
    first, last = span
    swaps = [s for s in swaps if s.span[0] <= last and s.span[1] >= first and chosen & {names[n] for n in s.labels}]
    whole = [swap for swap in swaps if first <= swap.span[0] and swap.span[1] <= last]
    cut = [swap_place(swap, names, points) for swap in swaps if swap not in whole]
    return whole, [f"Left a swap that the range holds only part of ({place})." for place in cut[:1]]


def swap_place(swap: Swap, names: Sequence[str], points: Array) -> Place:
    first, *others = (names[label] for label in culprits(swap, points))
    what = f"the {swap.part} changed sides" if swap.part else f"swapped with {' and '.join(others)}"
    return Place(first, *swap.span, what)


def _undone(take: Take, names: Sequence[str], swaps: list[Swap]) -> tuple[Take, int]:
    """Also the number of fills that were cleared, because they joined one marker's path to another's."""
    sources = sources_of(swaps, (len(names), take.frames))
    positions = np.take_along_axis(marker_positions(take, names=names), sources[None], axis=1)
    filled, reopened = np.take_along_axis(marker_filled(take, names=names), sources, axis=0), 0
    for row in {label for swap in swaps for label in swap.labels}:
        for first, last in runs(filled[row]):
            if np.ptp(sources[row, max(first - 1, 0) : last + 2]):
                positions[:, row, first : last + 1] = np.nan
                reopened += 1
    confidences = np.take_along_axis(marker_confidences(take, names), sources, axis=0)
    return with_confidences(with_markers(take, names, positions, filled), names, confidences), reopened
