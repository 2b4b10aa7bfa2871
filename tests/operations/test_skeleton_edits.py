from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.errors import MocapError
from mocap_studio.model import tracks
from mocap_studio.model.layering import flattened
from mocap_studio.workspace.demo import clean_walk
from tests.builders import do, keyed_and_layered, oracle_points, swaying_take


def tilted():
    take = swaying_take()
    joint = replace(take.skeleton[2], pre_rotation=(0.6, 0.8, 0, 0), post_rotation=(0.8, 0, 0.6, 0))
    return replace(take, skeleton=take.skeleton.with_joint(2, joint))


def test_joints_are_renamed_singly_by_pattern_and_out_of_their_namespace():
    walk = keyed_and_layered(clean_walk(seconds=0.5))
    spaced = do(walk, "rename-joints find=* to=rig:*").take
    assert do(spaced, "rename-joints strip-namespace=yes").take.skeleton == walk.skeleton
    result = do(do(walk, "rename-joints joints=Hips to=pelvis").take, "rename-joints find=Left* to=*_L")
    assert {"pelvis", "ForeArm_L", "RightForeArm"} <= set(result.take.skeleton.names)
    np.testing.assert_array_equal(oracle_points(flattened(result.take)), oracle_points(flattened(walk)))
    with pytest.raises(MocapError, match="Two joints would be named RightArm"):
        do(walk, "rename-joints joints=LeftArm find=Left to=Right")


@pytest.mark.parametrize(
    ("gone", "layered"),
    [("Joint1,Joint2", False), ("Joint0", False), ("Joint3", False), ("Joint5", True), ("Joint4 below=yes", True)],
)
def test_the_joints_that_stay_move_as_before(gone, layered):
    take = keyed_and_layered(tilted()) if layered else tilted()
    smaller = do(take, f"remove-joints joints={gone}").take
    kept = [take.skeleton.index(name) for name in smaller.skeleton.names]
    assert len(kept) < len(take.skeleton)
    after, before = (oracle_points(flattened(one)) for one in (smaller, take))
    np.testing.assert_allclose(after[:, : len(kept)], before[:, kept], atol=0.02 if layered else 1e-6)


def test_a_layers_motion_is_never_dropped_unseen():
    with pytest.raises(MocapError, match="Merge that layer first"):
        do(keyed_and_layered(swaying_take()), "remove-joints joints=Joint1")


def test_a_removed_leaf_becomes_an_end_site():
    take = swaying_take()
    assert do(take, "remove-joints joints=Joint3").take.skeleton[2].tips == (take.skeleton[3].offset,)


@pytest.mark.parametrize("layered", [False, True])
def test_a_new_rest_pose_is_zero_on_its_frame_and_keeps_the_motion(layered):
    take = keyed_and_layered(tilted()) if layered else tilted()
    rebased = flattened(do(take, "set-rest-pose at=70").take)
    np.testing.assert_allclose(oracle_points(rebased), oracle_points(flattened(take)), atol=0.02 if layered else 1e-6)
    assert max(np.abs(tracks.angles(rebased, joint)[:, 70]).max() for joint in range(1, 7)) < 0.02
