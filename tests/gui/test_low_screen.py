"""The operation panel on a laptop's screen."""

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from tests.gui.driver import NO_KEYS


@pytest.fixture
def laptop(user):
    user.window.open_demo()
    user.window.resize(1366, 738)
    user.settle()
    user.window.docks.reset()
    user.settle()
    return user


def wholly_seen(widget):
    return widget.isVisible() and widget.visibleRegion().boundingRect() == widget.rect()


@pytest.mark.parametrize("key", ["Y", "Shift+F"])
def test_the_report_is_in_sight_and_the_findings_get_their_room_back(laptop, key):
    panel, findings = laptop.window.operation, laptop.window.docks["Findings"]
    before, timeline = findings.height(), laptop.window.transport.height()
    laptop.press(key)
    assert all(map(wholly_seen, (panel.report.headline, panel.report.summary, panel.apply_button)))
    assert findings.height() < before
    laptop.press("Esc")
    contact_bars = laptop.window.transport.height() - timeline
    assert findings.height() == before - contact_bars


def test_an_earlier_warning_does_not_cover_the_next_preview(laptop):
    laptop.session.complain("Something earlier.")
    assert laptop.window.notice.isVisible()
    laptop.press("Shift+F")
    assert not laptop.window.notice.isVisible()


def test_pin_lists_the_joints_and_leaves_the_keys_to_the_window(laptop):
    laptop.select_joint("LeftHand")
    laptop.command("Pin hand")
    panel = laptop.window.operation
    combo = panel.form.fields["to"].combo
    assert combo.currentText() == "The stage" and not panel.isAncestorOf(QApplication.focusWidget())
    laptop.qtbot.keyClick(combo, Qt.Key.Key_Down)
    laptop.settle()
    assert f"to {laptop.take.skeleton.names[0]} " in panel.report.summary.text()


def test_a_time_warp_can_be_drawn_faster_as_well_as_slower(laptop):
    laptop.command("Time warp")
    graph = laptop.window.operation.form.fields["speed"].graph
    laptop.click(graph, graph.point(laptop.take.frames // 2, 1.8).toPoint())
    assert laptop.session.shown.frames < laptop.take.frames


def test_the_wheel_scrolls_a_long_form_without_changing_it(laptop):
    laptop.press("Y")
    travel, at = laptop.window.operation.form.fields["travel"], QPointF(5, 5)
    top = travel.mapTo(laptop.window, QPoint()).y()
    down = QWheelEvent(at, at, QPoint(), QPoint(0, -120), Qt.MouseButton.NoButton, NO_KEYS, Qt.ScrollPhase(0), False)
    QApplication.sendEvent(travel.combo, down)
    assert travel.value() == "keep" and travel.mapTo(laptop.window, QPoint()).y() < top
