"""Hands files to Dask's workers. Dask gives a dead worker's files to the others."""

from __future__ import annotations

import asyncio
import logging
import signal
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from mocap_studio.errors import MocapError
from mocap_studio.pipeline.batch.work import Input, Order, Product, process

_LOOPBACK = "127.0.0.1"
_CONNECT_SECONDS, _POLL_SECONDS, _IDLE_SECONDS = 10, 0.1, 3
_LOST = "The scheduler was lost. Run the batch again to go on."
_KILLED = "Every worker that tried this file died. It may need more memory than they have."
_NO_WORKERS = "No worker would stay running on this computer. Run the batch again to go on."
_LOCAL_STARTS, _MOST_IDLE_LOOKS = 3, 10
_LOCAL_SETTINGS: dict[str, Any] = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.scheduler.allowed-failures": 1,
}
_Products = Iterator[tuple[Input, Product | str]]


class _WorkersGone(Exception):
    """Of a local cluster, which no other will join."""


@contextmanager
def connected(scheduler: str | None, workers: int | None, files: int) -> Iterator[Any]:
    """A client of that scheduler, or else of a cluster on this machine that no other machine can reach."""
    import dask.config
    from distributed import Client

    for name in ("distributed", "distributed.client"):  # the table tells what failed
        logging.getLogger(name).setLevel(logging.CRITICAL)
    with ExitStack() as stack:
        if target := scheduler:
            _knock(target)
        else:
            stack.enter_context(dask.config.set(_LOCAL_SETTINGS))
            spill = stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
            with _deaf_to_ctrl_c():
                target = stack.enter_context(_local_cluster(min(workers or _cores(), files), spill))
        client = Client(target, timeout=_CONNECT_SECONDS, set_as_default=False)
        stack.callback(client.close)
        yield client


def _knock(address: str) -> None:
    """A client that fails to connect can hang as it closes, so the address is tried without one."""
    from distributed import Security, rpc

    async def kind() -> str:
        arguments = Security().get_connection_args("client")
        async with rpc(address, timeout=_CONNECT_SECONDS, connection_args=arguments) as remote:
            return (await asyncio.wait_for(remote.identity(), _CONNECT_SECONDS))["type"]

    cause = "that is a worker"
    try:
        if asyncio.run(kind()) == "Scheduler":
            return
    except Exception as error:  # each protocol has its own
        cause = str(error).rstrip(".") or "it timed out"
    raise MocapError(f"No Dask scheduler answers at {address} ({cause}). An address is like tcp://host:8786.")


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Workers that start meanwhile stay so, and are closed in order rather than each with a traceback."""
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def _cores() -> int:
    from dask.system import CPU_COUNT

    return CPU_COUNT


def _local_cluster(workers: int, spill: str) -> Any:
    from distributed import LocalCluster

    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host=_LOOPBACK,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"},
        memory_limit=0,  # an even share of memory would stop one long take that fits the machine
        silence_logs=logging.CRITICAL,
        local_directory=spill,
    )


def products(
    scheduler: str | None,
    workers: int | None,
    order: Order,
    items: Sequence[Input],
    scratch: Path,
    tick: Callable[[], object],
    warn: Callable[[str], object],
) -> Generator[tuple[Input, Product | str]]:
    """As they finish. tick: called often, and may raise to stop."""
    left = {item.number: item for item in items}
    for attempt in range(_LOCAL_STARTS):
        if attempt:
            warn("All workers have gone, so new ones are started.")
        with suppress(_WorkersGone), connected(scheduler, workers, len(left)) as client:
            for item, product in _with_retries(partial(_run, client, order, scratch, tick, warn), [*left.values()]):
                yield left.pop(item.number), product
            return
    yield from ((item, _NO_WORKERS) for item in left.values())


def _with_retries(run: Callable[[Sequence[Input]], _Products], items: Sequence[Input]) -> _Products:
    """Dask blames a worker's death on every file that was queued there, so each of those gets a try by itself."""
    suspects = []
    for item, product in run(items):
        if product is _KILLED and len(items) > 1:
            suspects.append(item)
        else:
            yield item, product
    for item in suspects:
        yield from run([item])


def _run(
    client: Any,
    order: Order,
    scratch: Path,
    tick: Callable[[], object],
    warn: Callable[[str], object],
    items: Sequence[Input],
) -> _Products:
    finished: SimpleQueue[Any] = SimpleQueue()
    waiting = {}
    for item in items:
        future = client.submit(process, order, item, scratch, key=f"mocap-{uuid4().hex}")
        waiting[future] = item
        future.add_done_callback(finished.put)
    look_at, idle_looks = time.monotonic() + _IDLE_SECONDS, 0
    while waiting:
        tick()
        try:
            future = finished.get(timeout=_POLL_SECONDS)
        except Empty:
            if client.status == "closed":
                yield from ((item, _LOST) for item in waiting.values())
                return
            if time.monotonic() > look_at:
                look_at, idle_looks = time.monotonic() + _IDLE_SECONDS, idle_looks + 1 if _has_no_workers(client) else 0
                if client.cluster is not None and idle_looks and _will_get_none(client.cluster, idle_looks):
                    raise _WorkersGone from None
                if client.cluster is None and idle_looks == 1:
                    warn("The scheduler has no workers. The batch goes on when one joins.")
        else:
            yield waiting.pop(future), _outcome(future)
            future.release()
            look_at = time.monotonic() + _IDLE_SECONDS


def _will_get_none(local: Any, idle_looks: int) -> bool:
    """Each worker has a nanny, which starts it again after a crash, but not after it was told to end."""
    closed = (nanny.status.name in ("closed", "failed") for nanny in local.workers.values())
    return all(closed) or idle_looks >= _MOST_IDLE_LOOKS


def _has_no_workers(client: Any) -> bool:
    try:
        return client.status == "running" and not client.nthreads()
    except OSError:
        return False


def _outcome(future: Any) -> Product | str:
    from distributed import KilledWorker

    if future.cancelled():
        return _LOST
    try:
        return future.result()
    except KilledWorker:
        return _KILLED
    except Exception as error:
        return f"The worker could not run it ({type(error).__name__}: {error}). Has it this version of Mocap Studio?"
