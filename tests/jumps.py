"""A body that jumps on the spot, as gravity has it."""

from dataclasses import replace

import numpy as np

from mocap_studio.demo.walk import clean_walk
from mocap_studio.model import tracks
from mocap_studio.model.skeleton import Channel

FPS, FLIGHT, PUSH, REST = 120, 0.5, 0.2, 0.6
PERIOD = REST + 2 * PUSH + FLIGHT
AIRBORNE = slice(round((REST + PUSH) * FPS), round((REST + PUSH + FLIGHT) * FPS) + 1)
"""The first jump's frames."""


def jumps(count=2, flight=FLIGHT):
    """Its knees bend for the push and the landing, and its feet stay where they are."""
    walk = clean_walk(seconds=count * PERIOD + REST, fps=FPS)
    since = (np.arange(walk.frames) / FPS) % PERIOD - REST - PUSH
    speed, nearest = 981 * flight / 2, np.minimum(since, flight - since)
    rise = np.where(
        nearest > 0, speed * nearest - 981 / 2 * nearest**2, speed * nearest * np.clip(1 + nearest / PUSH, 0, 1) ** 2
    )
    curves = {channel: np.zeros(walk.frames) for channel in walk.curves}
    thigh, shin = (-walk.skeleton[walk.skeleton.index(name)].offset[1] for name in ("LeftLeg", "LeftFoot"))
    leg = 0.97 * (thigh + shin) + np.minimum(rise, 0)
    hip, knee = np.degrees(
        np.arccos([(a**2 + leg**2 - b**2) / (2 * a * leg) for a, b in ((thigh, shin), (shin, thigh))])
    )
    for side, out in (("Left", 1), ("Right", -1)):
        angles = {"UpLeg": -hip, "Leg": hip + knee, "Foot": -knee}
        curves |= {Channel(side + joint, "rx"): values for joint, values in angles.items()}
        curves[Channel(side + "Arm", "rz")] = np.full(walk.frames, -60.0 * out)
    still = replace(walk, name="jumps", curves=curves)
    return tracks.with_tracks(still, moved={0: np.outer([0, 1, 0], 0.97 * (thigh + shin) + 13 + rise)})
