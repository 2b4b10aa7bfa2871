"""What a detector is."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from mocap_studio.review.detectors.context import DetectionContext
from mocap_studio.review.findings import Finding

Search = Callable[[DetectionContext], Iterable[Finding]]


@dataclass(frozen=True)
class Detector:
    kinds: tuple[str, ...]
    """Of its findings. A delivery spec can set a limit for each."""
    find: Search


def detector(*kinds: str) -> Callable[[Search], Detector]:
    """Declares a function as the search for findings of these kinds."""
    return lambda find: Detector(kinds, find)
