"""Dynamic time warping: which moment of one motion belongs with each moment of another."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.progress import Progress, part

Costs = Callable[[Array, Array], Iterable[Array]]
"""For some rows and columns of a table, its cells there, row by row."""
_STEPS = ((1, 1), (1, 2), (2, 1))
_START = len(_STEPS)
_BEND_COST = 0.3
"""As a share of the reward. Without it, a path would race at its open ends to collect more cells."""
_CELLS_A_SAMPLE = 1000
"""A table with more cells than this for each of its rows and columns is first searched at a lower rate."""
_CORRIDOR, _MOST_PASSES = 400, 4
_BLOCK_ROWS = 128


def warping_path(costs: Costs, shape: tuple[int, int], reward: float, open_ends: bool, progress: Progress) -> Array:
    """As `cheapest_path`, in time and memory that are linear in the table's sides.

    A large table is searched at a lower rate, and then in a corridor about that path, which follows where it presses.
    """

    def searched(rows: Iterable[Array], size: tuple[int, int], watch: Progress, firsts: Array | None = None) -> Array:
        return cheapest_path(_watched(rows, size[0], watch), size, reward, open_ends, firsts)

    thinning = np.sqrt(shape[0] * shape[1] / (_CELLS_A_SAMPLE * sum(shape)))
    if thinning <= 1:
        return searched(costs(*map(np.arange, shape)), shape, progress)
    rows, columns = (np.linspace(0, size - 1, int(size / thinning)).round().astype(int) for size in shape)
    coarse = searched(costs(rows, columns), (len(rows), len(columns)), part(progress, 0, 0.5))
    path, width = np.array([rows[coarse[0]], columns[coarse[1]]]), min(_CORRIDOR, shape[1])
    for number in range(1, _MOST_PASSES + 1):
        centres = np.interp(np.arange(shape[0]), *path).astype(int)
        firsts = np.clip(centres - width // 2, 0, shape[1] - width)
        watch = part(progress, 1 - 0.5**number, 1 - 0.5 ** (number + 1))
        path = searched(_corridor(costs, firsts, width), shape, watch, firsts)
        if np.abs(path[1] - centres[path[0]]).max() < width / 4:
            break
    return path


def _watched(rows: Iterable[Array], count: int, progress: Progress) -> Iterator[Array]:
    for number, row in enumerate(rows):
        if number % _BLOCK_ROWS == 0:
            progress(number / count)
        yield row


def _corridor(costs: Costs, firsts: Array, width: int) -> Iterator[Array]:
    for start in range(0, len(firsts), _BLOCK_ROWS):
        own = firsts[start : start + _BLOCK_ROWS]
        block = costs(start + np.arange(len(own)), np.arange(own[0], own[-1] + width))
        yield from (row[skipped : skipped + width] for row, skipped in zip(block, own - own[0]))


def cheapest_path(
    costs: Iterable[Array], shape: tuple[int, int], reward: float, open_ends: bool, firsts: Array | None = None
) -> Array:
    """(2, cells): rows and columns of the path through a table that is given row by row. Slopes are 1/2 to 2.

    It runs from corner to corner, which needs a shape within those slopes. With `open_ends` it runs from the first
    row or column to the last row or column, and cells that cost less than `reward` make it longer.
    firsts: where only a corridor is given, the column at which each of its rows begins.
    """
    rows, columns = shape
    firsts = np.zeros(rows, int) if firsts is None else firsts
    moves, last_column, bend = [], np.full(rows, np.inf), _BEND_COST * reward
    totals = older = above = (0, np.empty(0))
    for row, (raw, first) in enumerate(zip(costs, firsts.tolist())):
        cost, width = raw - reward, len(raw)
        before = _cells(*totals, first - 2, width + 1)
        best, move = before[1:] + 2 * cost, np.zeros(width, np.uint8)
        across = before[:-1] + 2 * _cells(first, cost, first - 1, width) + cost + bend
        down = _cells(*older, first - 1, width) + 2 * _cells(*above, first, width) + cost + bend
        starts = (width if open_ends else 1) if row == 0 else int(open_ends and first == 0)
        for number, option in enumerate((across, down, cost[:starts]), 1):
            reach = slice(len(option))
            np.putmask(move[reach], option < best[reach], number)
            np.minimum(best[reach], option, out=best[reach])
        moves.append(move)
        older, totals, above = totals, (first, best), (first, cost)
        if first + width == columns:
            last_column[row] = best[-1]
    end = (rows - 1, columns - 1)
    if open_ends:
        on_last_row = best.min() <= last_column.min()
        end = (rows - 1, first + int(best.argmin())) if on_last_row else (int(last_column.argmin()), columns - 1)
    return _traced(moves, firsts, *end)


def _cells(first: int, values: Array, start: int, count: int) -> Array:
    """So many cells from column `start`, of a row that has values from column `first` and is infinite elsewhere."""
    cells, skipped = np.full(count, np.inf), max(first - start, 0)
    shared = values[max(start - first, 0) :][: count - skipped]
    cells[skipped : skipped + len(shared)] = shared
    return cells


def _traced(moves: list[Array], firsts: Array, row: int, column: int) -> Array:
    cells = [(row, column)]
    while (move := moves[row][column - firsts[row]]) != _START:
        row, column = row - _STEPS[move][0], column - _STEPS[move][1]
        cells.append((row, column))
    return np.array(cells[::-1]).T
