"""The transform box, snapping, buffers, the pencil, sliders, holding and right-click menus, by mouse and keys."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QCursor, QFontMetrics
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolButton

from mocap_studio.demo.faulty_walk import clean_walk, demo_take
from mocap_studio.gui.curves.editing.transform_box import transform_box
from mocap_studio.gui.curves.sliders import TRAVEL
from mocap_studio.gui.viewport.four_views import FourViews
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.model.skeleton import Channel
from mocap_studio.project.entry import Entry
from tests.builders import assert_same_motion, do, oracle_points
from tests.gui.driver import LEFT, NO_KEYS, pixels

RIGHT, ALT = Qt.MouseButton.RightButton, Qt.KeyboardModifier.AltModifier
WALK, THIGH = clean_walk(seconds=2), Channel("LeftUpLeg", "rx")
FRAMES, SWING = np.arange(WALK.frames), WALK.curves[THIGH]
KEYED = WALK.with_keys({THIGH: Keys.of([10, 60, 90, 120, 200], [0, 20, -30, 10, 0])})


def show(user, take=WALK, span=None, channel=THIGH):
    user.session.document.add([Entry.holding(take)])
    user.settle()
    user.select_joint(channel.target)
    panel = user.panel("Curves")
    if span:
        panel.content.pick([trace for trace in panel.content.traces if trace.key == str(channel)], span)
    return panel.plot


def on(user, frame, channel=THIGH):
    return user.on_curve(str(channel), frame)


def step(user, plot, frames=0, value=0):
    lane = next(lane for trace, lane in plot.view.lanes().items() if trace.key == str(THIGH))
    return QPoint(round(frames / plot.view.frames_per_pixel), round(-value / lane.per_pixel))


def box(user, plot):
    return transform_box(plot.view, user.session.span)


def drag_grip(user, plot, name, **by):
    grip = box(user, plot).grips[name].toPoint()
    user.drag(plot, grip, grip + step(user, plot, **by))
    return user.take.curves[THIGH]


def popup():
    return QApplication.activePopupWidget()


def choose(user, text):
    menu = popup()
    user.click(menu, menu.actionGeometry(next(a for a in menu.actions() if a.text().startswith(text))).center())


def press_button(user, tip):
    buttons = user.panel("Curves").toolbar.findChildren(QToolButton)
    user.click(next(button for button in buttons if tip in button.toolTip()))


@pytest.mark.parametrize("take", [WALK, KEYED], ids=["samples", "keys"])
def test_the_box_scales_about_the_far_side_and_tilts(user, take):
    plot, own = show(user, take, (60, 120)), take.curves[THIGH][60:121]
    scaled = drag_grip(user, plot, "top", value=-10)[60:121]
    assert scaled.min() == pytest.approx(own.min(), abs=1e-3) and scaled.max() == pytest.approx(own.max() - 10, abs=1)
    user.press("Ctrl+Z")
    tilted = drag_grip(user, plot, "bottom right", value=12)[60:121] - own
    assert tilted[[0, 30, 60]] == pytest.approx([0, 6, 12], abs=0.6)
    assert len(user.take.history) == 1 and user.take.keys.keys() == take.keys.keys()


def test_the_box_stretches_and_moves_samples_in_time_and_the_range_follows(user):
    plot = show(user, span=(60, 120))
    assert drag_grip(user, plot, "left", frames=30)[90:121] == pytest.approx(SWING[60:121:2])
    assert user.session.span == (90, 120)
    user.press("Ctrl+Z")
    user.session.select_range((60, 120))
    edge = box(user, plot).outline
    inside = next(
        point
        for y in np.linspace(edge.top() + 9, edge.bottom() - 9, 9)
        if (QTest.mouseMove(plot, point := QPoint(round(edge.center().x()) + 30, round(y))), plot.hit)[1] is None
    )
    user.drag(plot, inside, inside + step(user, plot, frames=10))
    assert user.take.curves[THIGH][70:131] == pytest.approx(SWING[60:121]) and user.session.span == (70, 130)


def test_escape_in_a_drag_of_the_box_leaves_the_take_and_the_range(user):
    plot = show(user, span=(60, 120))
    grip = box(user, plot).grips["right"].toPoint()
    user.drag(plot, grip, grip + QPoint(50, 0), release=False)
    user.press("Esc")
    QTest.mouseRelease(plot, LEFT, NO_KEYS, grip)
    user.settle()
    assert not user.take.history and plot.content.span == user.session.span == (60, 120)


@pytest.mark.parametrize("span", [None, (100, 139), (98, 142)])
def test_a_wrapped_stretch_snaps_by_a_whole_turn_and_moves_nothing(user, span):
    plot = show(user, WALK.with_curves({THIGH: SWING + 360 * ((FRAMES >= 100) & (FRAMES < 140))}), span)
    user.drag(plot, on(user, 110), on(user, 110) + step(user, plot, value=-320))
    assert user.take.curves[THIGH] == pytest.approx(SWING) and len(user.take.history) == 1


def test_a_clicked_sample_of_a_wrapped_stretch_moves_freely(user):
    take = WALK.with_curves({THIGH: SWING + 360 * ((FRAMES >= 100) & (FRAMES < 140))})
    plot = show(user, take)
    user.click(plot, on(user, 120))
    user.drag(plot, on(user, 120), on(user, 120) + step(user, plot, value=-50))
    assert user.take.curves[THIGH][120] == pytest.approx(take.curves[THIGH][120] - 50, abs=5)


def test_snapping_to_values_and_frames_can_be_switched(user):
    plot = show(user)
    user.command("Snap to round values")
    user.drag(plot, on(user, 100), on(user, 100) + QPoint(0, 23))
    assert user.take.curves[THIGH][100] == pytest.approx(round(user.take.curves[THIGH][100])) != SWING[100]
    user.command("Snap to frames")
    show(user, replace(KEYED, id="keyed"))
    user.session.document.set_current(user.session.document.entries[-1])
    user.select_joint(THIGH.target)
    user.drag(plot, on(user, 90), on(user, 90) + step(user, plot, frames=4.5))
    assert user.take.keys[THIGH].times[2] % 1


def test_one_click_gives_a_flipped_stretch_its_other_solution(user):
    take, elbow = demo_take(), Channel("LeftForeArm", "rx")
    plot = show(user, take, channel=elbow)
    user.go_to(330)
    press_button(user, "other Euler solution")
    assert np.abs(np.diff(user.take.curves[elbow])).max() < 30
    np.testing.assert_allclose(oracle_points(user.take), oracle_points(take), atol=1e-9)
    user.press("Ctrl+Z")
    QTest.mouseDClick(plot, LEFT, NO_KEYS, on(user, 330, elbow))
    assert user.session.span == (300, 371)


@pytest.mark.parametrize("take", [WALK, KEYED], ids=["samples", "keys"])
def test_a_snapshot_is_shown_and_swaps_back_and_forth(user, take):
    plot = show(user, take, (60, 120))
    user.press("Alt+S")
    edited = drag_grip(user, plot, "right", frames=25)
    shown = pixels(plot)
    user.command("Show buffer curves")
    assert (pixels(plot) != shown).any()
    for wanted in (take.curves[THIGH], edited, take.curves[THIGH]):
        user.press("Alt+X")
        np.testing.assert_allclose(user.take.curves[THIGH], wanted, atol=1e-9)
    assert user.take.keys.keys() == take.keys.keys()


@pytest.mark.parametrize("take", [WALK, KEYED], ids=["samples", "keys"])
def test_swapping_straight_back_leaves_the_history_as_it_was(user, take):
    plot = show(user, take, (60, 120))
    user.press("Alt+S")
    edited, history = drag_grip(user, plot, "right", frames=25), user.take.history
    for back in ("Alt+X", "Ctrl+Z"):
        user.press("Alt+X")
        assert user.take.history[-1].label == "Swap with buffer"
        user.press(back)
        assert user.take.history == history
    for _ in range(2):  # the second comes before the first is done
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_X, ALT)
    user.settle()
    assert user.take.history == history and np.array_equal(user.take.curves[THIGH], edited)


@pytest.mark.parametrize("tool", ["brush", "slider"])
def test_the_restoring_tools_work_on_the_curves_of_an_offset(user, tool):
    offset = Channel("RightHand", "oy")
    show(user, channel=offset)
    user.session.document.commit(user.session.entry, do(user.take, "offset-limb joints=RightHand y=10 at=90"))
    user.settle()
    panel, lifted = user.panel("Curves"), user.take.layers[0].curves[offset].sampled(WALK.frames)[90]
    panel.content.pick([trace for trace in panel.content.traces if trace.key == str(offset)], (60, 120))
    if tool == "brush":
        user.press("Alt+B")
        user.drag(panel.plot, on(user, 70, offset), on(user, 110, offset))
    else:
        user.press("Alt+Shift+C")
        slider = panel.commands.slider
        QTest.mouseMove(slider, slider.mapFromGlobal(QCursor.pos()) + QPoint(TRAVEL // 2, 0))
        user.qtbot.waitUntil(lambda: slider.amount == 0.5)
        user.settle()
        user.press("Return")
    assert user.take.layers[0].curves[offset].sampled(WALK.frames)[90] < 0.8 * lifted


def test_a_buffer_waits_while_the_take_has_other_frames(user):
    plot = show(user, span=(60, 120))
    user.press("Alt+S", "C", "Return")
    assert user.take.frames == 61 and not plot.content.buffers
    user.press("Alt+X")
    assert len(user.take.history) == 1


@pytest.mark.parametrize("take", [WALK, KEYED], ids=["samples", "keys"])
def test_the_pencil_redraws_the_nearest_curve(user, take):
    plot = show(user, take)
    user.press("Alt+D")
    user.drag(plot, on(user, 60), on(user, 60) + step(user, plot, frames=50))
    assert user.take.curves[THIGH][61:110] == pytest.approx(take.curves[THIGH][60], abs=0.6)
    assert list(user.take.changed_since(take)) == [THIGH] and user.take.keys.keys() == take.keys.keys()


def test_the_slider_is_live_springs_back_and_is_one_step(user):
    show(user, span=(60, 120))
    slider = user.panel("Curves").commands.slider
    slider.choices[2].trigger()
    middle = slider.rect().center()
    user.drag(slider, middle, middle - QPoint(TRAVEL, 0), release=False)
    line = np.linspace(SWING[59], SWING[121], 63)
    assert not user.take.history and user.session.shown.curves[THIGH][59:122] == pytest.approx(line)
    QTest.mouseRelease(slider, LEFT, NO_KEYS, middle)
    user.settle()
    assert [one.operation for one in user.take.history] == ["push-pull"] and slider.amount == 0


@pytest.mark.parametrize(("ending", "steps"), [("Return", 2), ("Esc", 1)])
def test_a_key_starts_the_blend_to_the_capture(user, ending, steps):
    show(user, span=(60, 120))
    user.press("V")
    user.type("+=10")
    user.press("Return", "Alt+Shift+C")
    slider = user.panel("Curves").commands.slider
    QTest.mouseMove(slider, slider.mapFromGlobal(QCursor.pos()) + QPoint(TRAVEL // 2, 0))
    user.qtbot.waitUntil(lambda: slider.amount == 0.5)
    user.settle()
    assert user.session.shown.curves[THIGH][90] == pytest.approx(SWING[90] + 5)
    user.press(ending)
    assert len(user.take.history) == steps and user.session.span == (60, 120) and not slider.amount


def test_a_slider_from_a_menu_ends_on_a_click_and_refuses_without_a_selection(user):
    show(user)
    slider = user.panel("Curves").commands.slider
    user.command("Slider: ease")
    assert slider.mouseGrabber() is None
    user.session.select_range((60, 120))
    user.command("Slider: ease")
    QTest.mouseMove(slider, far := slider.mapFromGlobal(QCursor.pos()) + QPoint(30, 0))
    user.qtbot.waitUntil(lambda: slider.amount > 0)
    user.click(slider, far)
    assert [one.operation for one in user.take.history] == ["ease"] and slider.mouseGrabber() is None


def test_the_tools_work_on_a_layers_keys(user):
    take = do(do(WALK, "add-layer name=Fix").take, "turn-joint joints=LeftUpLeg x=30 at=100").take
    plot = show(user, take)
    user.session.select_layer("Fix")
    plot.content.pick([trace for trace in plot.content.traces if trace.key == str(THIGH)], None)
    user.press("Alt+S", "Alt+D")
    user.drag(plot, on(user, 100), on(user, 100) + step(user, plot, frames=70))
    assert user.take.layer("Fix").curves[THIGH].at(np.array([150.0])) == pytest.approx(30, abs=4)
    user.press("Alt+X")
    assert user.take.layer("Fix").curves[THIGH].same_as(take.layer("Fix").curves[THIGH])
    assert not user.take.changed_since(take)


def test_the_restoring_brush_brings_back_what_it_passes(user):
    plot = show(user, span=(20, 220))
    user.press("V")
    user.type("+=10")
    user.press("Return", "Alt+B")
    user.drag(plot, on(user, 60), on(user, 120))
    assert (user.take.curves[THIGH] - SWING)[[30, 90, 200]] == pytest.approx([10, 0, 10], abs=0.2)


def test_the_switch_holds_the_foot_in_a_drag(user):
    plot, foot = show(user), WALK.skeleton.index("LeftFoot")
    press_button(user, "Hold the hand or foot")
    user.drag(plot, on(user, 100), on(user, 100) + QPoint(0, 30))
    assert user.take.history[-1].parameters["hold"] is True
    np.testing.assert_allclose(oracle_points(user.take)[:, foot], oracle_points(WALK)[:, foot], atol=1e-6)


def test_selected_samples_keep_their_axis_colour(user):
    plot = show(user, span=(60, 120))
    x, y = on(user, 100).toTuple()
    assert np.abs(pixels(plot)[y - 1 : y + 2, x - 1 : x + 2] - colour("x").getRgb()[:3]).max(axis=2).min() < 60


def popped(channel, size, take=WALK):
    return take.with_curves({channel: take.curves[channel] + size * (FRAMES == 100)})


def go_to_the_pop(user):
    for _ in user.window.reviewer.panel.rows:
        user.press("N")
        if user.window.reviewer.panel.current.finding.kind == "pop":
            return
    raise AssertionError("no pop was found")


def test_n_scales_to_the_curve_that_pops_beneath_a_layer(user):
    height = Channel("Hips", "ty")
    take = do(do(popped(height, 6), "add-layer name=Wave").take, "turn-joint joints=Head y=9 at=50").take
    plot = show(user, take)
    user.session.select_layer("Wave")
    go_to_the_pop(user)
    assert user.session.layer is None and [trace.key for trace in plot.view.focus] == [str(height)]
    assert on(user, 99, height).y() - on(user, 100, height).y() > plot.view.area.height() / 3


def test_the_curves_menu_leads_with_the_repair_of_the_finding_under_it(user):
    plot = show(user, popped(THIGH, 40))
    QTest.mouseClick(plot, RIGHT, NO_KEYS, on(user, 100))
    texts = [action.text() for action in popup().actions()]
    assert texts[0] == "Repair the pop of LeftUpLeg, frame 100" and "Restore" in texts and "Bridge" not in texts
    choose(user, "Repair the pop")
    user.window.activateWindow()
    user.press("Return")
    assert user.take.curves[THIGH] == pytest.approx(SWING, abs=0.5)


def test_each_of_four_views_offers_the_repair_of_a_neighbouring_joint(user):
    show(user, popped(THIGH, 40))
    user.go_to(100)
    user.select_joint("LeftLeg")
    user.command("Four views")
    QTest.mouseClick(user.window.findChild(FourViews).others[0], RIGHT, NO_KEYS, QPoint(3, 3))
    assert popup().actions()[0].text().startswith("Repair the pop of LeftUpLeg")
    popup().close()


def test_the_viewport_menu_suits_the_joint_and_alt_still_zooms(user):
    plot, view = show(user), user.window.viewport.view
    user.session.select_range((60, 120))
    QTest.mouseClick(view, RIGHT, NO_KEYS, user.on_joint("RightFoot"))
    texts = {action.text() for action in popup().actions()}
    assert user.session.selection.joints == ("RightFoot",)
    assert {"Bridge", "Lock feet", "Pin hand or foot", "Restore"} <= texts and "Fill gaps" not in texts
    choose(user, "Bridge")
    assert user.window.operation.title.text() == "Bridge"
    user.press("Esc")
    for widget, seen in ((view, lambda: view.camera), (plot, lambda: plot.view.last)):
        before, middle = seen(), widget.rect().center()
        QTest.mousePress(widget, RIGHT, ALT, middle)
        QTest.mouseMove(widget, middle + QPoint(40, 0))
        QTest.mouseRelease(widget, RIGHT, ALT, middle + QPoint(40, 0))
        assert popup() is None and seen() != before
    assert_same_motion(user.take, WALK)


def test_a_long_name_is_whole_in_the_legend_and_beside_its_lane(user):
    name = "Performer_01:mixamorig:RightUpperLegTwistCorrection"
    plot = show(user, do(WALK, f"rename-joints find=LeftUpLeg to={name}").take, channel=Channel(name, "rx"))
    legend = user.panel("Curves").legend
    lines = [line for line, _ in legend.rows if line]
    assert "".join(lines) == name and len(lines) > 1
    assert max(map(QFontMetrics(legend.font()).horizontalAdvance, lines)) < legend.viewport().width() - 9
    user.press("Alt+2")
    assert plot.view.names > plot.fontMetrics().horizontalAdvance(name)


@pytest.mark.parametrize("key", ["Q", "Alt+D", "Shift+B", "Alt+B"])
def test_the_tool_strip_fits_a_small_screen(user, key):
    user.window.resize(1366, 700)
    show(user)
    user.press(key, "Alt+6")
    bar = user.panel("Curves").toolbar
    assert bar.sizeHint().width() <= min(bar.width(), 815)
