"""Where the actors and props of a scene go, so that they still meet once the actors have another size."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.retarget.reference_pose import staged
from mocap_studio.algorithms.retarget.transfer import StageScale, leg_ratio
from mocap_studio.maths import Array, vectors
from mocap_studio.maths.spans import ease
from mocap_studio.model.take import Take

_HELD_CM, _FREE_CM = 25.0, 60.0
"""From a wrist. In between, a prop passes smoothly from the hand to its place on the stage."""


def stage_scale(scene: Take, rig: Take, scale_travel: bool) -> StageScale:
    """One for all: the actors' mean, about the middle of where they start."""
    found = bodies(scene)
    factor = float(np.mean([leg_ratio(scene, body, rig) for body in found])) if scale_travel else 1.0
    starts = staged(scene, slice(1), [body.hips for body in found]).positions
    return StageScale(factor, starts.mean(axis=1) * [[1], [0], [1]])


def prop_shift(scene: Take, prop: int, characters: Sequence[Take], stage: StageScale) -> Array:
    """(3, frames) on the stage. It keeps its size, and its place in a hand. characters: one for each body."""
    path = staged(scene, joints=[scene.skeleton.trunk(prop)[-1]]).points[:, 0]
    free = (path - stage.centre) * (stage.factor - 1)
    holds, moves = [], []
    for body, character in zip(bodies(scene), characters):
        ours = {arm.side: arm.end for own in bodies(character)[:1] for arm in own.arms}
        for arm in (arm for arm in body.arms if arm.side in ours):
            wrist = staged(scene, joints=[arm.end]).points[:, 0]
            holds.append(ease(np.clip((_FREE_CM - vectors.length(path - wrist)) / (_FREE_CM - _HELD_CM), 0, 1)))
            moves.append(staged(character, joints=[ours[arm.side]]).points[:, 0] - wrist)
    if not holds:
        return free
    shares = np.array(holds) ** 4  # the nearer hand leads
    held = np.einsum("hf,haf->af", shares, np.array(moves)) / np.maximum(shares.sum(axis=0), 1e-12)
    return free + np.max(holds, axis=0) * (held - free)
