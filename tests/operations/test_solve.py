from dataclasses import replace

import numpy as np
import pytest

from mocap_studio import load
from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.space.space_change import in_space
from mocap_studio.demo.markers import worn_markers
from mocap_studio.demo.walk import clean_walk
from mocap_studio.errors import MocapError
from mocap_studio.formats import registry
from mocap_studio.maths import quaternions
from mocap_studio.model.markers import marker_positions, with_markers, without_markers
from mocap_studio.model.pose import world_pose
from mocap_studio.model.space import Space
from mocap_studio.operations.actors.uniting import unite
from mocap_studio.operations.skeleton.renaming import renamed
from mocap_studio.review.checking import findings_of
from tests.builders import CORPUS, do, needs_corpus, swaying_take
from tests.performers import CMU_ROLES, LIMB_JOINTS, centre_errors, dressed, range_of_motion

TRUTH = range_of_motion()
MARKERS = dressed(TRUTH)
WALK = clean_walk(seconds=1.5)
WALKING = worn_markers(WALK)
LEGS = LIMB_JOINTS[:3] + LIMB_JOINTS[6:9]


@pytest.fixture(scope="module")
def solved():
    return do(MARKERS, "solve").take


@pytest.fixture(scope="module")
def walked():
    return do(WALKING, "solve").take


@pytest.fixture(scope="module")
def calibration():
    return do(MARKERS, "calibrate").pieces[0]


def changed(take, names, frames, by):
    points = marker_positions(take, names=names)
    points[..., frames] += by
    return with_markers(take, names, points)


def test_joint_centres_come_back_within_5_mm_from_1_mm_of_noise(solved):
    assert centre_errors(solved, TRUTH).mean(axis=1).max() < 0.5
    assert solved.markers == MARKERS.markers


def test_the_rest_pose_is_a_symmetric_t_on_the_floor_and_only_the_hips_translate(walked):
    skeleton = walked.skeleton
    for joint in skeleton.joints:
        twin = skeleton[skeleton.index(joint.name.replace("Left", "Right"))]
        if not joint.name.startswith("Right"):
            np.testing.assert_allclose(np.multiply(joint.offset, (-1, 1, 1)), twin.offset, atol=1e-6)
        assert joint.translates == (joint.parent < 0)
    assert skeleton[skeleton.index("LeftHand")].offset[1:] == (0, 0)
    toe = skeleton.index("LeftToeBase")
    assert sum(skeleton[j].offset[1] for j in skeleton.lineage(toe)) == pytest.approx(-skeleton[toe].tips[0][1])


def test_a_planted_foot_is_level_though_its_heel_marker_sits_high():
    pose, foot = world_pose(WALK), WALK.skeleton.index("LeftFoot")
    higher = quaternions.rotate(pose.rotations[:, foot], np.array([[0], [4.0], [0]]))[:, None]
    ours = world_pose(do(changed(WALKING, ["LHEE"], slice(None), higher), "solve").take)
    up = [quaternions.rotate(p.rotations[:, foot], np.array([[0], [1.0], [0]])) for p in (pose, ours)]
    assert np.degrees(np.median(np.linalg.norm(up[0] - up[1], axis=0))) < 3


def test_toes_without_a_marker_bend_on_the_floor(walked):
    pose, toe = world_pose(walked), walked.skeleton.index("LeftToeBase")
    tip = pose.positions[:, toe] + quaternions.rotate(pose.rotations[:, toe], np.array(walked.skeleton[toe].tips).T)
    assert walked.curves["LeftToeBase", "rx"].min() < -10
    assert tip[1].min() > -1


def test_units_and_axes_do_not_matter(walked):
    turned = do(in_space(WALKING, Space("z", 0.1)), "solve").take
    assert centre_errors(turned, walked).max() < 0.05


def test_a_saved_calibration_gives_its_skeleton_to_another_take(calibration, tmp_path):
    assert calibration.frames == 1
    path = tmp_path / "anna.fbx"
    registry.write(calibration, path)
    other = range_of_motion(seconds=2, seed=5)
    for source in (calibration, registry.read(path).takes[0]):
        result = do(dressed(other), "solve calibration=anna", anna=source).take
        offsets = [[joint.offset for joint in take.skeleton.joints] for take in (result, calibration)]
        np.testing.assert_allclose(*offsets, atol=1e-3)
        assert centre_errors(result, other).mean(axis=1).max() < 0.6


