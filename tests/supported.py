"""Takes on stairs, on a chair and on a knee, and scenes with props and partners."""

from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.body import body_of, limb_ik
from mocap_studio.algorithms.contacts import contact_points, detect, mask
from mocap_studio.algorithms.holding.paths import RigidPath
from mocap_studio.algorithms.root_motion.root_joints import moved_on_floor
from mocap_studio.maths import quaternions
from mocap_studio.maths.signals import filters
from mocap_studio.maths.spans import ease, runs
from mocap_studio.model import tracks
from mocap_studio.model.skeleton import TRANSLATIONS, Channel, Joint, Skeleton, rotation_kinds
from mocap_studio.model.take import Take
from mocap_studio.operations.actors.uniting import unite, without_clashes
from tests.gestures import WALK, place, standing, with_wrists

UP, AHEAD = np.eye(3)[1:, :, None]


def _with_ankles(take, ankles, hips_shift, turns=(None, None)):
    goals = [limb_ik.Goal(leg, *own) for leg, *own in zip(body_of(take).legs, ankles, turns)]
    reached = limb_ik.reach(take, goals, hips_shift=hips_shift)
    return tracks.with_tracks(take, reached.turned, reached.moved)


def on_stairs(riser=20.0):
    """The walk, with each step so much higher than the one before."""
    masks, feet = mask(WALK, detect(WALK)), ("LeftFoot", "RightFoot")
    stances = sorted((span, foot) for foot in feet for span in runs(masks[foot, "heel"] | masks[foot, "toe"]))
    rises = []
    for foot in feet:
        keys = [(end, max(n - 1, 0) * riser) for n, (span, own) in enumerate(stances) if own == foot for end in span]
        frames, heights = np.array(keys).T
        key = np.interp(np.arange(WALK.frames), frames, np.arange(len(keys)))
        rises.append(np.interp(np.floor(key) + ease(key % 1), np.arange(len(keys)), heights))
    hips = filters.gaussian(np.mean(rises, axis=0), 20) - 16
    return _with_ankles(WALK, [place(WALK, foot) + UP * rise for foot, rise in zip(feet, rises)], UP * hips)


def _middle_third(take):
    return ease((1.2 - np.abs(np.linspace(-3, 3, take.frames))) + 1)


def lowered(back, down=45.0):
    """The hips go down and back for the middle of the take: onto a chair, or into a squat."""
    take = standing(6)
    ankles = [place(take, foot) for foot in ("LeftFoot", "RightFoot")]
    return _with_ankles(take, ankles, np.outer([0, -down, -back], _middle_third(take)) - 2 * UP)


def kneeling(creep=3.0):
    """On the left knee throughout. It creeps forward by so much."""
    take = standing(3)
    left, right = (place(take, foot) for foot in ("LeftFoot", "RightFoot"))
    slide = np.outer([0, 0, creep], np.linspace(0, 1, take.frames))
    return _with_ankles(take, [left + 4 * UP - 40 * AHEAD + slide, right + 40 * AHEAD], slide - 46 * UP)


def with_prop(take, path, name="Cup"):
    skeleton = Skeleton((Joint(name, -1, channels=TRANSLATIONS + rotation_kinds("ZXY")),))
    prop = Take(name, take.frames, take.timebase, skeleton, {c: np.zeros(take.frames) for c in skeleton.channels})
    return unite(take, tracks.with_tracks(prop, {0: path.turns}, {0: path.places}))


def path_of(take, name):
    return RigidPath.of(take, take.skeleton.index(name))


def in_hand(take, hand, prop="Cup"):
    """(3, frames): the prop in the hand's axes."""
    return path_of(take, hand).undone().carrying(path_of(take, prop)).places


def walking_with_a_cup(take=WALK):
    grip = RigidPath(np.array([[-9.0], [-3], [0]]), quaternions.identity(1))
    return with_prop(take, path_of(take, "RightHand").carrying(grip))


def handing_over():
    """Of six seconds, the left hand has the cup until 4 and the right from 2. It is 12 cm from either wrist."""
    take = standing(6)
    seconds = np.arange(take.frames) / take.fps
    cup = np.array([6 * np.sin(2 * seconds), 128 + 9 * np.sin(3 * seconds), 30 + 0 * seconds])
    left = cup + np.outer([1, 0, 0], 12 + 30 * ease((seconds - 4) / 0.5) + 10 * np.maximum(seconds - 4, 0))
    right = cup - np.outer([1, 0, 0], 12 + 30 * ease((2 - seconds) / 0.5) + 10 * np.maximum(2 - seconds, 0))
    level = quaternions.identity(take.frames)
    goals = [limb_ik.Goal(arm, wrist, level) for arm, wrist in zip(body_of(take).arms, (left, right))]
    return with_prop(tracks.with_tracks(take, limb_ik.reach(take, goals).turned, {}), RigidPath(cup, level))


def shaking_hands():
    """Two actors face one another, with their right wrists 10 cm apart."""
    take = standing(4)
    seconds = np.arange(take.frames) / take.fps
    right = np.array([-3 + 0 * seconds, 120 + 6 * np.sin(9 * seconds), 26 + 0 * seconds])
    one = with_wrists(take, np.array([[35.0], [105], [10]]) + 0 * seconds, right)
    other = replace(moved_on_floor(one, np.pi, np.array([0.0, 0, 60])), name="B")
    return unite(one, without_clashes(other, one)[0])


def added(take, name, kind, change):
    return take.with_curves({Channel(name, kind): take.curves[Channel(name, kind)] + change})


def wander(take, contact):
    return np.linalg.norm(np.ptp(contact_points(take, contact, slice(contact.start, contact.end + 1)), axis=1))
