"""How long work tells how far it is, and is stopped."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Progress = Callable[[float], None]
"""Called with the share done, 0 to 1. It may raise `Cancelled`."""


def silent(share: float) -> None:
    """The progress of work that nobody watches."""


def part(progress: Progress, start: float, stop: float) -> Progress:
    """The progress of one stage of a larger job."""
    return lambda share: progress(start + share * (stop - start))


def counted(items: Sequence[Item], progress: Progress) -> Iterator[Item]:
    """Each item, with progress reported before it."""
    for index, item in enumerate(items):
        progress(index / len(items))
        yield item
