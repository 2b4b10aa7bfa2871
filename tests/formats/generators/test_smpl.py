"""SMPL parameters, in and out."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap_studio.algorithms.body import body_of
from mocap_studio.algorithms.retarget.transfer import retarget
from mocap_studio.errors import FileError
from mocap_studio.formats import registry
from mocap_studio.model.pose import world_pose
from tests.builders import do, swaying_take
from tests.formats.generators.files import WALK, npy, npz, opened, pickled, smpl_fields, staged_points
from tests.rigs import character


@pytest.fixture
def path(tmp_path):
    return tmp_path / "take.npz"


def turned(fields, degrees):
    turn, poses = Rotation.from_euler("x", degrees, True), fields["poses"].copy()
    poses[:, :3] = (turn * Rotation.from_rotvec(poses[:, :3])).as_rotvec()
    return fields | {"poses": poses, "trans": turn.apply(fields["trans"])}


def test_rotations_are_local_and_in_the_published_order(path):
    fields = smpl_fields()
    (take,) = opened(path, npz(**fields)).takes
    expected = Rotation.identity(20)
    for joint in (0, 3, 6, 9, 13, 16, 18):
        expected *= Rotation.from_rotvec(fields["poses"][:, 3 * joint : 3 * joint + 3])
    found = world_pose(take).rotations[:, body_of(take).roles["left-forearm"]]
    assert (Rotation.from_quat(np.roll(found.T, -1, axis=1)) * expected.inv()).magnitude().max() < 1e-9
    assert (len(take.skeleton), take.fps) == (24, 50)
    assert staged_points(take)[..., 1].min() == pytest.approx(0.02, abs=0.02)


@pytest.mark.parametrize("degrees", [0, 90])
@pytest.mark.parametrize("joints", [24, 52, 55])
def test_a_file_comes_back_as_it_was(path, joints, degrees):
    fields = turned(smpl_fields(joints), degrees) | {"betas": np.linspace(-1, 1, 16)}
    (take,) = opened(path, npz(**fields, gender="female")).takes
    assert take.space.up == ("z" if degrees else "y") and not registry.write(take, path)
    with np.load(path) as written:
        assert written["gender"] == "female"
        for key, values in fields.items():
            np.testing.assert_allclose(written[key], values, atol=1e-9)
    assert not registry.read(path).warnings


@pytest.mark.parametrize(("degrees", "up"), [(90, None), (180, None), (180, "-y")])
def test_it_stands_alike_whichever_way_is_up(path, degrees, up):
    upright = staged_points(opened(path, npz(**smpl_fields())).takes[0])
    (take,) = opened(path, npz(**turned(smpl_fields(), degrees)), up=up).takes
    np.testing.assert_allclose(staged_points(take), upright, atol=1e-9)


def test_other_spellings_give_the_same_take(path):
    fields = smpl_fields(55)
    poses, trans = fields["poses"], fields["trans"]
    names = ("global_orient", "body_pose", "jaw_pose", "leye_pose", "reye_pose", "left_hand_pose", "right_hand_pose")
    matrices = Rotation.from_rotvec(poses.reshape(-1, 3)).as_matrix().reshape(20, 55, 3, 3)
    expected = staged_points(opened(path, npz(**fields)).takes[0])
    for data in (
        pickled({"smpl_poses": poses, "smpl_trans": trans * 90, "smpl_scaling": np.array([90.0])}),
        npz(**dict(zip(names, np.split(poses, [3, 66, 69, 72, 75, 120], axis=1))), transl=trans),
        pickled({0: {"pose": matrices, "trans": trans}}),
    ):
        np.testing.assert_allclose(staged_points(opened(path, data).takes[0]), expected, atol=1e-9)


def test_bare_poses_stay_on_the_spot(path):
    reading = opened(path, npy(smpl_fields()["poses"]))
    assert len(reading.takes[0].skeleton) == 24 and "no translations" in reading.warnings[1]


def test_missing_numbers_are_bridged_and_wrong_shapes_named(path):
    fields = smpl_fields()
    fields["poses"][5, 9] = np.nan
    assert "first on frame 5" in opened(path, npz(**fields)).warnings[-1]
    with pytest.raises(FileError, match="poses gives 23 joints"):
        opened(path, npz(**smpl_fields(23)))
    with pytest.raises(FileError, match=r"trans has the shape \(4, 3\)"):
        opened(path, npz(**fields | {"trans": np.zeros((4, 3))}))


def limb_ways(take):
    points = staged_points(take)
    bones = [bone for limb in body_of(take).limbs for bone in ((limb.upper, limb.lower), (limb.lower, limb.end))]
    ways = np.array([points[:, end] - points[:, start] for start, end in bones])
    return ways / np.linalg.norm(ways, axis=2, keepdims=True)


@pytest.mark.parametrize("step", ["convert-space units=m", "convert-space up=z"])
def test_another_humanoid_is_retargeted_on_the_way_out(path, step):
    assert "retargeted" in registry.write(do(WALK, step).take, path)[0]
    assert (limb_ways(registry.read(path).takes[0]) * limb_ways(WALK)).sum(axis=2).min() > np.cos(np.radians(12))


def test_fingers_make_it_smpl_h_and_no_body_is_refused(path):
    registry.write(retarget(WALK, character("mixamo")[0]), path)
    assert len(registry.read(path).takes[0].skeleton) == 52
    with pytest.raises(FileError, match=r"holds a human body.*set-role"):
        registry.write(swaying_take(), path)
