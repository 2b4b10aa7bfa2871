from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel


def test_points_are_added_dragged_and_deleted(user):
    user.command("demo")
    user.command("Value warp")
    field = user.window.operation.form.fields["scale"]
    graph = field.graph
    user.click(graph, graph.point(200, 2).toPoint())
    assert list(graph.keys.values) == [1, 2, 1] and not field.slider.isVisible()
    user.drag(graph, graph.point(200, 2).toPoint(), graph.point(300, 0).toPoint())
    assert list(graph.keys.values) == [1, 0, 1]
    QTest.mouseClick(graph, Qt.MouseButton.RightButton, pos=graph.point(300, 0).toPoint())
    assert field.value() == f"0:1,{user.take.frames - 1}:1"


def test_the_preview_of_reduce_follows_its_slider(user):
    user.command("demo")
    user.press("Shift+K")
    panel, told = user.window.operation, set()
    for position in (300, 800):
        panel.form.fields["tolerance"].slider.setValue(position)
        user.settle()
        told |= {label.text() for label in panel.report.findChildren(QLabel) if "greatest error" in label.text()}
    assert len(told) == 2
