"""Spreads labels through a take, the surest first."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.labelling.board import Board
from mocap_studio.maths.labelling.matching import matched
from mocap_studio.maths.labelling.pieces import Piece
from mocap_studio.maths.labelling.template import Template, learnt, spread_out
from mocap_studio.progress import Progress

_LEAST_ODDS, _LEAD = 4.0, 2.0
"""Log odds: what a label needs against chance, and against the next best reading."""
_RETRY_SECONDS = 0.25
_ROUNDS, _SEED_FRAMES, _MOST_SEEDS = 3, 8, 20
_MOST_PAIRS = 160**2
"""Of labels and points on a frame: the match's memory grows with this, times the points."""


@dataclass(frozen=True, eq=False)
class Labelling:
    labels: Array
    """For each piece, or -1."""
    guesses: Array
    """For a piece without a label, the one that it may have; -1 if none fits."""


def _settle(board: Board, numbers: Array, frame: int, way: int) -> None:
    """Labels those pieces whose label the best assignment could not do as well without."""
    from scipy.optimize import linear_sum_assignment

    while len(numbers):
        gains = np.maximum(board.odds(numbers, frame, way), 0)
        rows, labels = linear_sum_assignment(gains, maximize=True)
        total, sure = gains[rows, labels].sum(), []
        for row, label in zip(rows, labels):
            if (gain := gains[row, label]) > _LEAST_ODDS:
                gains[row, label] = 0
                if total - gains[linear_sum_assignment(gains, maximize=True)].sum() > _LEAD:
                    sure.append(row)
                    board.put(numbers[row], label)
                gains[row, label] = gain
        numbers = np.delete(numbers, sure) if sure else numbers[:0]


def _sweep(board: Board, first: int, way: int, progress: Progress, done: float) -> None:
    """From this frame to one end. A piece is tried where the sweep meets it, and now and then after."""
    frames, retry = board.seen.shape[1], max(1, round(_RETRY_SECONDS * board.fps))
    met = board.starts if way > 0 else board.stops - 1
    visits = np.union1d(met[board.labels < 0], np.arange(first % retry, frames, retry))
    for frame in visits[(visits - first) * way >= 0][::way]:
        progress(done)
        _settle(board, board.loose_at(frame), frame, way)


def _seed(board: Board, untried: Array) -> int | None:
    """Labels the frame that is best told by the template alone, among those where most is unlabelled."""
    loose = np.zeros(len(untried), int)
    for number in np.flatnonzero(board.labels < 0):
        loose[board.pieces[number].frames] += 1
    shown, labels = board.seen.sum(axis=0), len(board.seen)
    wanting = np.minimum(loose, labels - shown) * untried * ((loose + shown) * labels <= _MOST_PAIRS)
    if wanting.max() < max(3, labels / 8):
        return None
    tries, frames = [], np.flatnonzero(wanting >= 0.95 * wanting.max())
    for frame in spread_out(frames, _SEED_FRAMES if not shown.any() else 3):
        numbers, known = board.loose_at(frame), board.seen[:, frame]
        cloud = np.column_stack([board.pieces[n].points[:, frame - board.starts[n]] for n in numbers])
        fixed = np.where(known, len(numbers) + known.cumsum() - 1, -1)
        tries.append((*matched(board.template, np.hstack([cloud, board.points[:, known, frame]]), fixed), frame))
    choice, evidence, frame = max(tries, key=lambda found: found[1])
    untried[max(0, frame - round(board.fps / 2)) : frame + round(board.fps / 2) + 1] = False
    if evidence < 0.5 * labels:
        untried[frames] = False
        return int(frame)
    numbers = board.loose_at(frame)
    for label, point in enumerate(choice):
        if 0 <= point < len(numbers) and board.free_for(numbers[point])[label]:
            board.put(numbers[point], label)
    return int(frame)


def _lift_misfits(board: Board) -> None:
    """Takes back the labels that the neighbours, now known on all sides, speak against."""
    labelled = np.flatnonzero(board.labels >= 0)
    for number in [n for n in labelled if board.shape_odds(n, board.labels[[n]])[0] < 0]:
        board.lift(number)


def labelled(given: Array, pieces: list[Piece], other: Array | None, fps: float, progress: Progress) -> Labelling:
    """given: the take's labelled points (3, labels, frames). other: the same labels in another take."""
    borrowed = None if other is None else learnt(other).loosened()

    def template(points: Array) -> Template:
        return learnt(points) if borrowed is None else learnt(points).joined(borrowed)

    board, untried = Board(given, pieces, template(given), fps), np.ones(given.shape[2], bool)

    def grow(first: int, done: float) -> None:
        for way in (1, -1):
            _sweep(board, first, way, progress, done)

    if board.seen.any():
        grow(int(board.seen.sum(axis=0).argmax()), 0.1)
    for _ in range(_MOST_SEEDS):
        before = (board.labels >= 0).sum()
        if (first := _seed(board, untried)) is None:
            break
        if (board.labels >= 0).sum() > before:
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
    return Labelling(board.labels, guesses)
