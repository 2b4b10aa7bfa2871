"""A generated walk along +Z, in centimetres with Y up. The body's left is +X, and it rests in a T-pose."""

from __future__ import annotations

import numpy as np

from mocap_studio.maths import AXES, Array, euler, quaternions, vectors
from mocap_studio.maths.spans import ease
from mocap_studio.model import tracks
from mocap_studio.model.skeleton import TRANSLATIONS, Joint, Skeleton, Vector, rotation_kinds
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase, exact_rate

_CYCLE_SECONDS, _STRIDE = 1.12, 128.0
"""From one heel strike to the same foot's next."""
_TOE_OFF = 0.6
_THIGH, _SHIN, _ANKLE_HEIGHT = 44.0, 43.0, 8.0
_HIP, _HEEL, _BALL = (9.0, -5.0, 0.0), (0.0, -_ANKLE_HEIGHT, -5.0), (0.0, -6.0, 13.0)
_FOOT_PITCH = ((-0.03, 0.13, 0.42, 0.69, 0.97), (-18, 0, 0, 72, -18))
"""Shares of the cycle, and degrees of toe down."""
_SIDES = (("Left", 1), ("Right", -1))

_Chain = tuple[tuple[str, Vector], ...]
_TRUNK: _Chain = (
    ("Spine", (0, 9, -1)),
    ("Spine1", (0, 12, 0)),
    ("Spine2", (0, 13, 0)),
    ("Neck", (0, 17, 0)),
    ("Head", (0, 9, 2)),
)
_ARM: _Chain = (("Shoulder", (3, 12, 1)), ("Arm", (15, 0, -1)), ("ForeArm", (29, 0, 0)), ("Hand", (25, 0, 0)))
_LEG: _Chain = (("UpLeg", _HIP), ("Leg", (0, -_THIGH, 0)), ("Foot", (0, -_SHIN, 0)), ("ToeBase", _BALL))


def clean_walk(seconds: float = 6.0, fps: float = 120) -> Take:
    """A walk without faults, whose feet roll from heel to toe on the floor at y = 0 and never slide."""
    frames = max(1, round(seconds * fps))
    cycles = np.arange(frames) / float(fps) / _CYCLE_SECONDS + 0.1
    pelvis = np.array([2.0 * _wave(cycles, 0.3), 96.9 + 1.7 * _wave(2 * cycles, 0.49), _STRIDE * cycles])
    turns = _trunk(cycles)
    for side, sign in _SIDES:
        own = cycles + (sign < 0) / 2
        ahead = _STRIDE * (own - cycles) * AXES[2][:, None]
        limbs = _leg(own, sign, pelvis + ahead, turns["Hips"]) | _arm(own, sign)
        turns |= {side + part: turn for part, turn in limbs.items()}
    pelvis[2] -= pelvis[2].mean()
    skeleton = _skeleton()
    blank = {channel: np.zeros(frames) for channel in skeleton.channels}
    take = Take("Walk", frames, Timebase(exact_rate(fps)), skeleton, blank)
    return tracks.with_tracks(take, {skeleton.index(name): turn for name, turn in turns.items()}, {0: pelvis})


def _skeleton() -> Skeleton:
    height = _THIGH + _SHIN + _ANKLE_HEIGHT - _HIP[1]
    joints = [Joint("Hips", -1, (0.0, height, 0.0), TRANSLATIONS + rotation_kinds("ZXY"))]

    def add(chain: _Chain, parent: str, tip: Vector, order: str, side: str = "", sign: int = 1) -> None:
        def mirrored(point: Vector) -> Vector:
            return float(sign * point[0]) + 0.0, float(point[1]), float(point[2])

        above = [joint.name for joint in joints].index(parent)
        for part, offset in chain:
            tips = (mirrored(tip),) if part == chain[-1][0] else ()
            joints.append(Joint(side + part, above, mirrored(offset), rotation_kinds(order), order, tips))
            above = len(joints) - 1

    add(_TRUNK, "Hips", (0, 18, 0), "ZXY")
    for side, sign in _SIDES:
        add(_ARM, "Spine2", (16, 0, 0), "ZYX", side, sign)
    for side, sign in _SIDES:
        add(_LEG, "Hips", (0, -2, 7), "XZY", side, sign)
    return Skeleton(tuple(joints))


def _wave(cycles: Array, peak: float) -> Array:
    return np.cos(2 * np.pi * (cycles - peak))


def _turn(x: Array | float = 0, y: Array | float = 0, z: Array | float = 0) -> Array:
    """Degrees of pitch, heading and roll."""
    return euler.to_quaternions(np.array(np.broadcast_arrays(y, x, z), float), "YXZ")


