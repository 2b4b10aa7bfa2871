"""Swapped rigid bodies and actors get their own motion back."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.demo.walk import clean_walk
from mocap_studio.model.building import free_segments
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.review.checking import findings_of
from tests.builders import do
from tests.review.test_findings import repaired, serious


def rigid_bodies(frames=480, first=0, last=-1, lost=slice(0)):
    """A hand's and a head's, in different rotation orders; swapped from `first` to `last`."""
    walk = clean_walk(frames / 120, 120)
    pose = world_pose(walk, np.arange(frames), [walk.skeleton.index(name) for name in ("LeftHand", "Head")])
    places, turns = pose.positions.copy(), pose.rotations.copy()
    places[:, 0, lost] = np.nan
    for table in (places, turns):
        table[..., first : last + 1] = table[:, ::-1, first : last + 1].copy()
    sword, curves = free_segments(["Sword"], places[:, :1], turns[:, :1])
    hat, more = free_segments(["Hat"], places[:, 1:], turns[:, 1:], "XYZ")
    return replace(walk, skeleton=Skeleton((*sword.joints, *hat.joints)), curves=curves | more, contacts=None)


def assert_same_pose(take, truth):
    one, other = world_pose(take), world_pose(truth)
    np.testing.assert_allclose(one.points, other.points, atol=1e-6)
    np.testing.assert_allclose(np.abs((one.rotations * other.rotations).sum(axis=0)), 1, atol=1e-9)


@pytest.mark.parametrize("span", [(100, 199), (0, 99), (400, 479)])
def test_the_findings_repair_undoes_the_swap_exactly(span):
    take = rigid_bodies(480, *span)
    (finding,) = (one for one in serious(take) if one.kind == "swap")
    assert_same_pose(mended := repaired(take, finding), rigid_bodies())
    assert serious(mended) == []


def test_a_gap_goes_back_with_its_body_and_is_then_bridged():
    mended = do(rigid_bodies(480, 100, 299, slice(150, 200)), "fix-body-swaps").take
    (gap,) = serious(mended)
    assert (gap.kind, gap.target, gap.start, gap.end) == ("gap", "Sword", 150, 199)
    assert serious(repaired(mended, gap)) == []


@pytest.mark.parametrize("lost", [slice(0, 12), slice(0, 60), slice(420, 480)])
def test_a_body_that_is_lost_at_an_end_has_a_repair(lost):
    take = rigid_bodies(lost=lost)
    (gap,) = (one for one in findings_of(take) if one.kind == "gap")
    assert "gap" not in {one.kind for one in findings_of(repaired(take, gap))}


def test_whole_actors_change_back():
    walk = clean_walk(4, 120)
    truth = do(walk, "merge with=other", other=do(do(walk, "mirror").take, "transform x=150").take).take
    half = len(walk.skeleton)
    twin = dict(zip(truth.skeleton.names, np.roll(truth.skeleton.names, half).tolist()))
    inside = abs(np.arange(480) - 200) < 50
    curves = {c: np.where(inside, truth.curves[c._replace(target=twin[c.target])], v) for c, v in truth.curves.items()}
    assert_same_pose(do(truth.with_curves(curves), "fix-body-swaps").take, truth)


def test_a_sound_take_and_a_swap_beyond_the_range_are_left():
    assert do(take := rigid_bodies(), "fix-body-swaps").take is take
    result = do(take := rigid_bodies(480, 100, 199), "fix-body-swaps start=150")
    assert result.take is take and result.warnings
