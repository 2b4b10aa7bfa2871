import pytest

from mocap_studio.algorithms.keypoints.anatomy import sites
from mocap_studio.algorithms.keypoints.layouts import layouts
from mocap_studio.algorithms.keypoints.recognition import keypoint_sets_among
from mocap_studio.algorithms.markers.marker_sets import subjects_among
from mocap_studio.algorithms.markers.marker_sets.catalogue import marker_sets

BODIES = [layout for layout in layouts().values() if not layout.hand]
MEDIAPIPE, HAND = layouts()["mediapipe_33"].names, layouts()["hand_21"].names


@pytest.mark.parametrize("layout", BODIES, ids=lambda layout: layout.id)
def test_each_layout_is_known_by_its_own_names_and_has_a_site_for_each_role(layout):
    (subject,) = subjects_among(layout.names, {})
    assert (subject.marker_set, subject.keypoints, subject.unknown) == (layout.title, True, ())
    assert set(filter(None, layout.roles)) <= sites().keys()


@pytest.mark.parametrize(
    ("id", "places"),
    [
        ("mediapipe_33", (11, 16, 23, 28)),
        ("coco_17", (5, 10, 11, 16)),
        ("halpe_26", (5, 10, 11, 16)),
        ("body_25", (5, 4, 12, 11)),
        ("h36m_17", (11, 16, 4, 3)),
        ("smpl_22", (16, 21, 1, 8)),
    ],
)
def test_points_are_in_their_published_order(id, places):
    assert [layouts()[id].roles[at] for at in places] == ["left-shoulder", "right-wrist", "left-hip", "right-ankle"]


@pytest.mark.parametrize("marker_set", marker_sets(), ids=lambda marker_set: marker_set.title)
def test_no_marker_set_is_taken_for_keypoints(marker_set):
    assert not keypoint_sets_among(tuple(marker_set.roles), {})


def test_skin_markers_that_are_named_after_joints_stay_markers():
    parts = ("Shoulder", "Elbow", "Wrist", "Hip", "Knee", "Ankle", "Heel", "Toe", "Thigh")
    (subject,) = subjects_among(tuple(f"{side}.{part}" for side in "LR" for part in parts), {})
    assert (subject.marker_set, subject.keypoints) == ("Helen Hayes", False)


def test_freemocap_names_its_parts_and_numbers_its_hands_and_face():
    names = [f"body_{name}" for name in MEDIAPIPE] + [f"left_hand_{name}" for name in HAND]
    names += [f"right_hand_{point:04}" for point in range(21)] + [f"face_{point:04}" for point in range(478)]
    (found,) = keypoint_sets_among(tuple(names), {})
    assert (found.name, found.unknown, found.roles["body_left_foot_index"]) == ("", (), "left-toe")
    assert (found.roles["right_hand_0008"], found.roles["left_hand_pinky_pip"]) == ("right-index-4", "left-pinky-2")


def test_opencaps_predicted_markers_are_neither_used_nor_unknown():
    (found,) = keypoint_sets_among((*layouts()["opencap"].names, "r.ASIS_study", "C7_study"), {})
    assert (found.layout.title, len(found.roles), found.unknown) == ("OpenCap", 20, ())


@pytest.mark.parametrize("separator", ":_")
def test_a_prefix_makes_a_performer(separator):
    names = tuple(f"{who}{separator}{name}" for who in ("Ann", "Bo") for name in MEDIAPIPE)
    assert [(subject.name, subject.keypoints) for subject in subjects_among(names, {})] == [("Ann", True), ("Bo", True)]


def test_the_user_can_leave_a_point_out_or_say_that_they_are_markers():
    assert "nose" not in keypoint_sets_among(MEDIAPIPE, {"nose": ""})[0].roles
    assert not keypoint_sets_among(MEDIAPIPE, {"left_knee": "left-outer-knee"})
