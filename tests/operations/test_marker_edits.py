"""Edits of trajectories by hand, rigid bodies and virtual markers."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap_studio.errors import MocapError
from mocap_studio.model.marker_labels import is_unlabelled
from mocap_studio.model.markers import joint_seen, marker_curves, marker_filled, marker_positions, with_markers
from mocap_studio.model.pose import world_pose
from mocap_studio.model.space import Space
from tests.builders import do, marker_take

SHAPE = np.array([[0, 0, 0], [200, 0, 0], [30, 100, 0], [50, 40, 80.0]])
TURNS = Rotation.from_rotvec(np.linspace(0, 12, 240)[:, None] * [0.6, 0, 0.8])
PATH = np.linspace(0, 900, 240)[:, None] * [1, 0.2, 0]


def on_prop(point):
    return (TURNS.apply(np.array(point, float)) + PATH).T


@pytest.fixture
def take():
    points = np.stack([on_prop(point) for point in SHAPE], axis=1)
    filled = np.zeros((4, 240), bool)
    filled[0, 100:110] = True
    bare = replace(marker_take(), curves=marker_curves("ABCD", points), space=Space("z", 0.1), marker_roles={"A": "x"})
    return with_markers(bare, list("ABCD"), points, filled)


def assert_same_markers(a, b):
    assert a.markers == b.markers
    np.testing.assert_array_equal(marker_positions(a), marker_positions(b))
    np.testing.assert_array_equal(marker_filled(a), marker_filled(b))


def test_unlabelled_names():
    assert all(map(is_unlabelled, ["*12", "Bob:*3", "Unlabeled_3", "Unlabeled 1042", "M001", "Marker_7", "*1#2"]))
    assert not any(map(is_unlabelled, ["LASI", "C7", "T10", "M5", "Sword:Marker1", "Foot_Marker1"]))


def test_a_swap_takes_the_filled_marks_along_and_undoes_itself(take):
    swapped = do(take, "swap-markers markers=A,B at=105").take
    np.testing.assert_array_equal(marker_positions(swapped)[:, 1, 105:], marker_positions(take)[:, 0, 105:])
    assert marker_filled(swapped).sum(axis=1).tolist() == [5, 5, 0, 0]
    assert_same_markers(do(swapped, "swap-markers joints=B,A start=105").take, take)


def test_what_is_split_off_merges_back(take):
    cut = do(take, "cut-markers markers=A start=90 end=104 split=yes").take
    assert np.isnan(marker_positions(cut)[0]).sum(axis=1).tolist() == [15, 0, 0, 0, 225]
    assert_same_markers(do(cut, "merge-markers markers=*1,A").take, take)


def test_an_overlap_is_refused_or_keeps_the_losing_samples(take):
    with pytest.raises(MocapError, match=r"230 frames from frame 0, up to 20.0 cm"):
        do(take, "merge-markers markers=A,B")
    before = marker_positions(take)
    for overlap, rows in (("keep", [0, 1]), ("replace", [1, 0])):
        after = marker_positions(do(take, f"merge-markers markers=A,B overlap={overlap}").take)
        np.testing.assert_array_equal(after[:, :2, :100], before[:, rows, :100])
        np.testing.assert_array_equal(after[:, 0, 100:110], before[:, 1, 100:110])


def test_roles_and_marks_follow_a_name_and_go_with_it(take):
    renamed = do(take, "rename-marker markers=A to=*4").take
    assert (renamed.markers[0], renamed.marker_roles, marker_filled(renamed).sum()) == ("*4", {"*4": "x"}, 10)
    deleted = do(renamed, "delete-markers which=unlabelled").take
    assert (deleted.markers, deleted.marker_roles) == (("B", "C", "D"), {})


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("swap-markers", "Select two markers"),
        ("swap-markers markers=A,B at=999", "outside"),
        ("cut-markers", "None is selected"),
        ("rename-marker markers=A to=B", "already has"),
        ("delete-markers markers=*", "leave nothing"),
        ("rigid-body markers=A,B", "three or more"),
        ("virtual-marker method=carry markers=A,B,C marker=A", "one line"),
    ],
)
def test_refusals_give_the_cause(take, step, cause):
    with pytest.raises(MocapError, match=cause):
        do(take, step)


def test_a_rigid_body_follows_its_markers_through_whole_turns_and_gaps(take):
    take = do(do(take, "cut-markers markers=A start=50 end=90").take, "cut-markers markers=B start=80 end=84").take
    result = do(take, "rigid-body markers=A,B,C,D called=Sword pivot=A")
    seen, pose = joint_seen(result.take, "Sword"), world_pose(result.take)
    assert np.flatnonzero(~seen).tolist() == [80, 81, 82, 83, 84]
    np.testing.assert_allclose(pose.positions[:, 0, seen], PATH.T[:, seen], atol=1e-6)
    assert (Rotation.from_quat(pose.rotations[[1, 2, 3, 0], 0].T) * TURNS.inv()).magnitude()[seen].max() < 1e-6
    assert max(np.abs(np.diff(result.take.curves[c])).max() for c in result.take.skeleton.channels[3:]) < 30
    assert "0.00 cm RMS" in result.summary


def test_virtual_markers_ride_on_the_prop(take):
    for step, point in (("markers=A,B", [100, 0, 0]), ("markers=A,B,C method=offset x=1 y=2 z=3", [10, 20, 30])):
        edited = do(take, f"virtual-marker {step}").take
        np.testing.assert_allclose(marker_positions(edited, names=["Virtual"])[:, 0], on_prop(point), atol=1e-6)
    carried = do(do(take, "cut-markers markers=D at=3").take, "virtual-marker method=carry marker=D markers=A,B,C").take
    np.testing.assert_allclose(marker_positions(carried), marker_positions(take), atol=1e-6)
    assert marker_filled(carried)[3].sum() == 237
