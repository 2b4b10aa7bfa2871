"""Spreads labels through a take, the surest first."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.markers.labelling.assignment import Assignment
from mocap_studio.algorithms.markers.labelling.matching import match_template
from mocap_studio.algorithms.markers.labelling.template import Template, learnt, spread_out
from mocap_studio.algorithms.markers.labelling.tracklets import Tracklet
from mocap_studio.maths import Array
from mocap_studio.progress import Progress

_LEAST_ODDS, _LEAD = 4.0, 2.0
"""Log odds: what a label needs against chance, and against the next best reading."""
_RETRY_SECONDS = 0.25
_ROUNDS, _SEED_FRAMES, _MOST_SEEDS = 3, 10, 20
_LEAST_MATCHED = 0.7
"""Of a frame's points or labels: with less, it is taken for something else than the template's body."""
_MOST_PAIRS = 160**2
"""Of labels and points on a frame: the match's memory grows with this, times the points."""


@dataclass(frozen=True, eq=False)
class Labelling:
    labels: Array
    """For each piece, or -1."""
    guesses: Array
    """For a piece without a label, the one that it may have; -1 if none fits."""
    difference: float
    """Centimetres by which neighbours are typically further apart or nearer than in the other take."""


def sure_pairs(gains: Array) -> list[tuple[int, int]]:
    """The rows and columns that the best assignment could not do as well without. No gain is negative."""
    from scipy.optimize import linear_sum_assignment

    wanted = np.flatnonzero(gains.any(axis=0))
    gains = gains[:, wanted]
    rows, columns = linear_sum_assignment(gains, maximize=True)
    total, sure = gains[rows, columns].sum(), []
    for row, column in zip(rows, columns):
        if (gain := gains[row, column]) > _LEAST_ODDS:
            gains[row, column] = 0
            # Another assignment can win back at most the runners-up of this row and this column.
            unrivalled = gain - gains[row].max() - gains[:, column].max() > _LEAD
            if unrivalled or total - gains[linear_sum_assignment(gains, maximize=True)].sum() > _LEAD:
                sure.append((int(row), int(wanted[column])))
            gains[row, column] = gain
    return sure


def _settle(board: Assignment, numbers: Array, frame: int, way: int) -> None:
    """Labels the pieces that are sure, and then those that these make sure."""
    while len(numbers) and (sure := sure_pairs(board.odds(numbers, frame, way))):
        for row, label in sure:
            board.put(numbers[row], label)
        numbers = np.delete(numbers, [row for row, _ in sure])


def _sweep(board: Assignment, first: int, way: int, progress: Progress, done: float) -> None:
    """From this frame to one end. A piece is tried where the sweep meets it, and now and then after."""
    frames, retry = board.seen.shape[1], max(1, round(_RETRY_SECONDS * board.fps))
    met = board.starts if way > 0 else board.stops - 1
    visits = np.union1d(met[board.labels < 0], np.arange(first % retry, frames, retry))
    for frame in visits[(visits - first) * way >= 0][::way]:
        progress(done)
        loose = board.loose_at(frame)
        due = loose if (frame - first) % retry == 0 else loose[np.abs(met[loose] - frame) < retry / 4 + 1]
        unseen = np.flatnonzero(~board.seen[:, frame])
        _settle(board, np.array([number for number in due if board.free_for(number, unseen).any()], int), frame, way)


class _Match(NamedTuple):
    frame: int
    evidence: float
    pieces: Array
    """For each label, the loose piece that it found, or -1."""
    points: Array
    """(3, labels), with NaN for those not matched."""


def _tried(board: Assignment, frame: int) -> _Match:
    numbers, known = board.loose_at(frame), board.seen[:, frame]
    loose = [board.pieces[number].points[:, frame - board.starts[number]] for number in numbers]
    cloud = np.column_stack([*loose, board.points[:, known, frame]])
    readings = []
    for choice, odds in match_template(board.template, cloud, np.where(known, len(numbers) + known.cumsum() - 1, -1)):
        pieces = np.append(numbers, np.full(known.sum() + 1, -1))[choice]
        placed = _place(board, pieces)
        # Feet that pass each other look alike on one frame, but not for the life of their pieces.
        lasting = np.array([board.shape_odds(number, board.labels[[number]])[0] for number in placed])
        for number in placed:
            board.lift(number)
        pieces[np.isin(pieces, placed[lasting < 0])] = -1
        points = np.where(choice >= 0, cloud[:, choice], np.nan)
        readings.append(_Match(int(frame), odds + 2 * lasting.sum(), pieces, points))
    return max(readings, key=lambda reading: reading.evidence)


