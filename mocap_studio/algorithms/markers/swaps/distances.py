"""How well a point suits a label, by its distances from the points that the label usually keeps close to."""

from itertools import combinations

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.vectors import length

_NEIGHBOURS, _SAMPLED_FRAMES, _FEWEST_SAMPLES = 8, 200, 10
_LEAST_SPREAD, _MOST_SPREAD, _NEARER_WINS = 0.3, 5.0, 0.03
_MOST_COST, _UNKNOWN_COST, _FIT = 4.0, 1.0, 1.3
_SUSPECT, _PROMISING = 0.7, 0.5
_PROBE_SECONDS = 0.05
_CLOSEST, _CLEARLY_HANDED, _HAND_COST = 4, 0.6, 1.5


class Distances:
    """Learnt from the points as they are now, and measured on them as they are when asked."""

    def __init__(self, points: Array) -> None:
        self.points = points
        learnt = [self._steadiest(label) for label in range(points.shape[1])]
        self.rows, self.usual, self.spread = (np.array(column) for column in zip(*learnt))

    def _steadiest(self, label: int) -> tuple[Array, Array, Array]:
        """Its neighbours, and the usual distance from each with its spread, which is NaN where they tell nothing."""
        seen = np.flatnonzero(np.isfinite(self.points[0, label]))
        sample = self.points.take(seen[:: len(seen) // _SAMPLED_FRAMES + 1] if len(seen) else [0], axis=2)
        distances = np.sort(length(sample - sample[:, [label]]))
        counts, rows = np.isfinite(distances).sum(axis=1), np.arange(len(distances))
        # The middle of the densest two fifths, so that a swap that lasts half the take does not blur it.
        ends = np.minimum(np.arange(distances.shape[1]) + counts[:, None] * 2 // 5, distances.shape[1] - 1)
        widths = np.take_along_axis(distances, ends, axis=1) - distances
        widths[np.isnan(widths) | (np.arange(distances.shape[1]) > (counts - counts * 2 // 5 - 1)[:, None])] = np.inf
        usual = distances[rows, widths.argmin(axis=1) + counts // 5]
        spread = np.maximum(2.5 * np.sort(np.abs(distances - usual[:, None]))[rows, counts * 9 // 20], _LEAST_SPREAD)
        spread[(counts < _FEWEST_SAMPLES) | (spread > _MOST_SPREAD) | (rows == label)] = np.nan
        best = np.argsort(spread + _NEARER_WINS * usual)[:_NEIGHBOURS]
        return best, usual[best], spread[best]

    def _misfit(self, labels: Array, wearers: Array, partners: Array, frames: Array) -> Array:
        """(cases, frames), NaN where the wearer is unseen. A partner's label is in doubt too, so it is no witness."""
        points, rows = self.points.take(frames, axis=2), self.rows[labels]
        off = length(points.take(rows, 1) - points.take(wearers[:, None], 1)) - self.usual[labels, :, None]
        spread = np.where(rows == partners[:, None], np.nan, self.spread[labels])
        costs = np.minimum(np.log1p((off / (2 * spread[..., None])) ** 2), _MOST_COST)
        counts = np.isfinite(costs).sum(axis=1)
        mean = np.where(counts > 1, np.nansum(costs, axis=1) / np.maximum(counts, 1), _UNKNOWN_COST)
        return np.where(np.isnan(points[0, wearers]), np.nan, mean)

    def gains(self, label: int, others: Array, frames: Array) -> Array:
        """(others, frames): how much better the distances are with the labels exchanged."""
        own = np.full(len(others), label)
        kept = self._misfit(own, own, others, frames), self._misfit(others, others, own, frames)
        exchanged = self._misfit(own, others, others, frames), self._misfit(others, own, own, frames)
        gains = np.nansum(kept, axis=0) - np.nansum(exchanged, axis=0)
        # One label that fits is enough: in a cycle of three, the first exchange mends only one.
        return np.where(np.fmin(*exchanged) < _FIT, gains, np.minimum(gains, 0))

    def mirrored(self, one: int, other: int) -> Array:
        """For each frame, a gain where the pair and its neighbours form their usual shape's mirror image, else a loss.

        Distances cannot tell the two apart, as of the two sides of a wrist or a foot.
        """
        near = {label: self.rows[label][np.isfinite(self.spread[label])][:_CLOSEST].tolist() for label in (one, other)}
        others = sorted({*near[one], *near[other]} - {one, other})
        if len(others) < 2 or (one not in near[other] and other not in near[one]):
            return np.zeros(self.points.shape[2])
        first, second = np.array(list(combinations(others, 2))).T
        arms = self.points[:, others] - self.points[:, [one]]
        normals = np.cross(arms, (self.points[:, other] - self.points[:, one])[:, None], axis=0)
        volumes = (normals[:, np.searchsorted(others, first)] * arms[:, np.searchsorted(others, second)]).sum(axis=0)
        volumes = volumes[np.isfinite(volumes).sum(axis=1) >= _FEWEST_SAMPLES]
        if not len(volumes):
            return np.zeros(self.points.shape[2])
        low, size = np.nanquantile(np.abs(volumes), [0.02, 0.5], axis=1)
        best = (low / np.maximum(size, 1e-9)).argmax()
        if low[best] <= _CLEARLY_HANDED * size[best]:
            return np.zeros(self.points.shape[2])
        usual = size[best] * np.sign(np.nanmedian(volumes[best]))
        return -_HAND_COST * np.nan_to_num(np.clip(volumes[best] * usual / size[best] ** 2, -1, 1))

    def partners(self, label: int, fps: float) -> list[int]:
        """The labels that are worth trying in exchange for this one."""
        own, everyone = np.array([label]), np.arange(self.points.shape[1])
        seen = np.isfinite(self.points[0, label])
        probed = np.arange(len(seen)) % max(round(_PROBE_SECONDS * fps), 1) == 0
        after_gap = seen & ~np.concatenate([[False], seen[:-1]])
        frames = np.flatnonzero(seen & (probed | after_gap))
        suspect = self._misfit(own, own, own, frames)[0] > _SUSPECT
        # A wrong label lasts until the next gap or leap, so a few frames of each suspect stretch are enough.
        count = np.arange(len(frames))
        since = count - np.maximum.accumulate(np.where(suspect, -1, count))
        frames = frames[(suspect & (since & (since - 1) == 0)) | after_gap[frames]]
        gains = self.gains(label, everyone, frames)
        gains[label] = 0
        best = gains.argmax(axis=0)
        closest = self.rows[label, :_CLOSEST]
        lost_together = closest[(np.isnan(self.points[0, closest]) & ~seen).any(axis=1)]
        return np.union1d(best[gains.max(axis=0) > _PROMISING], lost_together).tolist()
