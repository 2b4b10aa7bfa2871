"""Checks many files on all cores. Only the results are kept, so memory does not grow with the takes."""

from __future__ import annotations

import os
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from mocap_studio.errors import MocapError
from mocap_studio.formats.base import ReadOptions
from mocap_studio.model.verdicts import is_accepted
from mocap_studio.review.checking import findings_of
from mocap_studio.review.findings import Finding
from mocap_studio.workspace.storage import read_takes

_FEW_FILES = 4
"""Starting processes would take longer than checking so many."""


@dataclass(frozen=True)
class CheckedFile:
    path: Path
    takes: tuple[tuple[str, tuple[Finding, ...]], ...] = ()
    warnings: tuple[str, ...] = ()
    problem: str = ""
    """Why it could not be checked."""


def checked_files(files: Sequence[Path], options: ReadOptions) -> Iterator[CheckedFile]:
    """In the order given."""
    work, done = partial(_checked, options=options), 0
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if len(files) <= _FEW_FILES or cores == 1:
        yield from map(work, files)
        return
    workers = min(cores, len(files), 61)  # Windows allows no more
    pool = ProcessPoolExecutor(workers, get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_IGN))
    try:
        for result in pool.map(work, files):
            done += 1
            yield result
    except BrokenProcessPool:  # mostly for want of memory, which one file at a time may not lack
        yield from map(work, files[done:])
    finally:
        pool.shutdown(cancel_futures=True)


def _checked(path: Path, options: ReadOptions) -> CheckedFile:
    try:
        reading = read_takes(path, options)
        takes = tuple(
            (take.name, tuple(replace(f, repair=None) for f in findings_of(take) if not is_accepted(take, f)))
            for take in reading.takes
        )
        return CheckedFile(path, takes, reading.warnings)
    except MocapError as error:
        return CheckedFile(path, problem=str(error))
    except Exception as error:  # a plugin's fault, or no memory for this one file
        return CheckedFile(path, problem=f"{path}: something went wrong ({type(error).__name__}: {error}).")
