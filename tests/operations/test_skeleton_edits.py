from dataclasses import replace

import numpy as np
import pytest

import mocap_studio
from mocap_studio.algorithms.body import body_of
from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.errors import MocapError
from mocap_studio.model import tracks
from mocap_studio.model.layer_evaluation import flatten
from tests.builders import CORPUS, do, keyed_and_layered, marker_take, needs_corpus, oracle_points, swaying_take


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
    np.testing.assert_array_equal(oracle_points(flatten(result.take)), oracle_points(flatten(walk)))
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
    after, before = (oracle_points(flatten(one)) for one in (smaller, take))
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
    rebased = flatten(do(take, "set-rest-pose at=70").take)
    np.testing.assert_allclose(oracle_points(rebased), oracle_points(flatten(take)), atol=0.02 if layered else 1e-6)
    assert max(np.abs(tracks.angles(rebased, joint)[:, 70]).max() for joint in range(1, 7)) < 0.02


def assert_starts_in_a_t(take):
    body = body_of(take)
    points = take.space.to_stage(oracle_points(flatten(take))[0].T)
    for limb in body.limbs:
        way = points[:, limb.end] - points[:, limb.upper]
        wanted = [0, -1, 0] if limb.kind == "leg" else [1 if limb.side == "left" else -1, 0, 0]
        np.testing.assert_allclose(way / np.linalg.norm(way), wanted, atol=1e-3)
    np.testing.assert_allclose(points[::2, body.hips], 0, atol=1e-3)
    assert points[1, body.hips] > 0 and points[1].min() > -1e-3


def test_a_t_pose_frame_comes_and_goes_and_the_rest_stays():
    walk = do(keyed_and_layered(clean_walk(seconds=1)), "convert-space up=z units=m").take
    result = do(walk, "add-t-pose")
    assert_starts_in_a_t(result.take)
    assert result.take.timebase.timecode(1) == walk.timebase.timecode(0) and not result.warnings
    back = do(result.take, "remove-t-pose").take
    np.testing.assert_allclose(oracle_points(flatten(back)), oracle_points(flatten(walk)), atol=1e-9)
    assert do(walk, "remove-t-pose").take is walk


@needs_corpus
@pytest.mark.parametrize("name", ["cmu_02_01_walk", "bandai_namco_walk", "makehuman_walk", "pybvh_example"])
def test_real_rigs_stand_in_a_t(name):
    assert_starts_in_a_t(do(mocap_studio.load(CORPUS / "bvh" / f"{name}.bvh"), "add-t-pose").take)


@pytest.mark.parametrize("pose", ["t", "rest"])
def test_a_take_of_markers_alone_gets_no_pose_frame(pose):
    with pytest.raises(MocapError, match="has none"):
        do(marker_take(), f"add-t-pose pose={pose}")
