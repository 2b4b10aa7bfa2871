from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mocap_studio.gui.core.session import Preview
from mocap_studio.gui.curves.drawing.legend import ROW
from mocap_studio.gui.curves.panel import CurvePanel
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.model.annotations import Place
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.space import Space
from mocap_studio.project.entry import Entry
from tests.builders import assert_same_motion, swaying_take

LEFT, MIDDLE = Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton
NONE, SHIFT, CONTROL = (getattr(Qt.KeyboardModifier, f"{name}Modifier") for name in ("No", "Shift", "Control"))
RX, RY, TY = Channel("Joint1", "rx"), Channel("Joint1", "ry"), Channel("Joint0", "ty")
SWAY = swaying_take()


class Driver:
    """Uses the panel with mouse and keys."""

    def __init__(self, panel):
        self.panel, self.plot, self.view, self.session = panel, panel.plot, panel.plot.view, panel.session

    def open(self, take, *joints):
        entry = Entry.holding(take)
        self.session.document.add([entry])
        self.session.document.set_current(entry)
        self.session.select_joints(joints)
        return self.session.take

    def lane(self, channel):
        return next(lane for trace, lane in self.view.lanes().items() if trace.key == str(channel))

    def at(self, channel, frame):
        value = self.panel.content.series[str(channel)].at(frame)
        return QPoint(round(self.view.x(frame)), round(self.lane(channel).y(value)))

    def drag(self, start, end, button=LEFT, keys=NONE, release=True):
        QTest.mousePress(self.plot, button, keys, start)
        for point in ((start + end) / 2, end):
            QTest.mouseMove(self.plot, point)
        self.plot.repaint()
        if release:
            self.release(end, button)

    def release(self, point, button=LEFT):
        QTest.mouseRelease(self.plot, button, NONE, point)
        self.session.queue.finish()

    def wheel(self, point, notches, keys=NONE):
        place, turn = QPointF(point), QPoint(0, 120 * notches)
        event = QWheelEvent(place, place, QPoint(), turn, Qt.MouseButton.NoButton, keys, Qt.ScrollPhase(0), False)
        QApplication.sendEvent(self.plot, event)

    def key(self, key, keys=NONE):
        QTest.keyClick(QApplication.focusWidget(), key, keys)
        self.session.queue.finish()

    def pixels_near(self, point, tone, reach=2):
        image, wanted = self.plot.grab().toImage(), np.array(colour(tone).getRgb())
        around = [point + QPoint(x, y) for x in range(-reach, reach + 1) for y in range(-reach, reach + 1)]
        return sum(np.abs(wanted - image.pixelColor(p).getRgb()).max() < 60 for p in around)


@pytest.fixture
def user(qtbot, session, editor):
    panel = CurvePanel(session, editor)
    qtbot.addWidget(panel)
    for entry in filter(None, panel.commands.menu_entries):
        panel.addAction(entry if isinstance(entry, QAction) else entry.menuAction())
    panel.resize(900, 300)
    panel.show()
    panel.activateWindow()
    qtbot.waitUntil(panel.isActiveWindow)
    panel.plot.setFocus()
    driver = Driver(panel)
    driver.open(SWAY, "Joint1")
    return driver


def popped(take, channel, frame, size):
    return take.with_curves({channel: take.curves[channel] + size * (np.arange(take.frames) == frame)})


def test_the_toolbar_fits_and_the_axes_have_their_colours(user):
    assert user.panel.toolbar.sizeHint().width() <= 900
    user.key("2", Qt.KeyboardModifier.AltModifier)
    assert user.view.layout == "stacked"
    assert all(user.pixels_near(user.at(Channel("Joint1", f"r{axis}"), 120), axis) for axis in "xyz")


@pytest.mark.parametrize("layout", ["overlaid", "stacked", "normalised"])
def test_a_dragged_sample_follows_the_mouse_and_is_one_step(user, session, editor, layout):
    take = user.open(replace(popped(SWAY, TY, 100, 90), space=Space(cm_per_unit=2.54)), "Joint0")
    user.panel.commands.layout_commands[layout].trigger()
    start, zoom = user.at(TY, 100), (user.view.first, user.lane(TY))
    user.drag(start, start + QPoint(0, 12), release=False)
    assert session.take is take and session.ghost is take and session.playhead == 100
    assert user.at(TY, 100).y() == pytest.approx(start.y() + 12, abs=1)
    user.release(start + QPoint(0, 12))
    assert [step.operation for step in session.take.history] == ["offset"]
    assert np.flatnonzero(session.take.curves[TY] != take.curves[TY]).tolist() == list(range(88, 113))
    assert (user.view.first, user.lane(TY)) == zoom
    editor.undo()
    assert_same_motion(session.take, take)


def test_the_wheel_widens_the_falloff_during_a_drag(user, session):
    start = user.at(RX, 100)
    user.drag(start, start + QPoint(0, 20), release=False)
    user.wheel(start, 3)
    user.release(start)
    falloff = session.take.history[-1].parameters["falloff"]
    assert falloff > 0.15 and user.panel.toolbar.settings["falloff"].value() == pytest.approx(falloff, abs=0.01)