def _trunk(cycles: Array) -> dict[str, Array]:
    """The pelvis follows the leading leg, the chest turns against it, and the head stays level and looks about."""
    swing, roll, nod = _wave(cycles, 0.0), _wave(cycles, 0.17), _wave(2 * cycles, 0.25)
    glance = 7 * np.sin(1.3 * cycles)
    return {
        "Hips": _turn(2 + 0.7 * nod, -5 * swing, 3 * roll),
        "Spine": _turn(0.5 * nod, 2.5 * swing, -2 * roll),
        "Spine1": _turn(1 - 0.3 * nod, 3.5 * _wave(cycles, 0.02), -1.5 * roll),
        "Spine2": _turn(1 - 0.3 * nod, 3.5 * _wave(cycles, 0.04), -0.5 * roll),
        "Neck": _turn(4 - 0.4 * nod, 0.4 * glance - 2.2 * _wave(cycles, 0.05), 0.5 * roll),
        "Head": _turn(-6 + 0.8 * _wave(2 * cycles, 0.5), 0.6 * glance - 2 * _wave(cycles, 0.07), 0.4 * roll),
    }


def _arm(cycles: Array, sign: int) -> dict[str, Array]:
    """It swings against its own leg; the elbow and the wrist each trail the joint above."""
    forward, elbow, wrist = (_wave(cycles, peak) for peak in (0.5, 0.57, 0.66))
    vigour = 1 + 0.1 * np.sin(0.9 * cycles + sign)
    return {
        "Shoulder": _turn(0, -sign * 2.5 * forward, -sign * (5 + 0.8 * _wave(2 * cycles, 0.3))),
        "Arm": _turn(3 - 17 * vigour * forward, -sign * (8 + 3 * forward), -sign * (76 + 1.5 * forward)),
        "ForeArm": _turn(6 + 4 * elbow, -sign * (26 + 13 * vigour * elbow)),
        "Hand": _turn(2 * wrist, -sign * (3 + 6 * wrist), -sign * (7 + 2 * elbow)),
    }


def _foot(cycles: Array, sign: int) -> tuple[Array, Array, Array]:
    """The ankle's path, the foot's rotation in the world, and the toes' on the foot."""
    step, phase = np.divmod(cycles, 1)
    shares, degrees = _FOOT_PITCH
    key = np.interp((phase - shares[0]) % 1 + shares[0], shares, np.arange(len(shares)))
    pitch = np.interp(np.floor(key) + ease(key % 1), np.arange(len(shares)), degrees)
    swing = np.clip((phase - _TOE_OFF) / (1 - _TOE_OFF), 0, 1)
    toe_out = _turn(y=6.0 * sign)
    turn = quaternions.multiply(toe_out, _turn(pitch))
    heel, ball = (
        quaternions.rotate(toe_out, pivot)[:, None] - quaternions.rotate(turn, pivot)
        for pivot in (np.array(_HEEL), np.array(_BALL))
    )
    on_ball = np.where(phase > shares[1], 1 - ease(2 * swing - 1), 0)
    lift = np.sin(np.pi * swing) ** 2
    height = _ANKLE_HEIGHT + lift * (3 + 10 * (1 - swing) ** 3)
    flat = np.array([sign * (7 + 1.5 * lift), height, 29.8 + _STRIDE * (step + ease(swing))])
    toes = _turn(-pitch * np.where(phase > shares[1], 1 - ease(swing), 0))
    return flat + heel + on_ball * (ball - heel), turn, toes


def _leg(cycles: Array, sign: int, pelvis: Array, pelvis_turn: Array) -> dict[str, Array]:
    """Two-bone inverse kinematics from the hip to the foot, with the knee forward."""
    ankle, foot_turn, toes = _foot(cycles, sign)
    reach = ankle - pelvis - quaternions.rotate(pelvis_turn, np.array(_HIP) * (sign, 1, 1))
    bend = np.arccos((vectors.dot(reach, reach) - _THIGH**2 - _SHIN**2) / (2 * _THIGH * _SHIN))
    lead = np.arctan2(_SHIN * np.sin(bend), _THIGH + _SHIN * np.cos(bend))
    aim = quaternions.shortest_arc(-AXES[1], reach)
    thigh = quaternions.multiply(aim, _turn(-np.degrees(lead), 4 * sign))
    knee = _turn(np.degrees(bend))
    return {
        "UpLeg": quaternions.between(pelvis_turn, thigh),
        "Leg": knee,
        "Foot": quaternions.between(quaternions.multiply(thigh, knee), foot_turn),
        "ToeBase": toes,
    }
