"""Seeing markers: the Health dock, and links, fills and residuals in the other views."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mocap_studio.gui.core.session import Preview
from mocap_studio.gui.marker_health.layout import Layout
from mocap_studio.gui.widgets.theme import DARK
from mocap_studio.model.markers import marker_curves, marker_positions, with_markers
from tests.builders import swaying_take
from tests.gui.driver import LEFT, pixels
from tests.gui.test_markers_in_the_window import opened, row_of
from tests.marked_walk import FILL, GAP, SLIP, marked_walk, solved_walk


def shows(widget, tone):
    return np.abs(pixels(widget) - QColor(getattr(DARK, tone)).getRgb()[:3]).sum(axis=2) < 45


def on(chart, name, frame):
    row = [row.name for row in chart.rows].index(name)
    return QPoint(round(chart.places.axis.x(frame)), int(chart.places.strip(row).center().y()))


def in_front(user, title):
    return not user.window.docks[title].visibleRegion().isEmpty()


def test_the_dock_comes_forward_once_for_markers_and_measures_nothing_behind(user):
    opened(user, swaying_take())
    assert in_front(user, "Curves")
    opened(user, marked_walk())
    entry = user.session.entry
    assert in_front(user, "Health") and len(user.panel("Health").chart.rows) == 41
    opened(user, swaying_take())
    user.session.document.set_current(entry)
    assert not user.panel("Health").queue.busy
    user.settle()
    assert in_front(user, "Curves")


def test_a_double_click_selects_a_gap_for_the_next_operation_and_the_chart_follows_its_preview(user):
    opened(user, marked_walk())
    chart = user.panel("Health").chart
    user.click(chart, on(chart, "LWRA", 110))
    assert (user.session.selection.joints, user.session.playhead, user.session.span) == (("LWRA",), 110, None)
    QTest.mouseDClick(chart, LEFT, pos=(point := on(chart, "LTOE", 50)))
    assert (user.session.selection.joints, user.session.span) == (("LTOE",), GAP)
    assert "Gap: 40 to 59 (20 frames" in chart.tip_at(QPointF(point)) and shows(chart, "error").any()
    user.command("Fill gaps")
    user.qtbot.waitUntil(lambda: user.session.preview is not None)
    user.settle()
    assert "Filled: 40 to 59" in chart.tip_at(QPointF(point))
    user.press("Escape")
    assert "Gap: 40 to 59" in chart.tip_at(QPointF(point))


def test_a_gap_of_one_frame_in_a_long_take_is_seen_and_hit(user):
    positions = np.zeros((3, 2, 72_000))
    positions[:, 1, 50_001] = np.nan
    opened(user, replace(marked_walk(), frames=72_000, curves=marker_curves(["A", "<b>"], positions)))
    chart = user.panel("Health").chart
    point = on(chart, "<b>", 50_001)
    assert shows(chart, "error")[point.y(), point.x() - 2 : point.x() + 3].sum() == 2
    assert [row.figure("gaps") for row in chart.rows] == ["100%", "99%"]
    user.click(chart, point + QPoint(2, 0))
    assert user.session.playhead == 50_001
    ends = QPointF(point), QPointF(point), QPoint(), QPoint(0, 600), Qt.MouseButton.NoButton
    QApplication.sendEvent(
        chart, QWheelEvent(*ends, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False)
    )
    curves = user.panel("Curves").plot.view
    assert curves.last - curves.first < 30_000 and abs(on(chart, "<b>", 50_001).x() - point.x()) <= 2


def test_a_swap_is_charted_on_both_markers_and_sorts_first(user):
    positions = marker_positions(marked_walk(), names=["LELB", "RELB"])
    positions[:, :, 180:220] = positions[:, ::-1, 180:220]
    opened(user, with_markers(marked_walk(), ["LELB", "RELB"], positions))
    health = user.panel("Health")
    health.worst_first.trigger()
    assert [row.name for row in health.chart.rows[:4]] == ["LELB", "RELB", "LTOE", "LWRA"]
    assert "Suspected swap: 180 to 219" in health.chart.tip_at(QPointF(on(health.chart, "RELB", 200)))


@pytest.mark.parametrize(("count", "scrolls"), [(1, False), (53, False), (300, True)])
def test_rows_fit_a_low_dock_or_scroll_and_each_can_be_pointed_at(count, scrolls):
    layout = Layout.fitted(count, 62, 32, 820, 155, compact=True)
    assert bool(layout.overflow) == scrolls and layout.line >= 11
    for row in range(count):
        assert layout.row_at(layout.name_box(row).center()) == row == layout.row_at(layout.strip(row).center())


def test_residuals_show_in_the_chart_and_the_viewport(user):
    view = opened(user, solved_walk())
    health, knee = user.panel("Health"), solved_walk().markers.index("RKNE")
    assert in_front(user, "Curves")
    user.window.docks["Health"].raise_()
    user.settle()
    for command in (health.modes["residuals"], health.worst_first):
        command.trigger()
    red = np.flatnonzero(
        shows(health.chart, "error")[on(health.chart, "RKNE", 0).y(), int(health.chart.places.axis.x(0)) :]
    )
    ends = [health.chart.places.axis.frame(x + int(health.chart.places.axis.x(0))) for x in red[[0, -1]]]
    assert health.chart.rows[0].name == "RKNE" and ends == pytest.approx(SLIP, abs=1.2)
    user.click(health.chart, on(health.chart, "RKNE", 155))
    markers = view.scene.markers
    assert np.linalg.norm(markers.points[:, knee] - markers.expected[:, knee]) == pytest.approx(12, abs=0.2)
    before = pixels(view)
    user.command("Marker residuals")
    assert view.scene.markers.expected is None and (pixels(view) != before).any()


@pytest.mark.parametrize("flat", [False, True])
def test_links_are_drawn_and_a_strained_one_is_red(user, flat):
    view = opened(user, marked_walk())
    view.surface.problem = "a test" * flat
    view._picture = None if flat else view._picture
    user.session.set_playhead(SLIP[0] + 4)
    linked, links = shows(view, "error").sum(), view.scene.markers.links
    user.session.set_playhead(SLIP[0] + 5)
    assert view.scene.markers.links is links and not view.queue.busy
    user.command("Marker links")
    assert shows(view, "error").sum() < linked - 15


def test_filled_samples_look_different_in_every_view(user):
    view = opened(user, marked_walk())
    plot = user.panel("Curves").plot
    assert shows(user.panel("Health").chart, "filled").any() and row_of(user, "LWRA").text(1) == "1 filled"
    user.window.docks["Curves"].raise_()
    user.settle()
    assert not shows(view, "filled").any() and not shows(plot, "filled").any()
    user.select_joint("LWRA")
    columns = np.flatnonzero(shows(plot, "filled").any(axis=0))
    assert [plot.view.frame(x) for x in columns[[0, -1]]] == pytest.approx(FILL, abs=1.2)
    user.session.set_playhead(FILL[0])
    ringed = shows(view, "filled").sum()
    user.press("T")
    assert 0 < ringed < shows(view, "filled").sum() and view.scene.marker_trails[0].filled.sum() == 30


def test_a_preview_shows_where_markers_were_even_if_it_adds_some(user):
    view = opened(user, take := marked_walk())
    moved = with_markers(take, ["C7", "New"], marker_positions(take, names=["C7", "C7"]) + 10)
    user.session.show("preview", Preview(moved, take))
    markers = view.scene.markers
    shifts = np.abs(markers.points - markers.before).max(axis=0)
    assert shifts[take.markers.index("C7")] == pytest.approx(10) and np.nansum(shifts) == pytest.approx(10)
    assert np.isnan(shifts[-1]) and len(view.scene.solid.balls) == 42 + 41
