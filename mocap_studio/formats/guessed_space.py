"""The unit and up axis of a file that states neither."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import cast, get_args

import numpy as np

from mocap_studio.algorithms.space.space_change import turned_over
from mocap_studio.formats.base import ReadOptions
from mocap_studio.maths import Array
from mocap_studio.model.space import SignedAxis, Space, UpAxis
from mocap_studio.model.take import Take

_UNUSUAL = {"x": 0.4, "-x": 0.5, "-z": 0.3, "-y": 0.1}


def likeliest_up(upright: Array, habits: Mapping[SignedAxis, float]) -> SignedAxis:
    """upright: the body's own up (3, frames). habits: what speaks for an axis besides; 1 outweighs any body."""
    seen = np.nan_to_num(upright)
    axes: tuple[SignedAxis, ...] = get_args(SignedAxis)
    scores = dict(zip(axes, np.quantile(np.vstack([seen, -seen]), 0.7, axis=1)))
    return max(axes, key=lambda axis: scores[axis] + habits.get(axis, 0) - _UNUSUAL.get(axis, 0))


def in_guessed_space(
    take: Take, up: SignedAxis, cm_per_unit: float, options: ReadOptions, warn: Callable[[str], None]
) -> Take:
    """With a warning of what the user has not stated. What they have is left to the registry."""
    axis = options.axis or cast(UpAxis, up[-1])
    space = Space(axis, options.cm_per_unit or cm_per_unit)
    take, upside_down = replace(take, space=replace(space, guessed=True)), not options.up and up != axis
    if flags := [flag for flag, told in (("--in-units", options.cm_per_unit), ("--in-up", options.up)) if not told]:
        read_as = f"{space.unit_name}, {axis.upper()} down, and turned over" if upside_down else space
        warn(f"states no unit or up axis; read as {read_as} (set by {' and '.join(flags)}).")
    return turned_over(take, axis) if upside_down else take
