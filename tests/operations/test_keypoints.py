from dataclasses import replace

import numpy as np
import pytest

import mocap_studio as ms
from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.keypoints.layouts import layouts
from mocap_studio.demo.walk import clean_walk
from mocap_studio.maths import quaternions
from mocap_studio.model.markers import marker_confidences, marker_positions, with_confidences, with_markers
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Channel
from tests.builders import CASES, do, needs_cases
from tests.keypoints import LEG, as_from_video, keypoints_of, moved, noisy, table_of, with_sides_changed
from tests.performers import centre_errors, range_of_motion

pytestmark = pytest.mark.filterwarnings("ignore::mocap_studio.MocapWarning")
WALK, RANGE = clean_walk(seconds=4, fps=30), range_of_motion(seconds=6)
BODIES = [id for id, layout in layouts().items() if not layout.hand]


def solved(take, settings=""):
    return do(take, f"solve {settings}").take


def degrees_off(take, truth, joint):
    turns = (world_pose(one).rotations[:, one.skeleton.index(joint)] for one in (take, truth))
    return np.degrees(quaternions.angle(*turns))


@pytest.mark.parametrize("layout", BODIES)
def test_exact_keypoints_give_their_skeleton_back_and_no_finding(layout):
    take = keypoints_of(WALK, layout)
    assert not ms.check(take) and not do(take, "auto-clean").take.changed_since(take)
    assert centre_errors(solved(take, "stand=false"), WALK).max() < 1


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("truth", [WALK, RANGE], ids=["walk", "range"])
def test_a_video_trackers_faults_are_cleaned_and_solved_away(truth, seed):
    cleaned = do(as_from_video(truth, seed=seed), "auto-clean").take
    assert not {"swap", "gap"} & {finding.kind for finding in ms.check(cleaned)}
    errors = centre_errors(solved(cleaned, "stand=false"), truth)
    assert errors.mean() < 1.1 and np.percentile(errors, 99.5) < 4


def test_noise_alone_is_no_finding():
    assert not ms.check(noisy(keypoints_of(WALK, "mediapipe_33")))


def test_a_long_take_has_no_seam_between_the_solvers_windows():
    truth = clean_walk(seconds=20, fps=30)
    assert centre_errors(solved(keypoints_of(truth)), truth).max() < 1


@pytest.mark.parametrize(
    ("kinds", "frames", "part"),
    [
        (LEG, slice(40, 43), "legs"),
        (LEG, slice(0, 75), "legs"),
        (LEG, slice(0, 120), "legs"),
        (LEG[1:], slice(30, 60), "legs"),
        (("shoulder", "elbow", "wrist"), slice(100, 120), "arms"),
    ],
)
def test_limbs_that_change_sides_are_one_finding_whose_repair_puts_them_and_their_confidences_back(kinds, frames, part):
    sound = noisy(keypoints_of(WALK))
    name = "LKnee" if part == "legs" else "LElbow"
    take = with_confidences(with_sides_changed(sound, "halpe_26", frames, kinds), [name], np.full((1, 120), 0.9))
    (finding,) = ms.check(take)
    assert (finding.kind, finding.start, finding.end) == ("swap", frames.start, frames.stop - 1)
    assert part in finding.message
    mended = finding.repair[0].apply(take, finding.repair[1], lambda share: None).take
    np.testing.assert_array_equal(marker_positions(mended), marker_positions(sound))
    assert (marker_confidences(mended, ["R" + name[1:]])[0, frames] == 0.9).all()


@pytest.mark.parametrize("gap", [0, 6])
def test_a_wild_sample_is_found_and_rebuilt_also_beside_a_gap(gap):
    sound = noisy(keypoints_of(WALK))
    points = marker_positions(sound, names=["RWrist"])
    points[0, 0, 50] += 30
    points[..., 50 - gap : 50] = np.nan
    take = with_markers(sound, ["RWrist"], points)
    assert [(one.target, one.start) for one in ms.check(take) if one.kind == "residual"] == [("RWrist", 50)]
    off = marker_positions(do(take, "auto-clean").take) - marker_positions(keypoints_of(WALK))
    assert np.linalg.norm(off[:, take.markers.index("RWrist"), 44:51], axis=0).max() < 8


def test_a_point_of_low_confidence_hardly_pulls():
    take, bump = keypoints_of(WALK), np.exp(-(((np.arange(120) - 60) / 6) ** 2))
    take = with_markers(
        noisy(take), ["LKnee"], marker_positions(take, names=["LKnee"]) + np.outer([7, 0, 0], bump)[:, None]
    )
    doubted = with_confidences(take, ["LKnee"], np.where(bump > 0.05, 0.05, 1)[None])
    sure, unsure = (centre_errors(solved(one), WALK, ["LeftLeg"])[0, 60] for one in (take, doubted))
    assert unsure < sure / 2


def test_head_hands_and_feet_are_driven():
    take = solved(keypoints_of(RANGE, "mediapipe_33"), "stand=false")
    for joint in ("Head", "LeftHand", "RightHand", "LeftFoot", "RightFoot"):
        assert degrees_off(take, RANGE, joint).mean() < 6, joint


