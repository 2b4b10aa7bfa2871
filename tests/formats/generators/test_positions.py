"""Arrays of joint positions open as named keypoints, upright and at their size."""

from itertools import permutations

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import mocap_studio
from mocap_studio.algorithms.keypoints.layouts import layouts
from mocap_studio.algorithms.keypoints.recognition import keypoint_sets
from mocap_studio.cli import main
from mocap_studio.errors import FileError, MocapError
from mocap_studio.formats.base import ReadOptions
from mocap_studio.model.contact import Contact
from mocap_studio.model.markers import marker_confidences, marker_positions
from tests.formats.generators.files import WALK, joints, kimodo, mdm, npy, npz, opened, pickled, staged_points
from tests.keypoints import keypoints_of


@pytest.fixture
def path(tmp_path):
    return tmp_path / "walk.npy"


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_any_order_of_the_axes(path, order):
    (take,) = opened(path, npy(joints().transpose(order))).takes
    assert take.markers == layouts()["smpl_22"].names and take.fps == 20
    np.testing.assert_allclose(staged_points(take), joints(), atol=1e-9)


@pytest.mark.parametrize(
    "form",
    [
        lambda table: npy(table.reshape(len(table), -1)),
        lambda table: npy(table[:, None]),
        lambda table: pickled(table.tolist()),
        lambda table: pickled(list(table)),
        lambda table: npz(poses=table),
        lambda table: npz(camera=np.eye(3), positions_3d={"S1": {"Walking": table}}),
    ],
)
def test_other_forms(path, form):
    (take,) = opened(path, form(joints())).takes
    np.testing.assert_allclose(staged_points(take), joints(), atol=1e-9)


@pytest.mark.parametrize("frames", [slice(None), slice(1)])
@pytest.mark.parametrize("layout", ["coco_17", "h36m_17", "body_25", "halpe_26"])
def test_layouts_are_told_apart_through_noise(path, layout, frames):
    table = joints(layout)[frames]
    reading = opened(path, npy(table + np.random.default_rng(0).normal(0, 0.015, table.shape)))
    assert reading.takes[0].markers == layouts()[layout].names
    assert layouts()[layout].title in reading.warnings[0] and "--in-layout" in reading.warnings[0]


@pytest.mark.parametrize(("degrees", "scale", "said"), [(90, 1000, "mm, Z up"), (180, 100, "cm, Y down")])
def test_the_unit_and_up_axis_are_guessed_and_said(path, degrees, scale, said):
    reading = opened(path, npy(joints("h36m_17") @ Rotation.from_euler("x", degrees, True).as_matrix().T * scale))
    np.testing.assert_allclose(staged_points(reading.takes[0]), joints("h36m_17"), atol=1e-9)
    assert said in reading.warnings[-1]


def test_a_generated_body_that_lies_on_the_floor_stays_there(path):
    lying = (joints() - joints()[:, :1])[:, :, [0, 2, 1]] * [-1, 1, 1]
    lying[..., 1] -= lying[..., 1].min(axis=1, keepdims=True)
    assert opened(path, npy(lying)).takes[0].space.up == "y"


def test_pixels_are_not_taken_for_a_metric_unit(path):
    (take,) = opened(path, npy(joints() * 330)).takes
    assert np.ptp(staged_points(take)[0, :, 1]) == pytest.approx(np.ptp(joints()[0, :, 1]), rel=0.1)


def test_legs_that_are_labelled_the_other_way_round_are_put_back_unless_the_layout_is_stated(path):
    data = npy(joints("h36m_17")[:, [0, 4, 5, 6, 1, 2, 3, *range(7, 17)]])
    reading = opened(path, data)
    take = reading.takes[0]
    assert "legs had left and right exchanged" in reading.warnings[1]
    np.testing.assert_allclose(staged_points(take)[:, take.markers.index("left_knee")], joints("h36m_17")[:, 5])
    assert opened(path, data, layout="h36m_17").takes[0].markers == layouts()["h36m_17"].names


def test_what_the_user_states_is_not_warned_of(path):
    reading = opened(path, npy(joints()), layout="smpl_22", fps=30, up="-y", cm_per_unit=50)
    assert not reading.warnings and reading.takes[0].fps == 30
    np.testing.assert_allclose(staged_points(reading.takes[0]), joints() * [0.5, -0.5, -0.5], atol=1e-9)


def test_the_command_line_states_a_layout(path):
    path.write_bytes(npy(joints("h36m_17")))
    assert main(["convert", str(path), str(out := path.with_suffix(".trc")), "--in-layout", "none"]) == 0
    assert mocap_studio.load(out).markers[:2] == ("Point1", "Point2")
    with pytest.raises(MocapError, match=r"must be .*coco_17.* or none, not coco"):
        ReadOptions(layout="coco")
    with pytest.raises(FileError, match="17 points, and the layout smpl_22 has 22"):
        mocap_studio.load(path, layout="smpl_22")


