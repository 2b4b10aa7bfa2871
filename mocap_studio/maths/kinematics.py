"""Forward kinematics over a whole hierarchy, a generation at a time."""

from collections.abc import Sequence

import numpy as np

from mocap_studio.maths import Array, quaternions

Generations = list[tuple[Array, Array]]


def generations(parents: Sequence[int]) -> Generations:
    """The joints at each depth below the roots, with their parents. Parents come before their children."""
    depths = np.zeros(len(parents), int)
    for joint, parent in enumerate(parents):
        depths[joint] = depths[parent] + 1 if parent >= 0 else 0
    members = (np.flatnonzero(depths == depth) for depth in range(1, depths.max(initial=0) + 1))
    return [(joints, np.asarray(parents)[joints]) for joints in members]


def to_world(tree: Generations, positions: Array, rotations: Array, scales: Array | None = None) -> None:
    """Turn local positions (3, joints, frames), rotations (4, ...) and scales (3, ...) into world ones, in place."""
    for joints, parents in tree:
        above, offsets = rotations[:, parents], positions[:, joints]
        if scales is not None:
            offsets *= scales[:, parents]
            scales[:, joints] *= scales[:, parents]
        positions[:, joints] = positions[:, parents] + quaternions.rotate(above, offsets)
        rotations[:, joints] = quaternions.multiply(above, rotations[:, joints])
