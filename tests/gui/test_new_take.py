import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QFileDialog

import mocap_studio
from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.model.pose import world_pose
from mocap_studio.project.entry import Entry
from tests.builders import swaying_take


@pytest.fixture
def walk(user):
    user.session.document.add([entry := Entry.holding(clean_walk(seconds=1))])
    user.settle()
    return entry


def test_poses_on_two_frames_give_a_smooth_keyed_motion(user, walk):
    user.command("New empty take")
    user.window.operation.form.set_values({"length": 2, "fps": 30})
    user.press("Return")
    assert (user.take.frames, user.take.fps, user.session.selection.layer) == (61, 30, "Animation")
    user.press("Shift+W", "A")
    hand, reached = user.take.skeleton.index("LeftHand"), {}
    start = world_pose(user.take).positions[:, hand, 0]
    for frame, shift in ((30, QPoint(-25, -30)), (60, QPoint(0, 45))):
        user.session.set_playhead(frame)
        user.settle()
        user.drag(user.window.viewport.view, user.on_joint("LeftHand"), user.on_joint("LeftHand") + shift)
        reached[frame] = world_pose(user.take).positions[:, hand, frame]

    path = world_pose(user.take).positions[:, hand]
    np.testing.assert_allclose(path[:, [0, 30, 60]].T, [start, *reached.values()], atol=1e-6)
    assert min(np.linalg.norm(np.diff(path[:, [0, 30, 60]]), axis=0)) > 5
    speeds, changes = (np.linalg.norm(np.diff(path, n), axis=0) for n in (1, 2))
    assert speeds.min() > 0 and changes.max() < 0.25 * speeds.max()
    assert {time for keys in user.take.layers[0].curves.values() for time in keys.times} == {0, 30, 60}

    user.session.document.set_current(walk)
    assert user.window.viewport.view.posing.settings["write"] == "spread"


def test_a_skeleton_is_picked_from_disk_without_leaving_the_take(user, walk, tmp_path, monkeypatch):
    mocap_studio.save(swaying_take(frames=5), tmp_path / "worm.bvh")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "worm.bvh"), ""))
    user.command("New empty take")
    field = user.window.operation.form.fields["skeleton"]
    for _ in range(2):
        user.click(field.open_button)
    assert user.session.entry is walk and field.value().name == "worm" and len(user.session.document.entries) == 2
    user.press("Return")
    assert user.take.name == "worm_new" and len(user.take.skeleton) == 7
