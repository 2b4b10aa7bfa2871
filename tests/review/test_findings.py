"""Each fault, put into a generated walk, gives one finding on its joint, and its repair removes it."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio import Detector, Finding, MocapError, load
from mocap_studio.demo.walk import clean_walk
from mocap_studio.maths import euler, quaternions
from mocap_studio.model import tracks
from mocap_studio.model.markers import marker_curves, marker_positions
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import ROTATIONS, Channel, Skeleton, rotation_kinds
from mocap_studio.model.time_map import retime
from mocap_studio.operations.core.running import run
from mocap_studio.review.checking import findings_of
from mocap_studio.review.detectors.registry import kinds
from tests.builders import (
    CORPUS,
    do,
    keyed_and_layered,
    marker_take,
    needs_corpus,
    oracle_points,
    swaying_take,
    with_recordings,
)
from tests.faults import bent_backwards, stretched

WALK = clean_walk(4, 120)
FRAMES = np.arange(WALK.frames)


def added(take, curve, first, last, amount):
    channel = Channel.parse(curve)
    samples = np.array(take.samples(channel))
    samples[first : last + 1] += amount
    return take.with_curves({channel: samples})


def swell(first, last):
    return np.sin(np.pi * np.clip((FRAMES - first) / (last - first), 0, 1)) ** 2


def frozen(take, first=201, last=210):
    held = np.where((first <= FRAMES) & (last >= FRAMES), first - 1, FRAMES)
    return take.with_curves({channel: samples[held] for channel, samples in take.curves.items()})


def t_posed(first, last):
    inside = (first <= FRAMES) & (last >= FRAMES)
    curves = WALK.curves.items()
    return WALK.with_curves({c: np.where(inside, 0 if c.kind in ROTATIONS else v[first], v) for c, v in curves})


def flipped():
    joint = WALK.skeleton.index("LeftArm")
    angles = euler.twin(tracks.angles(WALK, joint, slice(200, None)))
    return WALK.with_curves(tracks.track_curves(WALK, joint, rotation_kinds(WALK.skeleton[joint].order), angles, 200))


def near_lock():
    joint = WALK.skeleton.index("Head")
    order = WALK.skeleton[joint].order
    angles = np.array([0 * FRAMES, 89.5 * swell(100, 300), 0 * FRAMES])
    return WALK.with_curves(tracks.track_curves(WALK, joint, rotation_kinds(order), angles))


def markers():
    """Five on each of four rigid parts."""
    pose = world_pose(WALK, joints=[WALK.skeleton.index(name) for name in ("Hips", "Head", "LeftLeg", "RightLeg")])
    offsets = np.random.default_rng(0).uniform(-12, 12, (5, 3, 1, 1))
    places = np.hstack([pose.positions + quaternions.rotate(pose.rotations, offset) for offset in offsets])
    return replace(WALK, skeleton=Skeleton(), curves=marker_curves([f"M{n}" for n in range(20)], places))


def with_markers(change):
    take = markers()
    places = marker_positions(take)
    change(places)
    return take.with_curves(marker_curves(take.markers, places))


def lose(places):
    places[:, 3, 200:212] = np.nan


def swap(places):
    places[:, [1, 9], 200:300] = places[:, [9, 1], 200:300]


def serious(take):
    return [finding for finding in findings_of(take) if finding.severity != "note"]


def repaired(take, finding):
    return run(finding.repair[0], take, finding.repair[1]).take


NOISE = np.random.default_rng(1).normal(0, 1, 40)
FAULTS = {
    "pop of a thigh": (lambda: added(WALK, "LeftUpLeg.rx", 200, 201, 25), "pop", "LeftUpLeg", 200),
    "pop of the root": (lambda: added(WALK, "Hips.ty", 200, 200, -18), "pop", "Hips", 200),
    "pop of a limb": (
        lambda: added(added(WALK, "LeftArm.rz", 99, 99, 20), "LeftHand.rz", 99, 99, -20),
        "pop",
        "LeftArm",
        99,
    ),
    "flip": (flipped, "flip", "LeftArm", 200),
    "jitter": (lambda: added(WALK, "RightUpLeg.rx", 200, 239, NOISE), "jitter", "RightUpLeg", 220),
    "freeze": (lambda: frozen(WALK), "freeze", "Hips", 205),
    "frozen markers": (lambda: frozen(markers()), "freeze", "M0", 205),
    "leading pose": (lambda: t_posed(0, 0), "stray-pose", "Hips", 0),
    "held leading pose": (lambda: t_posed(0, 9), "stray-pose", "Hips", 9),
    "closing pose": (lambda: t_posed(WALK.frames - 3, WALK.frames), "stray-pose", "Hips", WALK.frames - 1),
    "pose within": (lambda: t_posed(200, 201), "stray-pose", "Hips", 200),
    "sunk": (lambda: do(WALK, "transform y=-12").take, "floor", "Hips", 0),
    "floating": (lambda: do(WALK, "transform y=25").take, "floor", "Hips", 0),
    "gap": (lambda: with_markers(lose), "gap", "M3", 205),
    "swap": (lambda: with_markers(swap), "swap", "M1", 250),
    "stretch": (lambda: stretched(WALK), "stretch", "LeftHand", 200),
}


@pytest.mark.parametrize("case", FAULTS)
def test_one_cause_gives_one_finding_which_its_repair_removes(case):
    spoil, kind, target, frame = FAULTS[case]
    take = spoil()
    (finding,) = serious(take)
    assert (finding.kind, finding.target) == (kind, target)
    assert finding.start <= frame <= finding.end
    assert serious(repaired(take, finding)) == []


def test_sound_takes_have_no_findings():
    still = retime(WALK, np.minimum(FRAMES, 200))
    assert findings_of(WALK) == findings_of(markers()) == ()
    assert serious(still) == []


def test_a_sharp_rebound_is_no_fault():
    rebound = 25 * np.maximum(0, 1 - np.abs(FRAMES - 200.4) / 20) ** 3
    assert findings_of(added(WALK, "LeftForeArm.rx", 0, WALK.frames, rebound)) == ()


def test_severity_follows_how_far_the_body_moves_whatever_the_units():
    take = added(added(WALK, "LeftArm.rz", 100, 100, 15), "LeftHand.rz", 300, 300, 15)
    for scaled in (take, do(take, "transform scale=0.1").take):
        assert [(f.target, f.severity) for f in findings_of(scaled)] == [("LeftArm", "error"), ("LeftHand", "warning")]
        for finding in findings_of(scaled):
            moved = np.linalg.norm(oracle_points(repaired(scaled, finding)) - oracle_points(scaled), axis=2).max()
            assert finding.size == pytest.approx(moved, rel=0.05)


def test_many_wraps_of_one_joint_are_one_finding():
    take = added(WALK, "Head.ry", 0, WALK.frames, 360 * (FRAMES // 60 % 2))
    (finding,) = findings_of(take)
    assert "worst of 4" in finding.message
    assert findings_of(repaired(take, finding)) == ()


def test_gimbal_lock_is_mended_by_another_order():
    (finding,) = findings_of(take := near_lock())
    assert (finding.kind, finding.target) == ("gimbal", "Head")
    assert finding.start < 200 < finding.end
    assert findings_of(repaired(take, finding)) == ()


def test_a_knee_bent_backwards():
    (finding,) = (f for f in findings_of(bent_backwards(WALK)) if f.kind == "joint-limit")
    assert finding.target == "LeftLeg"
    assert finding.size == pytest.approx(30, abs=2)


def test_each_step_of_a_drifting_walk_slides_until_it_is_locked():
    take = added(WALK, "Hips.tx", 0, WALK.frames, 12 * FRAMES / WALK.fps)
    slides = [finding for finding in serious(take) if finding.kind != "drift"]
    assert len(slides) >= 5
    assert {(f.kind, f.target) for f in slides} == {("foot-slide", "LeftFoot"), ("foot-slide", "RightFoot")}
    middle = slides[len(slides) // 2]
    left = [(f.target, (f.start + f.end) / 2) for f in serious(repaired(take, middle))]
    assert not any(target == middle.target and middle.start < frame < middle.end for target, frame in left)


def test_a_dip_through_the_floor_is_on_the_foot():
    (finding,) = (f for f in serious(added(WALK, "Hips.ty", 0, WALK.frames, -9 * swell(170, 250))) if f.kind == "floor")
    assert finding.target.endswith("Foot")
    assert finding.start < 210 < finding.end


def test_a_swap_is_found_across_gaps():
    def hidden_swap(places):
        swap(places)
        places[:, 1, 195:205] = places[:, 1, 295:305] = np.nan

    (finding,) = (f for f in findings_of(with_markers(hidden_swap)) if f.kind == "swap")
    assert (finding.start, finding.end) == (200, 299)
    assert "M9" in finding.message


def test_rigid_bodies_are_lost_and_swapped():
    places = marker_positions(markers())[:, :2]
    places[:, :, 100:200] = places[:, ::-1, 100:200].copy()
    root = replace(WALK.skeleton[0], channels=("tx", "ty", "tz"))
    curves = {Channel(name, "t" + axis): places[a, n] for n, name in enumerate("AB") for a, axis in enumerate("xyz")}
    curves[Channel("B", "seen")] = 1.0 - ((FRAMES >= 300) & (FRAMES < 320))
    take = replace(WALK, skeleton=Skeleton(tuple(replace(root, name=name) for name in "AB")), curves=curves)
    assert [(f.kind, f.target, f.start, f.end) for f in serious(take)] == [
        ("swap", "A", 100, 199),
        ("gap", "B", 300, 319),
    ]


@pytest.mark.parametrize("frames", [1, 2, 3, 5, 7, 20])
def test_any_take_can_be_checked(frames):
    for whole in (WALK, markers(), marker_take(), keyed_and_layered(with_recordings(swaying_take()))):
        take, shares = retime(whole, np.arange(frames)), []
        for finding in findings_of(take, shares.append):
            assert finding.kind in kinds()
            assert 0 <= finding.start <= finding.end < frames
        assert 0 <= min(shares) <= max(shares) <= 1


@needs_corpus
@pytest.mark.parametrize("name", ["bvh/cmu_02_01_walk.bvh", "bvh/cmu_09_01_run.bvh", "c3d/cmu_85_02_jump_twist.c3d"])
def test_a_good_capture_has_only_a_few_notes(name):
    found = findings_of(load(CORPUS / name))
    assert len(found) <= 6
    assert {finding.severity for finding in found} <= {"note"}


def test_a_flip_there_and_back_is_one_finding():
    take = added(WALK, "Head.ry", 150, 249, 360)
    (finding,) = findings_of(take)
    assert (finding.kind, finding.start, finding.end) == ("flip", 150, 250)
    assert len(findings_of(added(take, "Head.ry", 250, WALK.frames, 720))) == 2


@pytest.mark.parametrize("axis", range(3))
def test_jitter_is_measured_by_how_far_it_moves_the_body(axis):
    joint, turns = WALK.skeleton.index("LeftArm"), np.zeros((3, WALK.frames))
    turns[axis, 200:300] = np.random.default_rng(0).normal(0, np.radians(3), 100)
    take = tracks.with_tracks(
        WALK, {joint: quaternions.multiply(tracks.rotations(WALK, joint), quaternions.exp(turns))}
    )
    (finding,) = (one for one in findings_of(take) if one.kind == "jitter")
    moved = np.linalg.norm(oracle_points(take) - oracle_points(WALK), axis=2)[200:300]
    assert float(finding.message.split()[-2]) == pytest.approx(np.sqrt((moved**2).mean(axis=0)).max(), rel=0.25)


@pytest.mark.parametrize("found", [lambda: 1 / 0, lambda: [Finding("odd", "Hips", 0, 10**6, 1, "cm", "error", "")]])
def test_a_plugins_check_that_fails_does_not_pass_the_take(monkeypatch, found):
    monkeypatch.setattr("mocap_studio.review.checking.detectors", lambda: [Detector(("odd",), lambda _: found())])
    with pytest.raises(MocapError, match="check for odd failed"):
        findings_of(WALK)
