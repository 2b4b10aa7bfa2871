"""Time warping finds the cheapest path, and a long table costs in proportion to its sides."""

import tracemalloc
from functools import cache

import numpy as np
import pytest

from mocap_studio.algorithms.blend.dtw import cheapest_path, warping_path
from mocap_studio.progress import silent


class Table:
    """Between a repeating motion that never quite repeats, and the same at a wandering speed."""

    def __init__(self, samples):
        self.shape, self.visited = (samples, samples), 0
        times = np.linspace(0, samples / 30, samples)
        self.truth = times + 0.03 * times[-1] * np.sin(2 * np.pi * times / times[-1])
        self.ours, self.theirs = (np.exp(6j * at) + np.exp(0.37j * at) for at in (self.truth, times))

    def __call__(self, rows, columns):
        self.visited += len(rows) * len(columns)
        theirs = self.theirs[columns]
        return (np.abs(self.ours[row] - theirs) for row in rows)


def least_total(costs, reward):
    """By recursion from the last corner."""

    @cache
    def total(row, column):
        if min(row, column) <= 0:
            return costs[0, 0] - reward if row == column == 0 else np.inf
        return min(
            total(row - a, column - b) + step_cost(costs, reward, row, column, a, b)
            for a, b in ((1, 1), (1, 2), (2, 1))
        )

    return total(len(costs) - 1, costs.shape[1] - 1)


def step_cost(costs, reward, row, column, down, across):
    passed = 2 * (costs[row - down + 1, column - across + 1] - reward)
    return passed if down == across else passed + costs[row, column] - 0.7 * reward


@pytest.mark.parametrize("seed", range(5))
def test_no_path_is_cheaper(seed):
    costs = np.random.default_rng(seed).random((14, 18))
    path = cheapest_path(costs, costs.shape, 0.4, False)
    steps = (step_cost(costs, 0.4, *cell, *step) for cell, step in zip(path.T[1:], np.diff(path).T))
    assert costs[0, 0] - 0.4 + sum(steps) == pytest.approx(least_total(costs, 0.4))


@pytest.mark.parametrize("open_ends", [False, True])
def test_the_corridor_holds_the_path_of_the_whole_table(open_ends):
    table = Table(4000)
    found = warping_path(table, table.shape, 1.5, open_ends, silent)
    assert table.visited < 0.7 * 4000**2
    whole = cheapest_path(table(*map(np.arange, table.shape)), table.shape, 1.5, open_ends)
    np.testing.assert_array_equal(found, whole)


@pytest.mark.parametrize("flipped", [False, True])
def test_a_long_overlap_is_found_away_from_the_corners(flipped):
    walk = np.random.default_rng(0).normal(size=(7000, 2)).cumsum(axis=0) @ [1, 1j]
    ours, theirs = (walk[:4500], walk[1500:])[:: -1 if flipped else 1]
    path = warping_path(
        lambda rows, columns: np.abs(ours[rows, None] - theirs[columns]), (len(ours), len(theirs)), 8, True, silent
    )
    later, earlier = path[:: -1 if flipped else 1]
    assert len(later) > 2990 and (later - earlier == 1500)[5:-5].all()


def test_cells_and_memory_grow_with_the_length_and_not_its_square():
    costs = []
    for table in (Table(2100), Table(6300)):
        tracemalloc.start()
        path = warping_path(table, table.shape, 1.5, False, silent)
        costs.append((table.visited, tracemalloc.get_traced_memory()[1]))
        tracemalloc.stop()
        assert np.abs(path[1] - 30 * table.truth[path[0]]).max() < 3
    assert (np.divide(*costs[::-1]) < 3.4).all()
