"""Fixed places on the stage that a file brought along, such as the corners of force plates.

They are kept among a take's extras, and follow when the whole take is moved or converted.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.model.take import Take

_KEY = "landmarks"


def fixed_points(take: Take) -> Array:
    """(3, places) in the take's units and axes."""
    return np.array(take.extras.get(_KEY, []), float).reshape(-1, 3).T


def with_fixed_points(take: Take, places: Array) -> Take:
    return replace(take, extras={**take.extras, _KEY: places.T.tolist()}) if places.size else take
