"""Which way a take's performer faces, from a skeleton or from markers alone."""

from __future__ import annotations

import re

import numpy as np

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.markers.marker_sets.landmarks import landmarks
from mocap_studio.algorithms.markers.marker_sets.names import is_model_output, split_names
from mocap_studio.algorithms.markers.marker_sets.recognition import subjects
from mocap_studio.algorithms.root_motion.trajectory import bearings, facing
from mocap_studio.maths import Array, vectors
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.pose import spread_frames, world_pose
from mocap_studio.model.take import Take

_SAMPLED_FRAMES = 400
_STEADY = 0.9
"""The length of the mean direction, from which a body counts as keeping to one heading."""
_OPENING_SECONDS = 0.5
_LEFT = re.compile(r"^left|^l|left$|(?<=[\W_])l$")
_FEWEST_NAMED_PAIRS = 2


def body_heading(take: Take) -> float | None:
    """Radians about the up axis from the stage's +Z: over the whole take or, if the body turns, at its start.

    Of the first performer. None where nothing tells left from right.
    """
    take, frames = flatten(take), spread_frames(take, _SAMPLED_FRAMES)
    ways = facing(take, frames) if bodies(take) else _point_facing(take, frames)
    known = vectors.length(ways) > 1e-6
    if not known.any():
        return None
    ways, frames = vectors.unit(ways[:, known]), frames[known]
    if np.linalg.norm(ways.mean(axis=1)) < _STEADY:
        ways = ways[:, frames <= frames[0] + _OPENING_SECONDS * take.fps]
    return float(bearings(take.space, ways.mean(axis=1, keepdims=True))[0])


def _point_facing(take: Take, frames: Array) -> Array:
    """(3, frames), zero where unknown. The pelvis is the best guide; without it, any pairs of markers or segments."""
    roles = next(({role: marker for marker, role in one.roles.items()} for one in subjects(take)), {})
    sided = {r: (roles[r], roles[twin]) for r in roles if (twin := r.replace("left-", "right-")) != r and twin in roles}
    pelvis = [pair for role, pair in sided.items() if landmarks()[role].segment == "pelvis"]
    names = take.markers or take.skeleton.names
    points = marker_positions(take, frames) if take.markers else world_pose(take, frames).positions
    for pairs in filter(None, (pelvis, list(sided.values()), _named_pairs(names))):
        left, right = (points[:, list(map(names.index, side))] for side in zip(*pairs))
        if (across := np.nansum(left - right, axis=1)).any():
            return vectors.cross(across, take.space.up_vector[:, None])
    return np.zeros((3, len(frames)))


def _named_pairs(names: tuple[str, ...]) -> list[tuple[str, str]]:
    """Such as L.Wrist and R.Wrist, in a set that is not known."""
    named = {
        (subject, name.lower()): marker
        for marker, (subject, name) in split_names(names).items()
        if not is_model_output(name)
    }
    pairs = [
        (marker, named[subject, twin])
        for (subject, name), marker in named.items()
        for side in _LEFT.finditer(name)
        if (subject, twin := name[: side.start()] + ("r" if side[0] == "l" else "right") + name[side.end() :]) in named
    ]
    return pairs if len(pairs) >= _FEWEST_NAMED_PAIRS else []
