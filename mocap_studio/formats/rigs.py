"""What the writers of skinning formats share: bind matrices, blend shape weights, and plain names."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from itertools import count

import numpy as np

from mocap_studio.formats.base import Output
from mocap_studio.maths import Array, gaps, quaternions
from mocap_studio.model.building import unique_names
from mocap_studio.model.channels import VALUE
from mocap_studio.model.skeleton import Channel, Skeleton
from mocap_studio.model.take import Take


def rest_matrices(skeleton: Skeleton) -> tuple[Array, Array]:
    """(joints, 4, 4) for column vectors: in each joint's parent, and in the world."""
    local = np.tile(np.eye(4), (len(skeleton), 1, 1))
    world = local.copy()
    turns, sizes = {-1: np.eye(3)}, {-1: np.ones(3)}  # apart, as a take inherits scale without shear
    for index, joint in enumerate(skeleton.joints):
        turn = quaternions.to_matrix(joint.at_rest())
        turns[index], sizes[index] = turns[joint.parent] @ turn, sizes[joint.parent] * joint.scale
        local[index, :3, :3], local[index, :3, 3] = turn * joint.scale, joint.offset
        world[index] = world[joint.parent] @ local[index] if joint.parent >= 0 else local[index]
        world[index, :3, :3] = turns[index] * sizes[index]
    return local, world


def clip_names(takes: Iterable[Take]) -> list[str]:
    return list(unique_names((take.game.name or take.name for take in takes), "Take"))


def weights(take: Take, output: Output, names: Iterable[str]) -> Array:
    """(names, frames) of scalar channels, without gaps."""
    rows = [take.curves[Channel(name, VALUE)] for name in names]
    if any(np.isnan(row).any() for row in rows):
        output.warn("the gaps in scalar channels were bridged.")
    return np.array([gaps.bridged(row[None])[0] for row in rows])


def identifiers(names: Iterable[str], reserved: Iterable[str] = ()) -> list[str]:
    """Unique names of ASCII letters, digits and `_` that do not start with a digit."""
    taken, found = set(reserved), []
    for name in names:
        bare = "".join(letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
        stem = re.sub(r"\W|^(?=\d|$)", "_", bare, flags=re.ASCII)
        found.append(next(free for n in count(1) if (free := stem if n == 1 else f"{stem}_{n}") not in taken))
        taken.add(found[-1])
    return found


def warn_of_renaming(output: Output, rule: str, names: Iterable[str], written: Iterable[str]) -> None:
    if changed := [(old, new) for old, new in zip(names, written) if old != new]:
        more = f", and {len(changed) - 1} more changed likewise" if len(changed) > 1 else ""
        output.warn(f"{rule}: {changed[0][0]} became {changed[0][1]}{more}.")
