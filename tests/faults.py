"""Faults as solvers make them: the joints below make up for the one that is off, so the ends of limbs stay sound."""

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.signal import butter, filtfilt

from mocap_studio.maths import quaternions, vectors
from mocap_studio.model import tracks
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Channel
from tests.builders import oracle_points


def swell(take, first, last):
    return np.sin(np.pi * np.clip((np.arange(take.frames) - first) / (last - first), 0, 1)) ** 2


def during(take, first, last):
    return 1.0 * ((first <= np.arange(take.frames)) & (np.arange(take.frames) <= last))


def raised(take, curve, amounts):
    channel = Channel.parse(curve)
    return take.with_curves({channel: take.samples(channel) + amounts})


def turned_in_world(take, name, turns, kept=()):
    """By rotation vectors (3, frames) in degrees. The joints in `kept` keep their rotations in the world."""
    before, frames = world_pose(take).rotations, np.flatnonzero(np.any(turns, axis=0))
    span = slice(frames[0], frames[-1] + 1)
    joint = take.skeleton.index(name)
    wanted = {joint: quaternions.multiply(quaternions.exp(np.radians(turns)), before[:, joint])}
    wanted |= {index: before[:, index] for index in map(take.skeleton.index, kept)}
    for joint, world in wanted.items():
        parent = take.skeleton.parents[joint]
        local = quaternions.between(world_pose(take).rotations[:, parent], world) if parent >= 0 else world
        take = tracks.with_tracks(take, {joint: local[:, span]}, start=span.start)
    return take


def swivelled(take, degrees, upper="RightUpLeg", end="RightFoot"):
    """The knee goes round the line from hip to ankle, and the foot stays."""
    places = world_pose(take).positions
    line = vectors.unit(places[:, take.skeleton.index(end)] - places[:, take.skeleton.index(upper)])
    return turned_in_world(take, upper, line * degrees, [end])


def with_pelvis_pop(take, first, last):
    below = [take.skeleton.names[joint] for joint in take.skeleton.children[take.skeleton.index("Hips")]]
    return turned_in_world(take, "Hips", np.outer([9, 12, -8], during(take, first, last)), below)


def with_stuck_arm(take, first, last):
    held = np.where(during(take, first, last), first - 1, np.arange(take.frames))
    arm = ("LeftArm", "LeftForeArm", "LeftHand")
    return take.with_curves(
        {channel: samples[held] for channel, samples in take.curves.items() if channel.target in arm}
    )


def with_junk_start(take, count=3):
    """As from a solver that has not settled."""
    random, early = np.random.default_rng(0), np.arange(take.frames) < count
    turning = {channel: samples for channel, samples in take.curves.items() if channel.kind.startswith("r")}
    return take.with_curves({c: v + early * random.normal(0, 15, take.frames) for c, v in turning.items()})


def with_noise(take, degrees=1.5):
    random = np.random.default_rng(0)
    turning = {channel: samples for channel, samples in take.curves.items() if channel.kind.startswith("r")}
    return take.with_curves({c: v + random.normal(0, degrees, take.frames) for c, v in turning.items()})


def stretched(take, first=150, last=250):
    return raised(take, "LeftHand.tx", 5 * swell(take, first, last))


def bent_backwards(take, first=100, last=400):
    knee, share = Channel("LeftLeg", "rx"), swell(take, first, last) ** 4
    return take.with_curves({knee: take.curves[knee] * (1 - share) - 30 * share})


def shake(take):
    """(frames, points): centimetres from each point's own path below 15 Hz, by scipy."""
    points = oracle_points(take) * take.space.cm_per_unit
    return np.linalg.norm(points - filtfilt(*butter(4, 15 / (take.fps / 2)), points, axis=0), axis=2)


def added_shake(before, after):
    return (shake(after) - maximum_filter1d(shake(before), 13, axis=0))[6:-6].max()


def apart(take, other):
    """(frames, points) centimetres."""
    return np.linalg.norm(oracle_points(take) - oracle_points(other), axis=2) * take.space.cm_per_unit
