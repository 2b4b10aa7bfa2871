"""What a stage records besides joints.

Markers and scalar channels are curves of the take like any other, with NaN where nothing was seen.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.model.skeleton import Channel

POSITIONS = ("px", "py", "pz")
"""A marker's place in the world, in the take's units. All three are NaN, or none."""
VALUE = "value"
"""A blend shape's weight, or any other single number."""
SEEN = "seen"
"""Of a rigid body that was sometimes lost: 1 where it was measured, and 0 where its curves only bridge the gap."""
FILLED = "filled"
"""Of a marker that had gaps filled: 1 where its samples were computed, not measured."""
CONFIDENCE = "confidence"
"""Of a keypoint: how sure its tracker was of each sample, from 0 to 1."""
MASKS = (SEEN, FILLED, CONFIDENCE)
"""They say how other samples came about, and are not edited themselves."""
NON_JOINT_KINDS = (*POSITIONS, VALUE, *MASKS)


def is_valid(channel: Channel, samples: Array) -> Array:
    """A mask. Only markers and scalar channels may have gaps."""
    return ~np.isinf(samples) if channel.kind in NON_JOINT_KINDS else np.isfinite(samples)


@dataclass(frozen=True, eq=False)
class Analog:
    """Force plates, EMG and the like, sampled several times a frame."""

    names: tuple[str, ...]
    units: tuple[str, ...]
    values: Array
    """(channels, frames, samples per frame), in those units."""

    def __post_init__(self) -> None:
        self.values.flags.writeable = False
