"""Dynamic time warping: which moment of one motion belongs with each moment of another."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from mocap_studio.maths import Array

_STEPS = ((1, 1), (1, 2), (2, 1))
_START = len(_STEPS)
_BEND_COST = 0.3
"""As a share of the reward. Without it, a path would race at its open ends to collect more cells."""


def cheapest_path(costs: Iterable[Array], shape: tuple[int, int], reward: float, open_ends: bool) -> Array:
    """(2, cells): rows and columns of the path through a table that is given row by row. Slopes are 1/2 to 2.

    It runs from corner to corner, which needs a shape within those slopes. With `open_ends` it runs from the first
    row or column to the last row or column, and cells that cost less than `reward` make it longer.
    """
    rows, columns = shape
    moves = np.empty(shape, np.uint8)
    last_column = np.empty(rows)
    options = np.full((_START + 1, columns), np.inf)
    totals = older = above = np.full(columns, np.inf)
    bend = _BEND_COST * reward
    for row, raw in enumerate(costs):
        cost = raw - reward
        options[0, 1:] = totals[:-1] + 2 * cost[1:]
        options[1, 2:] = totals[:-2] + 2 * cost[1:-1] + cost[2:] + bend
        options[2, 1:] = older[:-1] + 2 * above[1:] + cost[1:] + bend
        starts = slice((columns if open_ends else 1) if row == 0 else int(open_ends))
        options[_START] = np.inf
        options[_START, starts] = cost[starts]
        moves[row] = options.argmin(axis=0)
        older, totals, above = totals, options.min(axis=0), cost
        last_column[row] = totals[-1]
    end = (rows - 1, columns - 1)
    if open_ends:
        on_last_row = totals.min() <= last_column.min()
        end = (rows - 1, int(totals.argmin())) if on_last_row else (int(last_column.argmin()), columns - 1)
    return _traced(moves, *end)


def _traced(moves: Array, row: int, column: int) -> Array:
    cells = [(row, column)]
    while (move := moves[row, column]) != _START:
        row, column = row - _STEPS[move][0], column - _STEPS[move][1]
        cells.append((row, column))
    return np.array(cells[::-1]).T
