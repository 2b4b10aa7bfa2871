"""The logs of what should never happen: unexpected errors, and crashes of the process."""

from __future__ import annotations

import faulthandler
import os
import re
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from mocap_studio.user.folder import user_folder

MOST_BYTES = 1 << 20
_MOST_LETTERS = 200
_QT_PREAMBLE = re.compile(r"Error calling Python override of \S+ ")
_lock = threading.RLock()
_written: set[tuple[Path, str]] = set()


def error_log() -> Path:
    return user_folder() / "errors.log"


def crash_log() -> Path:
    return user_folder() / "crashes.log"


def summary(error: BaseException) -> str:
    """One short line."""
    words = " ".join(_QT_PREAMBLE.sub("", str(error)).split())
    words = words if len(words) <= _MOST_LETTERS else words[:_MOST_LETTERS] + "…"
    return f"{type(error).__name__}: {words}" if words else type(error).__name__


def signature(error: BaseException) -> str:
    """The same for each repeat of one fault."""
    from traceback import walk_tb

    places = (f"{frame.f_code.co_filename}:{line}" for frame, line in walk_tb(error.__traceback__))
    return " ".join([type(error).__name__, *places])


def record(error: BaseException) -> Path | None:
    """Logs a fault once in a run. None if the log cannot be written."""
    from traceback import format_exception

    path = error_log()
    with _lock:
        if (fault := (path, signature(error))) not in _written:
            try:
                _append(path, f"{_heading()}\n{''.join(format_exception(error))}\n")
            except OSError:
                return None
            _written.add(fault)
    return path


def trace_crashes() -> None:
    """From now on a segmentation fault or an abort leaves each thread's stack in the crash log."""
    if not faulthandler.is_enabled():
        with suppress(OSError):
            _make_room(crash_log())
            faulthandler.enable(os.open(crash_log(), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666))


def _heading() -> str:
    import platform
    from importlib.metadata import PackageNotFoundError, version

    try:
        ours = version("mocap-studio")
    except PackageNotFoundError:
        ours = "(not installed)"
    system = f"Python {platform.python_version()}, {sys.platform} {platform.release()} {platform.machine()}"
    return f"{time.strftime('%Y-%m-%d %H:%M:%S')}  Mocap Studio {ours}, {system}"


def _append(path: Path, text: str) -> None:
    _make_room(path)
    with path.open("a", encoding="utf-8", errors="backslashreplace") as stream:
        stream.write(text)


def _make_room(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with suppress(OSError):
        if path.stat().st_size > MOST_BYTES:
            path.replace(path.with_suffix(".old.log"))