def test_a_cancelled_drag_ends_quietly(user, session, editor):
    start = user.at(RX, 100)
    user.drag(start, start + QPoint(0, 20), release=False)
    editor.cancel_drag()
    QTest.mouseMove(user.plot, start + QPoint(0, 30))
    user.release(start)
    assert not session.shown.history and session.preview is None and not editor.dragging


def test_changing_take_in_a_drag_edits_neither(user, session):
    first, start = session.entry, user.at(RX, 100)
    user.drag(start, start + QPoint(0, 20), release=False)
    user.open(swaying_take(frames=20))
    user.release(start)
    assert not first.take.history and not session.take.history


def test_a_box_selects_a_pop_and_delete_bridges_it(user, session):
    user.open(popped(SWAY, RY, 100, 90), "Joint1")
    peak = user.at(RY, 100)
    user.drag(peak - QPoint(30, 10), peak + QPoint(30, 10))
    assert (session.selection.channels, session.span) == ((str(RY),), (100, 100))
    assert user.pixels_near(peak, "y") > 12 and not user.pixels_near(peak, "selected")
    user.key(Qt.Key.Key_Delete)
    assert session.take.curves[RY] == pytest.approx(SWAY.curves[RY], abs=0.02)
    QTest.mouseClick(user.plot, LEFT, NONE, peak + QPoint(100, 0))
    assert (session.selection.channels, session.span) == ((), None)


def test_boxed_samples_move_together(user, session):
    user.panel.toolbar.settings["falloff"].setValue(0)
    top, bottom = round(user.view.area.top()) + 1, user.plot.height() - 1
    user.drag(QPoint(round(user.view.x(49.5)), top), QPoint(round(user.view.x(80.5)), bottom), keys=CONTROL)
    start = user.at(RX, 60)
    user.drag(start, start - QPoint(0, 15))
    for channel in (RX, RY):
        change = session.take.curves[channel] - SWAY.curves[channel]
        assert np.flatnonzero(change > 0).tolist() == list(range(50, 81))


def test_shift_drag_sets_only_the_range_and_the_ruler_scrubs(user, session):
    user.drag(user.at(RX, 90), user.at(RX, 30), keys=SHIFT)
    assert (session.selection.channels, session.span) == ((), (30, 90))
    user.drag(user.at(RX, 90), user.at(RX, 150), keys=SHIFT)
    assert session.span == (30, 150)
    user.drag(QPoint(100, 8), QPoint(round(user.view.x(200)), 8))
    assert session.playhead == 200 and not session.take.history


@pytest.mark.parametrize(("typed", "expected"), [("-12,5", lambda v: -12.5), ("+=2", lambda v: v + 2), ("x", float)])
def test_typing_a_value(user, session, typed, expected):
    QTest.mouseClick(user.plot, LEFT, NONE, user.at(RX, 100))
    user.key("V")
    assert float(user.panel.value_field.text()) == pytest.approx(SWAY.curves[RX][100], abs=1e-3)
    QTest.keyClicks(QApplication.focusWidget(), typed)
    user.key(Qt.Key.Key_Return)
    assert session.take.curves[RX][100] == expected(SWAY.curves[RX][100])
    assert session.take.curves[RX][99] == SWAY.curves[RX][99] and user.plot.hasFocus()


def test_the_brush_smooths_where_it_passed(user, session):
    noise = np.random.default_rng(0).normal(size=240)
    noisy = SWAY.with_curves({RX: SWAY.curves[RX] + noise})
    user.open(noisy, "Joint1")
    user.key("B", SHIFT)
    user.drag(user.at(RX, 80), user.at(RX, 160))
    left = session.take.curves[RX] - SWAY.curves[RX]
    assert left[90:150].std() < 0.6 * noise[90:150].std()
    assert np.array_equal(session.take.curves[RX][:60], noisy.curves[RX][:60])
    assert len(session.take.history) == 1


def test_copy_and_paste_within_a_joint_and_to_another_take(user, session):
    session.select_range((10, 40))
    user.key("C", CONTROL)
    session.set_playhead(100)
    user.key("V", CONTROL)
    assert np.array_equal(session.take.curves[RX][100:131], SWAY.curves[RX][10:41])
    user.open(swaying_take(fps=60, seed=1, joints=8), "Joint7")
    user.key("V", CONTROL)
    assert np.array_equal(session.take.curves[Channel("Joint7", "rx")][:16], SWAY.curves[RX][10:41:2])
    session.set_playhead(100)
    user.key("V", CONTROL | SHIFT)
    assert np.abs(np.diff(session.take.curves[Channel("Joint7", "rx")][90:130])).max() < 10


