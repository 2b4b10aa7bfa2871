"""Every view of time answers the mouse alike."""

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mocap_studio import MocapWarning, save
from mocap_studio.demo.faulty_walk import demo_take
from tests.gui.driver import NO_KEYS


@pytest.fixture(params=["Timeline", "Curves", "Health", "Sequence", "Compare"])
def view(request, user, tmp_path):
    name = request.param
    if name == "Health":
        with pytest.warns(MocapWarning):
            save(demo_take(), tmp_path / "walk.c3d")
        user.window.files.open_paths([tmp_path / "walk.c3d"])
    else:
        user.command("demo")
    if name == "Timeline":
        return user.window.transport.ruler
    panel = user.panel(name)
    user.window.docks.bring_up(name)
    if name == "Sequence":
        panel.new.trigger()
        user.settle()
        user.session.choose(user.session.document.entries)
        panel.add.trigger()
    elif name == "Compare":
        panel.choice.setCurrentIndex(2)
        panel.choice.activated.emit(2)
        panel.queue.finish()
    user.settle()
    return getattr(panel, {"Health": "chart", "Sequence": "tracks"}.get(name, "plot"))


def turn_wheel(view, point, notches, keys=NO_KEYS):
    place, turn = QPointF(point), QPoint(0, 120 * notches)
    event = QWheelEvent(
        place, place, QPoint(), turn, Qt.MouseButton.NoButton, keys, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(view, event)


def test_it_zooms_about_the_pointer_pans_and_scrubs(user, view):
    point, step = QPoint(view.width() // 2, 8), QPoint(40, 0)
    whole = view.axis
    turn_wheel(view, point, 3)
    assert view.axis.length == pytest.approx(whole.length * 0.8**3)
    assert view.axis.frame(point.x()) == pytest.approx(whole.frame(point.x()))

    held = view.axis.frame(point.x())
    QTest.mousePress(view, Qt.MouseButton.MiddleButton, NO_KEYS, point)
    QTest.mouseMove(view, point + step)
    QTest.mouseRelease(view, Qt.MouseButton.MiddleButton, NO_KEYS, point + step)
    assert view.axis.x(held) == pytest.approx(point.x() + step.x())

    before = view.axis
    turn_wheel(view, point, -1, Qt.KeyboardModifier.ShiftModifier)
    assert view.axis.first > before.first and view.axis.length == pytest.approx(before.length)

    user.drag(view, point, point + step)
    assert user.session.playhead == round(view.axis.frame(point.x() + step.x()))