def _place(board: Assignment, pieces: Array) -> Array:
    """Gives each label its piece, if it has room. Returns the pieces placed."""
    for label, number in enumerate(pieces):
        if number >= 0 and board.free_for(number)[label]:
            board.put(number, label)
    return pieces[(pieces >= 0) & (board.labels[pieces] >= 0)]


def _seed(board: Assignment, untried: Array) -> int | None:
    """Labels the frame that is best told by the template alone, among those where most is unlabelled."""
    loose = np.zeros(len(untried), int)
    for number in np.flatnonzero(board.labels < 0):
        loose[board.pieces[number].frames] += 1
    shown, labels = board.seen.sum(axis=0), len(board.seen)
    wanting = np.minimum(loose, labels - shown) * untried * ((loose + shown) * labels <= _MOST_PAIRS)
    if wanting.max() < max(3, labels / 8):
        return None
    frames = np.flatnonzero(wanting >= 0.9 * wanting.max())
    tries = [_tried(board, frame) for frame in spread_out(frames, 3 if shown.any() else _SEED_FRAMES)]
    tries.sort(key=lambda found: -found.evidence)
    if not shown.any():
        board.template = board.template.sized_to(tries[0].points)
        tries = [_tried(board, found.frame) for found in tries[: _SEED_FRAMES // 2]]
    best, reach = max(tries, key=lambda found: found.evidence), round(board.fps / 2)
    untried[max(0, best.frame - reach) : best.frame + reach + 1] = False
    if np.isfinite(best.points[0]).sum() < _LEAST_MATCHED * min(labels, (loose + shown)[best.frame]):
        untried[frames] = False
        return best.frame
    _place(board, best.pieces)
    return best.frame


def _lift_misfits(board: Assignment) -> None:
    """Takes back the labels that the neighbours, now known on all sides, speak against."""
    labelled = np.flatnonzero(board.labels >= 0).tolist()
    for number in [n for n in labelled if board.shape_odds(n, board.labels[[n]])[0] < 0]:
        board.lift(number)


def propagate_labels(
    given: Array, pieces: list[Tracklet], other: Array | None, fps: float, progress: Progress
) -> Labelling:
    """given: the take's labelled points (3, labels, frames). other: the same labels in another take."""
    borrowed = None if other is None else learnt(other).loosened()

    def template(points: Array) -> Template:
        return learnt(points) if borrowed is None else learnt(points).joined(borrowed)

    board, untried = Assignment(given, pieces, template(given), fps), np.ones(given.shape[2], bool)

    def grow(first: int, done: float) -> None:
        for way in (1, -1):
            _sweep(board, first, way, progress, done)
        board.template = template(board.points)

    if board.seen.any():
        grow(int(board.seen.sum(axis=0).argmax()), 0.1)
    for _ in range(_MOST_SEEDS):
        before = (board.labels >= 0).sum()
        if (first := _seed(board, untried)) is None:
            break
        if (board.labels >= 0).sum() > before:
            if borrowed is not None and not before and np.isnan(given).all():
                borrowed = board.template
            board.template = template(board.points)
            grow(first, 0.3)
    for number in range(_ROUNDS if board.seen.any() else 0):
        before = board.labels.copy()
        board.template = template(board.points)
        _lift_misfits(board)
        _sweep(board, 0, 1, progress, 0.5 + number / _ROUNDS / 2)
        _sweep(board, given.shape[2] - 1, -1, progress, 0.5 + number / _ROUNDS / 2)
        if (board.labels == before).all():
            break
    guesses = np.full(len(pieces), -1)
    for loose in np.flatnonzero(board.labels < 0):
        odds = board.odds(np.array([loose]), pieces[loose].start, 1)[0]
        guesses[loose] = odds.argmax() if odds.max() > 0 else -1
    differs = 0.0 if other is None else learnt(other).difference(learnt(board.points))
    return Labelling(board.labels, guesses, differs)
