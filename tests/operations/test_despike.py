from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel, rotation_kinds
from mocap_studio.model.space import Space
from mocap_studio.operations.cleanup.despike import Despike
from mocap_studio.operations.cleanup.pop_finding import find_pops
from mocap_studio.operations.core.running import run
from mocap_studio.operations.core.steps import parse
from tests.builders import assert_same_motion, oracle_points, swaying_take


def added(take, channel, frames, amount):
    samples = take.curves[Channel.parse(channel)].copy()
    samples[frames] += amount
    return take.with_curves({Channel.parse(channel): samples})


def turned(take, index, frames, degrees):
    """By a rotation vector in the joint's own axes."""
    joint = take.skeleton[index]
    channels = [Channel(joint.name, kind) for kind in rotation_kinds(joint.order)]
    angles = np.stack([take.curves[channel] for channel in channels], axis=1)
    turn = Rotation.from_euler(joint.order, angles[frames], degrees=True) * Rotation.from_rotvec(degrees, degrees=True)
    angles[frames] = turn.as_euler(joint.order, degrees=True)
    return take.with_curves(dict(zip(channels, angles.T)))


def changed(before, after):
    """The frames that differ, by joint."""
    found = {}
    for channel, samples in after.curves.items():
        for frame in np.flatnonzero(samples != before.curves[channel]).tolist():
            found.setdefault(channel.target, set()).add(frame)
    return found


def gap(a, b):
    return np.abs(oracle_points(a) - oracle_points(b)).max()


@pytest.mark.parametrize("fps", [30, 60, 120, 240])
def test_only_the_faulty_frames_change_and_only_once(fps):
    truth = swaying_take(fps=fps)
    take = turned(turned(truth, 1, slice(50, 52), [0, 30, 0]), 4, slice(100, 120), [12, 0, 16])
    take = added(take, "Joint0.ty", 180, 8)
    result = run(Despike(), take)
    assert changed(take, result.take) == {"Joint1": {50, 51}, "Joint4": set(range(100, 120)), "Joint0": {180}}
    assert gap(result.take, truth) < 0.02 * gap(take, truth)
    assert result.summary == "Mended 2 pops and 1 shift on 3 joints."
    assert [str(place) for place in result.places] == [
        "Joint1, frames 50–51: pop of 30.0°",
        "Joint4, frames 100–119: shift of 20.0°",
        "Joint0, frame 180: pop of 8.00 cm",
    ]
    assert run(Despike(), result.take).take is result.take


@pytest.mark.parametrize("frames", [slice(60, 62), slice(60, 90)])
def test_a_bone_flipped_half_a_turn(frames):
    truth = swaying_take()
    mended = run(Despike(), turned(truth, 2, frames, [0, 180, 0])).take
    assert max(np.abs(mended.curves[channel] - truth.curves[channel]).max() for channel in truth.curves) < 0.5


def test_a_shift_within_a_shift():
    truth = swaying_take()
    result = run(Despike(), turned(turned(truth, 2, slice(50, 120), [70, 0, 0]), 2, slice(70, 90), [0, 60, 0]))
    assert [(place.start, place.end) for place in result.places] == [(50, 119), (70, 89)]
    assert gap(result.take, truth) < 0.1


def test_euler_flips_are_not_pops():
    take = added(swaying_take(), "Joint1.rx", slice(30, 32), 360)
    take = added(added(take, "Joint0.rx", slice(90, None), 180), "Joint0.rz", slice(90, None), 180)
    take = added(take, "Joint0.ry", slice(90, None), 180 - 2 * take.curves[Channel("Joint0", "ry")][90:])
    assert run(Despike(), take).take is take


def test_finding_nothing_offers_settings_that_find_more():
    take = added(swaying_take(), "Joint2.rx", 70, 1.5)
    result = run(Despike(), take)
    assert (result.take, result.summary) == (take, "Found no pops or steps.")
    assert changed(take, run(result.alternatives[0].operation, take).take) == {"Joint2": {70}}


def test_sensitivity_decides_a_pop_amid_noise():
    take = added(swaying_take(), "Joint2.rx", slice(None), np.random.default_rng(0).normal(0, 0.5, 240))
    take = added(take, "Joint2.rx", 70, 10)
    assert [len(run(Despike(sensitivity=level), take).places) for level in (0.2, 1)] == [0, 1]


def test_sizes_are_centimetres_whatever_the_units():
    take = added(swaying_take(degrees=0.3), "Joint0.tx", 70, 0.12)
    assert run(Despike(), take).take is take
    assert run(Despike(), replace(take, space=Space(cm_per_unit=100))).places[0].text == "pop of 12.0 cm"


