from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.demo.faulty_walk import demo_take
from mocap_studio.errors import MocapError
from mocap_studio.maths import quaternions
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.skeleton import Skeleton
from tests.builders import do, oracle_points, swaying_take


@pytest.fixture(scope="module")
def take():
    """In metres, Z up, with pre- and post-rotations."""
    plain, random = do(demo_take(), "convert-space units=m up=z").take, np.random.default_rng(0)

    def tilt():
        return tuple(quaternions.exp(random.normal(0, 0.1, 3)).tolist())

    joints = tuple(replace(joint, pre_rotation=tilt(), post_rotation=tilt()) for joint in plain.skeleton.joints)
    return replace(plain, skeleton=Skeleton(joints))


def centimetres_moved(take, result, name):
    return 100 * (oracle_points(flatten(result.take)) - oracle_points(take))[:, take.skeleton.index(name)]


@pytest.mark.parametrize("write", ["key", "spread"])
def test_a_hand_goes_where_it_is_sent_and_the_capture_stays(take, write):
    result = do(take, f"reach joints=LeftHand z=10 at=200 write={write}")
    np.testing.assert_allclose(centimetres_moved(take, result, "LeftHand")[200], [0, 0, 10], atol=1e-6)
    assert all(samples is take.curves[channel] for channel, samples in result.take.curves.items())


@pytest.mark.parametrize("step", ["reach z=-8 x=6", "reach z=30", "turn-joint z=20 pin=feet"])
def test_pinned_feet_stay_on_every_frame(take, step):
    result = do(take, f"{step} joints=Hips start=100 end=300")
    assert result.take is not take
    assert max(np.abs(centimetres_moved(take, result, foot)).max() for foot in ("LeftFoot", "RightFoot")) < 0.15


def test_what_is_out_of_reach_is_listed(take):
    result = do(take, "reach joints=LeftFoot z=-50 at=200")
    assert "out of reach" in result.warnings[0] and result.places[0].joint == "LeftFoot"


def test_a_skeleton_without_roles_turns_but_cannot_reach():
    assert do(swaying_take(), "turn-joint joints=Joint2 x=30 at=100").movement.distance > 1
    with pytest.raises(MocapError, match="needs a humanoid"):
        do(swaying_take(), "reach joints=Joint2 x=3")