def test_what_no_keypoint_shows_stays_neutral_and_is_named():
    result = do(keypoints_of(RANGE, "coco_17"), "solve")
    assert any("LeftHand, RightHand, LeftFoot, RightFoot" in one and "neutral" in one for one in result.warnings)
    assert all(np.abs(result.take.curves[Channel("LeftFoot", f"r{axis}")]).max() < 1e-6 for axis in "xyz")


def test_points_of_hands_give_fingers_that_curl():
    curl = 35 + 35 * np.sin(np.arange(WALK.frames) / 12)
    points = keypoints_of(WALK, "mediapipe_33", curl)
    take = solved(points)
    assert len(take.skeleton) == 22 + 30 and all(len(limb.digits) for limb in bodies(take)[0].arms)
    for joint, sign in (("LeftHandIndex2", -1), ("RightHandPinky1", 1), ("RightHandRing3", 1)):
        np.testing.assert_allclose(sign * take.curves[Channel(joint, "rz")], curl, atol=4)
    thumb = world_pose(take).positions[:, take.skeleton.index("RightHandThumb3")]
    assert np.abs(thumb - marker_positions(points, names=["right_hand_thumb_ip"])[:, 0]).max() < 1


def test_a_hand_alone_is_refused_until_it_is_merged_with_its_body():
    take = keypoints_of(WALK, curl=np.zeros(WALK.frames))
    hand = replace(take, curves={c: v for c, v in take.curves.items() if c.target.startswith("right_hand")})
    with pytest.raises(ms.MocapError, match="Merge"):
        solved(hand)
    both = ms.apply(keypoints_of(WALK), "merge", with_=[hand]).take
    assert len(solved(both).skeleton) == 22 + 15


def test_a_cameras_world_is_stood_upright_on_the_floor_with_its_keypoints():
    tilt = quaternions.exp(np.radians([[[15.0]], [[0]], [[0]]]))
    result = do(moved(keypoints_of(WALK), lambda points: quaternions.rotate(tilt, points) - 150), "solve")
    ankle = result.take.skeleton.index("LeftFoot"), WALK.skeleton.index("LeftFoot")
    ours, true = (world_pose(take).positions[:, joint] for take, joint in zip((result.take, WALK), ankle))
    assert np.abs(ours[1] - true[1]).max() < 4 and "upright" in result.summary
    assert np.abs(ours - marker_positions(result.take, names=["LAnkle"])[:, 0]).max() < 1


def test_another_take_lends_its_bones_and_a_second_solve_replaces_the_first():
    lender = solved(keypoints_of(RANGE))
    take = ms.apply(solved(keypoints_of(WALK)), "solve", calibration=lender).take
    np.testing.assert_allclose(*([joint.offset for joint in one.skeleton.joints] for one in (take, lender)))
    assert take.markers == lender.markers


def test_a_standing_foot_is_flat_wherever_the_tracker_puts_the_heel():
    take = keypoints_of(WALK, "mediapipe_33")
    heels = marker_positions(take, names=["left_heel"]) + np.array([[[0]], [[5]], [[0]]])
    flat = degrees_off(solved(with_markers(take, ["left_heel"], heels)), WALK, "LeftFoot")
    assert np.median(flat) < 3


def test_two_performers_are_solved_side_by_side():
    take = keypoints_of(WALK)
    both = ms.apply(take, "merge", with_=[moved(take, lambda points: points + 100 * np.eye(3, 1)[..., None])]).take
    assert np.allclose(centre_errors(solved(both), WALK, prefix="tracked:"), 100, atol=1)


@pytest.mark.parametrize("frames", [1, 2, 3, 5, 9])
def test_a_tiny_take_solves(frames):
    truth = clean_walk(seconds=frames / 30, fps=30)
    assert centre_errors(solved(do(keypoints_of(truth), "auto-clean").take, "stand=false"), truth).max() < 2


def test_the_body_is_bridged_where_the_tracker_lost_it():
    lost = (np.arange(120) < 10) | (np.abs(np.arange(120) - 60) < 12)
    take = solved(moved(keypoints_of(WALK), lambda points: np.where(lost, np.nan, points)))
    errors = centre_errors(take, WALK)
    assert np.isfinite(errors).all() and errors[:, ~lost].mean() < 0.5


@needs_cases
def test_mediapipes_landmarks_solve_to_within_a_centimetre():
    assert centre_errors(solved(ms.load(CASES / "landmarks.csv")), ms.load(CASES / "clean_walk.bvh")).max() < 1


def test_an_operation_on_joints_says_to_solve_first():
    with pytest.raises(ms.MocapError, match="Solve its keypoints first"):
        do(keypoints_of(clean_walk(seconds=1)), "fix-drift")


def test_a_body_that_leans_in_a_picture_is_stood_upright(tmp_path):
    def filmed(points):
        x, y, z = quaternions.rotate(
            quaternions.exp(np.radians([[[0.0]], [[0]], [[12]]])), points - points[:, 23:25].mean(axis=1, keepdims=True)
        )
        return np.array([x + 200, 200 - y, -z]) / 400

    take = ms.load(table_of(keypoints_of(WALK, "mediapipe_33"), tmp_path / "a.csv", filmed))
    result = do(take, "solve")
    neck, hips = (ms.world_positions(result.take, joint).mean(axis=0) for joint in ("Neck", "Hips"))
    assert "turned upright" in result.summary and " 0 cm" not in result.summary
    assert abs((neck - hips)[0]) < 0.05 * (neck - hips)[1]
