import numpy as np
import pytest

from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.errors import MocapError
from mocap_studio.model.pose import world_pose
from tests.builders import do, keyed_and_layered, marker_take


def test_it_holds_the_pose_that_plays_with_one_key_a_curve():
    take = keyed_and_layered(clean_walk(seconds=2))
    (empty,) = do(take, "new-take pose=current at=50 length=1 fps=24").pieces
    assert empty.frames == 25 and all(len(empty.keys[channel]) == 1 for channel in empty.curves)
    np.testing.assert_allclose(world_pose(empty).points - world_pose(take, [50]).points, 0, atol=1e-6)


def test_the_t_stands_on_the_floor_with_level_arms():
    (empty,) = do(marker_take(), "new-take skeleton=rig", rig=clean_walk(seconds=1)).pieces
    heights = world_pose(empty, [7]).points[1, :, 0]
    arm = [empty.skeleton.index(name) for name in ("LeftArm", "LeftHand", "RightHand")]
    assert heights.min() == pytest.approx(0, abs=1e-6) and np.ptp(heights[arm]) < 1e-6


@pytest.mark.parametrize(("step", "words"), [("pose=current at=999", "outside"), ("length=3600 fps=9999", "too many")])
def test_refusals(step, words):
    with pytest.raises(MocapError, match=words):
        do(clean_walk(seconds=1), f"new-take {step}")
