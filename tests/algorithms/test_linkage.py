import numpy as np

from mocap_studio.algorithms.solver.linkage.pose_solver import Problem, fit_poses
from mocap_studio.algorithms.solver.template_skeleton import OFFSETS, habits_of, tree_for

RANDOM = np.random.default_rng(0)
TREE = tree_for(np.repeat(np.arange(OFFSETS.shape[1]), 3))
SHAPE = np.hstack([OFFSETS, RANDOM.normal(0, 6, (3, len(TREE.carriers)))])
HABITS = habits_of(TREE)
POSES = np.clip(HABITS.usual + RANDOM.normal(0, 0.5, (len(TREE.owners), 6)), HABITS.low, HABITS.high)
PLACED = TREE.placed(SHAPE, POSES)


def test_the_jacobian_matches_finite_differences():
    nudged = [TREE.placed(SHAPE, POSES + 1e-7 * row[:, None]).markers for row in np.eye(len(POSES))]
    expected = (np.stack(nudged, axis=2) - PLACED.markers[:, :, None]) / 1e-7
    np.testing.assert_allclose(TREE.jacobian(POSES, PLACED), expected, atol=1e-3)


def test_the_normal_equations_are_those_of_the_jacobian():
    weights, jacobian = RANDOM.uniform(0, 1, PLACED.markers.shape[1:]), TREE.jacobian(POSES, PLACED)
    matrix, _ = Problem(TREE, SHAPE, HABITS, PLACED.markers, weights).normal_equations(POSES, PLACED)
    expected = np.einsum("amdf,mf,amef->fde", jacobian, weights, jacobian) + HABITS.stiffness
    np.testing.assert_allclose(matrix, expected, atol=1e-6)


def test_exact_markers_give_exact_joints():
    problem = Problem(TREE, SHAPE, HABITS, PLACED.markers, np.full(PLACED.markers.shape[1:], 1e4))
    found = TREE.placed(SHAPE, fit_poses(problem, POSES + RANDOM.normal(0, 0.2, POSES.shape), 20)[0])
    np.testing.assert_allclose(found.joints, PLACED.joints, atol=0.01)
