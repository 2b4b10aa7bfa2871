"""The small inputs from suits, video and generators, each made from one walk, against that walk."""

import numpy as np
import pytest

import mocap_studio as ms
from mocap_studio.algorithms.space.space_change import turned_over
from mocap_studio.demo.walk import clean_walk
from mocap_studio.model.skeleton import ROTATIONS
from tests.builders import CASES, do, needs_cases, needs_corpus, oracle_points

pytestmark = pytest.mark.filterwarnings("ignore::mocap_studio.MocapWarning")
WALK = clean_walk(seconds=8, fps=30)
JOINTS = [side + joint for side in ("Left", "Right") for joint in ("UpLeg", "Leg", "Foot", "Arm", "ForeArm", "Hand")]


def shaken(take):
    random = np.random.default_rng(0)
    turning = (channel for channel in take.skeleton.channels if channel.kind in ROTATIONS)
    return take.with_curves({channel: take.curves[channel] + random.normal(0, 2, take.frames) for channel in turning})


@pytest.fixture(params=["generated", pytest.param("given", marks=needs_cases)])
def case(request, tmp_path):
    """Gives the path of the named case, or of the walk with that fault, and the truth."""

    def path_and_truth(name, fault):
        if request.param == "given":
            return CASES / name, ms.load(CASES / "clean_walk.bvh")
        ms.save(fault(WALK), tmp_path / name)
        return tmp_path / name, WALK

    return path_and_truth


def staged(take, joints):
    return take.space.to_stage(ms.world_positions(take, joints).T)


def test_a_steady_shake_is_found_and_at_least_halved(case):
    path, truth = case("steady_shake.bvh", shaken)

    def shake(take):
        return np.diff(oracle_points(take) - oracle_points(truth), 2, axis=0).std()

    take = ms.load(path)
    assert {"jitter", "noise"} & {found.kind for found in ms.check(take)}
    assert shake(do(take, "auto-clean").take) < shake(take) / 2


@pytest.mark.parametrize("up", [None, "-y"])
def test_a_camera_s_space_opens_upright_and_is_cleaned_onto_the_floor(case, up):
    path, truth = case("camera_space.bvh", lambda take: turned_over(take, "y"))
    cleaned = do(ms.load(path, up=up), "auto-clean").take
    np.testing.assert_allclose(staged(cleaned, JOINTS)[1], staged(truth, JOINTS)[1], atol=2)


@needs_cases
def test_a_backward_start_leaves_the_sound_frames_alone():
    take = ms.load(CASES / "starts_backwards.bvh")
    apart = oracle_points(do(take, "auto-clean").take) - oracle_points(take)
    assert np.linalg.norm(apart[4:], axis=2).max() < 3


@needs_cases
def test_an_array_of_22_joints_solves_to_the_walk():
    solved = do(ms.load(CASES / "joints_22.npy", fps=30), "solve").take
    apart = staged(solved, JOINTS) - staged(ms.load(CASES / "clean_walk.bvh"), JOINTS)
    assert np.linalg.norm(apart, axis=0).max() < 1


@needs_cases
def test_smpl_parameters_open_as_24_joints_that_walk_upright():
    take = ms.load(CASES / "smpl_walk.npz")
    assert (len(take.skeleton), take.fps, take.frames) == (24, 30, 240)
    pelvis, head, ankle = staged(take, ["pelvis", "head", "left_ankle"]).swapaxes(0, 1)
    assert (head[1] - ankle[1]).min() > 110 and np.ptp(pelvis[2]) == pytest.approx(637, rel=0.05)


@needs_corpus
def test_a_serve_at_20_fps_keeps_its_arc():
    serve = do(ms.load(CASES.with_name("wild") / "arrays/humanml3d_joints.npy"), "solve").take
    apart = staged(do(serve, "auto-clean feet=false").take, JOINTS) - staged(serve, JOINTS)
    assert np.linalg.norm(apart, axis=0).max() < 2
