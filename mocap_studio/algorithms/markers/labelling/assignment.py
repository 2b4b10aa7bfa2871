"""The labels given so far, and the odds that a loose piece has a label."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.markers.labelling.template import (
    MOST_MISFIT_CM,
    NEIGHBOURS,
    UNKNOWN_CM,
    Template,
    evidence,
    spread_out,
)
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


def _tips(piece: Tracklet) -> Array:
    """(3, 4): its first, second, last and last but one points."""
    return piece.points[:, [0, 1, -1, -2] if piece.points.shape[1] > 1 else [0] * 4]


def _sampled_frames(piece: Tracklet, fps: float) -> Array:
    return spread_out(np.arange(piece.start, piece.stop), _SAMPLES * (1 + int(piece.points.shape[1] > fps)))


class Assignment:
    def __init__(self, given: Array, pieces: list[Tracklet], template: Template, fps: float) -> None:
        self.points, self.pieces, self.template, self.fps = given.copy(), pieces, template, fps
        self.seen = np.isfinite(given[0])
        self.labels = np.full(len(pieces), -1)
        self.starts, self.stops = np.array([(piece.start, piece.stop) for piece in pieces], int).reshape(-1, 2).T
        self._tips = np.array([_tips(piece) for piece in pieces]).reshape(-1, 3, 4).transpose(1, 0, 2)
        self._sampled = [_sampled_frames(piece, fps) for piece in pieces]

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

    def free_for(self, number: int, labels: Array | slice = slice(None)) -> Array:
        """A mask of the labels that have room for the piece."""
        return np.asarray(~self.seen[labels, self.pieces[number].frames].any(axis=1))

    def _apart(self, number: int, labels: Array) -> Array:
        """(..., sampled frames): how far the piece is from each of these labels."""
        piece, frames = self.pieces[number], self._sampled[number]
        others = vectors.picked(self.points, labels.ravel(), frames)
        return vectors.length(others - piece.points[:, None, frames - piece.start]).reshape(*labels.shape, len(frames))

    def _within_reach(self, number: int, labels: Array) -> Array:
        """A mask of the labels to whose neighbours the piece comes near enough for `shape_odds` to be positive."""
        near, closest = self.template.neighbours[labels], np.full(len(self.seen), np.inf)
        witnesses = np.flatnonzero(np.bincount(near.ravel()))
        closest[witnesses] = np.fmin.reduce(self._apart(number, witnesses), axis=1)
        return np.asarray((closest[near] < self.template.lengths[labels[:, None], near] + MOST_MISFIT_CM).any(axis=1))

    def shape_odds(self, number: int, labels: Array) -> Array:
        """From the piece's distances to each label's neighbours, over its whole life."""
        template, near = self.template, self.template.neighbours[labels]
        lengths, spreads = (table[labels[:, None], near, None] for table in (template.lengths, template.spreads))
        odds = evidence(self._apart(number, near) - lengths, spreads)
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

        near = template.neighbours[labels].T
        shape, own = (
            np.where(last >= 0, self.points[:, rows, last], template.poses[:, rows, 0]) for rows in (near, labels)
        )
        now = self.points[:, near, frame]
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

    def _leading_back(self, numbers: Array, labels: Array, last: Array) -> Array:
        """For pairs of piece and label: the odds from the piece's course, flown on to where the label was last seen."""
        starts, stops = self.starts[numbers], self.stops[numbers]
        early = last < starts
        frames, tip = np.where(early, starts - last, last - stops + 1), np.where(early, 0, 2)
        ends, inner = self._tips[:, numbers, tip], self._tips[:, numbers, tip + 1]
        off = vectors.length(ends + (ends - inner) * frames - self.points[:, labels, last])
        return np.where((last >= 0) & (stops - starts > 1), _lying_odds(off, _flown_within(frames / self.fps)), 0)

    def odds(self, numbers: Array, frame: int, way: int) -> Array:
        """(pieces, labels) log odds against chance, for pieces loose on this frame; 0 if chance is as likely."""
        unseen = np.flatnonzero(~self.seen[:, frame])
        free = np.array([self.free_for(number, unseen) for number in numbers])
        odds = np.zeros((len(numbers), len(self.seen)))
        if not len(labels := unseen[free.any(axis=0)]):
            return odds
        free = free[:, free.any(axis=0)]
        rows, columns = np.nonzero(free)
        last = self._last_seen(labels, frame, way)
        places, within = self.expected(labels, frame, last)
        points = np.array([self.pieces[number].points[:, frame - self.starts[number]] for number in numbers]).T
        lying = _lying_odds(vectors.length(places[:, columns] - points[:, rows]), within[columns])
        leading = self._leading_back(numbers[rows], labels[columns], last[columns])
        odds[rows, labels[columns]] = np.where(leading > 0, np.maximum(lying, leading), lying)
        for number, room, own in zip(numbers, free, odds):
            hopeful = labels[room]
            if len(hopeful) > NEIGHBOURS:  # in a crowd, most are on other bodies
                hopeful = hopeful[(own[hopeful] > 0) | self._within_reach(number, hopeful)]
            if len(hopeful):
                own[hopeful] += self.shape_odds(number, hopeful)
        return np.maximum(odds, 0)
