"""The captures that fragments are taken from, laid end to end."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.synthesis.signals import Signals, mean_turn
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span, runs

SHORTEST_SECONDS = 0.25


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    signals: Signals
    """On the sketch's skeleton, and at its rate."""
    usable: Array
    """A mask of the signals' frames."""
    step: float = 1.0
    """The source's own frames to one of the sketch's."""


class Library:
    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        self._starts = np.cumsum([0, *(source.signals.frames for source in sources)])
        self.usable = np.concatenate([source.usable for source in sources])
        self.spans: list[Span] = [
            (start + first, start + last)
            for source, start in zip(sources, self._starts)
            for first, last in runs(source.usable)
            if last - first >= max(2, SHORTEST_SECONDS * source.signals.take.fps)
        ]

    def read(self, signal: Callable[[Signals], Array]) -> Array:
        return np.concatenate([signal(source.signals) for source in self.sources], axis=-1)

    def centres(self, joints: Iterable[int]) -> dict[int, Array]:
        """Each joint's mean rotation."""
        return {j: mean_turn(np.hstack([s.signals.turns(j)[:, s.usable] for s in self.sources])) for j in joints}

    def origin(self, frame: int) -> tuple[str, int]:
        """The source's name, and the frame as that source counts it."""
        number = int(np.searchsorted(self._starts, frame, "right")) - 1
        source = self.sources[number]
        return source.name, round((frame - self._starts[number] + source.signals.first) * source.step)
