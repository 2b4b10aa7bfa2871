"""Real files of one take in two formats agree. They are skipped where the files are not."""

import numpy as np
import pytest

from mocap_studio.formats import registry
from tests.builders import CORPUS
from tests.formats.generators.files import staged_points

WILD = CORPUS.parent / "wild"
pytestmark = pytest.mark.skipif(not WILD.is_dir(), reason="needs the real files")


def points(name):
    return staged_points(registry.read(WILD / name).takes[0])


def test_the_mvnx_agrees_with_the_bvh_of_the_same_take():
    """MVN's BVH faces +Z where its MVNX faces +X, and has a T-pose in place of the first frame."""
    suit = points("mvnx/xsens_mvn_short.mvnx")[..., ::-1] * [-1, 1, 1]
    assert np.linalg.norm(suit - points("bvh/xsens_mvn_short.bvh"), axis=2)[1:].max() < 0.002


def test_humanml3d_s_features_agree_with_its_joints():
    np.testing.assert_allclose(
        points("arrays/humanml3d_features.npy"), points("arrays/humanml3d_joints.npy"), atol=1e-5
    )


def test_kimodo_s_skeleton_is_rigid_and_poses_as_its_positions():
    (take,) = registry.read(path := WILD / "arrays/kimodo_text_to_motion.npz").takes
    assert [joint.name for joint in take.skeleton.joints if joint.translates] == ["Hips"]
    with np.load(path) as arrays:
        np.testing.assert_allclose(staged_points(take), arrays["posed_joints"], atol=1e-5)