def test_steps_can_be_left_and_pops_lengthened():
    take = added(added(swaying_take(), "Joint1.rx", slice(50, 60), 20), "Joint2.ry", slice(150, None), 10)
    assert run(Despike(), take).summary == "Mended 1 shift and 1 step on 2 joints."
    assert run(Despike(steps=False), take).take is take
    operation, selection = parse("despike steps=off longest=0.1")
    assert changed(take, run(operation, take, selection).take) == {"Joint1": set(range(50, 60))}


def test_a_range_as_tight_as_the_pop_mends_it_fully_and_no_other():
    truth = added(swaying_take(900), "Joint1.rx", 520, 20)
    take = added(truth, "Joint1.rx", slice(500, 503), 20)
    mended = run(Despike(), take, Selection(start=500, end=502)).take
    assert changed(take, mended) == {"Joint1": {500, 501, 502}}
    assert gap(mended, truth) < 0.01


def test_a_fault_that_the_range_cuts_is_named_and_left_whole():
    take = added(swaying_take(), "Joint1.rx", slice(100, 103), 20)
    result = run(Despike(), take, Selection(start=101, end=150))
    assert result.take is take
    assert "Joint1, frames 100–102" in result.warnings[0]


def test_a_step_is_spread_within_the_range():
    take = added(swaying_take(), "Joint1.rx", slice(100, None), 20)
    mended = run(Despike(), take, Selection(start=95, end=115)).take
    assert changed(take, mended)["Joint1"] <= set(range(95, 116))
    assert np.abs(np.diff(mended.curves[Channel("Joint1", "rx")], 2)).max() < 1


def test_joints_and_channels_are_heeded():
    take = swaying_take()
    for frame, channel in enumerate(["Joint0.tx", "Joint0.ty", "Joint1.rx", "Joint1.ry", "Joint2.rx"], 1):
        take = added(take, channel, 30 * frame, 15)
    assert changed(take, run(Despike(), take, Selection(joints=("Joint2",))).take) == {"Joint2": {150}}
    result = run(Despike(), take, Selection(channels=("Joint0.ty", "Joint1.rx")))
    assert changed(take, result.take) == {"Joint0": {60}, "Joint1": {90}}
    assert len(result.places) == 2
    assert {str(c) for c in take.curves if result.take.curves[c] is not take.curves[c]} == {"Joint0.ty", "Joint1.rx"}


def test_a_hinge_gains_no_channels():
    take = swaying_take()
    skeleton = take.skeleton.with_joint(1, replace(take.skeleton[1], channels=("rx",)))
    truth = replace(take, skeleton=skeleton, curves={channel: take.curves[channel] for channel in skeleton.channels})
    mended = run(Despike(), added(truth, "Joint1.rx", 70, 25)).take
    assert mended.skeleton == skeleton
    assert gap(mended, truth) < 0.01


@pytest.mark.parametrize("joints", [(), ("Joint3",)])
def test_a_leading_t_pose_is_left_and_hides_no_pop(joints):
    take = swaying_take()
    take = take.with_curves({channel: np.r_[0, samples[1:]] for channel, samples in take.curves.items()})
    take = added(take, "Joint3.rx", 12, 20)
    result = run(Despike(), take, Selection(joints=joints))
    assert changed(take, result.take) == {"Joint3": {12}}
    assert "frame 1," in result.warnings[0]


def test_a_cut_between_two_performances_is_left():
    first, second = swaying_take(), swaying_take(seed=1)
    take = first.with_curves({c: np.r_[first.curves[c][:100], second.curves[c][100:]] for c in first.curves})
    result = run(Despike(), take)
    assert_same_motion(result.take, take)
    assert "frame 100," in result.warnings[0]


@pytest.mark.parametrize("frames", [slice(80, 81), slice(80, 95)])
def test_a_whole_body_that_jumps_and_returns_is_mended(frames):
    take = truth = swaying_take()
    for joint in range(7):
        take = turned(take, joint, frames, [10, 10, 0])
    assert gap(run(Despike(), take).take, truth) < 0.1


@pytest.mark.parametrize("frames", range(1, 9))
def test_very_short_clean_takes_stay(frames):
    take = swaying_take(frames, fps=30)
    assert run(Despike(), take).take is take


def test_finding_alone_gives_joint_frames_kind_and_size():
    (finding,) = find_pops(turned(swaying_take(), 5, slice(20, 23), [0, 0, 9]))
    assert (finding.joint, finding.fault.first, finding.fault.last, finding.fault.kind) == (5, 20, 22, "pop")
    assert finding.size == pytest.approx(9, abs=0.05)
