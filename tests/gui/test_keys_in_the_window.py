import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mocap_studio.gui.curves.editing import key_picking
from mocap_studio.gui.curves.editing.transform_box import transform_box
from mocap_studio.gui.timeline.ruler import SCALE_HEIGHT
from mocap_studio.maths.keys.hermite import Keys, Tangent
from mocap_studio.model.layers import Layer
from mocap_studio.model.skeleton import ROTATIONS, Channel
from mocap_studio.operations.curves.values import Offset
from mocap_studio.project.entry import Entry
from tests.builders import swaying_take
from tests.gui.driver import LEFT, NO_KEYS

RX = Channel("Joint1", "rx")
CURVES = {
    Channel("Joint1", kind): Keys.of([10, 40, 70, 100], np.array([0, 20, 5, 12]) - 30 * n)
    for n, kind in enumerate(ROTATIONS)
}


@pytest.fixture(params=[None, "Fix"])
def keys(user, request):
    """Reads the curve that is edited: the capture's, or a layer's."""
    take = swaying_take().with_keys(CURVES).with_layer(Layer("Fix", curves=CURVES))
    user.session.document.add([entry := Entry.holding(take)])
    user.session.document.set_current(entry)
    user.session.select_joints(["Joint1"])
    user.session.select_layer(request.param)
    user.settle()
    return lambda: (user.take.layer("Fix").curves if request.param else user.take.keys)[RX]


def on(user, frame):
    return user.on_curve(str(RX), frame)


def selected(user):
    return key_picking.selected_keys(user.panel("Curves").plot.view, user.session.span)


def test_a_key_and_its_tangent_are_dragged(user, keys):
    plot = user.panel("Curves").plot
    user.drag(plot, on(user, 40), QPoint(on(user, 50).x(), on(user, 40).y() + 10))
    assert keys().times.tolist() == [10, 50, 70, 100]
    assert keys().values[1] < 20
    assert user.session.span == (50, 50)
    tip = key_picking.handles(plot.view, selected(user))[1].tip.toPoint()
    user.drag(plot, tip, tip - QPoint(0, 12))
    assert keys().arriving[1] == keys().leaving[1] > 0
    assert len(user.take.history) == 2


def test_a_box_selects_keys_and_its_grip_scales_them(user, keys):
    plot = user.panel("Curves").plot
    user.drag(plot, on(user, 40) - QPoint(20, 9), on(user, 70) + QPoint(20, 9))
    assert user.session.span == (40, 70)
    grip = transform_box(plot.view, user.session.span).grips["right"].toPoint()
    user.drag(plot, grip, grip + QPoint(round(15 / plot.view.frames_per_pixel), 0))
    assert keys().times.tolist() == [10, 40, 85, 100]


def test_insert_type_shape_copy_paste_and_delete(user, keys):
    plot, before = user.panel("Curves").plot, keys().sampled(120)
    user.click(plot, on(user, 25))
    QTest.mouseDClick(plot, LEFT, NO_KEYS, on(user, 25))
    user.settle()
    assert len(keys()) == 5
    np.testing.assert_allclose(keys().sampled(120), before, atol=1e-9)
    user.click(plot, on(user, 70))
    user.press("V")
    user.type("7")
    user.press("Return", "Ctrl+Alt+6", "Ctrl+C", "Del")
    assert 70 not in keys().times
    user.session.set_playhead(80)
    user.press("Ctrl+V")
    assert (keys().times[3], keys().values[3], keys().modes[3]) == (80, 7, Tangent.STEPPED)


def test_the_timeline_steps_through_keys_and_retimes_them(user, keys):
    user.press(".", ".", ".", ",")
    assert user.session.playhead == 40
    ruler = user.window.transport.ruler
    user.drag(ruler, *(QPoint(round(ruler.x_of(frame)), SCALE_HEIGHT + 6) for frame in (40, 30)))
    assert keys().times.tolist() == [10, 30, 70, 100]
    user.session.select_range((60, 110))
    user.drag(ruler, *(QPoint(round(ruler.x_of(frame)), SCALE_HEIGHT + 6) for frame in (70, 75)))
    assert keys().times.tolist() == [10, 30, 75, 105]


def test_shift_locks_a_drag_to_one_axis(user, keys):
    plot, start, shift = user.panel("Curves").plot, on(user, 40), Qt.KeyboardModifier.ShiftModifier
    QTest.mousePress(plot, LEFT, shift, start)
    place = (start + QPoint(40, 9)).toPointF()
    QApplication.sendEvent(plot, QMouseEvent(QEvent.Type.MouseMove, place, place, Qt.MouseButton.NoButton, LEFT, shift))
    QTest.mouseRelease(plot, LEFT, shift, place.toPoint())
    user.settle()
    assert keys().times[1] > 40
    assert keys().values[1] == 20


def test_work_on_the_capture_ignores_a_selected_weight(user, keys):
    user.session.select_layer("Fix")
    user.panel("Curves").content.pick(user.panel("Curves").content.traces[:1], None)
    assert user.session.selection.channels == ("weight",)
    user.window.operation.start(Offset(amount=3))
    user.press("Return")
    np.testing.assert_allclose(user.take.curves[RX], CURVES[RX].sampled(user.take.frames) + 3)


def test_selected_keys_may_lie_out_of_sight(user, keys):
    plot = user.panel("Curves").plot
    user.click(plot, on(user, 40))
    plot.view.show_time(150, 200)
    plot.redraw()
    plot.grab()
    assert selected(user)[0].x[0] < plot.view.area.left()
