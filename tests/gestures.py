"""Takes in which the hands touch something, and the same rotations on other proportions."""

from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.body import body_of, limb_ik
from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.maths.spans import ease
from mocap_studio.model import layer_evaluation
from mocap_studio.model.pose import world_pose
from mocap_studio.model.time_map import retime

WALK = clean_walk()


def place(take, name):
    return take.space.to_stage(world_pose(take, joints=[take.skeleton.index(name)]).positions[:, 0])


def standing(seconds=4):
    """In the zero pose, which faces +Z, with the feet on the floor."""
    take = retime(WALK, np.zeros(round(seconds * WALK.fps)))
    rest = {c: np.full(take.frames, 100.0 * (c == ("Hips", "ty"))) for c in take.curves}
    return replace(take.with_curves(rest), contacts=None)


def with_wrists(take, left, right):
    goals = [limb_ik.Goal(arm, places) for arm, places in zip(body_of(take).arms, (left, right))]
    turned = limb_ik.reach(take, goals).turned
    return layer_evaluation.posed(take, {j: q for j, q in turned.items() if j not in [g.limb.end for g in goals]}, {})


def clapping(seconds=4, claps_a_second=1.0, ahead=35.0, nearest=12.0):
    """The hands are far apart on each whole period, and meet half way through it."""
    take = standing(seconds)
    half = nearest / 2 + 35 * np.abs(np.cos(np.pi * claps_a_second * np.arange(take.frames) / take.fps)) ** 1.5
    return with_wrists(take, *(np.array([side * half, 0 * half + 135, 0 * half + ahead]) for side in (1, -1)))


def resting_at(wrist, seconds=6):
    """The left wrist is there in the middle third; before and after, both hands are held out."""
    take = standing(seconds)
    share = ease((1 - np.abs(np.linspace(-3, 3, take.frames))) * 2 + 1)
    out = np.array([[55.0], [130], [25]]) + 0 * share
    return with_wrists(take, out + (np.array(wrist)[:, None] - out) * share, out * [[-1], [1], [1]])


def reshaped(take, arms=1.0, shoulders=1.0):
    body, skeleton = body_of(take), take.skeleton
    for arm in body.arms:
        for joint, factor in ((arm.upper, shoulders), (arm.lower, arms), (arm.end, arms)):
            offset = tuple(factor * own for own in skeleton[joint].offset)
            skeleton = skeleton.with_joint(joint, replace(skeleton[joint], offset=offset))
    return replace(take, skeleton=skeleton)
