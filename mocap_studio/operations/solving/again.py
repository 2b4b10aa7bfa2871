"""The offer to solve again, once the markers are no longer those that the skeleton was fitted to."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.markers.marker_sets import Subject, subjects
from mocap_studio.algorithms.solver.takes import joint_names
from mocap_studio.model.channels import POSITIONS
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Alternative
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.solving.solve import Solve


def solve_again(before: Take, after: Take) -> tuple[Alternative, ...]:
    """For the performers whose markers differ, with the settings of their last solve."""
    cast = subjects(after)
    changed = [one.name for one in cast if _is_solved(after, one, len(cast) == 1) and _differs(before, after, one)]
    actor = changed[0] if len(changed) == 1 < len(cast) else ""
    solves = [step.parameters for step in before.history if step.operation == Solve.name]
    solves = [values for values in solves if str(values.get("actor", "")).removesuffix(":") in ("", *changed)]
    if not changed or not solves:
        return ()
    last = solves[-1]
    calibration = OtherTake(last["calibration"]) if last.get("calibration") else None
    solve = Solve(calibration, last.get("refit", "nothing"), last.get("limits", True), actor)
    edited = any(channel.target in after.skeleton.indices for channel in after.changed_since(before))
    return (Alternative("Solve again, and lose these joint edits" if edited else "Solve again", solve),)


def _is_solved(take: Take, subject: Subject, alone: bool) -> bool:
    return any(joint_names(prefix)[0] in take.skeleton.indices for prefix in (subject.name, *[""] * alone))


def _differs(before: Take, after: Take, subject: Subject) -> bool:
    earlier = (name for one in subjects(before) if one.name == subject.name for name in one.roles)
    channels = (Channel(name, kind) for name in {*subject.roles, *earlier} for kind in POSITIONS)
    pairs = ((before.curves.get(channel, ()), after.curves.get(channel, ())) for channel in channels)
    return any(old is not new and not np.array_equal(old, new, equal_nan=True) for old, new in pairs)
