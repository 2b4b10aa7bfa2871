"""The generated take that the benchmarks share."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from mocap_studio.model.skeleton import TRANSLATIONS, Channel, Joint, Skeleton, Vector, rotation_kinds
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase

FPS = 120
TEN_MINUTES = 72_000


def humanoid() -> Skeleton:
    """60 joints with fingers, about 175 cm tall, Y up."""
    turns = rotation_kinds("ZXY")
    joints = [Joint("Hips", -1, channels=TRANSLATIONS + turns)]

    def chain(parent: str, links: dict[str, Vector], tip: Vector | None = None) -> None:
        above = [joint.name for joint in joints].index(parent)
        for place, (name, offset) in enumerate(links.items(), 1):
            joints.append(Joint(name, above, offset, turns, tips=(tip,) if tip and place == len(links) else ()))
            above = len(joints) - 1

    chain("Hips", {f"Spine{n or ''}": (0, 8, 0) for n in range(5)})
    chain("Spine4", {"Neck": (0, 12, 0), "Neck1": (0, 5, 0), "Head": (0, 5, 0)}, (0, 18, 0))
    chain("Head", {"Jaw": (0, 1, 3)}, (0, -3, 7))
    for side, x in (("Left", 1), ("Right", -1)):
        chain("Head", {f"{side}Eye": (3 * x, 7, 8)}, (0, 0, 2))
    for side, x in (("Left", 1), ("Right", -1)):
        arm = {"Shoulder": (4 * x, 8, 0), "Arm": (14 * x, 0, 0), "ForeArm": (28 * x, 0, 0)}
        arm |= {"ForeArmRoll": (13 * x, 0, 0), "Hand": (13 * x, 0, 0)}
        chain("Spine4", {side + name: offset for name, offset in arm.items()})
        for place, finger in enumerate(("Thumb", "Index", "Middle", "Ring", "Pinky")):
            links: dict[str, Vector] = {f"{side}Hand{finger}1": ((9 if place else 3) * x, 0, 4 - 2 * place)}
            links |= {f"{side}Hand{finger}{n}": (3 * x, 0, 0) for n in (2, 3)}
            chain(f"{side}Hand", links, (2 * x, 0, 0))
    for side, x in (("Left", 1), ("Right", -1)):
        leg = {"UpLeg": (9 * x, -4, 0), "Leg": (0, -43, 0), "Foot": (0, -41, 0), "ToeBase": (0, -7, 13)}
        chain("Hips", {side + name: offset for name, offset in leg.items()}, (0, 0, 6))
    return Skeleton(tuple(joints))


def long_take(frames: int = TEN_MINUTES) -> Take:
    """A swaying figure that wanders over the floor at 120 fps, with a little sensor noise and six decimals."""
    random, skeleton, seconds = np.random.default_rng(0), humanoid(), np.arange(frames) / FPS
    curves = {}
    for channel in skeleton.channels:
        degrees = 15 if "Arm" in channel.target or "Leg" in channel.target else 4
        wave = np.sin(2 * np.pi * random.uniform(0.3, 1.5) * seconds + random.uniform(0, 6))
        curves[channel] = degrees * wave + random.normal(0, 0.05, frames)
    curves[Channel("Hips", "tx")] = 200 * np.sin(0.3 * seconds)
    curves[Channel("Hips", "ty")] = 94 + np.sin(11 * seconds)
    curves[Channel("Hips", "tz")] = 200 * np.sin(0.2 * seconds)
    rounded = {channel: samples.round(6) + 0.0 for channel, samples in curves.items()}
    return Take("long", frames, Timebase(Fraction(FPS)), skeleton, rounded)