def test_a_cloud_is_only_numbered(path):
    cloud = np.random.default_rng(0).normal(size=(40, 22, 3)).cumsum(axis=0) * 0.02
    reading = opened(path, npy(cloud))
    assert reading.takes[0].markers[0] == "Point1" and "no known layout" in reading.warnings[0]


def test_a_confidence_of_zero_is_a_gap(path):
    table = np.concatenate([joints(), np.ones((len(joints()), 22, 1))], axis=2)
    table[4, 7, 3] = 0
    assert np.argwhere(np.isnan(staged_points(opened(path, npy(table)).takes[0])[..., 0])).tolist() == [[4, 7]]


@pytest.mark.parametrize("last", [[], [0.9]])
def test_image_coordinates_are_refused(path, last):
    flat = joints("coco_17")[..., :2] * 300 + 500
    with pytest.raises(FileError, match="image coordinates"):
        opened(path, npy(np.concatenate([flat, np.broadcast_to(last, (*flat.shape[:2], len(last)))], axis=2)))


def test_samples_are_takes_named_by_their_text_and_cut_to_their_length(path):
    first, second = opened(path, npy(mdm())).takes
    assert (first.name, second.name, second.frames) == ("a walk", "a short walk", 12)
    np.testing.assert_allclose(staged_points(second), joints()[:12] + np.array([1, 0, 0]), atol=1e-6)


def test_humanml3d_features_give_the_joints_of_a_turning_walk(path):
    truth = joints() - joints()[0, 0] * [1, 0, 1]
    yaw = np.linspace(0, 2, len(truth))
    to_local, features = Rotation.from_rotvec(yaw[:, None] * [0, 1, 0]).as_matrix(), np.zeros((len(truth), 263))
    features[:-1, 0] = np.diff(yaw) / 2
    features[:-1, 1:3] = np.einsum("fab,fb->fa", to_local[1:], np.diff(truth[:, 0], axis=0))[:, ::2]
    features[:, 3] = truth[:, 0, 1]
    features[:, 4:67] = np.einsum("fab,fjb->fja", to_local, truth[:, 1:] - truth[:, :1] * [1, 0, 1]).reshape(-1, 63)
    np.testing.assert_allclose(staged_points(opened(path, npy(features)).takes[0]), truth, atol=1e-9)
    assert "normalised" in opened(path, npy(features - 1)).warnings[0]


def test_kimodo_gives_a_skeleton_and_its_contacts(path):
    (take,) = opened(path, npz(**kimodo())).takes
    np.testing.assert_allclose(staged_points(take), joints(), atol=1e-3)
    assert not take.markers and not take.skeleton[take.skeleton.index("left_ankle")].translates
    assert take.contacts == (Contact("left_ankle", 3, 7, "heel"), Contact("right_ankle", 10, 14, "toe"))


def test_a_file_without_motion_says_what_it_has(path):
    with pytest.raises(FileError, match=r"no joint positions.* It has weights"):
        opened(path, npz(weights=np.ones((5, 7))))


@pytest.mark.parametrize("most", [1, 100])
def test_a_fourth_coordinate_is_kept_as_the_confidence(path, most):
    scores = np.random.default_rng(0).uniform(0.1, 1, joints().shape[:2])
    scores[0, 0] = 1
    (take,) = opened(path, npy(np.dstack([joints(), scores * most]))).takes
    np.testing.assert_allclose(marker_confidences(take, take.markers), scores.T)
    np.testing.assert_allclose(staged_points(take), joints(), atol=1e-9)


@pytest.mark.parametrize("turn", [(1, 1, 1), (1, -1, -1)])
def test_mediapipe_s_33_points_are_known_and_upright(path, turn):
    table = marker_positions(keypoints_of(WALK, "mediapipe_33")).T / 100
    (take,) = opened(path, npy(table * turn)).takes
    assert take.markers == layouts()["mediapipe_33"].names
    np.testing.assert_allclose(staged_points(take), table, atol=1e-9)


@pytest.mark.parametrize("scale", [0.01, 1, 10])
@pytest.mark.parametrize("side", ["left", "right"])
def test_the_21_points_of_a_hand_are_known_with_their_side_and_size(path, side, scale):
    body = keypoints_of(WALK, curl=np.linspace(5, 40, WALK.frames))
    names = tuple(name for name in body.markers if name.startswith(f"{side}_hand_"))
    table = marker_positions(body, names=names).T
    (take,) = opened(path, npy(table * scale)).takes
    assert take.markers == names and keypoint_sets(take)[0].layout.hand
    assert take.space.cm_per_unit == pytest.approx(1 / scale)
