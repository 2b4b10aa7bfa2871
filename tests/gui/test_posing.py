import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from mocap_studio.demo.faulty_walk import demo_take
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.project.entry import Entry
from tests.builders import oracle_points
from tests.gui.driver import LEFT


@pytest.fixture
def before(user):
    user.session.document.add([Entry.holding(demo_take())])
    user.settle()
    user.session.set_playhead(200)
    user.press("Shift+W")
    return user.take


def moved(user, before, name):
    joint = before.skeleton.index(name)
    return np.linalg.norm(oracle_points(flatten(user.take)) - oracle_points(before), axis=2)[:, joint]


def test_one_drag_lifts_a_hand_to_the_pointer_in_one_step(user, before):
    start = user.on_joint("LeftHand")
    view, end = user.window.viewport.view, start + QPoint(0, -30)
    size = view.size()
    user.drag(view, start, end, release=False)
    user.settle()
    assert view.size() == size
    assert (user.on_joint("LeftHand") - end).manhattanLength() <= 2
    QTest.mouseRelease(view, LEFT, pos=end)
    user.settle()
    assert max(map(len, user.take.layers[0].curves.values())) == 3
    assert len(user.take.history) == 1 and moved(user, before, "LeftHand")[:130].max() < 1e-6


def test_an_offsets_handle_is_dragged_moved_in_time_and_deleted(user, before):
    view, start = user.window.viewport.view, user.on_joint("LeftHand")
    user.drag(view, start, start + QPoint(0, -30))
    user.press("Shift+Q")
    user.session.set_playhead(190)
    size = moved(user, before, "LeftHand")[200]

    def on_trail(frame):
        trail = view.offsets.handles()[0].trail
        return QPoint(*view.camera.project(trail.points[:, frame - trail.frames[0]])[:2].round().astype(int).tolist())

    user.drag(view, on_trail(200), on_trail(200) + QPoint(0, -15))
    assert moved(user, before, "LeftHand")[200] == pytest.approx(1.5 * size, rel=0.05)
    user.drag(view, on_trail(200), on_trail(215), Qt.KeyboardModifier.ShiftModifier)
    peak = int(moved(user, before, "LeftHand").argmax())
    assert peak == pytest.approx(215, abs=2) and user.take.key_count == before.key_count + 9
    QTest.mouseMove(view, on_trail(peak) + QPoint(1, 0))
    user.press("Del")
    assert moved(user, before, "LeftHand").max() == 0


def test_the_feet_stay_under_dragged_hips_and_escape_cancels(user, before):
    view, start = user.window.viewport.view, user.on_joint("Hips")
    user.drag(view, start, start + QPoint(0, 25), release=False)
    user.press("Esc")
    assert user.session.shown is before
    user.click(view, QPoint(3, 3))
    user.drag(view, start, start + QPoint(0, 25))
    assert moved(user, before, "Hips")[200] > 5 and moved(user, before, "LeftFoot").max() < 0.2


@pytest.mark.parametrize(("keys", "kind", "goes", "stays"), [
    ("Shift+W", "pole", "LeftForeArm", "LeftHand"), ("Shift+E", "ring", "LeftHand", "LeftForeArm")
])  # fmt: skip
def test_poles_and_rings(user, before, keys, kind, goes, stays):
    view = user.window.viewport.view
    user.session.select_joints(["LeftForeArm"])
    user.press(keys)
    start = QPoint(*[h for h in view.posing.handles() if h.kind == kind][-1].line[:, -1].astype(int).tolist())
    user.drag(view, start, start + QPoint(40, 40))
    assert moved(user, before, goes)[200] > 0.5 and moved(user, before, stays).max() < 0.2


def test_a_freed_foot_goes_with_the_hips_and_a_drag_stops_playback(user, before):
    view = user.window.viewport.view
    user.session.select_joints(["Hips"])
    pin = next(h for h in view.posing.handles() if h.kind == "pin" and h.joint == before.skeleton.index("LeftFoot"))
    user.click(view, QPoint(*pin.line[:, -1].astype(int).tolist()))
    start = user.on_joint("Hips")
    user.window.transport.playback.toggle()
    user.drag(view, start, start + QPoint(0, 25))
    assert user.session.playhead == 200 and not user.window.transport.playback.playing
    assert moved(user, before, "LeftFoot")[200] > 5 and moved(user, before, "RightFoot").max() < 0.2


@pytest.mark.parametrize("foot", ["LeftFoot", "RightFoot"])
def test_of_two_feet_in_line_the_selected_one_is_dragged(user, before, foot):
    user.command("new-take")
    user.settle()
    user.click(user.window.operation.apply_button)
    user.settle()
    user.press("3")
    user.session.select_joints([foot])
    user.settle()
    start = user.on_joint(foot)
    assert (user.on_joint("LeftFoot") - user.on_joint("RightFoot")).manhattanLength() < 6
    user.drag(user.window.viewport.view, start, start + QPoint(20, -20))
    assert user.session.selection.joints == (foot,)
