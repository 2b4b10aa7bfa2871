"""Arrays in, arrays out.

Components come first and frames last: vectors are (3, ..., frames) and quaternions (4, ..., frames), as w, x, y, z.
Euler angles are in degrees; every other angle is in radians.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

AXES = np.eye(3)
AXES.flags.writeable = False
