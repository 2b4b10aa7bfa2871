"""Generated takes, and an oracle for their poses that shares no code with the product."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap_studio.maths.euler import ORDERS
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.model.annotations import Event
from mocap_studio.model.channels import Analog
from mocap_studio.model.layers import Layer
from mocap_studio.model.markers import marker_curves
from mocap_studio.model.skeleton import ROTATIONS, TRANSLATIONS, Channel, Joint, Skeleton, rotation_kinds
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.core.running import run
from mocap_studio.operations.core.steps import bound, parse

CORPUS = Path(__file__).resolve().parents[2] / "shared" / "corpus"
needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="no corpus beside the checkout")
CASES = CORPUS.with_name("cases")
needs_cases = pytest.mark.skipif(not CASES.is_dir(), reason="no cases beside the checkout")


def do(take, text, **others):
    """The result of a step as the command line writes it. others: the takes that it names."""
    operation, selection = parse(text)
    return run(bound(operation, lambda name: OtherTake.of(replace(others[name], name=name))), take, selection)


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
    settings = [[(x.name, x.mode, x.mask, x.muted, x.solo) for x in take.layers] for take in (a, b)]
    assert settings[0] == settings[1] and a.roles == b.roles
    keyed = [[take.keys, *({**x.curves, "weight": x.weight} for x in take.layers)] for take in (a, b)]
    for ours, theirs in zip(*keyed):
        assert ours.keys() == theirs.keys() and all(keys.same_as(theirs[c]) for c, keys in ours.items())


def keyed_and_layered(take):
    """With the last joint's curves keyed, a fading additive layer, and an override layer at half weight."""
    root, second, last = (take.skeleton.names[index] for index in (0, 1, -1))
    end = take.frames - 1

    def curves(joint, kinds, size):
        times = np.array([0.1, 0.5, 0.9]) * end // 1
        return {
            Channel(joint, k): Keys.of(times, np.array([0, size * (n - 0.5), size / 2])) for n, k in enumerate(kinds)
        }

    lift = curves(root, TRANSLATIONS, 4) | curves(root, ROTATIONS, 6) | curves(second, ROTATIONS, 10)
    layers = (
        Layer("Lift", "additive", lift, Keys.of([0, end], [1, 0.4])),
        Layer("Still", "override", curves(root, TRANSLATIONS, 9) | curves(last, ROTATIONS, 20), Keys.constant(0.5)),
    )
    return replace(take.with_keys(curves(last, ROTATIONS, 15)), layers=layers)


def with_recordings(take):
    """With two markers that ride on joints, one with a gap; a scalar channel; analog data; and an event."""
    frames = np.arange(take.frames)
    positions = oracle_points(take).T[:, [1, len(take.skeleton) - 1]] + 3
    positions[:, 0, take.frames // 3 : take.frames // 3 + take.frames // 12] = np.nan
    curves = marker_curves(["LASI", "Actor:RTOE"], positions) | {Channel("JawOpen", "value"): np.sin(frames / 30) ** 2}
    analog = Analog(("Fz", "EMG"), ("N", "V"), np.arange(8.0 * take.frames).reshape(2, -1, 4))
    return replace(
        take, curves={**take.curves, **curves}, analog=analog, events=(Event("Strike", take.frames / 2, "Left"),)
    )


def marker_take(frames=240, fps=120):
    """The same, without the skeleton."""
    take = with_recordings(swaying_take(frames, fps))
    return replace(take, skeleton=Skeleton(), curves=take.non_joint_curves)


def replayed(take, frames):
    return replace(take, frames=len(frames), keys={}, curves={c: samples[frames] for c, samples in take.curves.items()})


def frozen(take, *spans):
    """With these frames dropped: they repeat the one before."""
    frames = np.arange(take.frames)
    for start, end in spans:
        frames[start : end + 1] = start - 1
    return replayed(take, frames)
