"""The operation panel on a laptop's screen."""

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QTabBar

from mocap_studio.project.entry import Entry
from tests.builders import marker_take, swaying_take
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


def test_a_repair_leaves_its_finding_and_the_next_in_sight(laptop):
    laptop.press("N", "P")
    findings = laptop.window.reviewer.panel.list
    assert laptop.window.operation.is_open and wholly_seen(laptop.window.operation.apply_button)
    assert all(findings.viewport().rect().contains(findings.visualRect(findings.model().index(n, 1))) for n in (0, 1))


def test_a_long_form_leaves_the_status_button_whole(laptop):
    laptop.press("Y")
    status = laptop.window.reviewer.status
    assert wholly_seen(status) and status.height() >= status.sizeHint().height()


def test_the_menus_fit_with_text_half_as_large_again(laptop):
    bar = laptop.window.menuBar()
    bar.setStyleSheet(f"font-size: {round(1.5 * bar.fontInfo().pixelSize())}px")
    assert bar.sizeHint().width() < 1366


def test_a_panel_has_a_tab_or_a_title_and_floats_from_its_tab(laptop):
    docks = laptop.window.docks
    assert docks["Findings"].widget().y() == 0 and docks["Operation"].widget().y() > 0
    bar = next(bar for bar in laptop.window.findChildren(QTabBar) if bar.isVisible() and bar.tabText(0) == "Findings")
    at = bar.tabRect(1).center()
    QApplication.sendEvent(bar, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, bar.mapToGlobal(at)))
    laptop.press("Down", "Return")
    assert docks["History"].isFloating() and docks["History"].titleBarWidget() is None
    docks["Layers"].close()
    laptop.qtbot.waitUntil(lambda: docks["Findings"].widget().y() > 0)
    docks.reset()
    laptop.qtbot.waitUntil(lambda: docks["Findings"].widget().y() == 0)


def test_a_long_report_in_the_status_bar_keeps_both_its_ends(laptop):
    laptop.session.say("Transition: " + "joined " * 60 + "The body moved up to 7 cm.")
    shown = laptop.window.status.message.shown_text()
    assert shown.startswith("Transition") and "…" in shown and shown.endswith("up to 7 cm.")


def test_the_contact_bars_hide_no_current_take_and_leave_markers_the_room(laptop):
    document, takes = laptop.session.document, laptop.panel("Takes").list
    document.add([Entry.holding(swaying_take(10)) for _ in range(7)], show=False)
    document.add([Entry.holding(laptop.take)])
    laptop.settle()
    laptop.press("Shift+C")
    assert laptop.window.transport.contacts.isVisible()
    assert takes.visualRect(takes.currentIndex()).bottom() < takes.viewport().height()
    document.add([Entry.holding(marker_take())])
    laptop.settle()
    assert not laptop.window.transport.contacts.isVisible()