def test_moved_markers_are_refitted_on_the_same_bones(calibration):
    other = range_of_motion(seconds=4, seed=5)
    moved = dressed(other, seed=9)
    kept, refit = (
        do(moved, f"solve calibration=a refit={what}", a=calibration).take for what in ("nothing", "markers")
    )
    assert refit.skeleton == kept.skeleton
    assert centre_errors(refit, other).mean() < centre_errors(kept, other).mean() / 2


@pytest.mark.parametrize("lost", [["LELB"], ["RFWT", "RBWT"], ["LWRA", "LWRB", "LFIN", "LFRM"], list(CMU_ROLES)])
def test_markers_that_come_and_go_cause_no_pop(walked, lost):
    result = do(changed(WALKING, lost, slice(70, 95), np.nan), "solve calibration=a", a=walked)
    errors = world_pose(result.take).positions - world_pose(walked).positions
    everything = len(lost) > 4
    assert np.abs(np.diff(errors)).max() < (2.5 if everything else 0.4)
    assert np.abs(errors[..., :55]).max() < 0.3
    assert any("bridged" in place.text and place.start == 70 for place in result.places) == (len(lost) > 2)


def test_a_stray_marker_is_reported_and_hardly_pulls(walked):
    result = do(changed(WALKING, ["LKNE"], slice(60, 80), 12.0), "solve calibration=a", a=walked)
    assert (result.places[0].joint, result.places[0].start, result.places[0].end) == ("LKNE", 60, 79)
    assert centre_errors(result.take, walked).max() < 1.5


def test_legs_alone_are_solved_from_clusters():
    roles = {name: role for name, role in CMU_ROLES.items() if name[1:] in ("FWT", "BWT", "HEE", "TOE", "MT5")}
    roles |= {
        f"{side}{part}{n}": f"{side}-{part}" for side in ("left", "right") for part in ("thigh", "shin") for n in "123"
    }
    result = do(replace(dressed(TRUTH, roles), marker_roles=roles), "solve")
    assert centre_errors(result.take, TRUTH, LEGS).mean(axis=1).max() < 1
    assert "Spine" in result.warnings[0]


def test_two_performers_and_a_prop_and_solving_again():
    ann, bob = (renamed(WALKING, {name: f"{who}:{name}" for name in WALKING.markers}) for who in ("Ann", "Bob"))
    prop = swaying_take(WALK.frames, joints=1)
    take = unite(unite(ann, changed(bob, bob.markers, slice(None), 100.0)), prop)
    once = do(take, "solve").take
    assert [once.skeleton.names[root] for root in once.skeleton.roots] == [*prop.skeleton.names, "Ann:Hips", "Bob:Hips"]
    assert len(bodies(once)) >= 2
    assert centre_errors(once, WALK, prefix="Ann:").mean() < 1.5
    twice = do(once, "solve actor=Bob").take
    assert twice.skeleton == once.skeleton
    assert all(twice.curves[channel] is samples for channel, samples in prop.curves.items())


def test_the_solved_take_goes_on_to_foot_lock_and_bvh(walked, tmp_path):
    locked = do(walked, "foot-lock").take
    assert locked.contacts
    registry.write(locked, tmp_path / "walk.bvh")
    assert centre_errors(registry.read(tmp_path / "walk.bvh").takes[0], locked).max() < 0.01


@pytest.mark.parametrize(
    ("take", "step", "message"),
    [
        (WALK, "solve", "has no markers"),
        (WALKING, "solve actor=Eve", "no performer named Eve"),
        (WALKING, "solve calibration=raw", "no calibration"),
        (replace(WALKING, space=Space("y", 100)), "calibrate", "units"),
        (changed(WALKING, WALKING.markers, slice(None), np.nan), "solve", "cannot be placed"),
        (without_markers(WALKING, [n for n in CMU_ROLES if not n.endswith("HD")]), "solve", "cannot be placed"),
    ],
)
def test_refusals_say_why(take, step, message):
    with pytest.raises(MocapError, match=message):
        do(take, step, raw=WALKING)


def test_the_report_counts_the_frames_with_too_few_markers_to_solve():
    others = [name for name in WALKING.markers if name != "RHEE"]
    result = do(changed(WALKING, others, slice(WALKING.frames // 2, None), np.nan), "solve")
    assert "the worst is RHEE" in result.summary
    assert any("does not follow" in warning for warning in result.warnings)


@needs_corpus
def test_smooth_markers_give_a_skeleton_without_pops():
    take = do(load(CORPUS / "c3d" / "hdm05_mm_01-02_03_locomotion.c3d"), "solve").take
    assert "pop" not in {finding.kind for finding in findings_of(take)}
