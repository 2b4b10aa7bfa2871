"""A layer's curves on another render of a sequence: each key stays with its moment of its clip."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from mocap_studio.algorithms.root_motion.root_joints import yaw_turns
from mocap_studio.algorithms.root_motion.trajectory import bearings, facing
from mocap_studio.algorithms.sequence.moments import CLIP, traced
from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.maths.spans import ease
from mocap_studio.model.offset_transfer import or_fitted
from mocap_studio.model.offsets import combined, key_times
from mocap_studio.model.take import Take

_EASE_SECONDS = 0.2
"""On each side of a place where a correction is cut off."""
_JUMP_FRAMES = 12
"""More than the fastest clip skips."""
_HEADING_FRAMES = 30
_NO_TURN = 1e-6
_NONE = 1e-9


class Carry:
    def __init__(self, then: Array, now: Array, new: Take) -> None:
        """then, now: the moments of the old render and of the new."""
        sources = traced(then, now)
        self._new, self._sources, self._clips = new, sources, now[CLIP]
        self.covered = np.isfinite(sources)
        """For each new frame: whether the old render had it."""
        self._known, self._plays = np.flatnonzero(self.covered), np.zeros(then.shape[1], bool)
        self._same = then.shape == now.shape and np.allclose(then, now, rtol=0, atol=1e-6)
        if not len(self._known):
            return
        steps = np.diff(sources[self._known])
        broken = np.flatnonzero((np.diff(self._known) > 1) | (steps < 0) | (steps > _JUMP_FRAMES)) + 1
        self._pieces = [self._known[a:b] for a, b in pairwise([0, *broken, len(self._known)])]
        self._nearest = np.interp(np.arange(new.frames), self._known, np.arange(len(self._known))).round().astype(int)
        self._plays |= self._same
        for piece in self._pieces:
            self._plays[round(sources[piece[0]]) : round(sources[piece[-1]]) + 1] = True

    def leaves_out(self, curves: Sequence[Keys]) -> Array:
        """The old frames on which they do something that no longer plays."""
        sizes = self._sizes(curves)
        return np.flatnonzero((sizes > _NONE) & ~self._plays)

    def lost_peaks(self, curves: Sequence[Keys]) -> Array:
        """Of those, the ones on which a correction does most."""
        sizes, frames = self._sizes(curves), self.leaves_out(curves)
        around = np.pad(sizes, 1, mode="edge")[np.array([frames, frames + 2])]
        tops = (sizes[frames] >= around.max(axis=0)) & (sizes[frames] > around.min(axis=0) + _NONE)
        return frames[tops | (sizes[frames] * 0.95 > sizes[self._plays].max(initial=0))]

    def _sizes(self, curves: Sequence[Keys]) -> Array:
        return np.abs([keys.sampled(len(self._plays)) for keys in curves]).max(axis=0)

    def turns(self, headings: Array) -> Array | None:
        """(3, 3, frames): how far each frame's clip has turned on the floor from these old headings, if any has."""
        yaws = np.zeros(self._new.frames)
        for piece in self._pieces:
            for own in np.split(piece, np.flatnonzero(np.diff(self._clips[piece])) + 1):
                frames = own[:: 1 + len(own) // _HEADING_FRAMES]
                was = headings[self._sources[frames].round().astype(int)]
                yaws[own] = np.median(np.unwrap(headings_of(self._new, frames) - was))
        if np.abs(np.sin(yaws / 2)).max() < _NO_TURN:
            return None
        turns = yaw_turns(self._new.space, yaws[self._known][self._nearest])
        return np.stack([quaternions.rotate(turns, axis[:, None]) for axis in np.eye(3)], axis=1)

    def curves(self, curves: Sequence[Keys], tolerance: float, turns: Array | None = None) -> Sequence[Keys]:
        """A correction that is zero somewhere is zero on new frames; one that never is holds there."""
        if turns is None and (self._same or all(len(keys) == 1 for keys in curves)):
            return curves
        wanted = np.array([keys.at(self._sources[self._known][self._nearest]) for keys in curves])
        if self._sizes(curves).min() < _NONE:
            wanted[:, np.isnan(self._sources)] = 0
        moved = [self._moved(keys) for keys in curves]
        if turns is not None:
            wanted = np.einsum("ijf,jf->if", turns, wanted)
            moved = combined(moved, turns[..., key_times(moved).round().astype(int)])
        return or_fitted(moved, self._eased(wanted, turns), tolerance)

    def _moved(self, keys: Keys) -> Keys:
        columns = []
        for piece in self._pieces:
            sources = self._sources[piece]
            own = (keys.times >= sources[0]) & (keys.times <= sources[-1])
            times = np.interp(keys.times[own], sources, piece)
            pace = np.interp(times, piece, np.gradient(sources)) if len(piece) > 1 else 1
            slopes = keys.arriving[own] * pace, keys.leaving[own] * pace
            columns.append((times.round(), keys.values[own], keys.modes[own], *slopes))
        table = [np.concatenate(column) for column in zip(*columns)]
        return Keys.of(*table) if len(table[0]) else Keys.constant(0.0)

    def _eased(self, values: Array, turns: Array | None) -> Array:
        """Each side of a cut makes up half of the jump, so that no pop is left there."""
        cuts = {edge for piece in self._pieces for edge in (piece[0], piece[-1] + 1)}
        cuts.update(np.flatnonzero(np.diff(self._nearest) * np.isnan(self._sources[1:])) + 1)
        cuts.update(() if turns is None else np.flatnonzero(np.abs(np.diff(turns)).max(axis=(0, 1)) > _NONE) + 1)
        eased, reach = values.copy(), max(round(_EASE_SECONDS * self._new.fps), 1)
        for cut in (cut for cut in cuts if 0 < cut < self._new.frames):
            near = np.arange(max(cut - reach, 0), min(cut + reach, self._new.frames))
            share = ease((near - cut + reach + 0.5) / (2 * reach)) - (near >= cut)
            eased[:, near] += np.outer(values[:, cut] - values[:, cut - 1], share)
        return eased


def headings_of(take: Take, frames: Array) -> Array:
    return bearings(take.space, facing(replace(take, layers=()), frames))
