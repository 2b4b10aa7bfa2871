"""Layers through an edit that changes what the curves mean."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mocap_studio.model.layer_evaluation import flatten, relayered
from mocap_studio.model.pose import spread_frames, world_pose
from mocap_studio.model.take import Take

_SAME_CM = 0.1
_CHECKED_FRAMES = 200
Edit = Callable[[Take], Take]


def flattening_warnings(take: Take) -> tuple[str, ...]:
    if not take.layers:
        return ()
    return (
        "The layers were merged into the capture"
        + (", without those that did not play" if _silent(take) else "")
        + ".",
    )


def with_layers(take: Take, edit: Edit, tidy: Edit = lambda take: take) -> tuple[Take, tuple[str, ...]]:
    """The edited take, with its layers if they then play as they should; otherwise merged, with a warning.

    edit: as for `relayered`. tidy: gets the take with its carried layers.
    """
    flat = edit(flatten(take))
    if not take.layers:
        return flat, ()
    layered, frames = tidy(relayered(take, edit)), spread_frames(take, _CHECKED_FRAMES)
    # Offsets are solved anew, on limbs that may differ in length, so they are no part of the check.
    wanted = edit(flatten(_without_offsets(take))) if any(layer.chains for layer in take.layers) else flat
    gap = np.abs(world_pose(_without_offsets(layered), frames).points - world_pose(wanted, frames).points).max()
    return (layered, ()) if gap * take.space.cm_per_unit < _SAME_CM else (flat, flattening_warnings(take))


def _without_offsets(take: Take) -> Take:
    return replace(take, layers=tuple(layer for layer in take.playing if not layer.chains))


def _silent(take: Take) -> bool:
    return len(take.playing) < len(take.layers)
