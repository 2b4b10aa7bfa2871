"""Positions and rotations behind one interface, so that one search serves both."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.vectors import length


@dataclass(frozen=True)
class Geometry:
    compose: Callable[[Array, Array], Array]
    """The first value, offset by the second in its own axes."""
    inverse: Callable[[Array], Array]
    log: Callable[[Array], Array]
    """To vectors (3, ...)."""
    exp: Callable[[Array], Array]

    def between(self, a: Array, b: Array) -> Array:
        """The offset that takes a to b."""
        return self.compose(self.inverse(a), b)

    def travel(self, a: Array, b: Array) -> Array:
        """The vector from a to b in the parent's axes, which an offset common to both does not alter."""
        return self.log(self.compose(b, self.inverse(a)))

    def moved(self, a: Array, travel: Array) -> Array:
        return self.compose(self.exp(travel), a)

    def size(self, offsets: Array) -> Array:
        return length(self.log(offsets))


POSITIONS = Geometry(np.add, np.negative, np.asarray, np.asarray)
ROTATIONS = Geometry(quaternions.multiply, quaternions.inverse, quaternions.log, quaternions.exp)
