"""The viewport as a user meets it: pixels, mouse and keys."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QImage, QWheelEvent
from PySide6.QtWidgets import QApplication, QMainWindow

from mocap_studio.demo.faulty_walk import POP, clean_walk, demo_take
from mocap_studio.gui.core.session import Preview
from mocap_studio.gui.viewport.panel import ViewportPanel
from mocap_studio.gui.viewport.render import coverage
from mocap_studio.gui.viewport.tools.tools import Tool
from mocap_studio.gui.widgets.basic import fill
from mocap_studio.gui.widgets.theme import DARK, LIGHT, theme
from mocap_studio.model.annotations import Place
from mocap_studio.model.skeleton import Channel, Joint, Skeleton
from mocap_studio.model.space import Space
from mocap_studio.project.entry import Entry
from tests.builders import oracle_points

LEFT, MIDDLE, RIGHT = Qt.LeftButton, Qt.MiddleButton, Qt.RightButton
WALK = demo_take()


@pytest.fixture
def panel(qtbot, session, editor):
    window, made = QMainWindow(), ViewportPanel(session, editor)
    window.setCentralWidget(made)
    fill(window.menuBar().addMenu("View"), made.menu_entries)
    window.resize(640, 560)
    qtbot.addWidget(window)
    with qtbot.waitExposed(window):
        window.show()
    session.document.add([Entry.holding(WALK)])
    yield made
    theme.use(DARK)


def pixels(view):
    image = view.grab().toImage().convertToFormat(QImage.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def place_of(view, *names):
    """Midway between these joints on the screen, by the oracle's kinematics."""
    take = view.session.shown
    points = oracle_points(take)[view.session.playhead, [take.skeleton.index(name) for name in names]]
    x, y, _ = view.camera.project(take.space.to_stage(points.mean(axis=0)))
    return QPoint(round(x), round(y))


def shows(view, place, tone):
    hue = QColor(*pixels(view)[place.y(), place.x()].tolist()).hsvHue()
    return abs(hue - QColor(getattr(theme.colours, tone)).hsvHue()) < 8


def drag(qtbot, view, button, keys, start, end):
    qtbot.mousePress(view, button, keys, start)
    qtbot.mouseMove(view, end)
    qtbot.mouseRelease(view, button, keys, end)


@pytest.mark.parametrize("colours", [DARK, LIGHT])
def test_sides_and_the_selection_are_drawn_in_their_colours(panel, session, colours):
    theme.use(colours)
    view = panel.view
    assert shows(view, place_of(view, "LeftArm", "LeftForeArm"), "left")
    assert shows(view, place_of(view, "RightArm", "RightForeArm"), "right")
    session.select_joints(["LeftArm"])
    assert shows(view, place_of(view, "LeftArm", "LeftForeArm"), "selected")
    assert QColor(*pixels(view)[0, 0].tolist()) == QColor(colours.sky)
    assert view.surface.problem == ""


@pytest.mark.parametrize("zoom", [0.2, 1, 4, 40])
def test_drawing_only_what_is_covered_loses_nothing(panel, monkeypatch, zoom):
    view = panel.view
    panel.overlays["onion_skins"].trigger()
    view.look(view.camera.orbited(40, 25).zoomed(zoom))
    thrifty = pixels(view)
    monkeypatch.setattr(coverage, "strips", lambda *_: np.array([[[0], [0]], [[view.width()], [view.height()]]]))
    monkeypatch.setattr(coverage, "horizon", lambda *_: 0)
    view.look(replace(view.camera))
    assert (np.abs(pixels(view) - thrifty).max(axis=2) > 8).sum() < 30


@pytest.mark.parametrize("space", [Space("y", 0.1), Space("y", 100), Space("z", 2.54), Space("x", 1)])
def test_any_take_is_framed_large_and_whole(panel, session, space):
    session.document.add([Entry.holding(replace(WALK, space=space, id="other"))])
    camera, points = panel.view.camera, space.to_stage(oracle_points(WALK)[0].T)
    x, y, _ = camera.project(points)
    assert camera.sees(points)
    assert max(np.ptp(x) / camera.width, np.ptp(y) / camera.height) > 0.55


def test_clicks_select_add_toggle_and_clear(qtbot, panel, session):
    view = panel.view
    qtbot.mouseClick(view, LEFT, pos=place_of(view, "LeftForeArm"))
    assert session.selection.joints == ("LeftForeArm",)
    qtbot.mouseClick(view, LEFT, Qt.ShiftModifier, place_of(view, "RightArm", "RightForeArm"))
    assert session.selection.joints == ("LeftForeArm", "RightArm")
    qtbot.mouseClick(view, LEFT, Qt.ControlModifier, place_of(view, "LeftForeArm"))
    assert session.selection.joints == ("RightArm",)
    qtbot.mouseClick(view, LEFT, pos=place_of(view, "Head") - QPoint(0, 25))
    assert session.selection.joints == ("Head",)
    qtbot.mouseClick(view, LEFT, pos=QPoint(5, 5))
    assert session.selection.joints == ()


