"""Work shared among the cores gives what one core gives, and can be watched and stopped."""

import threading
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

from mocap_studio import cores
from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.errors import Cancelled
from mocap_studio.model.selection import Selection
from mocap_studio.operations.keys.reduce import Reduce
from mocap_studio.progress import silent


@pytest.fixture(scope="module")
def walk():
    return clean_walk(seconds=25)


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(cores, "thread_count", lambda: 2)


def test_items_are_worked_on_together_and_come_back_in_order(two_cores):
    meeting = threading.Barrier(2, timeout=60)

    def work(item):
        meeting.wait()
        return -item

    assert list(cores.on_all_cores(work, range(6), silent)) == [0, -1, -2, -3, -4, -5]


def test_an_error_in_the_work_reaches_the_caller(two_cores):
    with pytest.raises(ZeroDivisionError):
        list(cores.on_all_cores(lambda item: 1 / item, [2, 1, 0], silent))


def test_a_worker_process_keeps_to_one_core():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert pool.submit(cores.thread_count).result() == 1


@pytest.mark.parametrize("keys", ["per-curve", "shared"])
def test_reduced_keys_do_not_depend_on_the_cores(walk, keys, monkeypatch):
    results = []
    for count in (1, 3):
        monkeypatch.setattr(cores, "thread_count", lambda count=count: count)
        results.append(Reduce(0.5, keys).apply(walk, Selection(), silent).take)
    alone, together = results
    assert alone.keys and all(alone.keys[channel].same_as(together.keys[channel]) for channel in alone.keys)
    np.testing.assert_array_equal(*(list(take.curves.values()) for take in results))


@pytest.mark.parametrize("stop", [0.05, 0.2, 0.6])
def test_a_cancelled_reduction_was_watched_from_its_own_thread_and_leaves_none(walk, stop, two_cores):
    before, watchers, shares = set(threading.enumerate()), set(), []

    def watch(share):
        watchers.add(threading.current_thread())
        shares.append(share)
        if share >= stop:
            raise Cancelled

    with pytest.raises(Cancelled):
        Reduce(0.5).apply(walk, Selection(), watch)
    assert watchers == {threading.current_thread()} and shares == sorted(shares)
    assert set(threading.enumerate()) <= before
