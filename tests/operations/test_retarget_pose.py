"""The user's turns of a rig's T-pose, on the command line and in a map."""

import numpy as np
import pytest

import mocap_studio
from mocap_studio.errors import MocapError
from mocap_studio.model.space import Space
from tests.gestures import place, standing
from tests.rigs import character

T_POSE = standing(0.1)


def posed(step):
    return mocap_studio.apply(T_POSE, step).take


@pytest.fixture
def onto(tmp_path):
    rig = character("unreal", droop=40, axes="oriented", space=Space("z", 100))[0]
    mocap_studio.save(rig, tmp_path / "rig.mocap")
    return f"retarget onto={tmp_path / 'rig.mocap'}"


def way(take, start, end):
    bone = (place(take, end) - place(take, start))[:, 0]
    return bone / np.linalg.norm(bone)


def test_a_turn_is_about_the_axes_of_the_t_pose_and_carries_what_is_below(onto):
    take = posed(f"{onto} pose=upperarm_l=0:0:30,lowerarm_r=0:90:0")
    np.testing.assert_allclose(way(take, "upperarm_l", "hand_l"), [np.sqrt(0.75), 0.5, 0], atol=1e-3)
    np.testing.assert_allclose(way(take, "upperarm_r", "lowerarm_r"), [-1, 0, 0], atol=1e-3)
    np.testing.assert_allclose(way(take, "lowerarm_r", "hand_r"), [0, 0, 1], atol=1e-3)


def test_a_joint_without_a_partner_rests_as_it_is_turned(onto):
    take = posed(f"{onto} pose=index_01_l=0:0:-90")
    np.testing.assert_allclose(way(take, "index_01_l", "index_03_l"), [0, -1, 0], atol=0.1)


def test_a_map_holds_the_pose_and_the_step_overrules_it(onto, tmp_path):
    (tmp_path / "map.toml").write_text('[names]\n[pose]\n"upperarm_l" = [0, 0, 90]\n"upperarm_r" = [0, 0, 90]\n')
    take = posed(f"{onto} names={tmp_path / 'map.toml'} pose=upperarm_r=0:0:0")
    np.testing.assert_allclose(way(take, "upperarm_l", "hand_l"), [0, 1, 0], atol=1e-3)
    np.testing.assert_allclose(way(take, "upperarm_r", "hand_r"), [-1, 0, 0], atol=1e-3)


@pytest.mark.parametrize("pose", ["head", "head=1:2", "head=a:0:0", "head=nan:0:0", "head=0:0:400", "haed=1:0:0"])
def test_a_bad_turn_is_named(onto, pose):
    with pytest.raises(MocapError, match=pose[:4]):
        posed(f"{onto} pose={pose}")


@pytest.mark.parametrize(
    "text", ["pose = 3", "[pose]\nhead = 5", "[pose]\nhead = [1, 2]", "[pose]\nhead = [true, 0, 0]"]
)
def test_a_bad_pose_in_a_map_names_the_file(onto, tmp_path, text):
    (tmp_path / "map.toml").write_text(text)
    with pytest.raises(MocapError, match=r"map\.toml.*pose"):
        posed(f"{onto} names={tmp_path / 'map.toml'}")
