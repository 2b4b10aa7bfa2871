"""Capsules against a skin of known shape, and the user's corrections to them."""

import numpy as np
import pytest

from mocap_studio.algorithms.motion.actor import actors_of
from mocap_studio.demo.walk import clean_walk
from mocap_studio.errors import MocapError
from mocap_studio.operations.core.running import run
from mocap_studio.operations.core.volumes import volume_of
from mocap_studio.operations.skeleton.capsules import AdjustCapsules
from mocap_studio.review.checking import findings_of
from tests.builders import assert_same_motion, do
from tests.stout import Stout

WALK = clean_walk(seconds=2, fps=30)


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    return Stout(tmp_path_factory.mktemp("stout")).rig


def radii(take):
    return {one.segment: one.radii.mean() for one in volume_of(take, actors_of(take)[0]).capsules}


@pytest.mark.parametrize(("segment", "widest"), [("head", 24), ("left-forearm", 4), ("right-thigh", 6), ("waist", 20)])
def test_a_capsule_is_about_as_thick_as_its_skin(rig, segment, widest):
    assert 0.6 * widest < radii(rig)[segment] < 1.1 * widest


def test_a_width_counts_from_the_fit_and_only_for_its_part():
    before = radii(WALK)
    once = do(WALK, "adjust-capsules part=forearm side=left width=3").take
    twice = do(once, "adjust-capsules part=forearm side=left width=1.5").take
    assert radii(twice) == pytest.approx(before | {"left-forearm": 1.5 * before["left-forearm"]})
    assert do(twice, "adjust-capsules part=forearm").take.shape == WALK.shape
    assert_same_motion(twice, WALK)


def test_a_wider_trunk_is_in_the_way_of_the_arms():
    wide = do(WALK, "adjust-capsules part=trunk width=2.5").take
    assert not findings_of(WALK, kinds=("penetration",))
    assert {one.target[:4] for one in findings_of(wide, kinds=("penetration",))} == {"Left", "Righ"}


def test_a_joint_that_is_left_out_has_no_flesh_until_it_is_kept(rig):
    head = next(name for name in rig.skeleton.names if name.endswith("Head"))
    bald = do(rig, f"leave-out names={head}").take
    assert radii(bald)["head"] < 12 < radii(rig)["head"]
    assert np.isclose(radii(do(bald, f"leave-out keep={head}").take)["head"], radii(rig)["head"])


def test_leaving_out_needs_a_character_and_its_names(rig):
    with pytest.raises(MocapError, match="has no character"):
        do(WALK, "leave-out names=Head")
    with pytest.raises(MocapError, match="no mesh or joint named Wig"):
        do(rig, "leave-out names=Wig")


def test_an_adjustment_says_what_it_replaces_and_opens_as_it_was_left():
    result = do(WALK, "adjust-capsules part=upper-arm side=left width=1.5 forward=-2")
    assert result.summary == "The left upper arm is 1.5 times as wide as fitted, 2 cm back."
    assert run(AdjustCapsules.opening_on(result.take), result.take).take.shape == result.take.shape
    assert do(result.take, "adjust-capsules part=all").summary.endswith("This replaces: 1.5× width, moved.")
