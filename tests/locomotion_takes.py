"""Takes for a locomotion set, as a shoot gives them: each somewhere else on the stage, and going its own way."""

from dataclasses import replace
from functools import cache

import numpy as np

import mocap_studio as ms
from mocap_studio.algorithms.blend.mixing import with_mixed_joints
from mocap_studio.algorithms.body import body_of
from mocap_studio.algorithms.contacts import Contact, contacts_of, mask
from mocap_studio.algorithms.contacts.foot_lock import lock_feet
from mocap_studio.algorithms.contacts.foot_lock.leg_ik import Hold, solve_legs, written
from mocap_studio.algorithms.contacts.points import ankle_and_toe
from mocap_studio.algorithms.locomotion.root_track import RootTrack, carried
from mocap_studio.algorithms.root_motion.root_joints import yaw_turns
from mocap_studio.demo.walk import clean_walk
from mocap_studio.maths import quaternions
from mocap_studio.maths.spans import ease, runs
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.time_map import retime
from tests.builders import do
from tests.rigs import character

FPS = 60
WALK_SPEED = 128 / 1.12


def _walk(seconds):
    return clean_walk(seconds, FPS)


def _standing(frames):
    """Upright, on both feet, breathing."""
    take = retime(_walk(1), np.zeros(frames))
    angles = {"LeftArm.rz": -76, "RightArm.rz": 76, "Hips.ty": 99.2, "Hips.tz": 0}
    angles |= {
        f"{side}{part}": v
        for side in ("Left", "Right")
        for part, v in (("UpLeg.rx", -8), ("Leg.rx", 16), ("Foot.rx", -8))
    }
    curves = {
        channel: np.full(frames, float(angles.get(f"{channel.target}.{channel.kind}", 0))) for channel in take.curves
    }
    curves[Channel("Spine1", "rx")] = np.sin(2 * np.pi * np.arange(frames) / (2.2 * FPS))
    return take.with_curves(curves)


def _along(take):
    return RootTrack(take.curves[Channel("Hips", "tz")].astype(complex), np.zeros(take.frames))


def _paced(shares):
    """A walk whose steps grow out of standing, or shrink into it."""
    walk = _walk(len(shares) / FPS)
    spot = walk.with_curves({Channel("Hips", "tz"): np.zeros(walk.frames)})
    mixed = with_mixed_joints(
        spot, [spot, _standing(walk.frames)], np.array([shares, 1 - shares]), range(len(walk.skeleton))
    )
    return _planted(
        mixed.with_curves({Channel("Hips", "tz"): np.cumsum(shares) * WALK_SPEED / FPS}), walk, shares < 0.02
    )


def _planted(take, walk, standing=False):
    rests = mask(walk, contacts_of(walk)).items()
    contacts = [Contact(joint, *span, part) for (joint, part), on in rests for span in runs(on | standing)]
    return lock_feet(take, contacts, max_slide_cm=200).take


def turning(degrees):
    walk = _walk(3.4)
    yaws = np.radians(degrees) * ease((np.arange(walk.frames) / FPS - 1) / 1.4)
    bend = RootTrack(np.cumsum(np.exp(1j * yaws)) * WALK_SPEED / FPS, yaws)
    return _planted(carried(walk, _along(walk), bend), walk)


def veering_start(degrees):
    start = _paced(ease((np.arange(4 * FPS) / FPS - 0.5) / 1.1))
    along, yaws = _along(start), np.radians(degrees) * ease((np.arange(start.frames) / FPS - 1.4) / 1.4)
    return carried(start, along, RootTrack(np.cumsum(np.gradient(along.places) * np.exp(1j * yaws)), yaws))


@cache
def shoot():
    """By name."""
    seconds = np.arange(3 * FPS) / FPS
    takes = {
        "idle": _standing(3 * FPS),
        "walk": _walk(4),
        "hurry": retime(_walk(4), np.arange(0, 4 * FPS - 1, 1.45)),
        "start": _paced(ease((seconds - 0.5) / 1.1)),
        "stop": _paced(1 - ease((seconds - 1.2) / 1.1)),
        "turn": turning(84),
    }
    return {
        name: replace(do(take, f"transform x={40 * n} z={-70 * n} turn={53 * n}").take, name=name, history=())
        for n, (name, take) in enumerate(takes.items(), 1)
    }


def write_shoot(folder):
    for name, take in shoot().items():
        ms.save(take, folder / f"{name}.bvh")


def side_step():
    """To the left, 30 cm a second: one foot steps out, and the other follows it."""
    take = _standing(4 * FPS)
    laps, body = np.arange(take.frames) / FPS, body_of(take)
    take = take.with_curves({Channel("Hips", "tx"): 30 * laps, Channel("Hips", "ty"): np.full(take.frames, 95.0)})
    holds = []
    for leg, own in zip(body.legs, (laps, laps + 0.5)):
        ankle, _, rotations = ankle_and_toe(_standing(take.frames), leg)
        swing = np.clip((own % 1 - 0.05) / 0.4, 0, 1)
        aside = 30 * (np.floor(own) + ease(swing) - (own - laps) - 0.25)
        path = np.array([1.8 * ankle[0] + aside, ankle[1] + 6 * np.sin(np.pi * swing) ** 2, ankle[2]])
        holds.append(Hold(leg, path, rotations, np.zeros(take.frames, bool)))
    return _stepped(take, holds)


def turn_on_the_spot():
    """A quarter turn to the left, in one step of each foot."""
    stand = _standing(3 * FPS)
    seconds, holds = np.arange(stand.frames) / FPS, []
    for leg, start in zip(body_of(stand).legs, (0.9, 1.5)):
        ankle, _, rotations = ankle_and_toe(stand, leg)
        swing = np.clip((seconds - start) / 0.45, 0, 1)
        turn = yaw_turns(stand.space, np.pi / 2 * ease(swing))
        path = quaternions.rotate(turn, ankle) + np.outer([0, 6, 0], np.sin(np.pi * swing) ** 2)
        holds.append(Hold(leg, path, quaternions.multiply(turn, rotations), np.zeros(stand.frames, bool)))
    round_about = RootTrack(np.zeros(stand.frames, complex), np.pi / 2 * ease((seconds - 0.8) / 1.2))
    return _stepped(carried(stand, _along(stand), round_about), holds)


def shuffling(take):
    """Onto legs of half the length, whose steps are half as high."""
    return do(take, "retarget onto=rig", rig=character("mixamo", legs=0.5)[0]).take


def _stepped(take, holds):
    everywhere = np.ones(take.frames)
    return written(take, solve_legs(take, body_of(take), holds, everywhere)[0], everywhere, None, "")
