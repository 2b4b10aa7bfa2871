"""Markers, rigid bodies and channels in the whole window."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QColor, QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip

from mocap_studio.gui.browser.thumbnail import Thumbnail
from mocap_studio.gui.widgets.theme import DARK
from mocap_studio.maths import quaternions
from mocap_studio.model.building import free_segments
from mocap_studio.model.markers import marker_curves, marker_positions
from mocap_studio.model.names import marker_sides
from mocap_studio.model.skeleton import Channel
from mocap_studio.project.entry import Entry
from tests.builders import marker_take, swaying_take, with_recordings
from tests.gui.driver import LEFT, pixels

X = Channel("LASI", "px")
VIEWPORT_KEYS = ["Ctrl+A", "T", "Shift+T", "X", "Shift+X", "F", "1", "W", "A", "5", "W", "Shift+E"]
CURVE_KEYS = ["Alt+5", "Alt+2", "Alt+6", "Alt+3", "Alt+4", "Alt+7", "Alt+7"]


def opened(user, take):
    user.session.document.add([entry := Entry.holding(take)])
    user.session.document.set_current(entry)
    user.settle()
    return user.window.viewport.view


def rigid_take():
    skeleton, curves = free_segments(
        ["Bat"], marker_positions(marker_take())[:, :1], quaternions.identity(240)[:, None]
    )
    return replace(marker_take(), skeleton=skeleton, curves=curves)


def face_take():
    weights = {Channel(name, "value"): np.linspace(0, top, 240) for name, top in (("JawOpen", 1), ("Blink", 0.2))}
    return replace(marker_take(), curves=weights, analog=None)


def never_seen():
    return replace(marker_take(), curves=marker_curves(["LASI"], np.full((3, 1, 240), np.nan)))


def on_marker(view, name):
    markers = view.scene.markers
    x, y, _ = view.camera.project(markers.points[:, markers.roster.indices[name]])
    return QPoint(round(x), round(y))


def like(picture, tone):
    return np.abs(picture - QColor(getattr(DARK, tone)).getRgb()[:3]).sum(axis=2) < 130


def coloured(widget):
    return np.ptp(pixels(widget), axis=2) > 45


def row_of(user, name):
    return user.panel("Joints").tree.findItems(name, Qt.MatchFlag.MatchStartsWith | Qt.MatchFlag.MatchRecursive)[0]


@pytest.mark.parametrize("take", [marker_take(), with_recordings(swaying_take())], ids=["alone", "on a body"])
def test_markers_are_picked_and_boxed_only_while_seen(user, take):
    view = opened(user, take)
    user.click(view, place := on_marker(view, "LASI"))
    assert user.session.selection.joints == ("LASI",)
    red, _, blue = pixels(view)[place.y(), place.x()]
    assert red > 1.5 * blue
    user.go_to(90)
    user.drag(view, QPoint(1, view.height() - 1), QPoint(view.width() - 1, 1))
    assert "Actor:RTOE" in user.session.selection.joints and "LASI" not in user.session.selection.joints


def test_the_camera_follows_markers(user):
    take = marker_take()
    walking = marker_positions(take) + np.multiply.outer([5, 0, 0], np.arange(240))[:, None]
    view = opened(user, take.with_curves(marker_curves(take.markers, walking)))
    for frame in (0, 120, 239):
        user.go_to(frame)
        assert view.camera.sees(view.scene.markers.points)


def test_a_trail_breaks_at_a_gap(user):
    view = opened(user, marker_take())
    user.select_joint("LASI")
    user.go_to(70)
    user.press("T")
    (trail,) = view.scene.marker_trails
    assert trail.frames[np.isnan(trail.points[0])].tolist() == list(range(80, 100))


@pytest.mark.parametrize(("take", "name"), [(marker_take(), "LASI"), (rigid_take(), "Bat")])
def test_a_gap_is_drawn_as_one_and_a_double_click_and_delete_fill_it(user, take, name):
    opened(user, take)
    user.select_joint(name)
    plot = user.panel("Curves").plot
    ink, (inside, outside) = coloured(plot), (round(plot.view.x(frame)) for frame in (90, 60))
    assert ink[30:-6, outside].any() and not ink[30:-6, inside].any() and ink[-3, inside]
    assert row_of(user, name).text(1) == "1 gap"
    QTest.mouseDClick(plot, LEFT, pos=QPoint(inside, 100))
    assert user.session.span == (80, 99)
    plot.setFocus()
    user.press("Del")
    assert coloured(plot)[30:-6, inside].any() and row_of(user, name).text(1) == (
        "1 filled" if name in take.markers else ""
    )


def test_a_marker_sample_is_dragged_and_copied_beside_a_gap(user):
    opened(user, take := marker_take())
    plot = user.panel("Curves").plot
    user.drag(plot, start := user.on_curve("LASI.px", 79), start - QPoint(0, 20))
    assert user.take.curves[X][79] > take.curves[X][79] and np.isnan(user.take.curves[X]).sum() == 20
    user.session.select_range((75, 85))
    user.press("Ctrl+C")
    user.go_to(10)
    user.press("Ctrl+V")
    assert user.take.curves[X][10:21].tolist() == [*user.take.curves[X][75:80], *take.curves[X][15:21]]


def test_a_rigid_body_is_hollow_while_unseen(user):
    view = opened(user, rigid_take())
    user.click(view, user.on_joint("Bat"))
    assert user.session.selection.joints == ("Bat",) and len(view.scene.solid.boxes) == 1
    user.go_to(90)
    assert not len(view.scene.solid.boxes) and view.scene.figure.lost == [0]


def test_a_face_shows_bars_that_select(user):
    view = opened(user, face_take())
    user.go_to(239)
    assert [(bar.name, bar.share) for bar in view.bars()] == [("JawOpen", 1), ("Blink", 0.2)]
    user.click(view, view.bars()[1].box.center().toPoint())
    assert [trace.key for trace in user.panel("Curves").content.traces] == ["Blink.value"]


def test_the_tree_groups_and_finds(user):
    opened(user, with_recordings(swaying_take()))
    tree, heading = user.panel("Joints").tree, row_of(user, "Markers (2)")
    tree.scrollToItem(heading)
    user.click(tree.viewport(), tree.visualItemRect(heading).center())
    assert user.session.selection.joints == ("LASI", "Actor:RTOE")
    user.select_joint("fz")
    assert heading.isHidden() and [trace.unit for trace in user.panel("Curves").content.traces] == ["N"]


def test_events_are_named_on_the_timeline(user):
    opened(user, marker_take())
    ruler, place = user.window.transport.ruler, user.on_ruler(120, lane=True)
    assert like(pixels(ruler), "left")[-2, place.x()]
    QApplication.sendEvent(ruler, QHelpEvent(QEvent.Type.ToolTip, place, ruler.mapToGlobal(place)))
    assert "Left Strike, frame 120" in QToolTip.text()
    QToolTip.hideText()


@pytest.mark.parametrize("make", [marker_take, rigid_take, face_take, never_seen])
def test_every_view_copes_without_a_body(user, make):
    said = []
    user.session.message.connect(lambda text, level: said.append((text, level)))
    opened(user, take := make())
    for dock in user.window.docks.values():
        dock.show()
        dock.raise_()
        user.settle()
    for key in VIEWPORT_KEYS + CURVE_KEYS:
        user.press(key)
        user.session.set_playhead(90 - user.session.playhead)
        user.window.grab()
    assert not user.take.history and all(level == "info" for _, level in said)
    assert bool(Thumbnail.of(take).bones) == (make is not never_seen)


def test_a_fused_side_needs_its_counterpart():
    names = ["A:LASI", "A:RASI", "RBAK", "l knee", "LOWER"]
    assert marker_sides(names) == ["left", "right", None, "left", None]
