import numpy as np
from scipy.spatial.transform import Rotation

from mocap_studio.maths import rigid


def test_a_rigid_motion_is_recovered_without_the_unseen_points_and_refused_from_a_line():
    random = np.random.default_rng(1)
    shape, shifts = random.normal(0, 10, (3, 5, 1)), random.normal(0, 100, (3, 20))
    turns = Rotation.random(20, 2).as_matrix()
    points = np.einsum("fab,bn->anf", turns, shape[..., 0]) + shifts[:, None]
    seen = points.copy()
    seen[:, :2, 5] = seen[:, :3, 6] = np.nan
    found = rigid.fit(shape, seen)
    assert np.flatnonzero(np.isnan(found[1][0])).tolist() == [6]
    np.testing.assert_allclose(np.delete(rigid.carried(*found, shape) - points, 6, -1), 0, atol=1e-9)
    np.testing.assert_allclose(np.delete(rigid.held(*found, points) - shape, 6, -1), 0, atol=1e-9)
