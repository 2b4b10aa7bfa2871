from itertools import count

import numpy as np
import pytest

from mocap_studio.gui.viewport.scene.loop_offset import staged
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.pose import world_pose
from mocap_studio.project.entry import Entry
from tests.marked_walk import solved_walk


@pytest.fixture(autouse=True)
def demo(user):
    user.window.open_demo()
    user.settle()


def test_the_preview_of_a_loop_walks_on_until_it_is_applied(user):
    playback, view, ticks = user.window.transport.playback, user.window.viewport.view, count()
    playback.clock = lambda: next(ticks) / 30
    user.press("Y")
    assert playback.playing
    period, hips, camera = user.session.shown.frames, [], []
    for _ in range(period * 3 // 4):
        playback.tick()
        hips.append(view.scene.figure.joints[:, 0])
        camera.append(view.camera.target)
    assert hips[-1][2] - hips[0][2] > 300
    for path in (hips, camera):
        assert np.linalg.norm(np.diff(path, axis=0), axis=1).max() < 8
    user.press("Return")
    assert not playback.playing and user.take.frames == period
    assert view.scene.figure.joints[2, 0] < hips[-1][2] - 100


def test_a_library_pose_is_matched_from_its_panel(user):
    poses = user.panel("Poses")
    user.go_to(40)
    poses.savers["body"].trigger()
    wanted = user.take.curves["LeftLeg", "rx"][40]
    user.click(poses.match_button)
    user.press("Return")
    np.testing.assert_allclose(user.take.curves["LeftLeg", "rx"][[0, -1]], wanted, atol=0.01)


def test_markers_walk_on_with_their_skeleton(user):
    user.session.document.add([Entry.holding(solved_walk())])
    user.press("Y")
    user.window.transport.playback.stop()
    first = user.session.shown
    user.session.walked = 2 * first.frames
    later, _ = staged(user.session)
    moved = [marker_positions(take).mean(axis=1) - world_pose(take).positions[:, 0] for take in (first, later)]
    assert np.ptp([world_pose(take).positions[:, 0, 0] for take in (first, later)], axis=0).max() > 10
    np.testing.assert_allclose(*np.linalg.norm(moved, axis=1), atol=1e-6)