def test_the_legend_isolates_and_toggles_and_hidden_curves_leave_the_selection(user, session):
    legend, content = user.panel.legend.viewport(), user.panel.content
    QTest.mouseClick(legend, LEFT, NONE, QPoint(60, 2 * ROW + 5))
    assert [trace.channel for trace in content.visible] == [RY]
    QTest.mouseClick(legend, LEFT, NONE, QPoint(60, 2 * ROW + 5))
    content.pick(content.visible, (5, 9))
    QTest.mouseClick(legend, LEFT, NONE, QPoint(14, ROW + 5))
    assert session.selection.channels == ("Joint1.ry", "Joint1.rz") == tuple(t.key for t in content.visible)


def test_speed_and_acceleration_are_per_second(user):
    take = SWAY.with_curves({TY: 3 * (np.arange(240) / 120) ** 2})
    user.open(replace(take, space=Space(cm_per_unit=100)), "Joint0")
    for derivative, expected in ((1, 600), (2, 600)):
        user.panel.commands.derivative_commands[derivative].trigger()
        series = user.panel.content.series[str(TY)]
        assert series.at(120) == pytest.approx(expected, rel=0.01) == series.between(120, 120)[0]


def test_zoom_keeps_the_frame_under_the_mouse_and_the_view_follows(user, session):
    view, point = user.view, QPoint(300, 100)
    frame = view.frame(300)
    user.wheel(point, 8)
    assert view.frame(300) == pytest.approx(frame) and view.last - view.first < 50
    user.drag(point, point + QPoint(80, 0), MIDDLE)
    assert view.frame(380) == pytest.approx(frame)
    width = view.last - view.first
    session.set_playhead(200)
    assert view.first < 200 < view.last and view.last - view.first == pytest.approx(width)
    session.go_to(Place("Joint3", 20, 22, "a pop"))
    assert view.first < 20 and 22 < view.last < 100 and user.panel.content.traces[0].group == "Joint3"
    user.panel.frame_all()
    assert view.shows_all


@pytest.mark.parametrize("joints", [("Joint1",), tuple(f"Joint{n}" for n in range(12))])
@pytest.mark.parametrize("frames", [3000, 30_000])
def test_a_one_frame_pop_shows_however_far_out(user, joints, frames):
    user.open(popped(swaying_take(frames, joints=12), RY, 1234, 200), *joints)
    assert user.pixels_near(user.at(RY, 1234) + QPoint(0, 8), "y", reach=3)


def test_a_crowd_of_curves_keeps_up_with_a_pan(user):
    take = user.open(popped(swaying_take(joints=12), RY, 100, 200), *(f"Joint{n}" for n in range(12)))
    user.plot.repaint()
    before = user.at(RY, 100)
    user.drag(before, before + QPoint(30, 0), MIDDLE, release=False)
    assert user.pixels_near(before + QPoint(30, 8), "y") and not user.pixels_near(before + QPoint(0, 8), "y")
    user.release(before, MIDDLE)
    assert user.session.take is take


def test_what_a_trim_drops_is_veiled_and_places_are_marked(user, session):
    session.show("preview", Preview(SWAY, kept=((100, 239),), places=(Place("Joint1", 150, 160, "a pop"),)))
    assert not user.pixels_near(user.at(RX, 50), "x") and user.pixels_near(user.at(RX, 200), "x")
    assert user.pixels_near(QPoint(round(user.view.x(155)), round(user.view.area.top()) + 4), "warning")


def test_a_crowd_of_long_curves_is_read_in_shares_and_then_drawn_unasked(user, session, monkeypatch, qtbot):
    names = user.open(swaying_take(5000, joints=20)).skeleton.names
    session.select_joints(names)
    at_once = user.plot.grab().toImage()
    session.select_joints(names[:1])
    user.plot.repaint()
    monkeypatch.setattr("mocap_studio.gui.curves.drawing.picture._SAMPLES_A_PAINT", 1)
    session.select_joints(names)
    user.plot.repaint()
    assert user.plot._picture.stale
    qtbot.waitUntil(lambda: not user.plot._picture.stale)
    assert user.plot.grab().toImage() == at_once


@pytest.mark.parametrize("frames", [1, 2, 5000])
def test_random_use_never_fails_and_undoes_to_the_original(user, session, editor, frames):
    take, random, panel = swaying_take(frames, joints=10), np.random.default_rng(frames), user.panel
    user.open(take)
    commands = [
        *panel.commands.layout_commands.values(),
        *panel.commands.derivative_commands.values(),
        *panel.commands.tool_commands.values(),
    ]
    commands += [action for action in panel.commands.context_entries if isinstance(action, QAction)]
    for _ in range(60):
        start, end = (QPoint(*map(int, random.integers(1, (700, 260)))) for _ in range(2))
        commands[random.integers(len(commands))].trigger()
        session.queue.finish()
        user.wheel(start, int(random.integers(-9, 12)), (NONE, SHIFT, CONTROL)[random.integers(3)])
        user.drag(
            start, end, (LEFT, LEFT, MIDDLE)[random.integers(3)], (NONE, NONE, SHIFT, CONTROL)[random.integers(4)]
        )
        if random.random() < 0.2:
            session.select_joints(take.skeleton.names[random.integers(11) :])
        panel.repaint()
    editor.travel_to(0)
    assert_same_motion(session.take, take)
