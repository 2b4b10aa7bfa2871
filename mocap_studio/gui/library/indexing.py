"""Refreshes the library in a child process of low priority, so that no file can slow or crash the window."""

from __future__ import annotations

import multiprocessing
import os
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

from mocap_studio.errors import MocapError
from mocap_studio.library import Library, Refreshed
from mocap_studio.progress import Progress

_REPORT_SECONDS, _NICENESS, _MOST_WATCHED = 0.1, 5, 256


@dataclass(frozen=True)
class Indexed:
    refreshed: Refreshed
    worth_watching: list[str]
    """Folders that have just answered: the library's own, then those that changed last."""


def index_apart(library: Library, changed: threading.Event, progress: Progress) -> Indexed:
    """Blocks. changed: set it to have new files listed at once, even during hours of reading."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    child = context.Process(target=_index, args=(library.index, theirs), daemon=True)
    child.start()
    theirs.close()
    share = 0.0
    try:
        while True:
            progress(share)
            if not ours.poll(_REPORT_SECONDS):
                continue
            answer = ours.recv()
            if isinstance(answer, Indexed):
                return answer
            if isinstance(answer, str):
                raise MocapError(answer)
            share = answer
            if changed.is_set():
                changed.clear()
                with suppress(OSError):  # it has just finished
                    ours.send(None)
    except (EOFError, OSError):
        raise MocapError("Indexing ended early. It will go on from where it was.") from None
    finally:
        child.kill()  # the index is written in transactions
        child.join(1)
        ours.close()


def _index(index: Path, window: Connection) -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    library, reported = Library(index), 0.0

    def progress(share: float) -> None:
        nonlocal reported
        if time.monotonic() - reported > _REPORT_SECONDS:
            try:
                window.send(float(share))
                asked = window.poll() and window.recv() is None
            except (EOFError, OSError):
                raise SystemExit from None  # the window has gone
            if asked:
                library.refresh(quick=True)
            reported = time.monotonic()

    try:
        window.send(Indexed(library.refresh(progress), _worth_watching(library)))
    except MocapError as error:
        window.send(str(error))


def _worth_watching(library: Library) -> list[str]:
    tops = library.folders()
    inner = {record.path.parent for record in library.search(limit=None)}
    inner |= {above for folder in inner for above in folder.parents if any(map(above.is_relative_to, tops))}
    changed = {}
    for folder in {*tops, *inner}:
        with suppress(OSError):
            changed[str(folder)] = (folder in tops, folder.stat().st_mtime)
    return sorted(changed, key=changed.__getitem__, reverse=True)[:_MOST_WATCHED]