def test_a_double_click_selects_the_branch_and_a_box_what_it_holds(qtbot, panel, session):
    view, skeleton = panel.view, WALK.skeleton
    qtbot.mouseDClick(view, LEFT, pos=place_of(view, "LeftForeArm"))
    qtbot.mouseRelease(view, LEFT, pos=place_of(view, "LeftForeArm"))
    assert set(session.selection.joints) == {skeleton.names[j] for j in skeleton.branch(skeleton.index("LeftForeArm"))}
    assert session.selection.joints[-1] == "LeftForeArm"
    knees = max(place_of(view, name).y() for name in ("LeftLeg", "RightLeg"))
    drag(qtbot, view, LEFT, Qt.NoModifier, QPoint(2, knees + 12), QPoint(view.width() - 2, view.height() - 2))
    assert set(session.selection.joints) == {name for name in skeleton.names if "Foot" in name or "Toe" in name}


def test_escape_cancels_a_box(qtbot, panel, session):
    view = panel.view
    qtbot.mousePress(view, LEFT, pos=QPoint(2, 2))
    qtbot.mouseMove(view, view.rect().bottomRight())
    qtbot.keyClick(view, Qt.Key_Escape)
    qtbot.mouseRelease(view, LEFT, pos=view.rect().bottomRight())
    assert session.selection.joints == ()


def test_hovering_marks_the_joint(qtbot, panel):
    view = panel.view
    qtbot.mouseMove(view, QPoint(3, 3))
    qtbot.mouseMove(view, place_of(view, "LeftForeArm"))
    qtbot.waitUntil(lambda: view.scene.hovered == WALK.skeleton.index("LeftForeArm"))
    qtbot.mouseMove(view, QPoint(3, 3))
    qtbot.waitUntil(lambda: view.scene.hovered is None)


@pytest.mark.parametrize(
    ("button", "keys", "changed"),
    [
        (LEFT, Qt.AltModifier, "yaw"),
        (MIDDLE, Qt.AltModifier, "target"),
        (RIGHT, Qt.AltModifier, "distance"),
        (MIDDLE, Qt.NoModifier, "yaw"),
        (MIDDLE, Qt.ShiftModifier, "target"),
        (MIDDLE, Qt.ControlModifier, "distance"),
    ],
)
def test_navigation_follows_maya_and_blender(qtbot, panel, session, button, keys, changed):
    view, before = panel.view, panel.view.camera
    drag(qtbot, view, button, keys, QPoint(100, 100), QPoint(160, 100))
    facts = ("yaw", "target", "distance")
    assert [f for f in facts if not np.allclose(getattr(view.camera, f), getattr(before, f))] == [changed]
    assert session.selection.joints == ()


def test_the_wheel_zooms_towards_the_pointer(panel):
    view = panel.view
    panel.angles["front"].trigger()
    before, at = view.camera, place_of(view, "LeftHand")
    wheel = QWheelEvent(
        QPointF(at), QPointF(), QPoint(), QPoint(0, 360), Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False
    )
    QApplication.sendEvent(view, wheel)
    assert view.camera.distance < before.distance * 0.8
    assert (place_of(view, "LeftHand") - at).manhattanLength() <= 2


@pytest.mark.parametrize("keys", [Qt.NoModifier, Qt.KeypadModifier])
def test_number_keys_turn_the_view_and_orbiting_leaves_it(qtbot, panel, keys):
    view, free = panel.view, panel.view.camera
    panel.activateWindow()
    qtbot.waitUntil(panel.isActiveWindow)
    qtbot.keyClick(view, Qt.Key_1, keys)
    assert view.camera.orthographic
    assert place_of(view, "LeftArm").x() > place_of(view, "RightArm").x() + 40
    qtbot.keyClick(view, Qt.Key_7, keys)
    assert view.camera.axes[2] == pytest.approx([0, 1, 0])
    qtbot.keyClick(view, Qt.Key_5, keys)
    assert view.camera.axes == pytest.approx(free.axes)
    qtbot.keyClick(view, Qt.Key_3, keys)
    drag(qtbot, view, MIDDLE, Qt.NoModifier, QPoint(100, 100), QPoint(130, 110))
    assert panel.angles["perspective"].isChecked()
    assert not view.camera.orthographic


def test_following_keeps_the_body_in_view_without_bobbing(panel, session):
    points, targets = oracle_points(WALK), []
    for frame in range(0, WALK.frames, 6):
        session.set_playhead(frame)
        assert panel.view.camera.sees(points[frame].T)
        targets.append(panel.view.camera.target)
    assert np.ptp(np.array(targets)[:, 1]) < 0.1 * np.ptp(points[:, 0, 1])
    jolts, sway = (np.abs(np.diff(path, 2, axis=0)).mean() for path in (np.array(targets), points[::6, 0]))
    assert jolts < sway / 2


