from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.maths import euler
from mocap_studio.model import tracks
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel, rotation_kinds
from mocap_studio.operations.cleanup.euler_repair import EulerRepair
from mocap_studio.operations.cleanup.rotation_order import RotationOrder
from mocap_studio.operations.core.running import run
from tests.builders import oracle_points, swaying_take

TIME = np.arange(240.0)
LEANING = np.array([70 + TIME / 9, np.clip(100 * np.sin(TIME / 30), -90, 90), 60 + 9 * np.sin(TIME / 20)])


def with_angles(take, joint, angles, start=0):
    return take.with_curves(tracks.track_curves(take, joint, rotation_kinds(take.skeleton[joint].order), angles, start))


def flip(take, joint, start, stop=None):
    return with_angles(take, joint, euler.twin(tracks.angles(take, joint, slice(start, stop))), start)


def with_hinge(take, joint, kinds):
    skeleton = take.skeleton.with_joint(joint, replace(take.skeleton[joint], channels=kinds))
    return replace(take, skeleton=skeleton, curves={channel: take.curves[channel] for channel in skeleton.channels})


def assert_same_poses(a, b):
    np.testing.assert_allclose(oracle_points(a), oracle_points(b), atol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_random_flips_and_wraps_are_undone_and_listed(seed):
    random, truth = np.random.default_rng(seed), swaying_take(seed=seed, degrees=70)
    take, expected = truth, set()
    for joint in range(6):
        a, b, c = np.sort(random.choice(np.arange(150, 240), 3, replace=False)).tolist()
        take = flip(take, joint, a, b)
        take = with_angles(take, joint, tracks.angles(take, joint, slice(c, None)) - [[0], [360], [720]], c)
        expected |= {(f"Joint{joint}", *fault) for fault in ((a, "gimbal flip"), (b, "gimbal flip"), (c, "360° wrap"))}
    result = run(EulerRepair(), take)
    assert {(place.joint, place.start, place.text) for place in result.places} == expected
    for channel, samples in truth.curves.items():
        np.testing.assert_array_equal(result.take.curves[channel][:150], samples[:150])
        np.testing.assert_allclose(result.take.curves[channel], samples, atol=1e-9)
    assert run(EulerRepair(), result.take).take is result.take


def test_sound_curves_are_left_even_in_a_spin_or_in_lock():
    take = with_angles(swaying_take(), 1, LEANING).with_curves({Channel("Joint0", "ry"): 11 * TIME})
    assert run(EulerRepair(), take).take is take
    repaired = run(EulerRepair(), flip(take, 1, 200)).take
    np.testing.assert_array_equal(tracks.angles(repaired, 1)[:, :200], LEANING[:, :200])


@pytest.mark.parametrize("joint", range(6))
def test_an_exporters_jumps_in_lock_are_removed(joint):
    take = with_angles(swaying_take(), joint, LEANING)
    exported = with_angles(
        take, joint, euler.from_quaternions(tracks.rotations(take, joint), take.skeleton[joint].order)
    )
    repaired = run(EulerRepair(), exported).take
    assert euler.steps(tracks.angles(exported, joint)).max() > 30
    assert euler.steps(tracks.angles(repaired, joint)).max() < 6
    assert_same_poses(repaired, take)


def test_a_hinge_is_unwrapped_but_never_flipped():
    take = with_hinge(swaying_take(), 1, ("rx", "rz"))
    swing = 170.0 * (TIME > 99)
    take = take.with_curves({Channel("Joint1", "rx"): swing, Channel("Joint1", "rz"): euler.wrap(swing + TIME / 19)})
    result = run(EulerRepair(), take)
    assert [place.text for place in result.places] == ["360° wrap"]
    assert result.take.skeleton == take.skeleton
    assert_same_poses(result.take, take)


@pytest.mark.parametrize(("start", "end"), [(50, 199), (0, 220), (50, 239)])
def test_a_range_that_holds_the_flipped_stretch_joins_both_sides(start, end):
    truth = swaying_take()
    result = run(EulerRepair(), flip(truth, 2, 50, 200), Selection(start=start, end=end))
    np.testing.assert_allclose(tracks.angles(result.take, 2), tracks.angles(truth, 2), atol=1e-9)
    assert len(result.places) == 2 and not result.warnings


def test_a_jump_left_at_the_end_of_a_range_is_told_and_the_whole_take_offered():
    take, selection = flip(swaying_take(), 2, 150), Selection(start=140, end=160)
    result = run(EulerRepair(), take, selection)
    assert "after frame 160 in Joint2" in result.warnings[0]
    np.testing.assert_array_equal(tracks.angles(result.take, 2)[:, 161:], tracks.angles(take, 2)[:, 161:])
    whole = run(result.alternatives[0].operation, take, selection)
    assert euler.steps(tracks.angles(whole.take, 2)).max() < 10 and not whole.warnings


@pytest.mark.parametrize("order", euler.ORDERS)
def test_a_given_order_keeps_the_poses(order):
    take = with_hinge(with_hinge(swaying_take(degrees=80), 1, ("rx", "rz")), 2, ("ry",))
    result = run(RotationOrder(order), take)
    assert_same_poses(result.take, take)
    assert {joint.order for joint in result.take.skeleton.joints} == {order}
    assert result.take.skeleton[0].channels == ("tx", "ty", "tz", *rotation_kinds(order))
    assert result.take.skeleton[2].channels == ("ry",)
    assert f"Maya's {order[::-1]}" in result.summary
    assert run(EulerRepair(), result.take).take is result.take


@pytest.mark.parametrize("shared", [False, True])
def test_the_best_order_leaves_gimbal_lock(shared):
    take = with_angles(swaying_take(degrees=15), 1, LEANING * [[0.1], [1], [0.1]])
    locked = run(RotationOrder(take.skeleton[1].order), take)
    assert [place.joint for place in locked.places] == ["Joint1"] and locked.alternatives
    result = run(RotationOrder(shared=shared), take)
    assert_same_poses(result.take, take)
    assert np.abs(tracks.angles(result.take, 1)[1]).max() < 30 and not result.warnings
    if shared:
        assert len({joint.order for joint in result.take.skeleton.joints}) == 1
    else:
        assert result.take.skeleton.with_joint(1, take.skeleton[1]) == take.skeleton
