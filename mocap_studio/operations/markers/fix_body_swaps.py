"""Gives rigid bodies their own motion back."""

from __future__ import annotations

from dataclasses import dataclass

from mocap_studio.algorithms.markers.body_swaps import body_swaps, unswap_bodies
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.markers.fix_swaps import swap_place, swaps_to_undo
from mocap_studio.progress import Progress
from mocap_studio.wording import plural


@dataclass(frozen=True)
class FixBodySwaps(Operation):
    """Give rigid bodies, or whole actors, their own motion back, where the tracking took one for another.

    Swaps are told by roots that leap to each other's places. The joints below a root go with it if both hierarchies
    are built alike. A swap is undone if any of its roots is selected.
    """

    name = "fix-body-swaps"
    label = "Fix swapped bodies"
    group = "Markers"
    scope = Scope.JOINTS | Scope.RANGE
    relabels_markers = True
    sweeping = True
    menu_section = (3, 2)

    def is_quick(self, take: Take, selection: Selection) -> bool:
        return False

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        chosen = {take.skeleton.names[joint] for joint in selection.joint_indices(take)}
        names, points, swaps = body_swaps(take, progress)
        whole, warnings = swaps_to_undo(swaps, names, points, chosen, selection.span(take))
        if not whole:
            return Result(take, "Mended nothing." if warnings else "Found no swapped bodies.", tuple(warnings))
        involved = len({label for swap in whole for label in swap.labels})
        summary = f"Undid {plural(len(whole), 'swap')} among {involved} bodies."
        places = tuple(swap_place(swap, names, points) for swap in whole)
        return Result(unswap_bodies(take, whole), summary, tuple(warnings), places)
