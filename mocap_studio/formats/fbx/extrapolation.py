"""What an FBX curve does before its first key and after its last: Maya's pre- and post-infinity."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mocap_studio.formats.fbx.nodes import Node
from mocap_studio.maths import Array
from mocap_studio.maths.keys.hermite import Keys

CONSTANT, SLOPE, CYCLE, CYCLE_WITH_OFFSET, OSCILLATE = "CKRAM"
_SAME_LAP = 1e-9


@dataclass(frozen=True)
class Extrapolation:
    kind: str = CONSTANT
    laps: float = np.inf
    """After so many, the value holds."""

    def beyond(self, keys: Keys, side: int, frames: Array, evaluate: Callable[[Array], Array]) -> Array:
        """side: -1 for frames before the keys, 1 for those after. evaluate: the curve within its keys."""
        near, far = (-1, 0) if side > 0 else (0, -1)
        if self.kind == SLOPE:
            slope = keys.arriving[-1] if side > 0 else keys.leaving[0]
            return keys.values[near] + slope * (frames - keys.times[near])
        progress = np.abs(frames - keys.times[near]) / np.ptp(keys.times)
        done = np.minimum(np.floor(progress + _SAME_LAP), self.laps - 1)
        share = (progress - done).clip(0, 1)
        if self.kind == OSCILLATE:
            share = np.where(done % 2, share, 1 - share)
        times = keys.times[far] + share * (keys.times[near] - keys.times[far])
        # A step must not come a frame late through rounding.
        values = evaluate(np.where(np.abs(times - times.round()) < 1e-6, times.round(), times))
        return values + (self.kind == CYCLE_WITH_OFFSET) * (done + 1) * (keys.values[near] - keys.values[far])


def extrapolations_of(curve: Node) -> tuple[Extrapolation, Extrapolation]:
    """Before and after."""
    return _stated(curve.child("Pre-Extrapolation")), _stated(curve.child("Post-Extrapolation"))


def _stated(node: Node) -> Extrapolation:
    letter = next(iter(node.child("Type").values), CONSTANT)
    kind, laps = chr(letter % 256) if isinstance(letter, int) else letter, node.child("Repetition").number(default=-1)
    if not isinstance(kind, str) or kind not in (SLOPE, CYCLE, CYCLE_WITH_OFFSET, OSCILLATE):
        return Extrapolation()
    return Extrapolation(kind, laps if laps > 0 else np.inf) if laps or kind == SLOPE else Extrapolation()
