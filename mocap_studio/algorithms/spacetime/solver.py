"""Levenberg–Marquardt over windows of frames. With the unknowns ordered by frame, the equations are banded."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.spacetime.unknowns import Linearised, Unknowns
from mocap_studio.maths import Array
from mocap_studio.maths.signals import whittaker
from mocap_studio.maths.spans import runs, widened

_STEPS, _LONGEST_STEP, _SETTLED = 14, 4.0, 0.004
"""The last two in tolerances: 20° and 0.02° for a limb's joint."""
_PINNED, _PINNED_FRAMES = 1e12, 2
_BATCH_SAMPLES = 40_000
"""Unknowns solved at once, unless a single window has more."""


class Term(Protocol):
    def residuals(self, body: Linearised) -> tuple[Array, Array]:
        """On the body's frames, in tolerances: residuals (rows, frames) and their Jacobian (rows, unknowns, frames)."""


def solve(
    motion: Motion, unknowns: Unknowns, free: Array, terms: Sequence[Term], cutoff: float, steps: int = _STEPS
) -> Motion:
    """With the smallest smooth correction that meets the terms. Frames outside the mask `free` stay bit for bit.

    cutoff: the frequency, in Hz, at which a correction's unrest costs as much as its size.
    """
    if not unknowns.count or not free.any() or not terms:
        return motion
    rotations, translations = motion.rotations.copy(), motion.translations.copy()
    stiffness = (2 * np.sin(np.pi * min(cutoff / motion.fps, 0.5))) ** -4
    for frames in _batches(widened(free, _PINNED_FRAMES), _BATCH_SAMPLES // unknowns.count):
        values = _Problem(motion, unknowns, frames, free[frames], terms, stiffness).solution(steps)
        changed = np.abs(values).max(axis=0) > 1e-7
        for joint in unknowns.bases:
            rotations[:, joint, frames[changed]] = unknowns.turned(motion, joint, frames, values)[:, changed]
        if (mover := unknowns.mover) is not None:
            translations[:, mover, frames[changed]] = unknowns.moved(motion, mover, frames, values)[:, changed]
    return motion.posed(rotations, translations)


def _batches(mask: Array, size: int) -> Iterator[Array]:
    batch: list[Array] = []
    for first, last in runs(mask):
        if batch and sum(map(len, batch)) + last - first > size:
            yield np.concatenate(batch)
            batch = []
        batch.append(np.arange(first, last + 1))
    yield np.concatenate(batch)


class _Problem:
    """Windows laid end to end. Their pinned frames keep them apart, so each takes or refuses a step by itself."""

    def __init__(
        self, motion: Motion, unknowns: Unknowns, frames: Array, free: Array, terms: Sequence[Term], stiffness: float
    ) -> None:
        self.motion, self.unknowns, self.frames, self.free = motion, unknowns, frames, free
        self.terms, self.stiffness = terms, stiffness
        opens = np.diff(frames, prepend=-2) > 1
        self.starts, self.window = np.flatnonzero(opens), np.cumsum(opens) - 1

    def solution(self, steps: int) -> Array:
        values, damping = np.zeros((self.unknowns.count, len(self.frames))), np.full(len(self.starts), 0.1)
        present = self._evaluated(values)
        for _ in range(steps):
            step = self._step(values, present[1], present[2], damping[self.window])
            longest = np.maximum.reduceat(np.abs(step).max(axis=0), self.starts)
            if longest.max() < _SETTLED:
                break
            tried = values + step / np.maximum(longest / _LONGEST_STEP, 1)[self.window]
            new = self._evaluated(tried)
            better = np.add.reduceat(new[0] - present[0], self.starts) < 0
            taken, damping = better[self.window], np.where(better, damping / 4, 10 * damping + 10)
            values = np.where(taken, tried, values)
            present = [np.where(taken, fresh, old) for fresh, old in zip(new, present)]
        return values

    def _evaluated(self, values: Array) -> list[Array]:
        """Each frame's cost, and the residuals and Jacobian of all terms."""
        body = Linearised(self.motion, self.unknowns, self.frames, values)
        residuals, jacobian = (np.concatenate(parts) for parts in zip(*(term.residuals(body) for term in self.terms)))
        cost = np.square(residuals).sum(axis=0) * self.free + np.square(values).sum(axis=0)
        cost[1:-1] += self.stiffness * np.square(np.diff(values, 2)).sum(axis=0)
        return [cost, residuals, jacobian]

    def _step(self, values: Array, residuals: Array, jacobian: Array, damping: Array) -> Array:
        from scipy.linalg import solveh_banded

        count, frames = values.shape
        by_frame = np.ascontiguousarray(jacobian.transpose(2, 0, 1))
        blocks = by_frame.transpose(0, 2, 1) @ by_frame
        slope = np.einsum("rut,rt->ut", jacobian, residuals) + values
        if frames > 2:
            slope += self.stiffness * np.diff(np.pad(np.diff(values, 2), ((0, 0), (2, 2))), 2)
        bands = np.zeros((frames, count, 2 * count + 1))
        for offset in range(count):
            bands[:, : count - offset, offset] = np.diagonal(blocks, -offset, 1, 2)
        for order, band in enumerate(self.stiffness * whittaker.difference_bands(frames, 2)):
            bands[:, :, order * count] += band[:, None]
        bands[:, :, 0] += (1 + damping + _PINNED * ~self.free)[:, None]
        flat = bands.reshape(frames * count, -1).T[: frames * count]
        step = solveh_banded(flat, -slope.T.ravel(), lower=True, overwrite_ab=True, check_finite=False)
        return step.reshape(frames, count).T * self.free
