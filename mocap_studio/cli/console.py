"""Results go to stdout; warnings, errors and progress go to stderr."""

from __future__ import annotations

import codecs
import io
import json
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from mocap_studio.progress import Progress, silent

_PLAIN = {"–": "-", "—": "-", "°": " deg", "…": "...", "×": "x", "→": "->", "’": "'", "·": "*"}
_QUIET_SECONDS, _REFRESH_SECONDS = 0.5, 0.1


def _plain(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    letters = error.object[error.start : error.end]
    return "".join(_PLAIN.get(letter) or ascii(letter)[1:-1] for letter in letters), error.end


def prepare() -> None:
    """Lets any text through, whatever the console's encoding."""
    codecs.register_error("mocap-plain", _plain)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="mocap-plain")


def tell(message: str) -> None:
    print(message, file=sys.stderr)


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        tell(f"warning: {message}")


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


@contextmanager
def progress_line(label: str) -> Iterator[Progress]:
    """A percentage on a terminal, once the work proves slow."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield silent
        return
    due, shown = time.monotonic() + _QUIET_SECONDS, ""

    def show(share: float) -> None:
        nonlocal due, shown
        if time.monotonic() >= due:
            due, shown = time.monotonic() + _REFRESH_SECONDS, f"{label[:60]} {share:4.0%}"
            print("\r" + shown, end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if shown:
            print("\r" + " " * len(shown), end="\r", file=sys.stderr, flush=True)
