from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.errors import MocapError
from mocap_studio.model.space import Space
from tests.builders import do, oracle_points, swaying_take


def test_turn_scale_and_move_are_rigid_and_in_centimetres():
    take = replace(swaying_take(), space=Space("z", 2.54))
    take = replace(take, skeleton=take.skeleton.with_joint(0, replace(take.skeleton[0], pre_rotation=(0.6, 0.8, 0, 0))))
    before = 2 * oracle_points(take)
    pivot = before[0, 0] * [1, 1, 0]
    turned = Rotation.from_euler("z", 170, degrees=True).apply((before - pivot).reshape(-1, 3)).reshape(before.shape)
    after = do(take, "transform scale=2 turn=170 x=25.4").take
    np.testing.assert_allclose(oracle_points(after), turned + pivot + [10, 0, 0], atol=1e-8)
    assert max(np.abs(np.diff(samples)).max() for samples in after.curves.values()) < 20


def test_a_stray_walk_comes_back_to_the_origin_and_the_floor():
    astray = do(clean_walk(seconds=2), "transform x=300 y=-40 z=90").take
    points = oracle_points(do(astray, "transform to-origin=yes onto-floor=yes").take)
    np.testing.assert_allclose(points[0, 0, ::2], 0, atol=1e-9)
    assert abs(np.median(points[..., 1].min(axis=1))) < 0.5


def test_a_move_over_a_range_eases_in_and_leaves_the_rest():
    take = swaying_take()
    result = do(take, "transform y=10 start=60 end=180")
    lift = (oracle_points(result.take) - oracle_points(take))[:, 0, 1]
    assert not lift[:60].any() and not lift[181:].any() and np.abs(np.diff(lift)).max() < 1.5
    assert result.movement.distance == pytest.approx(10)
    with pytest.raises(MocapError, match="whole take"):
        do(take, "transform scale=2 start=60")
