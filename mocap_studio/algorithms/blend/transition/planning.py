"""Choosing the root's path and the footsteps of a join together."""

from __future__ import annotations

from mocap_studio.algorithms.blend.transition.footsteps import plan_footsteps, walkers, with_footsteps
from mocap_studio.algorithms.blend.transition.root_path import has_pivot, with_root_path
from mocap_studio.algorithms.blend.transition.sides import Handover
from mocap_studio.model.take import Take


def carry_through(joined: Take, handover: Handover, on_foot: bool, lock_feet: bool) -> Take:
    """on_foot: the second take was placed by a foot. It gives up that place where the legs then reach better."""
    if handover.span[1] - handover.span[0] < 2:
        return joined
    pivots = on_foot and has_pivot(joined, handover)
    if not lock_feet:
        return with_root_path(joined, handover, pivots)
    paths = (with_root_path(joined, handover, held) for held in ((True, False) if pivots else (False,)))
    stepping = walkers(joined, handover)
    plans = ((take, [plan_footsteps(take, handover, body) for body in stepping]) for take in paths)
    joined, plan = min(plans, key=lambda option: sum(footsteps.cost for footsteps in option[1]))
    for footsteps in plan:
        joined = with_footsteps(joined, handover, footsteps)
    return joined
