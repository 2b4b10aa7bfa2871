"""A path that is drawn through places that the user knows."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from mocap_studio.maths import Array, vectors
from mocap_studio.maths.signals import filters

_SWAY_SECONDS, _STANDING_CM = 0.3, 1.0


def shares_of_the_way(path: Array, fps: float) -> Array:
    """(frames), rising. An error grows with the ground covered, and a body that stands must not be made to slide."""
    steps = vectors.length(np.diff(filters.gaussian(path[::2], _SWAY_SECONDS * fps)))
    return np.r_[0, (steps + _STANDING_CM / fps).cumsum()]


def through(path: Array, places: Mapping[int, Array], fps: float) -> Array:
    """The shift (3, frames) of a path on the stage. places: x and z, by frame. With none on it, the start stays."""
    errors = {0: np.zeros(2)} | {frame: place - path[::2, frame] for frame, place in places.items()}
    frames, way, shift = sorted(errors), shares_of_the_way(path, fps), np.zeros_like(path)
    shift[::2] = [np.interp(way, way[frames], row) for row in np.array([errors[frame] for frame in frames]).T]
    return shift
