from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import mocap_studio
from mocap_studio.demo.faulty_walk import demo_take
from mocap_studio.errors import MocapError
from mocap_studio.maths import quaternions
from mocap_studio.model import layer_evaluation, tracks
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import ROTATIONS, Channel
from tests.builders import do, keyed_and_layered, oracle_points, swaying_take


@pytest.fixture
def take():
    return keyed_and_layered(swaying_take())


def points(take):
    return world_pose(take).points


def test_layers_combine_as_rotations_do_in_scipy(take):
    frames = np.arange(take.frames)

    def parts(joint, layer):
        own = np.array([layer.curves[Channel(f"Joint{joint}", kind)].at(frames) for kind in ROTATIONS]).T
        below = Rotation.from_quat(tracks.rotations(take, joint).T, scalar_first=True)
        return below, own, Rotation.from_quat(layer_evaluation.local_rotations(take, joint).T, scalar_first=True)

    below, own, played = parts(1, take.layers[0])
    added = Rotation.from_rotvec(own * take.layers[0].weights(frames)[:, None], degrees=True)
    assert ((below * added).inv() * played).magnitude().max() < 1e-12
    below, own, played = parts(6, take.layers[1])
    whole_way = (below.inv() * Rotation.from_rotvec(own, degrees=True)).as_rotvec()
    np.testing.assert_allclose((below.inv() * played).as_rotvec(), whole_way / 2, atol=1e-12)


def test_an_export_is_flat_and_a_project_keeps_the_layers(take, tmp_path):
    for name in ("take.bvh", "take.mocap"):
        mocap_studio.save(take, tmp_path / name)
    np.testing.assert_allclose(oracle_points(mocap_studio.load(tmp_path / "take.bvh")).T, points(take), atol=1e-4)
    reopened = mocap_studio.load(tmp_path / "take.mocap")
    np.testing.assert_array_equal(points(reopened), points(take))
    assert [layer.name for layer in reopened.layers] == ["Lift", "Still"] and reopened.keys.keys() == take.keys.keys()


@pytest.mark.parametrize("layer", [None, "Lift", "Still"])
def test_a_pose_written_through_the_stack_plays_as_wanted_and_nowhere_else(take, layer):
    frames, bump = slice(100, 141), np.sin(np.linspace(0, np.pi, 41)) ** 2
    turn = quaternions.exp(np.array([[0.3], [0.1], [0]]) * bump)
    turned = {j: quaternions.multiply(layer_evaluation.local_rotations(take, j, frames), turn) for j in (1, 3, 6)}
    moved = {0: layer_evaluation.local_translations(take, 0, frames) + 5 * bump}
    posed = layer_evaluation.posed(take, turned, moved, 100, layer)
    for joint, wanted in turned.items():
        assert (
            np.degrees(quaternions.angle(layer_evaluation.local_rotations(posed, joint, frames), wanted)).max() < 0.01
        )
    np.testing.assert_allclose(layer_evaluation.local_translations(posed, 0, frames), moved[0], atol=0.005)
    np.testing.assert_allclose(*(np.delete(points(t), frames, axis=2) for t in (posed, take)), atol=0.005)
    assert layer is None or all(posed.curves[channel] is samples for channel, samples in take.curves.items())


def test_a_layer_that_cannot_show_a_pose_says_why(take):
    turned = {6: quaternions.identity(1)}
    for step, cause in (
        ("layer-weight layer=Still weight=1", "overrides Joint6"),
        ("layer-weight layer=Lift weight=0", "no weight"),
        ("edit-layer layer=Lift mute=yes", "muted"),
        ("edit-layer layer=Still solo=yes", "solo"),
        ("edit-layer layer=Lift mask=Joint0", "leaves out Joint6"),
    ):
        with pytest.raises(MocapError, match=cause):
            layer_evaluation.keyed(do(take, step).take, turned, {}, 5, "Lift")


def test_mute_solo_mask_and_order_decide_what_plays(take):
    lift, still = take.layers
    assert do(take, "edit-layer mute=yes").take.playing == (lift,)
    assert [layer.name for layer in do(take, "edit-layer layer=Still solo=yes").take.playing] == ["Still"]
    assert do(take, "edit-layer position=1").take.layers == (still, lift)
    masked = do(replace(take, layers=(lift,)), "edit-layer mask=Joint1").take
    np.testing.assert_array_equal(points(masked)[:, 4], points(replace(take, layers=()))[:, 4])
    assert not np.allclose(points(masked)[:, 2], points(replace(take, layers=()))[:, 2])


def test_merging_and_flattening_keep_the_motion(take):
    once = do(take, "merge-layer")
    twice = do(once.take, "merge-layer")
    assert (len(once.take.layers), len(twice.take.layers)) == (1, 0)
    assert max(once.movement.distance, twice.movement.distance, do(take, "flatten").movement.distance) < 0.02


def test_zero_keys_fence_an_edit_and_a_pose_key_changes_nothing():
    take = swaying_take()
    fenced = do(do(take, "zero-key at=50 joints=Joint2").take, "zero-key at=150").take
    bent = layer_evaluation.keyed(fenced, {2: quaternions.identity(1)}, {}, 100, "Pose")
    moved = np.abs(points(bent) - points(take)).max(axis=(0, 1)) > 1e-9
    assert np.flatnonzero(moved).tolist() == list(range(51, 150))
    np.testing.assert_allclose(points(do(bent, "key-pose at=70").take)[..., 70], points(bent)[..., 70], atol=1e-9)


@pytest.mark.parametrize(
    "step", ["transform turn=120 x=30 scale=2", "convert-space units=m up=z", "reverse", "trim start=70", "hold at=99"]
)
def test_layers_and_keys_follow_changes_of_place_and_time(take, step):
    result = do(take, step)
    np.testing.assert_allclose(points(result.take), points(do(layer_evaluation.flatten(take), step).take), atol=0.02)
    assert len(result.take.layers) == 2 and len(result.take.keys) == 3 and not result.warnings


def test_an_operation_says_when_it_has_baked_keys(take):
    assert not do(take, "offset joints=Joint6 amount=5").warnings
    result = do(take, "offset channels=Joint6.rx amount=5 start=10 end=20")
    assert result.warnings == ("The keyed curve Joint6.rx was baked to samples.",) and len(result.take.keys) == 2


def test_zero_keys_beyond_a_spread_move_nothing():
    posed = do(demo_take(), "reach joints=LeftHand x=15 y=25 at=200").take
    fenced = do(do(posed, "zero-key at=20").take, "zero-key at=330")
    assert all({20, 330} <= set(keys.times) for keys in fenced.take.layers[0].curves.values())
    np.testing.assert_allclose(
        *(oracle_points(layer_evaluation.flatten(take)) for take in (posed, fenced.take)), atol=1e-6
    )
