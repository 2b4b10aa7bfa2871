"""The labels given so far, and the odds that a loose piece has a label."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.markers.labelling.template import NEIGHBOURS, UNKNOWN_CM, Template, evidence, spread_out
from mocap_studio.algorithms.markers.labelling.tracklets import Tracklet
from mocap_studio.maths import Array, rigid, vectors

_SAMPLES = 8
_CHANCE_CM = 25.0
"""A wrong point lies anywhere in a cube of about this side."""
_SPEED, _ACCELERATION = 400.0, 3000.0
"""Of a lively marker, in centimetres and seconds."""
_SHAPE_SHARE = 0.5
"""Neighbours move together, so their distances are not each fresh evidence."""


def _flown_within(seconds: Array) -> Array:
    return 0.4 + 20 * seconds + _ACCELERATION * seconds**2 / 2


def _lying_odds(off: Array, within: Array) -> Array:
    """The log odds that a point so far from where it was expected is the marker, not chance."""
    odds = np.log(0.07 * (_CHANCE_CM / within) ** 3 * (1 + (off / within) ** 2 / 5) ** -4 + 0.02)
    return np.where(within < _CHANCE_CM, np.nan_to_num(odds), 0)


class Assignment:
    def __init__(self, given: Array, pieces: list[Tracklet], template: Template, fps: float) -> None:
        self.points, self.pieces, self.template, self.fps = given.copy(), pieces, template, fps
        self.seen = np.isfinite(given[0])
        self.labels = np.full(len(pieces), -1)
        self.starts, self.stops = np.array([(piece.start, piece.stop) for piece in pieces], int).reshape(-1, 2).T

    def put(self, number: int, label: int) -> None:
        piece = self.pieces[number]
        self.labels[number], self.points[:, label, piece.frames], self.seen[label, piece.frames] = (
            label,
            piece.points,
            1,
        )

    def lift(self, number: int) -> None:
        label, frames = self.labels[number], self.pieces[number].frames
        self.labels[number], self.points[:, label, frames], self.seen[label, frames] = -1, np.nan, False

    def loose_at(self, frame: int) -> Array:
        return np.flatnonzero((self.labels < 0) & (self.starts <= frame) & (frame < self.stops))

    def free_for(self, number: int) -> Array:
        """A mask of the labels that have room for the piece."""
        return np.asarray(~self.seen[:, self.pieces[number].frames].any(axis=1))

    def shape_odds(self, number: int, labels: Array) -> Array:
        """From the piece's distances to each label's neighbours, over its whole life."""
        piece, template = self.pieces[number], self.template
        frames = spread_out(np.arange(piece.start, piece.stop), _SAMPLES * (1 + int(len(piece.points[0]) > self.fps)))
        apart = vectors.length(self.points[..., frames] - piece.points[:, None, frames - piece.start])
        near = template.neighbours[labels]
        lengths, spreads = (table[labels[:, None], near, None] for table in (template.lengths, template.spreads))
        odds = evidence(apart[near] - lengths, spreads)
        usable = np.isfinite(odds) & (spreads < UNKNOWN_CM)
        usable &= usable.cumsum(axis=1) <= NEIGHBOURS
        told = np.maximum(usable.any(axis=1).sum(axis=1), 1)
        return _SHAPE_SHARE * np.where(usable, odds, 0).sum(axis=(1, 2)) / told

    def _last_seen(self, labels: Array, frame: int, way: int) -> Array:
        """The nearest frame that shows each label, behind the sweep or else ahead of it; or -1."""
        found = np.full(len(labels), -1)
        for row, label in enumerate(labels):
            for side in (-way, way):
                seen = self.seen[label, frame::side]
                if seen[steps := int(seen.argmax())]:
                    found[row] = frame + side * steps
                    break
        return found

    def expected(self, labels: Array, frame: int, last: Array) -> tuple[Array, Array]:
        """Where these unseen labels should be (3, labels), and within how many centimetres."""
        template = self.template
        seconds = np.where(last >= 0, np.abs(frame - last) / self.fps, 10)
        earlier = np.clip(last - np.sign(frame - last), 0, self.seen.shape[1] - 1)
        here = self.points[:, labels, last]
        step = np.where(earlier != last, here - self.points[:, labels, earlier], np.nan)
        flown = here + np.nan_to_num(step) * np.abs(frame - last)
        flown_within = _flown_within(seconds) + np.isnan(step[0]) * _SPEED / 2 * seconds

        near, columns = template.neighbours[labels].T, np.arange(len(labels))
        then = np.where(last >= 0, self.points[..., last], template.poses[..., :1])
        shape, now, own = then[:, near, columns], self.points[:, near, frame], then[:, labels, columns]
        spreads = template.spreads[labels, near]
        weights = np.where(np.isfinite(shape[0] + now[0]), (spreads + 0.02 * template.lengths[labels, near]) ** -3.0, 0)
        turns, shifts = rigid.fit(shape, now, weights)
        misses = np.nan_to_num(vectors.length(rigid.carried(turns, shifts, shape) - now))
        misfit = np.sqrt((misses**2 * weights).sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-30))
        third = np.sort(np.where(weights > 0, spreads, UNKNOWN_CM), axis=0)[min(2, len(near) - 1)]
        carried = rigid.carried(turns, shifts, own[:, None])[:, 0]
        within = 0.5 + misfit + np.minimum(third * (0.3 + 3 * seconds), 1.5 * third)
        rides = np.isfinite(carried[0]) & (within < flown_within)
        return np.where(rides, carried, flown), np.where(rides, within, flown_within)

    def _leading_back(self, piece: Tracklet, labels: Array, last: Array) -> Array:
        """The odds from the piece's own course, flown on to where each label was last seen."""
        if piece.points.shape[1] < 2:
            return np.zeros(len(labels))
        early = last < piece.start
        frames = np.where(early, piece.start - last, last - piece.stop + 1)
        ends, inner = piece.points[:, np.where(early, 0, -1)], piece.points[:, np.where(early, 1, -2)]
        off = vectors.length(ends + (ends - inner) * frames - self.points[:, labels, last])
        return np.where(last >= 0, _lying_odds(off, _flown_within(frames / self.fps)), 0)

    def odds(self, numbers: Array, frame: int, way: int) -> Array:
        """(pieces, labels) log odds against chance, for pieces that are loose on this frame; -inf where no room is."""
        free = np.array([self.free_for(number) for number in numbers])
        odds = np.full(free.shape, -np.inf)
        if len(labels := np.flatnonzero(free.any(axis=0))):
            last = self._last_seen(labels, frame, way)
            places, within = self.expected(labels, frame, last)
            for row, number in enumerate(numbers):
                piece = self.pieces[number]
                lying = _lying_odds(vectors.length(places - piece.points[:, [frame - piece.start]]), within)
                leading = self._leading_back(piece, labels, last)
                odds[row, labels] = np.where(leading > 0, np.maximum(lying, leading), lying)
                odds[row, labels] += self.shape_odds(number, labels)
        return np.where(free, odds, -np.inf)
