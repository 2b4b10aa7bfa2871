"""Many curves on their way to few keys, with an outside judge saying where they need more."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial, reduce

import numpy as np

from mocap_studio.cores import on_all_cores
from mocap_studio.maths import Array
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.maths.keys.hermite_fit import HermiteFit, batches, least_squares
from mocap_studio.maths.keys.key_fitting import pin_mask, pruned, refined, split, spread
from mocap_studio.progress import Progress, part, silent

_STILL = 0.5
"""A curve whose whole range is within this share of its tolerance starts as one key."""


class Reduction:
    """samples: (curves, frames). tolerances: what each curve may miss by at first.

    shared: all curves have keys on the same frames. exact_ends: even a still curve keeps its first and last sample.
    limits: for each curve, the count of keys from which it is better left as it is.
    """

    def __init__(self, samples: Array, tolerances: Array, limits: Array, *, shared: bool, exact_ends: bool) -> None:
        self.samples, self.fitted = samples, samples.copy()
        self._tolerances, self._limits, self._shared = tolerances[:, None], limits, shared
        self._pins = pin_mask(samples.shape[1])
        self._keyed = np.tile(self._pins, (len(samples), 1))
        self._still = np.ptp(samples, axis=1) <= (0 if exact_ends else _STILL * tolerances)
        self._curves_left = np.zeros(len(samples), bool)

    def place(self, progress: Progress) -> None:
        """Keys that hold each curve within its own tolerance."""
        moving = np.flatnonzero(~self._still)
        if self._shared and len(moving):
            self._keyed[:] = self._placed(moving, part(progress, 0, 0))
        else:
            groups = self._batches(moving)
            for keyed, rows in zip(on_all_cores(self._placed, groups, progress), groups):
                self._keyed[rows] = keyed
        self._fit(np.arange(len(self.samples)), part(progress, 1, 1))

    def improve(self, faulty: Array, progress: Progress) -> bool:
        """More keys at the frames of this mask (curves, frames). False if there is no room for any."""
        woken = self._still & faulty.any(axis=1)
        self._still &= ~woken
        if self._shared:
            keyed = np.tile(split(self._keyed[:1], faulty[~woken].any(axis=0)), (len(faulty), 1))
        else:
            keyed = split(self._keyed, faulty)
        changed = np.flatnonzero(woken | (keyed != self._keyed).any(axis=1))
        self._keyed = keyed
        self._fit(changed, progress)
        return bool(len(changed))

    def curves(self, progress: Progress) -> dict[int, Keys]:
        """By row, but for those that are left as they are."""
        curves = {row: Keys.constant(self.fitted[row, 0]) for row in np.flatnonzero(self._still & ~self._curves_left)}
        for rows, fit in self._fits(np.flatnonzero(~self._still & ~self._curves_left), progress):
            curves.update(zip(rows, fit.curves()))
        return {int(row): curves[row] for row in sorted(curves)}

    def _batches(self, rows: Array) -> list[Array]:
        return [rows[batch] for batch in batches(len(rows), len(self._pins))]

    def _placed(self, rows: Array, progress: Progress = silent) -> Array:
        misses = partial(self._misses, rows, progress)
        keyed = spread(1 if self._shared else len(rows), self._pins, misses)
        return pruned(refined(keyed, misses), self._pins, misses)

    def _misses(self, rows: Array, progress: Progress, keyed: Array) -> Array:
        def of_batch(batch: Array) -> Array:
            samples = self.samples[batch]
            misses = np.abs(least_squares(samples, keyed, self._pins).samples - samples) / self._tolerances[batch]
            return misses.max(axis=0, keepdims=True) if self._shared else misses

        return reduce(np.maximum, on_all_cores(of_batch, self._batches(rows), progress))

    def _fits(self, rows: Array, progress: Progress) -> Iterator[tuple[Array, HermiteFit]]:
        def of_batch(batch: Array) -> tuple[Array, HermiteFit]:
            return batch, least_squares(self.samples[batch], self._keyed[batch], self._pins)

        return on_all_cores(of_batch, self._batches(rows), progress)

    def _fit(self, rows: Array, progress: Progress) -> None:
        self._curves_left = np.where(self._still, 1, self._keyed.sum(axis=1)) >= self._limits
        for batch, fit in self._fits(rows[~self._still[rows]], progress):
            self.fitted[batch] = fit.samples
        for row in rows[self._still[rows]]:
            self.fitted[row] = (self.samples[row].min() + self.samples[row].max()) / 2
        self.fitted[self._curves_left] = self.samples[self._curves_left]
