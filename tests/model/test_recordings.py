import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap_studio.model.building import free_segments, unique_names
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.selection import Selection
from tests.builders import do, marker_take, oracle_points, swaying_take, with_recordings


def test_resampling_keeps_gaps_events_and_the_analog_rate():
    take = marker_take(frames=241)
    slower, faster = (do(take, f"resample fps={fps}").take for fps in (30, 240))
    np.testing.assert_allclose(marker_positions(faster)[..., ::2], marker_positions(take), atol=1e-9)
    assert np.flatnonzero(np.isnan(marker_positions(slower)[0, 0])).tolist() == [20, 21, 22, 23, 24]
    assert [event.frame for event in slower.events] == [120.5 / 4]
    np.testing.assert_array_equal(
        slower.analog.values[:, :60].reshape(2, -1), take.analog.values[:, :240].reshape(2, -1)
    )


def test_a_trim_cuts_analog_data_and_drops_the_events_outside_it():
    take = marker_take()
    trimmed = do(take, "trim start=100 end=199").take
    np.testing.assert_array_equal(trimmed.analog.values, take.analog.values[:, 100:200])
    assert [event.frame for event in trimmed.events] == [20] and not do(take, "trim end=99").take.events


@pytest.mark.parametrize("step", ["transform turn=70 x=9 scale=2", "convert-space up=z units=m"])
def test_markers_go_with_the_skeleton(step):
    def distances(take):
        return (
            np.linalg.norm(marker_positions(take)[:, 1].T - oracle_points(take)[:, 0], axis=1) * take.space.cm_per_unit
        )

    take = with_recordings(swaying_take())
    np.testing.assert_allclose(distances(do(take, step).take), distances(take) * (1 + ("scale" in step)))


def test_moved_markers_count_in_the_report():
    assert do(marker_take(), "transform y=7").movement.distance == pytest.approx(7)


def test_markers_and_joints_are_selected_apart():
    take = with_recordings(swaying_take())
    assert len(Selection().non_joint_channels(take)) == 7 and not Selection(("Joint*",)).non_joint_channels(take)
    for selection in (Selection(markers=("L*",)), Selection(("LASI",))):
        assert {c.target for c in selection.non_joint_channels(take)} == {"LASI"} and not selection.joint_indices(take)


def test_a_rigid_body_is_bridged_over_its_gap_and_remembers_it():
    turns = Rotation.from_rotvec(np.outer(np.linspace(0, 1, 9), [0, 1, 0])).as_quat(scalar_first=True).T[:, None]
    places = np.ones((3, 1, 9))
    places[..., 4] = np.nan
    _, curves = free_segments(["Prop"], places, turns)
    assert curves["Prop", "seen"].tolist() == [1] * 4 + [0] + [1] * 4 and curves["Prop", "tx"].tolist() == [1] * 9
    np.testing.assert_allclose(curves["Prop", "ry"], np.degrees(np.linspace(0, 1, 9)), atol=1e-6)
    assert unique_names(["A", "A", " ", "A#2"]) == ["A", "A#3", "Unnamed3", "A#2"]
