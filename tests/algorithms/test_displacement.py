import numpy as np
import pytest

from mocap_studio.algorithms.retarget.displacement import Constraint, displacement

HELD = (np.abs(np.arange(600) - 300) < 30) * 1.0


def test_a_change_is_met_then_dies_away_without_swinging_back():
    ((curve,),) = displacement([Constraint([1], np.full((1, 600), 10.0), HELD)], 10)
    np.testing.assert_allclose(curve[HELD > 0], 10, rtol=0.05)
    assert curve.min() >= 0 and not curve[:200].any() and not curve[400:].any()
    assert np.abs(np.diff(curve, 2)).max() < 0.15


def test_a_difference_is_shared_and_a_weight_is_a_share():
    moves = displacement([Constraint([1, -1], np.full((2, 50), 8.0), np.full(50, 0.5))], 5)
    np.testing.assert_allclose(moves, np.array([2.0, -2.0])[:, None, None] + 0 * moves, atol=0.02)


def test_jitter_in_a_constraint_is_not_passed_on():
    noise = np.random.default_rng(0).normal(size=(1, 600))
    curve = displacement([Constraint([1], noise, np.ones(600))], 10)[0]
    assert np.diff(curve, 2).std() < 0.03 * np.diff(noise, 2).std()


@pytest.mark.parametrize("frames", [1, 2, 3])
def test_the_shortest_takes(frames):
    moves = displacement([Constraint([1, -1], np.ones((3, frames)), np.ones(frames))], 10)
    np.testing.assert_allclose(moves[0] - moves[1], 1, atol=0.01)
