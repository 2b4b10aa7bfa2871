from itertools import count

import numpy as np
import pytest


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
    poses = user.window.poses
    user.go_to(40)
    poses.savers["body"].trigger()
    wanted = user.take.curves["LeftLeg", "rx"][40]
    user.click(poses.match_button)
    user.press("Return")
    np.testing.assert_allclose(user.take.curves["LeftLeg", "rx"][[0, -1]], wanted, atol=0.01)
