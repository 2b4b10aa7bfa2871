import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap_studio.maths import euler, quaternions, vectors


def random_rotations(seed, count=200):
    rotations = Rotation.random(count, np.random.default_rng(seed))
    return rotations, rotations.as_quat(scalar_first=True).T


def test_quaternion_algebra_agrees_with_scipy():
    (first, a), (second, b) = random_rotations(1), random_rotations(2)
    points = np.random.default_rng(3).normal(size=(3, 200))
    assert quaternions.angle(quaternions.multiply(a, b), (first * second).as_quat(scalar_first=True).T).max() < 1e-12
    np.testing.assert_allclose(quaternions.rotate(a, points), first.apply(points.T).T, atol=1e-12)
    np.testing.assert_allclose(quaternions.rotate(a, points[:, 0]), first.apply(points[:, 0]).T, atol=1e-12)
    np.testing.assert_allclose(quaternions.log(a), first.as_rotvec().T, atol=1e-12)
    np.testing.assert_allclose(quaternions.to_matrix(a).transpose(2, 0, 1), first.as_matrix(), atol=1e-12)
    assert quaternions.angle(quaternions.exp(first.as_rotvec().T), a).max() < 1e-12
    np.testing.assert_allclose(quaternions.angle(a, quaternions.slerp(a, b, 0.25)), quaternions.angle(a, b) / 4)


def test_the_shortest_arc_also_turns_a_direction_right_round():
    start = np.c_[np.random.default_rng(0).normal(size=(3, 20)), np.eye(3)]
    for end in (start[::-1], -start):
        turned = quaternions.rotate(quaternions.shortest_arc(start, end), start)
        np.testing.assert_allclose(vectors.unit(turned), vectors.unit(end), atol=1e-9)


@pytest.mark.parametrize("order", euler.ORDERS)
def test_euler_angles_agree_with_scipy(order):
    rotations, q = random_rotations(4)
    angles = rotations.as_euler(order, degrees=True).T
    np.testing.assert_allclose(euler.from_quaternions(q, order), angles, atol=1e-8)
    for spelling in (angles, euler.twin(angles)):
        assert quaternions.angle(euler.to_quaternions(spelling, order), q).max() < 1e-12


@pytest.mark.parametrize("order", euler.ORDERS)
@pytest.mark.parametrize("reach", [90, 140])
def test_a_track_comes_back_from_quaternions_through_lock_and_whole_turns(order, reach):
    phase = np.linspace(0, 9, 400)
    truth = np.array([60 * phase, np.clip(150 * np.sin(phase), -reach, reach), np.full(400, 25.0)])
    back = euler.nearest_curve(euler.to_quaternions(truth, order), order, truth + 5)
    np.testing.assert_allclose(back, truth, atol=1e-4)
