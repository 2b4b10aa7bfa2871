"""Generated takes, and an oracle for their poses that shares no code with the product."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap_studio.maths.euler import ORDERS
from mocap_studio.model.skeleton import TRANSLATIONS, Channel, Joint, Skeleton, rotation_kinds
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase
from mocap_studio.operations.running import run
from mocap_studio.operations.steps import parse

CORPUS = Path(__file__).resolve().parents[2] / "shared" / "corpus"
needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="no corpus beside the checkout")


def do(take, text):
    """The result of a step as the command line writes it."""
    operation, selection = parse(text)
    return run(operation, take, selection)


def swaying_take(frames=240, fps=120, joints=7, seed=0, degrees=30.0):
    """A branching skeleton in all six rotation orders, whose curves are sines of 0.3 to 1.5 Hz."""
    random = np.random.default_rng(seed)
    built = []
    for index in range(joints):
        order = ORDERS[index % 6]
        parent = -1 if index == 0 else index - 1 if index % 4 else index // 4 - 1
        offset = (0.0, 0.0, 0.0) if index == 0 else tuple(random.uniform(-20, 20, 3).round(3).tolist())
        tips = ((0.0, 10.0, 0.0),) if index % 4 == 3 or index == joints - 1 else ()
        channels = (TRANSLATIONS if index == 0 else ()) + rotation_kinds(order)
        built.append(Joint(f"Joint{index}", parent, offset, channels, order, tips))
    skeleton = Skeleton(tuple(built))
    seconds = np.arange(frames) / float(fps)
    curves = {
        channel: degrees * np.sin(2 * np.pi * random.uniform(0.3, 1.5) * seconds + random.uniform(0, 6))
        for channel in skeleton.channels
    }
    return Take("sway", frames, Timebase(Fraction(fps)), skeleton, curves)


def oracle_points(take):
    """World positions of the joints, then the end sites, as (frames, points, 3) in the take's units."""
    places, turns, tips = [], [], []
    for joint in take.skeleton.joints:
        angles, place = (
            np.stack([take.samples(Channel(joint.name, kind)) for kind in kinds], axis=1)
            for kinds in (rotation_kinds(joint.order), TRANSLATIONS)
        )
        pre, post = (Rotation.from_quat(q, scalar_first=True) for q in (joint.pre_rotation, joint.post_rotation))
        turn = pre * Rotation.from_euler(joint.order, angles, degrees=True) * post
        if joint.parent >= 0:
            place, turn = places[joint.parent] + turns[joint.parent].apply(place), turns[joint.parent] * turn
        places.append(place)
        turns.append(turn)
        tips += [place + turn.apply(tip) for tip in joint.tips]
    return np.stack(places + tips, axis=1)


def assert_same_motion(a, b):
    """Bit for bit."""
    assert (a.frames, a.timebase, a.space, a.skeleton, a.ranges) == (
        b.frames,
        b.timebase,
        b.space,
        b.skeleton,
        b.ranges,
    )
    assert a.curves.keys() == b.curves.keys()
    for channel, samples in a.curves.items():
        assert samples.tobytes() == b.curves[channel].tobytes(), channel
