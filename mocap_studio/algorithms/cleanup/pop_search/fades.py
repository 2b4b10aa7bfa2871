"""How to spread a jump that never returns over the frames around it."""

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.spans import ease


def best_fade(speeds: Array, jump: Array, before: int, after: int) -> Array:
    """The share of the jump (3,) to add to each of the frames before and after it, some of which may need none.

    speeds: (3, before + after + 1), into each of these frames and out of the last, with the jump itself left out.
    A track that drifted and snapped back, or jumped and settled, is wrong on one side only, and the kink there says
    which. So fades on either side compete with an even one, and the one that leaves the least acceleration wins.
    """
    time = np.arange(-before, after)
    fades = [ease((time + before + 1) / (before + after + 1)) - (time >= 0)]
    for room, distance, sign in ((before, -1 - time, 1), (after, time, -1)):
        # Continued across the jump, each of these would reach exactly one.
        nearness = np.maximum(1 - (distance + 1) / (np.arange(3, room + 1)[:, None] + 1), 0) * (distance >= 0)
        fades += [sign * nearness**power for power in (1, 2, 3)]
    table = np.vstack(fades)
    shares = np.diff(table, prepend=0, append=0)
    shares[:, before] += 1
    accelerations = np.diff(speeds[:, None] + jump[:, None, None] * shares)
    return table[np.square(accelerations).sum(axis=(0, 2)).argmin()]
