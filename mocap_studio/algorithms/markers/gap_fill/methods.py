"""The ways to fill a hole. Each follows the marker in some moving axes, and closes what is left over at the edges."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from mocap_studio.algorithms.markers.gap_fill import kriging, regression
from mocap_studio.algorithms.markers.gap_fill.donors import Axes, triads
from mocap_studio.algorithms.markers.gap_fill.gaps import Gap
from mocap_studio.maths import Array

Method = Literal["auto", "spline", "rigid", "pattern", "model"]
_TRIADS = 4
_JOLT_CM, _TILT_CM = 1.5, 5.0
"""To a model, a usual jolt and a quarter turn from upright count as a neighbour that moves about this far."""


@dataclass(frozen=True, eq=False)
class MarkerCloud:
    """What one gap is filled from, on the few frames that matter: its columns."""

    gap: Gap
    frames: Array
    marker: Array
    """(3, columns)"""
    donors: Array
    """(3, n, columns), the best first."""
    loose: Array
    lessons: Array
    """The columns to learn from."""
    jolts: Array
    """(3, columns): the best donor's acceleration, in any unit. Flesh lags behind it, as it sags from `up`."""
    up: Array
    fps: float

    def columns(self, frames: Array) -> Array:
        return np.searchsorted(self.frames, frames)


class Guess(NamedTuple):
    method: Method
    donors: tuple[int, ...]
    """Among the scene's."""
    fills: list[Array]
    """For each hole, (3, wanted frames)."""


def plain_guesses(scene: MarkerCloud, holes: list[Gap], method: Method) -> Iterator[Guess]:
    """Every fill that the method, or with `auto` any method, can make without learning."""
    count, edges, (first, last) = scene.donors.shape[1], scene.gap.edges, scene.gap.span
    if method in ("auto", "spline") and edges[0] < first and edges[-1] > last:
        for seam in ("spline", "smoothed spline"):
            yield Guess("spline", (), _followed(scene, holes, Axes(np.zeros_like(scene.marker)), seam))
    if method == "spline" or not count:
        return
    if method in ("auto", "pattern"):
        for donor in range(min(count, 2)):
            yield Guess("pattern", (donor,), _followed(scene, holes, Axes(scene.donors[:, donor]), "drift"))
    if method in ("auto", "rigid"):
        for three, axes in triads(scene.donors, _TRIADS):
            yield Guess("rigid", three, _followed(scene, holes, axes, "drift"))


def learnt_guesses(scene: MarkerCloud, holes: list[Gap]) -> Iterator[Guess]:
    """Models in two different sets of axes, since each is blind to something."""
    if scene.donors.shape[1] and len(scene.lessons) >= regression.LEAST_FRAMES:
        bodies = triads(scene.donors, _TRIADS) or [((0,), Axes(scene.donors[:, 0]))]
        for three, axes in bodies[:1] + bodies[1:][-1:]:
            yield Guess("model", three, _learnt(scene, holes, axes))


def _followed(scene: MarkerCloud, holes: list[Gap], axes: Axes, seam: kriging.Seam) -> list[Array]:
    local = axes.local(scene.marker)
    return [
        axes.world(
            local[:, scene.columns(hole.edges)] @ kriging.across(seam, hole.edges, hole.wanted, scene.fps),
            scene.columns(hole.wanted),
        )
        for hole in holes
    ]


def _learnt(scene: MarkerCloud, holes: list[Gap], axes: Axes) -> list[Array]:
    local, fills = axes.local(scene.marker), []
    clues, loose = axes.local(scene.donors), scene.loose
    if axes.turns is not None:
        jolts, tilts = np.einsum("abf,bf->af", axes.turns, scene.jolts), np.einsum("abf,b->af", axes.turns, scene.up)
        forces = [jolts * _JOLT_CM / (jolts[:, scene.lessons].std() + 0.01), tilts * _TILT_CM]
        clues, loose = np.hstack([clues, np.stack(forces, axis=1)]), np.r_[loose, [np.median(loose)] * 2]
    learnt = regression.Model(clues, loose, scene.frames, scene.lessons, scene.gap, scene.fps)
    for hole in holes:
        edges, wanted = scene.columns(hole.edges), scene.columns(hole.wanted)
        beside, inside = np.split(learnt.predicted(local, hole, np.r_[edges, wanted]), [len(edges)], axis=1)
        missed = (local[:, edges] - beside) @ kriging.across("fade", hole.edges, hole.wanted, scene.fps)
        fills.append(axes.world(inside + missed, wanted))
    return fills
