"""Puts markers that left their place back on the body."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.algorithms.solver.stray_markers import StrayMarker, stray_markers
from mocap_studio.maths import Array
from mocap_studio.model.annotations import Place
from mocap_studio.model.markers import marker_filled, marker_positions, with_markers
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.markers.fill_gaps import DOUBTFUL_CM, chosen_rows, trust_text
from mocap_studio.operations.markers.fix_swaps import marker_swaps, mislabelled
from mocap_studio.progress import Progress, part
from mocap_studio.wording import listed


@dataclass(frozen=True)
class MendStrays(Operation):
    """Rebuild body markers where they are far from their place for long.

    Such a marker has slipped or fallen off, or was filled badly before it came here. Its place is learnt from the
    frames on which its distances from its neighbours are steady and suit the body, even if those are the fewer.
    The new samples count as filled. Where the neighbours cannot carry the marker, it is left with a gap.
    Swapped markers are left for Fix swaps.

    A keypoint is astray, however briefly, where it leaps off its path or where no bone could reach it.
    """

    name = "mend-strays"
    label = "Mend stray markers"
    group = "Markers"
    scope = Scope.MARKERS | Scope.RANGE
    sweeping = True
    menu_section = (1, 3)

    def is_quick(self, take: Take, selection: Selection) -> bool:
        return False

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        chosen, (start, end) = {take.markers[row] for row in chosen_rows(take, selection)}, selection.span(take)
        strays = [s for s in _found(take, progress) if s.name in chosen and s.span[0] <= end and s.span[1] >= start]
        whole = [stray for stray in strays if start <= stray.span[0] and stray.span[1] <= end]
        warnings = [
            f"Left {stray.name}: it is astray on frames {stray.span[0]}–{stray.span[1]}, beyond the range."
            for stray in strays
            if stray not in whole
        ][:1]
        if not whole:
            return Result(take, "Mended nothing." if strays else "Found no stray markers.", tuple(warnings))
        for stray in whole:
            take = _mended(take, stray)
        if cut := _names([stray for stray in whole if _is_cut(stray.positions)]):
            warnings.append(f"The neighbours could not carry {cut}, so the stray samples were cut out.")
        if doubtful := _names([s for s in whole if s.error > DOUBTFUL_CM and not _is_cut(s.positions)]):
            warnings.append(f"The new samples of {doubtful} may miss by more than {DOUBTFUL_CM:g} cm.")
        summary = f"Mended {_names(whole)}, up to {centimetres(max(stray.distance for stray in whole))} astray."
        return Result(take, summary, tuple(warnings), tuple(map(_place, whole)))


def _found(take: Take, progress: Progress) -> list[StrayMarker]:
    """Swaps take long to find, so they are sought only if something is astray."""
    if not (strays := stray_markers(take, part(progress, 0, 0.3))):
        return []
    names, _, swaps = marker_swaps(take, part(progress, 0.3, 0.9))
    return stray_markers(take, part(progress, 0.9, 1), mislabelled(names, swaps)) if swaps else strays


def _mended(take: Take, stray: StrayMarker) -> Take:
    positions, filled = marker_positions(take, names=[stray.name]), marker_filled(take, names=[stray.name])
    frames = slice(stray.span[0], stray.span[1] + 1)
    positions[:, 0, frames], filled[0, frames] = stray.positions, True
    return with_markers(take, [stray.name], positions, filled)


def _is_cut(positions: Array) -> bool:
    return bool(np.isnan(positions).all())


def _names(strays: list[StrayMarker]) -> str:
    return listed(list(dict.fromkeys(stray.name for stray in strays)), 8) if strays else ""


def _place(stray: StrayMarker) -> Place:
    done = "cut" if _is_cut(stray.positions) else f"rebuilt, {trust_text(stray.error)}"
    return Place(stray.name, *stray.span, f"up to {centimetres(stray.distance)} from its place; {done}")
