"""Conforming, matching and joining takes."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.algorithms.blend.conforming import conform
from mocap_studio.algorithms.blend.joining import cross_fade, inertialize, matched, misfits
from mocap_studio.algorithms.contacts import contacts_of
from mocap_studio.algorithms.measure import point_clouds
from mocap_studio.algorithms.measure.pose_distance import pose_clouds, search_frames
from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.errors import MocapError
from mocap_studio.model.skeleton import Channel, Joint, Skeleton
from tests.builders import do, keyed_and_layered, oracle_points, swaying_take

WALK = clean_walk(seconds=4)


def edited(take, *steps):
    for step in steps:
        take = do(take, step).take
    return take


def under_still_root(take, x=0.0):
    joints = [replace(joint, parent=joint.parent + 1) for joint in take.skeleton.joints]
    return take.with_skeleton(Skeleton((Joint("Reference", -1, (x, 0.0, 0.0)), *joints)), take.curves)


def test_the_table_has_the_distance_that_is_left_after_the_best_turn_and_shift():
    frames = search_frames(WALK)
    here, there = (pose_clouds(take, frames) for take in (WALK, edited(WALK, "transform turn=70 x=300")))
    table = point_clouds.distances(here, there)
    assert table.diagonal().max() < 1e-3 < 10 < table.max()
    np.testing.assert_allclose(point_clouds.alignment(here[:-9], there[9:])[0], table.diagonal(9), atol=1e-3)
    np.testing.assert_allclose(np.degrees(point_clouds.alignment(here, there)[1]), -70, atol=1e-6)


@pytest.mark.parametrize("step", ["convert-space units=m up=z", "rotation-order order=YZX"])
def test_a_conformed_take_moves_as_it_did(step):
    back = conform(edited(WALK, step), WALK)
    assert back.skeleton == WALK.skeleton
    np.testing.assert_allclose(oracle_points(back), oracle_points(WALK), atol=1e-6)
    assert not misfits(edited(WALK, step), WALK)


def test_another_rate_and_layers_are_conformed():
    back = conform(edited(keyed_and_layered(WALK), "resample fps=60"), WALK)
    assert (back.fps, back.layers) == (WALK.fps, ())
    assert back.duration == pytest.approx(WALK.duration, abs=0.02)


def test_a_taller_actor_gets_our_bones_and_stride_with_a_warning():
    tall = edited(WALK, "set-space size=1.2")
    np.testing.assert_allclose(oracle_points(conform(tall, WALK)), oracle_points(WALK), atol=1e-6)
    assert "other bone lengths" in misfits(tall, WALK)[0]


def test_a_skeleton_that_is_no_humanoid_is_refused_with_its_differences():
    with pytest.raises(MocapError, match=r"another skeleton.*it lacks .*; it also has "):
        conform(swaying_take(), WALK)


@pytest.mark.parametrize("on", ["root", "foot"])
@pytest.mark.parametrize("rig", ["plain", "z up", "still root"])
def test_a_take_that_was_cut_and_moved_apart_joins_up_again(rig, on):
    whole = {"plain": WALK, "z up": edited(WALK, "convert-space units=m up=z"), "still root": under_still_root(WALK)}[
        rig
    ]
    first, second = edited(whole, "trim end=259"), edited(whole, "trim start=200", "transform turn=170 x=300")
    joined = cross_fade(first, matched(conform(second, first), 30, first, 230, on), 60)
    np.testing.assert_allclose(oracle_points(joined), oracle_points(whole), atol=0.05 / whole.space.cm_per_unit)
    assert max(np.abs(np.diff(samples)).max() for samples in joined.curves.values()) < 10
    assert len(joined.contacts) == len(contacts_of(whole))
    assert not any(np.ptp(samples) for channel, samples in joined.curves.items() if channel.target == "Reference")


def test_inertialization_hides_a_jump_and_leaves_other_frames():
    first = edited(WALK, "trim end=200")
    second = edited(WALK, "trim start=200", "offset channels=LeftArm.rx amount=30")
    joined = inertialize(first, second, 60)
    arm = Channel("LeftArm", "rx")
    assert joined.frames == WALK.frames
    assert np.abs(np.diff(joined.curves[arm] - WALK.curves[arm], 2)).max() < 0.2
    np.testing.assert_array_equal(joined.curves[arm][:170], first.curves[arm][:170])
    np.testing.assert_array_equal(joined.curves[arm][231:], second.curves[arm][31:])