def test_a_still_camera_frames_the_whole_path_and_goes_to_revealed_places(panel, session):
    view, points = panel.view, oracle_points(WALK)
    panel.follow.trigger()
    panel.frame_all()
    assert view.camera.sees(points.T)
    session.select_joints(["Head"])
    panel.frame_selection()
    foot = points[400, WALK.skeleton.index("LeftFoot")]
    assert not view.camera.sees(foot)
    session.go_to(Place("LeftFoot", 400, 402, "a pop"))
    assert view.camera.sees(foot)


def test_a_preview_keeps_the_camera_and_shows_the_ghost_and_its_trail(panel, session):
    view = panel.view
    session.go_to(POP)
    panel.overlays["trails"].trigger()
    view.look(view.camera.orbited(60, 0))
    before, popped = view.camera, place_of(view, "RightForeArm", "RightHand")
    session.show("preview", Preview(clean_walk()))
    plain = pixels(view)
    session.show("preview", Preview(clean_walk(), WALK, caption="Preview"))
    changed = np.abs(pixels(view) - plain).max(axis=2) > 15
    assert changed[popped.y(), popped.x()]
    assert changed[15, 15]
    assert not changed[place_of(view, "LeftLeg").y() :].any()
    assert view.camera.view == pytest.approx(before.view, abs=1e-6)
    (trail,) = (trail for trail in view.scene.trails if trail.tone == "ghost" and np.ptp(trail.points[1]) > 8)
    assert np.allclose(trail.points.T, oracle_points(WALK)[trail.frames, WALK.skeleton.index("RightForeArm")])


@pytest.mark.parametrize("overlay", ["trails", "onion_skins", "local_axes", "names"])
def test_each_overlay_comes_and_goes(panel, session, overlay):
    session.select_joints(["LeftHand"])
    plain = pixels(panel.view)
    panel.overlays[overlay].trigger()
    assert (pixels(panel.view) != plain).any(axis=2).sum() > 60
    panel.overlays[overlay].trigger()
    assert np.abs(pixels(panel.view) - plain).mean() < 0.01


@pytest.mark.parametrize("joints", [(), (Joint("Prop", -1, channels=("tx",)),)])
def test_a_take_with_no_body_is_drawn_and_can_be_worked_in(qtbot, panel, session, joints):
    skeleton = Skeleton(joints)
    curves = {Channel("Prop", "tx"): np.zeros(1)} if joints else {}
    session.document.add([Entry.holding(replace(WALK, frames=1, skeleton=skeleton, curves=curves, id="bare"))])
    for command in (*panel.overlays.values(), panel.angles["top"]):
        command.trigger()
    panel.frame_all()
    qtbot.mouseClick(panel.view, LEFT)
    assert pixels(panel.view).std() > 0
    assert session.selection.joints == skeleton.names
    assert panel.view.surface.problem == ""


def test_the_picture_survives_a_move_to_another_window(qtbot, panel):
    size, before, other = panel.size(), pixels(panel.view), QMainWindow()
    qtbot.addWidget(other)
    other.setCentralWidget(panel)
    other.resize(size)
    with qtbot.waitExposed(other):
        other.show()
    panel.view.look(replace(panel.view.camera))
    assert np.abs(pixels(panel.view) - before).mean() < 0.01


def test_an_earlier_tool_has_first_refusal(qtbot, panel, session):
    class Handle(Tool):
        def press(self, event):
            return event.modifiers() == Qt.NoModifier

    panel.view.tools.insert(0, Handle(panel.view))
    qtbot.mouseClick(panel.view, LEFT, pos=place_of(panel.view, "LeftForeArm"))
    assert session.selection.joints == ()
    qtbot.mouseClick(panel.view, LEFT, Qt.ShiftModifier, place_of(panel.view, "LeftForeArm"))
    assert session.selection.joints == ("LeftForeArm",)


WITHOUT_OPENGL = """
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
application = QApplication([])
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.session import Session
from tests.gui.test_viewport import *
session = Session()
panel = ViewportPanel(session, Editor(session))
session.document.add([Entry.holding(WALK)])
panel.show()
place = place_of(panel.view, "LeftArm", "LeftForeArm")
QTest.mouseClick(panel.view, LEFT, pos=place)
assert shows(panel.view, place, "selected")
application.processEvents()
assert panel.notice.isVisible()
print(panel.notice.text())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="takes OpenGL away by Linux's means")
@pytest.mark.parametrize(
    ("setting", "prelude"),
    [
        ({"QT_QPA_PLATFORM": "offscreen", "DISPLAY": ""}, ""),
        ({"MESA_GL_VERSION_OVERRIDE": "2.1", "LIBGL_ALWAYS_SOFTWARE": "1"}, ""),
        ({}, "import sys; sys.modules['OpenGL.GL'] = None"),
    ],
)
def test_without_opengl_the_figure_is_flat_and_the_panel_says_why(setting, prelude):
    command, root = [sys.executable, "-c", prelude + WITHOUT_OPENGL], Path(__file__).parents[2]
    done = subprocess.run(command, env=os.environ | setting, cwd=root, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "needs OpenGL 3.3, but" in done.stdout
