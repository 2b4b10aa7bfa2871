"""Work on all cores of this machine, for the command line."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import TypeVar

from mocap_studio.cores import core_count
from mocap_studio.memory import keep_freed_memory

Item = TypeVar("Item")
Made = TypeVar("Made")
_FEW_ITEMS = 4
"""Starting processes would take longer than doing so many."""
_MOST_WORKERS = 61
"""Windows allows no more."""


def in_processes(work: Callable[[Item], Made], items: Sequence[Item]) -> Generator[Made]:
    """In the order given. Both must pickle."""
    cores = core_count()
    if len(items) <= _FEW_ITEMS or cores == 1:
        yield from map(work, items)
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    context = get_context("fork" if _can_fork() else "spawn")
    pool, done = ProcessPoolExecutor(min(cores, len(items), _MOST_WORKERS), context, _prepare_worker), 0
    try:
        for result in pool.map(work, items):
            done += 1
            yield result
    except BrokenProcessPool:  # mostly for want of memory, which one at a time may not lack
        yield from map(work, items[done:])
    finally:
        pool.shutdown(cancel_futures=True)


def _can_fork() -> bool:
    """A fork has all our imports at once, but is safe only on Linux, and while there is no other thread."""
    return sys.platform == "linux" and len(list(Path("/proc/self/task").glob("*"))) == 1


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    keep_freed_memory()
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    """The worker of a killed command would wait for work for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
