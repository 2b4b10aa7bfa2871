"""Shares numpy's work among the cores. Threads will do, as numpy lets go of the GIL inside a long call."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from mocap_studio.progress import Item, Progress, counted

Outcome = TypeVar("Outcome")
_MOST_THREADS = 4
"""More would mostly wait for the GIL, and keep the window waiting too."""


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count() -> int:
    """One in a worker process, whose fellows have the other cores."""
    from multiprocessing import parent_process

    return 1 if parent_process() else min(core_count(), _MOST_THREADS)


def on_all_cores(work: Callable[[Item], Outcome], items: Sequence[Item], progress: Progress) -> Iterator[Outcome]:
    """The outcomes, in order. Only the calling thread tells progress; if that cancels, no further item is begun."""
    if len(items) < 2 or (threads := thread_count()) < 2:
        yield from map(work, counted(items, progress))
        return
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    try:
        outcomes = pool.map(work, items)
        for _ in counted(items, progress):
            yield next(outcomes)
    finally:
        pool.shutdown(cancel_futures=True)
