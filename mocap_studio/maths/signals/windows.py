"""Stretches of frames laid end to end, so that one array operation serves them all."""

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span, widened


class Windows:
    def __init__(self, mask: Array, margin: int) -> None:
        """The runs of a mask, each with some frames more on either side. Those that then touch are one."""
        self.frames = np.flatnonzero(widened(mask, margin))
        opens = np.diff(self.frames, prepend=-2) > 1
        self.starts = np.flatnonzero(opens)
        self.index = np.cumsum(opens) - 1
        """For each of `frames`, the number of its window."""

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def spans(self) -> list[Span]:
        lasts = self.frames[np.r_[self.starts[1:], len(self.frames)] - 1] if len(self) else self.starts
        return list(zip(self.frames[self.starts].tolist(), lasts.tolist()))

    def holding(self, frame: int) -> int:
        return int(self.index[np.searchsorted(self.frames, frame)])

    def sums(self, values: Array) -> Array:
        return np.add.reduceat(values, self.starts, axis=-1)

    def maxima(self, values: Array) -> Array:
        return np.maximum.reduceat(values, self.starts, axis=-1)

    def jerk(self, values: Array) -> Array:
        """For each window, the squared third differences of values (components, frames), summed. A unit step has 6."""
        squares = np.zeros(len(self.frames))
        squares[3:] = np.square(np.diff(values, 3)).sum(axis=0) * (self.index[3:] == self.index[:-3])
        return self.sums(squares)
