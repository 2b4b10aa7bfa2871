"""Edits of paths in the world."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.algorithms.measure.paths import frames_that_differ, stage_paths
from mocap_studio.demo.faulty_walk import clean_walk, demo_take
from mocap_studio.errors import MocapError
from mocap_studio.model.layers import Layer
from mocap_studio.model.skeleton import Channel
from tests.builders import do, keyed_and_layered, swaying_take

WALK = clean_walk()
FEET = ("LeftFoot", "RightFoot")


def path(take, name):
    return stage_paths(take, [take.skeleton.index(name)])[:, 0]


def roughness(points):
    return np.linalg.norm(np.diff(points, 3), axis=0).mean()


def wobbly():
    noise = np.random.default_rng(0).normal(0, 0.3, (4, WALK.frames))
    channels = [Channel("Hips", kind) for kind in ("tx", "ty", "tz", "rz")]
    return WALK.with_curves({c: WALK.curves[c] + row for c, row in zip(channels, noise)})


def assert_same_outside(a, b, start, end):
    for channel, samples in a.curves.items():
        assert (
            np.delete(samples, np.s_[start : end + 1]).tobytes()
            == np.delete(b.curves[channel], np.s_[start : end + 1]).tobytes()
        )


@pytest.mark.parametrize("joint", ["LeftHand", "RightFoot", "LeftToeBase"])
@pytest.mark.parametrize("space", ["units=cm", "units=m up=z"])
def test_a_moved_path_is_where_it_was_asked_to_be_and_nothing_else_moves(joint, space):
    take = do(WALK, f"convert-space {space}").take
    result = do(take, f"move-path joints={joint} x=1 y=9 start=200 end=220 falloff=0.1")
    np.testing.assert_allclose(
        (path(result.take, joint) - path(take, joint))[:, 200:221].T, [[1, 9, 0]] * 21, atol=1e-6
    )
    assert_same_outside(take, result.take, 188, 232)
    assert len({c.target for c, samples in result.take.curves.items() if samples is not take.curves[c]}) <= 3


def test_hips_go_down_over_feet_that_stay_and_going_too_high_is_reported():
    lowered = do(WALK, "move-path joints=Hips y=-10 start=200 end=300")
    np.testing.assert_allclose((path(lowered.take, "Hips") - path(WALK, "Hips"))[1, 200:301], -10)
    for foot in FEET:
        np.testing.assert_allclose(path(lowered.take, foot), path(WALK, foot), atol=1e-6)
    assert not lowered.places
    raised = do(WALK, "move-path joints=Hips y=40 start=200 end=300")
    assert {place.joint for place in raised.places} == set(FEET)
    assert all(place.start <= 200 and place.end >= 300 for place in raised.places)


def test_on_a_layer_the_capture_is_untouched():
    take = WALK.with_layer(Layer("Fix"))
    edited = do(take, "move-path joints=LeftHand y=10 start=200 end=220 layer=Fix").take
    assert all(edited.curves[channel] is samples for channel, samples in take.curves.items())
    gap = path(edited, "LeftHand") - path(take, "LeftHand")
    np.testing.assert_allclose(gap[1, 200:221], 10, atol=0.02)
    assert np.abs(gap[:, :165]).max() < 1e-9


def test_a_bridge_takes_a_pop_out_of_the_hand_s_path():
    take = demo_take()
    bridged = do(take, "bridge-path joints=RightHand start=149 end=153").take
    assert np.abs(path(take, "RightHand") - path(WALK, "RightHand")).max() > 10
    assert np.abs(path(bridged, "RightHand") - path(WALK, "RightHand")).max() < 0.5
    assert_same_outside(take, bridged, 149, 153)


@pytest.mark.parametrize(
    "step", ["smooth-path start=460 end=600", "brush-path strength=1 radius=0.7 dabs=510,520,530,540,550"]
)
def test_smoothing_calms_a_jittery_foot(step):
    take = demo_take()
    smoothed = do(take, f"{step} joints=LeftFoot").take
    assert roughness(path(smoothed, "LeftFoot")[:, 490:570]) < roughness(path(take, "LeftFoot")[:, 490:570]) / 4
    assert_same_outside(take, smoothed, 426, 634)


def test_only_the_chosen_axes_change():
    height = path(WALK, "LeftHand")[1].max() + 5
    gap = path(do(WALK, f"set-path joints=LeftHand value={height} start=50 end=70").take, "LeftHand")
    np.testing.assert_allclose(gap[1, 50:71], height, atol=1e-6)
    np.testing.assert_allclose(gap[::2], path(WALK, "LeftHand")[::2], atol=1e-6)


@pytest.mark.parametrize("settings", ["", "turning=yes", "cutoff=0.3"])
def test_steady_hips_keeps_the_feet_exactly(settings):
    take = wobbly()
    steadied = do(take, f"steady-hips {settings} start=100 end=500").take
    assert roughness(path(steadied, "Hips")[:, 120:480]) < roughness(path(take, "Hips")[:, 120:480]) / 4
    for joint in (*FEET, "LeftToeBase"):
        np.testing.assert_allclose(path(steadied, joint), path(take, joint), atol=1e-3)
    assert_same_outside(take, steadied, 100, 500)


def test_it_says_what_to_select():
    for step in ("move-path y=3", "smooth-path joints=LeftForeArm"):
        with pytest.raises(MocapError, match="Select a hand, a foot or the hips"):
            do(WALK, step)
    assert "Head" in do(WALK, "smooth-path joints=Head,LeftHand").warnings[0]
    with pytest.raises(MocapError):
        do(swaying_take(joints=3), "steady-hips")


def test_the_frames_that_differ_cover_every_change_and_little_more():
    hand, take = [WALK.skeleton.index("LeftHand")], keyed_and_layered(WALK).with_layer(Layer("Fix"))
    for start, layer in ((300, "Fix"), (100, "Fix"), (500, "Fix"), (310, "Fix"), (200, "none")):
        edited = do(take, f"move-path joints=LeftHand y=4 start={start} end={start + 5} layer={layer}").take
        moved = np.flatnonzero(np.abs(stage_paths(edited, hand) - stage_paths(take, hand)).max(axis=(0, 1)) > 1e-6)
        assert set(moved) <= set(frames_that_differ(take, edited, hand))
        assert len(frames_that_differ(take, edited, hand)) < 80
        take = edited
    assert len(frames_that_differ(take, replace(take, layers=()), hand)) == take.frames


@pytest.mark.parametrize("step", ["smooth-path", "steady-hips turning=yes"])
def test_an_opening_pose_is_not_smeared_into_the_motion(step):
    lift = Channel("Hips", "ty")
    take = WALK.with_curves({lift: WALK.curves[lift] + 40 * (np.arange(WALK.frames) == 0)})
    gaps = np.abs(path(do(take, step).take, "Hips") - path(take, "Hips"))
    assert gaps[:, 0].max() == 0 and gaps.max() < 2
    assert do(take, f"{step} start=0 end=0").take.curves[lift] is take.curves[lift]
