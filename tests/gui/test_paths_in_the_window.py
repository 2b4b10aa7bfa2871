"""World paths in the curve editor, and trails in the viewport, with real events."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mocap_studio.algorithms.measure.paths import stage_paths
from mocap_studio.demo.faulty_walk import demo_take
from mocap_studio.gui.curves.traces import path_store
from mocap_studio.model.layers import Layer
from mocap_studio.project.entry import Entry
from tests.gui.driver import LEFT, NO_KEYS

HEIGHT = "RightHand.world-y"


def hand(take):
    return stage_paths(take, [take.skeleton.index("RightHand")])[:, 0]


def steps(user):
    return [step.operation for step in user.take.history]


@pytest.fixture
def opened(user):
    user.session.document.add([Entry.holding(demo_take().with_layer(Layer("Fix")))])
    user.settle()
    user.session.select_joints(["RightHand"])
    return user


@pytest.fixture
def curves(opened):
    opened.press("Alt+7", "Alt+2")
    return opened.panel("Curves")


def test_the_curves_are_the_world_path_and_its_speed(opened, curves):
    series, path = curves.content.series, hand(opened.take)
    np.testing.assert_allclose(series[HEIGHT].between(0, 99), path[1, :100])
    speed = np.linalg.norm(path[:, 50] - path[:, 49]) * opened.take.fps
    assert series["RightHand.world-speed"].at(50) == pytest.approx(speed)
    opened.press("Alt+7")
    assert "RightHand.rx" in curves.content.series


def test_a_long_take_is_sketched_and_then_refined(opened, monkeypatch):
    monkeypatch.setattr(path_store, "_QUICK_SAMPLES", 500)
    opened.press("Alt+7")
    opened.panel("Curves").paths.store.queue.finish()
    np.testing.assert_allclose(opened.panel("Curves").content.series[HEIGHT].samples, hand(opened.take)[1])


@pytest.mark.parametrize("layer", [None, "Fix"])
def test_dragging_the_height_lifts_the_hand(opened, curves, layer):
    opened.session.select_layer(layer)
    before, start = opened.take, opened.on_curve(HEIGHT, 400)
    opened.drag(curves.plot, start, start - QPoint(0, 8), release=False)
    assert HEIGHT in curves.content.ghosts
    np.testing.assert_allclose(curves.content.series[HEIGHT].samples, hand(opened.session.shown)[1], atol=1e-6)
    QTest.mouseRelease(curves.plot, LEFT, NO_KEYS, start - QPoint(0, 8))
    opened.settle()
    gap = hand(opened.take) - hand(before)
    assert gap[1].max() > 1
    assert np.abs(gap[::2]).max() < 0.02
    assert steps(opened) == ["move-path"]
    assert bool(opened.take.layer("Fix").curves) == bool(layer)


def test_a_drag_of_many_frames_is_worked_out_in_the_background(opened, curves, monkeypatch):
    monkeypatch.setattr("mocap_studio.operations.paths.base._QUICK_FRAMES", 1)
    before, start = opened.take, opened.on_curve(HEIGHT, 400)
    opened.drag(curves.plot, start, start - QPoint(0, 8), release=False)
    assert (hand(opened.session.shown) - hand(before))[1].max() > 1
    QTest.mouseRelease(curves.plot, LEFT, NO_KEYS, start - QPoint(0, 8))
    opened.settle()
    assert steps(opened) == ["move-path"]
    assert opened.session.preview is None


def test_the_keys_for_curves_act_on_the_path(opened, curves):
    opened.session.select_range((149, 153))
    opened.press("B", "Return", "S", "Return")
    curves.plot.setFocus()
    opened.press("Del", "Shift+B")
    opened.drag(curves.plot, opened.on_curve(HEIGHT, 300), opened.on_curve(HEIGHT, 340))
    opened.press("Q")
    opened.click(curves.plot, opened.on_curve(HEIGHT, 400))
    frame = opened.session.playhead
    wanted = round(hand(opened.take)[1, frame] + 6)
    opened.press("V")
    opened.type(str(wanted))
    opened.press("Return")
    assert steps(opened) == ["bridge-path", "smooth-path", "bridge-path", "brush-path", "set-path"]
    assert hand(opened.take)[1, frame] == pytest.approx(wanted)


def on_trail(user, frame):
    x, y, _ = user.window.viewport.view.camera.project(hand(user.session.shown)[:, frame])
    return QPoint(round(x), round(y))


@pytest.fixture
def view(opened):
    opened.press("T", "3")
    opened.session.set_playhead(400)
    return opened.window.viewport.view


def test_a_dot_of_the_trail_follows_the_pointer_in_one_step(opened, view):
    before, start = opened.take, on_trail(opened, 450)
    end = start - QPoint(0, 20)
    opened.drag(view, start, end, release=False)
    assert (on_trail(opened, 450) - end).manhattanLength() <= 2
    narrow, distance = np.count_nonzero((hand(opened.session.shown) - hand(before))[1] > 1e-6), view.camera.distance
    wheel = QWheelEvent(
        QPointF(end), QPointF(end), QPoint(), QPoint(0, 240), LEFT, NO_KEYS, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(view, wheel)
    QTest.mouseRelease(view, LEFT, NO_KEYS, end)
    opened.settle()
    assert np.count_nonzero((hand(opened.take) - hand(before))[1] > 1e-6) > narrow * 1.3
    assert (view.camera.distance, steps(opened)) == (distance, ["move-path"])
    opened.press("Ctrl+Z")
    np.testing.assert_array_equal(hand(opened.take), hand(before))


def test_a_selected_range_moves_whole_and_escape_cancels(opened, view):
    opened.session.select_range((430, 470))
    before, start = opened.take, on_trail(opened, 450)
    opened.drag(view, start, start - QPoint(0, 20), release=False)
    lift = (hand(opened.session.shown) - hand(before))[1, 430:471]
    assert lift.min() > 1
    assert np.ptp(lift) < 1e-6
    opened.press("Esc")
    QTest.mouseRelease(view, LEFT, NO_KEYS, start)
    opened.settle()
    assert opened.session.shown is before
