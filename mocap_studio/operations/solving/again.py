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
    roots = {_solved_root(after, one, len(cast) == 1): one for one in cast}
    changed = [root for root in after.solves if root in roots and _differs(before, after, roots[root])]
    if not changed:
        return ()
    last, actor = after.solves[changed[-1]], roots[changed[0]].name if len(changed) == 1 < len(cast) else ""
    calibration = OtherTake(last.calibration) if last.calibration else None
    solve = Solve(calibration, "markers" if last.refit_markers else "nothing", last.limits, actor)
    edited = any(channel.target in after.skeleton.indices for channel in after.changed_since(before))
    return (Alternative("Solve again, and lose these joint edits" if edited else "Solve again", solve),)


def _solved_root(take: Take, subject: Subject, alone: bool) -> str:
    """A lone performer's joints may have plain names."""
    root = joint_names(subject.name)[0]
    return joint_names("")[0] if alone and root not in take.skeleton.indices else root


def _differs(before: Take, after: Take, subject: Subject) -> bool:
    earlier = (name for one in subjects(before) if one.name == subject.name for name in one.roles)
    channels = (Channel(name, kind) for name in {*subject.roles, *earlier} for kind in POSITIONS)
    pairs = ((before.curves.get(channel, ()), after.curves.get(channel, ())) for channel in channels)
    return any(old is not new and not np.array_equal(old, new, equal_nan=True) for old, new in pairs)
